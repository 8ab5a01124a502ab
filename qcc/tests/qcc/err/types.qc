float number, table[2] = { 1, 2, 3 };
float computed = number + 1;
void(float a) act = {};

float(entity e, string s, vector v) mixed =
{
	number = s;
	v = v + 1;
	act(e);
	number(1);
	e.number = 1;
	number + 1 = 2;
	table[2] = number[0];
	if (act(1)) number = number << 1;
	act(1, 2, 3, 4, 5, 6, 7, 8, 9);
	return v;
};
