#copyright "nobody"
#define FLAG
#define SIZE 4 // not part of it
#define SQUARE(x) ((x) * (x))
#define LONG(a, b) a + \
	b
#define total total + 1
#undef total
#define sum sum

$cd /models/raw
$origin 0 0 24
$frame stand1 stand2 // two
$frame stand1 walk.1
$framevalue 20
$frame late

float total, sum;
#ifdef FLAG
	#ifndef SIZE
		this isn't QuakeC, "/*"
		#if whatever
		#else
		#endif
	#else
float branch = 1;
	#endif
#elifdef SIZE
float branch = 3;
#else
/*
#endif
*/
float branch = 2;
#endif

void() stand = [$stand2, walk] { total = 5; };
void() walk [$walk.1 + 1, stand] {}

void() main =
{
	expect(branch, 1);
	expect(SQUARE(SQUARE(SIZE - 1)), 81);
	expect(LONG(byte_at("AB", 1), 2) * 2, 70);
	expect(sum + total, 0);
	expect($stand1, 0);
	expect($late, 20);

	self = spawn();
	time = 2;
	stand();
	expect(self.frame + total, 6);
	expect(self.nextthink, 2.1);
	self.think();
	expect(self.frame, 4);
	expect(self.think == stand, 1);

	expect_string("\"\\\t\n", "\x22\x5c\{9}\{x0a}");
	expect_string("a\bb c\sd", "a\{226}\{160}\{227}d");
	expect_string("\[\0\9\]\<\-\>", "\{16}\{18}\{27}\{17}\{29}\{30}\{31}");
	expect_string("\{65}\x41 // /*", "AA // /*");
	expect(byte_at("\x41\n", 0) + byte_at("\x41\n", 1), 75);
	expect_string(__DATE__, "Jan 01 1970");
};
