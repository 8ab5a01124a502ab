// Can this box fly straight from here to there? Answered with only the builtins of 1996, so this
// file drops into any mod on any engine: list it in progs.src after defs.qc.
//
//   float(vector start, vector mins, vector maxs, vector end) tracebox_emulated
//   float(vector start, vector mins, vector maxs, vector end) tracebox_careful
//
// Both return TRUE if the way is clear. They pass through `self`, fire no trigger, make no splash
// and leave `self` as it was. Like traceline, they may change the trace_ globals.
//
// The method is Preach's, from "Tracebox In QC" (func_msgboard, 2009). walkmove moves a flying
// monster at once or not at all, and lifts or drops it by 8 units towards its enemy. So an unseen
// flyer, the pegasus, is led along the path by an unseen enemy, the carrot.

entity tracebox_pegasus, tracebox_carrot;

float TRACEBOX_CLIMB = 8;           // what one walkmove climbs
float TRACEBOX_LURE = 64;           // a flyer levels off 30 to 40 units above its enemy
float TRACEBOX_DRY = 1000;          // how far the pegasus's origin is lifted clear of water

// Makes `self` a pegasus with this box. It stays SOLID_NOT, so that triggers never feel it.
void(vector low, vector high) tracebox_saddle =
{
    if (!tracebox_pegasus) {
        tracebox_pegasus = spawn();
        tracebox_carrot = spawn();
    }
    // A flight that starts inside the caller's box would go through walls too.
    tracebox_pegasus.owner = self;
    self = tracebox_pegasus;
    self.flags = FL_MONSTER | FL_FLY;
    setsize(self, low, high);
};

float(vector start, float yaw, float run) tracebox_fly_level =
{
    self.enemy = world;
    setorigin(self, start);
    return walkmove(yaw, run);
};

// A blocked climb is tried again on the level, so only a change of height shows success.
float(float yaw, float run) tracebox_hurdle =
{
    local float before;

    before = self.origin_z;
    walkmove(yaw, run);
    return self.origin_z != before;
};

// Flies a path that rises or falls by 8 units or more.
float(vector start, vector end, float yaw, float run) tracebox_fly_steep =
{
    local float segments, left;
    local vector lure;

    lure = end;
    if (end_z > start_z)
        lure_z = end_z + TRACEBOX_LURE;
    else
        lure_z = end_z - TRACEBOX_LURE;
    setorigin(tracebox_carrot, lure);
    self.enemy = tracebox_carrot;
    setorigin(self, start);

    segments = fabs(end_z - start_z) / TRACEBOX_CLIMB;
    run = run / segments;
    left = segments;
    while (left >= 1) {
        if (!tracebox_hurdle(yaw, run))
            return FALSE;
        left = left - 1;
    }
    if (left == 0)
        return TRUE;

    // Less than a segment is left, so go back to where a whole one ends on the target.
    setorigin(self, end - (end - start) * (1 / segments));
    return tracebox_hurdle(yaw, run);
};

// The article's function. It is wrong most often on a rise or fall under 8 units, and usually
// says TRUE from a start in solid.
float(vector start, vector low, vector high, vector end) tracebox_emulated =
{
    local entity caller;
    local vector across;
    local float rise, yaw, run, clear;

    across = end - start;
    rise = across_z;
    across_z = 0;
    // Not in the calls below: id's compiler loses arguments when a later one is itself a call.
    yaw = vectoyaw(across);
    run = vlen(across);

    // Splashes go by an entity's origin, so lift that and leave the box where it is.
    traceline(start, end, TRUE, self);
    if (trace_inwater) {
        start_z = start_z + TRACEBOX_DRY;
        end_z = end_z + TRACEBOX_DRY;
        low_z = low_z - TRACEBOX_DRY;
        high_z = high_z - TRACEBOX_DRY;
    }

    caller = self;
    if (fabs(rise) >= TRACEBOX_CLIMB) {
        tracebox_saddle(low, high);
        clear = tracebox_fly_steep(start, end, yaw, run);
    } else {
        // Too little to climb: fly level, in a box tall enough to hold the whole path.
        if (rise > 0)
            high_z = high_z + rise;
        else
            low_z = low_z + rise;
        tracebox_saddle(low, high);
        clear = tracebox_fly_level(start, yaw, run);
    }
    self = caller;
    return clear;
};

// The rest is tracebox_careful, which a mod that does not call it can delete.

float TRACEBOX_HALVINGS = 6;        // of a small rise, down to 1/8 unit
float TRACEBOX_STEP = 18;           // a walker is lowered from this far above its origin
float TRACEBOX_STAND_OFF = 0.033;   // a trace stops 1/32 unit off a surface

// vectoyaw drops the fraction of a degree. This measures what it dropped.
float(vector across) tracebox_true_yaw =
{
    local vector heading, forward, right, up;
    local float slip;

    if (across == '0 0 0')
        return 0;
    forward = v_forward;
    right = v_right;
    up = v_up;
    heading = '0 1 0' * vectoyaw(across);
    makevectors(heading);
    slip = (across * v_right) / (across * v_forward);
    v_forward = forward;
    v_right = right;
    v_up = up;
    // Two terms of the arc tangent are plenty for one degree.
    return heading_y - (slip - slip * slip * slip / 3) * 57.29578;
};

// A flyer cannot tell that it is in solid, but a walker can. It is lowered from a step above
// `place`, or failing that from `place`, and is refused if both are in solid.
float(vector place) tracebox_lower =
{
    local float stands;

    self.flags = FL_ONGROUND | FL_PARTIALGROUND;    // needs no floor
    setorigin(self, place);
    stands = walkmove(0, 0);
    self.flags = FL_MONSTER | FL_FLY;
    return stands;
};

// Whether the pegasus has room at `place`.
float(vector place) tracebox_fits =
{
    local vector below;

    if (tracebox_lower(place))
        return self.origin_z - place_z < TRACEBOX_STAND_OFF;    // else `place` is in the floor

    // The engine may also refuse a walker that starts deep in a ceiling, so start at `place`.
    below = place - '0 0 1' * TRACEBOX_STEP;
    if (!tracebox_lower(below))
        return FALSE;
    if (self.origin_z > below_z)
        return TRUE;
    return tracebox_fly_steep(below, place, 0, 0);
};

// Flies a rise or fall under 8 units, between two places that have room. To a box, every obstacle
// is at least as tall as the box, so one on the path also cuts the level line from one of its ends.
float(vector start, vector end, float yaw, float run, float halvings) tracebox_fly_gentle =
{
    local vector middle;

    if (tracebox_fly_level(start, yaw, run))
        if (tracebox_fly_level(end, yaw, 0 - run))
            return TRUE;
    if (halvings == 0)
        return FALSE;

    // The path may yet pass over or under what was hit, and its halves keep closer to it.
    middle = (start + end) * 0.5;
    if (!tracebox_fits(middle))
        return FALSE;
    if (!tracebox_fly_gentle(start, middle, yaw, run / 2, halvings - 1))
        return FALSE;
    return tracebox_fly_gentle(middle, end, yaw, run / 2, halvings - 1);
};

float(vector start, vector end) tracebox_fly_carefully =
{
    local vector across;
    local float yaw, run;

    if (!tracebox_fits(start))
        return FALSE;
    if (!tracebox_fits(end))
        return FALSE;

    across = end - start;
    across_z = 0;
    yaw = tracebox_true_yaw(across);
    run = vlen(across);
    if (start_z == end_z)
        return tracebox_fly_level(start, yaw, run);
    if (fabs(end_z - start_z) < TRACEBOX_CLIMB)
        return tracebox_fly_gentle(start, end, yaw, run, TRACEBOX_HALVINGS);
    return tracebox_fly_steep(start, end, yaw, run);
};

// The same question, with the true heading, a true small rise, and FALSE from a start in solid.
// It needs no care for water: only the physics splash, and they never move the pegasus.
float(vector start, vector low, vector high, vector end) tracebox_careful =
{
    local entity caller;
    local float clear;

    if (low == high) {
        traceline(start + low, end + low, FALSE, self);
        return trace_fraction == 1 && !trace_startsolid;
    }
    caller = self;
    tracebox_saddle(low, high);
    clear = tracebox_fly_carefully(start, end);
    self = caller;
    return clear;
};
