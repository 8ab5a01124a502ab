float grade(float mark)
{
	float points = 0;
	switch (mark)
	{
	case 1:
		points += 1;
	case 1 + 1:
		points += 2;
		break;
	default:
		points += 4;
	case -3:
		{ points += 8; }
	}
	return points;
}

float ammo(string weapon)
{
	switch (weapon) { case "nails": return 1; case "": return 2; }
	return 0;
}

void main(void)
{
	expect(grade(1), 3);
	expect(grade(2), 2);
	expect(grade(9), 12);
	expect(grade(-3), 8);
	string unset;
	expect(ammo("nails") + ammo(unset) * 10 + ammo("axe") * 100, 21);

	float i, j, sum = 0;
	for (i = 0, j = 10; ; i++, j--)
	{
		switch (i) { case 1: continue; case 2: break; }
		if (i >= j) break;
		sum += i;
	}
	expect(sum, 9);

	i = sum = 0;
	do { if (++i & 1) continue; sum += i; } while (i < 5);
	expect(sum, 6);

	while (1) { while (1) break; i = 20; break; }
	if (i == 20) if (sum == 0) i = 1; else i = 2;
	expect(i, 2);
	__break;
}
