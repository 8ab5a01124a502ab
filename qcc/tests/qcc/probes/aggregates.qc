typedef struct { float id; vector colour; string name; float() use; } weapon_t;
struct slot_t { weapon_t weapons[2]; float count; };
typedef float pair_t[2];

float() swing = { return 11; };
weapon_t axe = { 1, '1 2 3', "axe", swing };
weapon_t weapons[] = { { 0 }, axe, { 2, {4, 5, 6}, "gun" } };
slot_t slots[2] = { { { axe }, 1 }, { { axe, { 7, '7 8 9' } }, 2 } };
const string WORDS[] = { "a", "b", "c", };
const float LAST = WORDS.length - 1;
vector points[5];
pair_t pair;

.float shells, nails;
.float ammo[2] = { shells, nails };
.float scores[3];

var float one = 1, two = 2;

float(float depth) stacked =
{
	local float own[3] = { depth };
	own[two] = depth * 10;
	return (depth ? stacked(depth - 1) : 0) + own[two] + own[one] + own[0];
};

void() main =
{
	expect_string(WORDS[LAST], "c");
	expect_string(WORDS[one + 0.9], "b");
	for (float i = 0; i < points.length; i++)
		points[i] = [i, i * 2, 0];
	points[two].z++;
	expect_vector(points[two] + points[4], '6 12 1');
	expect(points[two][one], 4);

	expect_vector(weapons[two].colour, '4 5 6');
	expect(weapons[one].use(), 11);
	weapon_t copy = weapons[two];
	copy.id += 40;
	expect(copy.id + weapons[2].id, 44);
	weapons[one] = copy;
	expect_string(weapons[1].name, "gun");
	expect_string(axe.name, "axe");
	expect_vector(slots[one].weapons[one].colour, '7 8 9');
	expect(slots[0].weapons[one].id + slots[one].count, 2);
	pair[one] = 3;
	expect(pair[0] + pair[1], 3);
	expect(stacked(2), 33);

	entity e = spawn();
	e.(ammo[one]) = 30;
	e.scores[two] = 4;
	e.scores[0] = 1;
	expect(e.nails + e.ammo[1] + e.scores[2] + e.scores[one] + e.scores[one - 1], 65);
};
