#output "C:/quake/progs.dat"
#pragma fast
$frame run1 run1
void() missing;
float end_sys_globals;
float SPEED = 10;
vector FLAT = '1 1';
void() bodiless;
var void() action;

float(float used, float ignored) pick = { return used; };

float(float a, float b) suspect =
{
	local float unset;
	if (a)
		unset = 1;
	b = unset;
	pick(1);
	pick();
	pick(1, 2, 3);
	if (!a & b)
		a = a && b;
	if (a || b && a);
	a == b;
	SPEED = 20;
	action = pick;
	missing();
	bodiless();
	if (a)
		return;
};

#pragma warning enable unused-local
.float health;
void(entity e, float health) careless =
{
	local float SPEED, spare;
	spare = 1;
	SPEED = health;
	e.health = e.health;
	if (health = SPEED)
		return;
	else if (e.health > 1)
		return;
	else if (e.health > 1)
		return;
	else
		return;
	action();
};

string remembered;
void(float units) loot_reach = #836;
void(float distance, float more) loot_reach = #836;
void() fragile =
{
	if (remembered)
		loot_reach(96);
	do
		continue;
	while (remembered != "");
};
vector ALSO_FLAT = '2 2';
