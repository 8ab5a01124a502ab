#define LEVEL 2
#define EMPTY
#define UNUSED it's "never @ used
#define JOIN(a, b) a##b
#define GETTER(name, value) float() get_ ## name = { return value; }
#define QUOTE(text) #text
#define FIRST(a, ...) a
#define COUNT(...) __VA_COUNT__
#define CALL(function, ...) function(1, ##__VA_ARGS__)
#define UP(height) '0 0 height'
#define STEPS 1
#append STEPS + 2
#define WRAPPED "one\
two"
#message"no blank"
#pragma target id
#pragma warning error Q101 F302

#if defined(ABSENT) || !defined(LEVEL)
float chosen = 1;
#elif LEVEL > 2
float chosen = 2;
#elif (LEVEL == 2) && !EMPTY && !ABSENT
	#if 0
	#else
float chosen = 3;
	#endif
#elifdef LEVEL
float chosen = 4;
#else
float chosen = 5;
#endif

#if 0 && 0 || 1
float grouping = 1;
#elifndef FTEQCC
float grouping = 2;
#else
float grouping = 3;
#endif

$frame Stand run-1 last
$framerestore run-1
$frame again

GETTER(age, 7);
float(float a, float b = 10) add = { return a + b; };

void() main =
{
	local float JOIN(my, name) = JOIN(1, 5);
	expect(chosen, 3);
	expect(grouping, 3);
	expect(myname + get_age(), 22);
	expect(#LEVEL, 2);
	expect(STEPS, 3);
	expect_vector(UP(-8), '0 0 -8');
	expect(FIRST(4, 5, 6), 4);
	expect(COUNT(a, b, c), 3);
	expect(CALL(add) + CALL(add, 2), 14);
	expect_string(QUOTE(a + "b"), "a + \"b\"");
	expect_string("in " __FUNC__ "!", "in main!");
	expect_string(WRAPPED, "onetwo");
	expect_string("one\
two", "one\ntwo");
	expect_string(R"x(a\n")x", "a\\n\"");
	expect_string("\u0041\a", "A\x07");
	expect_vector([$stand, $run-1, $again], '0 1 1');
	expect_vector('1-2 -3', [1, -2, -3]);
};
