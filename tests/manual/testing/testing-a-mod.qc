// prints: test_a_player_lands ... ok
void() worldspawn = {};
void() PutClientInServer = {
    self.movetype = MOVETYPE_WALK;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
};
#include "example.qc"
