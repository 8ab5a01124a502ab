// What id's compiler or fteqcc lets pass, and real mods rely on.
typedef float handle;
.float left, right
.float up;
float limit = 3
void() later
float(float a, optional float b) either;
float(float a) either = { return a; };
__deprecated("old") float stale;

#pragma noref 1
float KEPT = 1;
float retyped;
#pragma noref 0
float KEPT = 2;
string retyped = "text";

float(float f) int = { return f | 0; };
float place_x;
vector place = '8 0 0';
void() later = {};
float() one = { return 1; };
void() relay = { return one(); };
void() refuse = { return 0; };
float(vector v) sum = { return v * '1 1 1'; };
float(entity entity, handle handle) named_as_types = { return 4; };

void() main =
{
	local float f = 3
	local vector v = f;
	local entity e = spawn();
	expect(relay() ? 1 : 2, 1);
	expect(refuse() ? 1 : 2, 2);
	expect(sum(f) + limit, 12);
	expect_vector(v + 1, '4 4 4');
	expect(v == f, 1);
	const vector fixed = '1 2 3';
	expect((int(2.5) + fixed_z) * place_x, 40);
	one() = 5;
	expect(one(), 1);
	expect(either(2) + KEPT + named_as_types(e, 1), 7);
	expect_string(retyped, "text");
	e.think = __NULL__;
	v = nil;
	expect((e.think == __NULL__) + (e != nil) + !v, 3);
	if not (e.up)
		expect(f ?: 9, 3);
	expect_vector('1 0 0' >< [0, f, 0], '0 0 3');
	expect_vector(~v, '-1 -1 -1');
};
