// The tack room's door. It slides up for a player, or when the wind takes it.

float DOOR_SECONDS = 0.5;           // to open or to shut
float DOOR_OPEN_FOR = 4, DOOR_SHUT_FOR = 4;

.float is_open;

void() door_move, quake_door;

void() door_rest =
{
    self.velocity = '0 0 0';
    setorigin(self, self.movedir * self.is_open);
    self.think = door_move;
    if (self.is_open)
        self.nextthink = self.ltime + DOOR_OPEN_FOR;
    else
        self.nextthink = self.ltime + DOOR_SHUT_FOR;
};

// Sets off for its other position.
void() door_move =
{
    self.is_open = !self.is_open;
    self.velocity = (self.movedir * self.is_open - self.origin) * (1 / DOOR_SECONDS);
    self.think = door_rest;
    self.nextthink = self.ltime + DOOR_SECONDS;
};

void() door_first_gust =
{
    say_time();
    dprint("The wind lifts the tack room's door.\n");
    door_move();
};

void() door_touch =
{
    if (other.flags & FL_CLIENT && !self.is_open)
        door_move();
};

void() func_door =
{
    if (!in_barn) {
        quake_door();
        return;
    }
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    self.movedir = '0 0 1' * (self.size_z - 8);
    self.touch = door_touch;
    self.blocked = door_move;
    self.think = door_first_gust;
    self.nextthink = self.ltime + DOOR_SHUT_FOR;
};
