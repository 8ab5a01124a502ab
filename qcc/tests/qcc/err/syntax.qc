float count;

void() two_errors =
{
	count = count + ;
	count = 1
	if (count) count = 2; else count = (3;
	flaot wrong;
};

this was once a comment

so was this

flaot() misspelt = { return 1; };
float unended
void(float a b) header = { local float inside; inside = a; };

// Names that the broken text may have declared are not reported, but others are.
void() checked = { two_errors(); misspelt(); cuont = 1; };

void() unclosed =
{
	if (count) {
		count = 0;
};

void() after =
{
	count = 1;
};

void() last = { count = "a string"; };
