// How operators group, with variables and again with constants, which the compiler folds.
var float zero = 0, one = 1, two = 2, six = 6, seven = 7;

void() main =
{
	local float x;
	expect(one + two & two, 3);         expect(1 + 2 & 2, 3);
	expect(seven - seven & two, 5);     expect(7 - 7 & 2, 5);
	expect(one | two * two, 6);         expect(1 | 2 * 2, 6);
	expect(six & two == two, 1);        expect(6 & 2 == 2, 1);
	expect(one || zero && zero, 0);     expect(1 || 0 && 0, 0);
	expect(zero == one < two, 1);       expect(0 == 1 < 2, 1);
	expect(!one & two, 1);              expect(!1 & 2, 1);
	expect(!one == two, 1);             expect(!1 == 2, 1);
	expect(!zero + one, 0);             expect(!0 + 1, 0);
	expect(!one && zero, 0);            expect(!1 && 0, 0);
	expect(six * !zero + one, 0);       expect(6 * !0 + 1, 0);
	expect(~seven & 12, -5);            expect(~7 & 12, -5);
	expect(zero || one ? 4 : 5, 1);     expect(0 || 1 ? 4 : 5, 1);
	expect(one ? 4 : zero && zero, 4);
	expect(zero ? 1 : zero ? 2 : 3, 3);
	expect(six - two - one, 3);
	expect(-two * -six, 12);
	expect(1 << 2 + 1, 5);
	expect(1 + 1 << 2, 5);
	expect(64 >> 2, 16);

	// A minus sign that touches a number belongs to it.
	expect(six-1, 5);
	expect(six -1, 5);
	expect(six -1 & two, 8);
	expect(six - 1 & two, 6);

	x = one && zero;
	expect(x, 1);
	x = zero || one;
	expect(x, 0);
	x += two && zero;
	expect(x, 2);
	local float whole = one && zero;
	expect(whole, 0);
	x = whole = six;
	expect(x + whole, 12);
	expect((x = 1, x + 1), 2);
};
