.float flags;
.entity enemy;
float DEBUG = 0;
void(string text) print = #25;

void(entity e, float speed) tests =
{
	if (!e.enemy)
		return;
	if (!(e.flags & 4))
		print("clear");
	// -0 is false to `!` and true to IF, so this one keeps its NOT.
	if (!speed)
		print("still");
	if (DEBUG)
		print("never");
	while (1)
	{
		if (speed > 9)
			break;
		if (speed)
			speed *= 2;
		else
			speed = 1;
	}
	return;
};
