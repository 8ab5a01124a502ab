enumflags { RED, GREEN, BLUE = 16, ALPHA };
enum Door { Shut, Last };
enum Lamp { Dark, Dim, Last };

// These cost nothing until they are used.
typedef struct later_s *later_t;
accessor list : float { inline get float first = { return this; }; };
__uint(__double d, __int64 *i, later_t p) unused_builtin = #14;
const int MASK = 0x10i | 2;
const int HALF = 7i / 2i;

typedef struct { float a; vector v; string s; } item;
struct base { float id; };
struct derived : base { union { float number; float other; }; float tail[3]; };

.item held;
.derived shelf[2];
.union { float weight; float mass; };
item preset = { .s = "named", .a = 1 };

float(item one, item two, item three, item four, item five) last_of = { return five.a + five.v.z + one.a; };
float(entity e, .vector field) height = { return e.field_z; };
.vector spot;
item(item it) doubled = { it.a *= 2; it.v *= 2; return it; };
float sizes[] = { 4, 8 };
float larger = sizes[1];

void() main =
{
	local entity e = spawn();
	local item mine = { 2, '3 4 5' };
	local float i = 1;
	local int whole = 3;
	expect(RED + GREEN + BLUE + ALPHA, 51);
	expect(Door::Last * 10 + Lamp::Last, 12);
	expect(MASK + 0.5 + HALF, 21.5);
	expect((whole == HALF) + (whole != 0i), 2);
	e.held = preset;
	e.held.v = '6 7 8';
	expect_string(e.held.s, "named");
	expect(e.held.a + e.held.v.y, 8);
	expect(last_of(e.held, mine, mine, mine, mine), 8);
	e.shelf[i].tail[2] = 9;
	e.shelf[1].number = 4;
	expect(e.shelf[1].tail[i + 1] + e.shelf[i].other + e.shelf[0].id, 13);
	e.weight = 5;
	expect(e.mass, 5);
	e.spot = '1 2 3';
	expect(height(e, spot), 3);
	expect(doubled(doubled(mine)).v.z + larger, 28);
	expect(_length(mine.v), 3);
};
