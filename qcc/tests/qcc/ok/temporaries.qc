// Results go straight to their places, save where a call or an overlap forbids it.
.float health;
float(float a, float b) pick = #1;

float(entity e, vector v) direct =
{
	local float sum = e.health + 2 * 3;
	v = v * v_x;
	v = v + v;
	return pick(e.health, sum - 1) + pick(v_y, pick(1, 2));
};
