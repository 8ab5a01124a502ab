var float zero = 0, two = 2, three = 3, seven = 7, nearly_four = 3.9;
.float bits;
.vector place;

float bitshift(float number, float count)
{
	for (; count > 0; count--) number *= 2;
	for (; count < 0; count++) number = number / 2 | 0;
	return number;
}

void main()
{
	expect(-seven % three, -1);         expect(-7 % 3, -1);
	expect(5.5 % two, 1.5);             expect(5.5 % 2, 1.5);
	expect(nearly_four | 0, 3);         expect(3.9 | 0, 3);
	expect(seven ^ 10, 13);             expect(7 ^ 10, 13);
	expect(~seven, -8);
	expect(1/2, .5);
	expect(-zero, 0);
	expect(1.5f + 0x1F + 'A' + '\n', 107.5);
	expect((16777216 + 1) - 16777216, 0);
	expect(010, 8);
	expect(seven << two, 28);
	expect(seven >> 1, 3);

	float x = 12;
	x += 3;     expect(x, 15);
	x -= 1;     expect(x, 14);
	x *= 3;     expect(x, 42);
	x /= 2;     expect(x, 21);
	x %= 8;     expect(x, 5);
	x |= 2;     expect(x, 7);
	x &= 14;    expect(x, 6);
	x ^= 3;     expect(x, 5);
	x &~= 6;    expect(x, 1);
	x (+) 12;   expect(x, 13);
	x (-) 6;    expect(x, 9);
	expect(x++, 9);
	expect(++x, 11);
	expect(x--, 11);
	expect(--x, 9);

	entity e = spawn();
	e.bits (+) 5;
	e.bits++;
	expect(e->bits, 6);

	vector v = {1, two, 3};
	expect_vector(-v, '-1 -2 -3');
	expect(v.y + v[2] + v_x, 6);
	expect(v * v, 14);
	// It multiplies by the inverse, which rounds differently from dividing.
	expect(('5 0 0' / three).x, 5 * (1 / 3));
	expect(('5 0 0' / three).x == 5 / 3, 0);
	v = v * v_y;
	expect_vector(v, '2 4 6');
	v = v_x * v;
	expect_vector(v, '4 8 12');
	v = [v_z, v_x, v_y];
	expect_vector(v, '12 4 8');
	expect_vector(v ^ '4 4 4', '8 0 12');
	expect_vector([seven, 1], '7 1 0');
	expect_vector('1 2', '1 2 0');
	expect_vector('24,5,16', '24 0 0');

	e.place = v;
	e.place.x = 1;
	e.place[1] += 1;
	e.place[two] *= 2;
	expect_vector(e.place, '1 5 16');
	expect(e.place[two] + (v + v)[two], 32);
	v[two] = 0;
	expect_vector(v, '12 4 0');
}
