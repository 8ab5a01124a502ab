// When operands are read, and what calls leave behind.
float x;
entity e, first, second;
.float count;

float(float a) same = { return a; };
float(float a, float b) digits = { return a * 10 + b; };
float() bump = { x += 1; e.count += 1; return 5; };
float() move_on = { e = second; return 7; };
float(float a, float b, float c) third = { return c; };
float table[3] = {4, 5, 6};

float(float a, float b, float c, float d, float e, float f, float g, float h, vector i, float j) ten =
{
	return a ? ten(0, 0, 0, 0, 0, 0, 0, h, '0 0 0', 100) + i_y + j : h + j;
};

void() main =
{
	e = first = spawn();
	second = spawn();
	expect(same(1) + same(2), 3);
	expect(digits(same(1), same(2)), 12);
	x = 1;       expect(x + bump(), 7);
	x = 1;       expect(digits(x, bump()), 25);
	x = 1;       expect(digits(x + 0, bump()), 15);
	e.count = 1; expect(e.count + bump(), 6);
	e.count = 1; expect(digits(e.count, bump()), 25);
	e.count = 1; e.count += bump();
	expect(e.count, 7);
	e.count = move_on() + 1;
	expect(digits(first.count, second.count), 78);

	// A short call reads what earlier calls left, whatever the compiler had to do in between.
	third(1, 2, 3);
	x = 2;
	table[x] = table[x - 1] % 3;
	x = digits();
	expect(x, 12);
	expect(third(0), 3);
	expect(same(1, 2, 9), 1);
	expect(third(), 9);
	expect(ten(1, 2, 3, 4, 5, 6, 7, 8, '0 20 0', 3), 131);
};
