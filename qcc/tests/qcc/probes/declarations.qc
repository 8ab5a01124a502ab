#pragma autoproto
#pragma noref 1
#pragma warning disable F317

const float WIDE = 1 << 4, MASK = (WIDE - 1) | 32;
const vector CORNER = [WIDE, 2 * 3, MASK > 0 ? 1 : 2];
enum { FIRST, SECOND, TENTH = 10, ELEVENTH, };
enum class Reply : int { No, Yes };
typedef float(float a) rule_t;

.float speed;
.float pace = speed;
.vector spot;
.vector site = spot;
.rule_t rule;
var .float chosen;
var rule_t later = doubled;

entity() make = #0:named_spawn;
entity(...) named_spawn = #0;
int(float number) unused_by_anyone = #330;
float (float a, optional float b) lone;

// Names that became keywords later.
.float state, length, switch;
void() break = #6;
float goto, class, default, int;
float(float var) pass = { return var; };

inline float doubled(float a) { return a * 2; }
float(float a, optional float b) lone = { return a; }
static float scaled(float a, float by = WIDE, .float from = speed) = { return a * by + self.from; };
float(string format, ...) counted = { return 1; }
float(entity e, .vector field) height = { e.field.z += 1; return e.field.z; };

float() wrapped = { return 1; };
__wrap float() wrapped = { return prior() + 10; };

void main()
{
	self = make();
	expect(named_spawn() != self, 1);
	expect_vector(CORNER, '16 6 1');
	expect(MASK, 47);
	expect(SECOND + ELEVENTH + Reply::Yes, 13);
	self.pace = 3;
	self.site_y = 2;
	expect(self.speed + self.spot.y, 5);
	float speed = 9;
	self.speed = speed;
	chosen = pace;
	expect(self.chosen + self.(chosen), 18);
	expect(height(self, spot), 1);
	self.rule = later;
	expect(self.rule(4), 8);
	expect(scaled(2), 41);
	expect(scaled(2, 1, state), 2);
	expect(lone(4) + counted("", 1, '1 2 3'), 5);
	expect(wrapped(), 11);
	expect(declared_below(), 6);
	expect(autocvar(gravity, 800), 800);
	expect((float)(__variant)'7 8 9', 7);

	goto = class = default = int = self.state = self.length = self.switch = 1;
	expect(pass(goto + class + default + int + self.state + self.length + self.switch), 7);
	if (!goto) break();

	float *pointer = &self.speed;
	*pointer = 77;
	expect(self.speed, 77);
}

float declared_below() { return BELOW; }
float BELOW = 6;
