// The player list. Now and then the pond ruins a radio, and its owner falls silent and times out.

float SILENCE_ALLOWED = 6, SOAKING_EVERY = 30;
float NOTICES_TOLD = 5;

float has_player_list, notices_told, next_soaking;
entity reader;                      // the player whose feed the story follows
.float notices_read;

void() roster_start =
{
    has_player_list = has_extension("PEGASUS_PLAYERLIST");
    if (has_player_list && in_barn)
        players_timeout(SILENCE_ALLOWED);
};

void() roster_connect =
{
    if (has_player_list)
        players_register(self, self.netname);
};

void() roster_disconnect =
{
    if (reader == self)
        reader = world;
};

void() roster_read_feed =
{
    local float count;

    for (count = 0; players_notice(self, count) != ""; count = count + 1) {
        if (count >= self.notices_read && notices_told < NOTICES_TOLD) {
            notices_told = notices_told + 1;
            say_time();
            dprint(self.netname, "'s feed: ", players_notice(self, count), ".\n");
        }
    }
    self.notices_read = count;
};

void() roster_think =
{
    if (!has_player_list)
        return;
    if (in_barn && self.waterlevel >= 2 && time > next_soaking) {
        next_soaking = time + SOAKING_EVERY;
        players_silence(self, TRUE);
        if (notices_told < NOTICES_TOLD) {
            say_time();
            dprint(self.netname, " wades into the pond, and the radio goes dead.\n");
        }
    }
    if (!reader)
        reader = self;
    if (reader == self && notices_told < NOTICES_TOLD)
        roster_read_feed();
};
