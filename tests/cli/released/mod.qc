#include "pegasus:loot.qc"

float frames;
entity chest;

void() worldspawn =
{
    loot_load("loot.csv");
    chest = spawn();
    chest.message = "two\nlines, \"quoted\"";
};

void() PutClientInServer = { self.health = 100; };
void() StartFrame = { frames = frames + 1; };

void() PlayerPostThink =
{
    if (self.impulse == 7)
        dprint(self.netname, " ", ftos(frames), " ", chest.message, "\n");
    self.impulse = 0;
};
