float calls, shade = 5;
float(float result) counted = { calls++; return result; };

#pragma flag enable lo subscope
void() short_circuits =
{
	local float no = 0, yes = 7;
	expect(no && counted(1), 0);
	expect(yes || counted(1), 1);
	expect(calls, 0);
	expect(yes && counted(3), 1);
	expect(no || counted(0), 0);
	expect(calls, 2);
};

void() blocks =
{
	local float a = 1;
	{
		local float a = 2, shade = 3;
		expect(a + shade, 5);
	}
	expect(a + shade, 6);
};
#pragma flag disable lo subscope

#pragma flag enable ifstring iffloat
#pragma flag disable ifvector
float(string s, float f, vector v) truths = { return (s ? 1 : 0) + (f ? 2 : 0) + (v ? 4 : 0); };
#pragma flag disable ifstring iffloat
#pragma flag enable ifvector lax
float(vector v) first = { local float x = v; return x; };
#pragma flag disable lax

void() main =
{
	local float zero = 0;
	short_circuits();
	blocks();
	expect(zero && counted(1), 0);
	expect(calls, 3);
	expect(truths("", zero * -1, '0 1 0'), 0);
	expect(truths("a", 1, '1 0 0'), 7);
	expect(first('4 5 6'), 4);
	for (float shade = 0; shade < 2; shade++) {}
	expect(shade, 5);
};
