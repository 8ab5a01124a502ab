float log_of_calls;
.float health;

float(float n) sum = { log_of_calls = n; };
__accumulate float(float m) sum = { log_of_calls = log_of_calls * 10 + m + 1; };
__accumulate float(float k) sum = { if (k > 1) return 9; log_of_calls = 0; };

__weak float() choice = { return 1; };
float() choice = { return 2; };
__weak float() choice = { return 3; };

void(__inout float n, __out vector v) bump = { n++; v = [n, 0, 1]; if (n > 5) return; n++; };
float(float a, __inout float b) take = { b -= a; return b * 2; };
float(float a, float b) minus = { return a - b; };
float(float a = 1, float b = 2, float c = 3) digits = { return a * 100 + b * 10 + c; };

float(float base, ... count) total =
{
	return = base;
	for (float i = 0; i < count; i++)
		base += va_arg(i, float);
	if (count)
		return = base;
};

float(float n) jumps =
{
	local float passes = 0;
	goto test;
again:
	passes++;
	:test
	if (n-- > 0)
		goto again;
	switch (passes)
	{
	case 0 .. 2:
		if (passes == 9)
		{
	case 7:
			return 70;
		}
		break;
	default:
		return -1;
	}
	return passes;
};

float() table[] = { { return 1; }, { if (1) { return 2; } } };
float cycle_wrapped;
void() cycle = [++ 3 .. 4] {};

float(float(float x) apply) twice = { return apply(apply(1)); };

void() main =
{
	local float k = 4;
	local vector v;
	local entity e = spawn();
	static float step = 3;
	float(float x) inner = { return x + step; };

	expect(sum(2), 9);
	expect(log_of_calls, 23);
	expect(choice(), 2);
	bump(k, v);
	expect_vector(v + [k, 0, 0], '11 0 1');
	e.health = 10;
	expect(minus(take(1, e.health), take(2, k)), 10);
	expect(e.health + k, 13);
	expect(digits(4, , 6), 426);
	expect(total(1, 2, 3) + total(10), 16);
	expect_vector([jumps(2), jumps(7), jumps(4)], '2 70 -1');
	expect(table[1](), 2);
	self = e;
	cycle();
	cycle();
	expect(self.frame + cycle_wrapped, 4);
	cycle();
	expect(self.frame * 10 + cycle_wrapped, 31);
	expect(twice(inner), 7);
	expect(twice((float(float x)) { return x * 5; }), 25);
};
