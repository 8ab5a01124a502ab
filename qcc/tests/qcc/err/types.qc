float number, table[2] = { 1, 2, 3 };
float computed = number + 1;
void(float a) act = {};

float(entity e, string s, vector v) mixed =
{
	number = s;
	v = v + s;
	act(e);
	number(1);
	e.number = 1;
	table[2] = number[0];
	if (act(1)) number = number << 1;
	act(, 1);
	return table;
};

void() lost = { goto away; };
