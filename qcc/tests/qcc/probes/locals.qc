float shadowed = 3;
float LIMIT = 5, SAME = 5;
float TWICE = 2;
float TWICE = 2;
nosave float tally = 1;

void() scribble = { local vector a = '9 9 9', b = a + a; tally = b_x; };
float() fresh = { local float unset; unset += 1; return unset; };
float(float depth) inherited =
{
	local float mine;
	if (!depth)
		return mine;
	mine = 40 + depth;
	scribble();
	return inherited(depth - 1);
};
float(float n) factorial = { return n < 2 ? 1 : (n + 0) * factorial(n - 1); };
float() next_id = { static float id = 10; return id++; };

void() main =
{
	scribble();
	expect(fresh(), 1);
	expect(fresh(), 1);
	expect(inherited(2), 41);
	expect(factorial(5), 120);
	expect(next_id() + next_id(), 21);

	{ local float inner; inner = 4; {} }
	expect(inner, 4);
	local float inner;
	expect(inner, 4);

	expect(shadowed, 3);
	local float shadowed = 8;
	expect(shadowed, 8);

	for (float pass = 0; pass < 3; pass++)
	{
		local float kept, reset = 0;
		kept += 1;
		reset += 1;
	}
	expect(kept * 10 + reset, 31);

	LIMIT = 6;
	expect(LIMIT + 1, 7);
	expect(SAME, 2 + 3);
	expect(tally * TWICE, 36);

	local float unended = 1 + 2
	expect(unended, 3);
};
