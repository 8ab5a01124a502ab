// What tracebox_emulated costs: each frame flies a player's box along 100 clear paths in the map.
//
//   pegasus profile benches/tracebox_cost.qc --map e1m8 --set temp1=RUN --set saved1=RISE

#include "../qc/tracebox.qc"

float PATHS = 100;
vector LOW = '-16 -16 -24', HIGH = '16 16 32';

entity paths;       // a list through .chain; each goes from .origin to .oldorigin

void() worldspawn = {};

void() info_player_start =
{
    local float found;
    local vector start, end;
    local entity path;

    while (found < PATHS) {
        start = self.origin + 3000 * ('1 0 0' * random() + '0 1 0' * random() + '0 0 1' * random() - '0.5 0.5 0.5');
        makevectors('0 360 0' * random());
        end = start + v_forward * cvar("temp1") + '0 0 1' * cvar("saved1");
        tracebox(start, LOW, HIGH, end, TRUE, self);
        if (trace_fraction == 1 && !trace_startsolid && tracebox_emulated(start, LOW, HIGH, end)) {
            path = spawn();
            path.origin = start;
            path.oldorigin = end;
            path.chain = paths;
            paths = path;
            found = found + 1;
        }
    }
};

void() StartFrame =
{
    local entity path;

    for (path = paths; path; path = path.chain)
        tracebox_emulated(path.origin, LOW, HIGH, path.oldorigin);
};
