string unset;
var string empty = "";
var vector up = '0 0 1';
var float zero = 0;
float calls;
void() nothing;
float() counted = { calls += 1; return 1; };

void() main =
{
	expect(empty ? 1 : 0, 1);
	expect("" ? 1 : 0, 1);
	expect(unset ? 1 : 0, 0);
	expect(!empty, 1);
	expect(unset == empty, 1);
	expect(empty && 1, 1);
	expect(unset || 0, 0);
	expect(!up, 0);
	expect(up ? 1 : 0, 1);
	expect(up && 1, 1);
	expect((!world) + (!nothing) + (!main), 2);
	expect(nothing == 0, 1);

	local float passes;
	local vector v = up;
	while (v) { v_z -= 0.5; passes += 1; }
	expect(passes, 2);

	// -0 is true to `if`, and false to `!`.
	local float minus_zero = zero * -1, seen = 0;
	if (minus_zero) seen += 1;
	if (!minus_zero) seen += 2;
	if !(minus_zero) seen += 4;
	if !(empty) seen += 8;
	expect(seen, 15);

	zero && counted();
	1 || counted();
	expect(calls, 2);
	zero ? counted() : 5;
	expect(calls, 2);
};
