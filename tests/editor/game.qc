#define LATE 40
.void() bark;
entity dog;
float ticks;
float counts[3];

void() woof = { dprint("woof\n"); };

float(float base, vector offset) height =
{
    local float result;
    result = base + offset_z;
    return result;
};

void() worldspawn =
{
    dog = spawn();
    dog.classname = "dog";
    dog.bark = woof;
    dprint("spawned\n");
};

void() StartFrame =
{
    local float i, total;
    ticks += 1;
    total = 0;
    for (i = 0; i < 3; i++)
        counts[i] += i;
    if (ticks == LATE)
        dog.bark = 0;
    else
        total = height(ticks, '0 0 8');
    if (ticks == 50)
        setorigin(dog, '1 2 3');
    while (cvar("hang"))
        total += 1;
    if (ticks == 200)
        dog.bark();
};

#ifdef TESTING
#include "pegasus:testing.qc"
void() test_passes = { run_frames(2); assert_equal(ticks, 4); };
void() test_fails = { local float wanted = 5; run_frames(2); assert_equal(ticks, wanted); };
#endif
