// Box traces for any mod on any engine: list this file in progs.src after defs.qc.
//
//   void(vector start, vector mins, vector maxs, vector end, float nomonsters, entity ignore)
//       tracebox_portable   traceline for a box: the engine's own #90 if it has one, or else
//       tracebox_full       the same with only the builtins of 1996
//
//   float(entity mover, entity goal)
//       tracebox_reaches    TRUE if `mover` can fly straight at `goal` until they touch
//
//   float(vector start, vector mins, vector maxs, vector end)
//       tracebox_careful    TRUE if the way is clear of all but `self`
//       tracebox_emulated   the same as first published, which is cheaper and less often right
//
// None fires a trigger, makes a splash or changes `self`. All may change the trace_ globals.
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

// A blocked climb is tried again on the level, so only a change of height shows success. A tiny
// one does not: DarkPlaces runs QuakeC in doubles, and a level move rounds the origin to floats.
float(float yaw, float run) tracebox_hurdle =
{
    local float before;

    before = self.origin_z;
    walkmove(yaw, run);
    return fabs(self.origin_z - before) > 1;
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

// From here on is tracebox_careful. A mod that needs only tracebox_emulated can delete the rest.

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

// From here on is tracebox_full. A mod that needs only a yes or a no can delete the rest.

float TRACEBOX_PRECISION = 0.25;        // the search for a contact ends within this many units
float TRACEBOX_EPSILON = 0.03125;       // the engine's DIST_EPSILON
vector TRACEBOX_HULL_SIZE = '64 64 88'; // the most that a door's hull can add to a box

// The path being searched. A fraction of 0 is its start, and 1 its end.
vector tracebox_start, tracebox_delta;
float tracebox_yaw, tracebox_run;
float tracebox_grain;                   // TRACEBOX_PRECISION, as a fraction
float tracebox_free, tracebox_blocked;  // the contact lies between these fractions

// The solid entities near the path. They have a list of their own, as a caller may be using .chain.
entity tracebox_nearby;
.entity tracebox_next;
.float tracebox_solid;                  // .solid, kept while the entity is made SOLID_NOT

// Lists the entities near the path, and makes those to pass through SOLID_NOT. TRUE if there are any such.
float(float nomonsters, entity ignore) tracebox_hide_ignored =
{
    local entity e;
    local vector low, high, end;
    local float hidden;

    low = high = tracebox_start;
    end = tracebox_start + tracebox_delta;
    if (end_x < low_x) low_x = end_x; else high_x = end_x;
    if (end_y < low_y) low_y = end_y; else high_y = end_y;
    if (end_z < low_z) low_z = end_z; else high_z = end_z;
    low = low + self.mins - TRACEBOX_HULL_SIZE;
    high = high + self.maxs + TRACEBOX_HULL_SIZE;

    hidden = FALSE;
    e = nextent(world);
    while (e) {
        // Nested, because id's compiler evaluates both sides of an &&.
        if (e.solid > SOLID_TRIGGER) if (e != ignore)
        if (e.absmin_x < high_x) if (e.absmax_x > low_x)
        if (e.absmin_y < high_y) if (e.absmax_y > low_y)
        if (e.absmin_z < high_z) if (e.absmax_z > low_z) {
            e.tracebox_next = tracebox_nearby;
            tracebox_nearby = e;
            e.tracebox_solid = e.solid;
            if ((nomonsters == TRUE && e.solid != SOLID_BSP)
                || (ignore != world && (e.owner == ignore || ignore.owner == e))) {
                e.solid = SOLID_NOT;
                hidden = TRUE;
            }
        }
        e = nextent(e);
    }
    return hidden;
};

void() tracebox_restore_nearby =
{
    local entity e;

    while (tracebox_nearby) {
        e = tracebox_nearby;
        tracebox_nearby = e.tracebox_next;
        e.solid = e.tracebox_solid;
        e.tracebox_solid = 0;
        e.tracebox_next = world;
    }
};

// Whether the path is clear between two fractions, given that it is up to the first.
float(float from, float to) tracebox_fly_part =
{
    local vector start, end;
    local float segment, run;

    end = tracebox_start + tracebox_delta * to;
    if (to == 0)
        return tracebox_fits(end);

    // A climb is exact only in whole segments, so take a run-up where the path has room for one.
    segment = 2;
    if (tracebox_delta_z)
        segment = TRACEBOX_CLIMB / fabs(tracebox_delta_z);
    if (to >= segment) if (from > to - segment)
        from = to - segment;

    start = tracebox_start + tracebox_delta * from;
    run = tracebox_run * (to - from);
    if (!tracebox_delta_z)
        return tracebox_fly_level(start, tracebox_yaw, run);
    if (to >= segment)
        return tracebox_fly_steep(start, end, tracebox_yaw, run);
    if (!tracebox_fits(end))
        return FALSE;
    return tracebox_fly_gentle(start, end, tracebox_yaw, run, TRACEBOX_HALVINGS);
};

// Narrows tracebox_free and tracebox_blocked down on the first contact, by bisection.
void() tracebox_find_contact =
{
    local vector across;
    local float middle;

    across = tracebox_delta;
    across_z = 0;
    tracebox_yaw = tracebox_true_yaw(across);
    tracebox_run = vlen(across);
    tracebox_grain = TRACEBOX_PRECISION / (vlen(tracebox_delta) + TRACEBOX_PRECISION);
    tracebox_blocked = 1;
    while (tracebox_blocked - tracebox_free > tracebox_grain) {
        middle = (tracebox_free + tracebox_blocked) * 0.5;
        if (tracebox_fly_part(tracebox_free, middle))
            tracebox_free = middle;
        else
            tracebox_blocked = middle;
    }
};

// The last fraction before the contact at which the box would fit if it were moved by `shift`.
float(vector shift) tracebox_last_fit =
{
    local float tight, back;

    shift = shift + tracebox_start;
    tight = tracebox_blocked;
    back = tracebox_grain;
    while (!tracebox_fits(shift + tracebox_delta * (tight - back))) {
        tight = tight - back;
        if (tight <= 0)
            return 0;
        back = back * 2;
        if (back > tight)
            back = tight;
    }
    while (back > tracebox_grain) {
        back = back * 0.5;
        if (!tracebox_fits(shift + tracebox_delta * (tight - back)))
            tight = tight - back;
    }
    return tight - back;
};

// The fraction at which the engine would stop. It keeps 1/32 unit off a surface, and on a path that
// grazes one, that is many units before the contact.
float() tracebox_stand_off =
{
    local vector inside, side, up;

    inside = tracebox_start + tracebox_delta * tracebox_blocked;
    if (!tracebox_fits(inside)) {
        // Only a grazed surface is so shallow here that a nudge across the path frees the box.
        up = '0 0 1' * TRACEBOX_EPSILON;
        side = normalize('1 0 0' * tracebox_delta_y - '0 1 0' * tracebox_delta_x) * TRACEBOX_EPSILON;
        if (tracebox_fits(inside + up))
            return tracebox_last_fit('0 0 -1' * TRACEBOX_STAND_OFF);
        if (tracebox_fits(inside - up))
            return tracebox_last_fit(up);
        if (tracebox_fits(inside + side))
            return tracebox_last_fit(side * -1);
        if (tracebox_fits(inside - side))
            return tracebox_last_fit(side);
    }
    return tracebox_free - tracebox_grain * (TRACEBOX_EPSILON / TRACEBOX_PRECISION);
};

// Takes the nearby entities away one by one, until the contact is gone.
entity() tracebox_obstacle =
{
    local entity e;

    e = tracebox_nearby;
    while (e) {
        if (e.solid) {
            e.solid = SOLID_NOT;
            if (tracebox_fly_part(tracebox_free, tracebox_blocked))
                return e;
        }
        e = e.tracebox_next;
    }
    return world;
};

// Engines disagree on what ignoring the world means: id's then passes through every entity that
// has no owner. Here it means ignoring nothing, so the pegasus, which owns nothing, stands in.
entity(entity ignore, vector low, vector high) tracebox_passed =
{
    local entity caller;

    if (ignore)
        return ignore;
    caller = self;
    tracebox_saddle(low, high);
    self.owner = world;
    self = caller;
    return tracebox_pegasus;
};

// Engines disagree on how far a trace gets from a start in solid. Here it gets nowhere.
void(vector start) tracebox_stay_if_solid =
{
    if (trace_startsolid) {
        trace_fraction = 0;
        trace_endpos = start;
    }
};

// Sets trace_fraction, trace_endpos, trace_startsolid and trace_ent as the engine's tracebox does.
// It cannot tell the plane, so trace_plane_normal is '0 0 0' unless the box is a point.
void(vector start, vector low, vector high, vector end, float nomonsters, entity ignore) tracebox_full =
{
    local entity caller;
    local float clear;

    if (low == high) {
        ignore = tracebox_passed(ignore, low, high);
        traceline(start + low, end + low, nomonsters, ignore);
        trace_endpos = trace_endpos - low;
        tracebox_stay_if_solid(start);
        return;
    }
    caller = self;
    tracebox_saddle(low, high);
    self.owner = ignore;
    tracebox_start = start;
    tracebox_delta = end - start;

    // Looking through the entities is dear, and a path that none of them blocks has no need of it.
    clear = tracebox_fly_carefully(start, end);
    if (!clear)
        if (tracebox_hide_ignored(nomonsters, ignore))
            clear = tracebox_fly_carefully(start, end);

    trace_fraction = 1;
    trace_endpos = end;
    trace_startsolid = trace_allsolid = FALSE;
    trace_plane_normal = '0 0 0';
    trace_ent = world;
    if (!clear) {
        trace_fraction = tracebox_free = tracebox_blocked = 0;
        if (tracebox_fits(start)) {
            tracebox_find_contact();
            trace_fraction = tracebox_stand_off();
            if (trace_fraction < 0)
                trace_fraction = 0;
        } else {
            trace_startsolid = TRUE;
            trace_allsolid = !tracebox_fits(end);
        }
        trace_endpos = start + tracebox_delta * trace_fraction;
        trace_ent = tracebox_obstacle();
    }
    tracebox_restore_nearby();
    self = caller;
};

// Under names of their own, as the mod may have declared them too. An engine minds a builtin that
// it lacks only when it is called.
float(string name) tracebox_checkextension = #99;
void(vector start, vector low, vector high, vector end, float nomonsters, entity ignore) tracebox_builtin = #90;

// The one to ship. It asks each time, since a saved game would carry the answer to another engine.
void(vector start, vector low, vector high, vector end, float nomonsters, entity ignore) tracebox_portable =
{
    if (cvar("pr_checkextension")) if (tracebox_checkextension("DP_QC_TRACEBOX")) {
        ignore = tracebox_passed(ignore, low, high);
        tracebox_builtin(start, low, high, end, nomonsters, ignore);
        tracebox_stay_if_solid(start);
        return;
    }
    tracebox_full(start, low, high, end, nomonsters, ignore);
};

// If it cannot, trace_ent and trace_endpos say what is in the way, and where.
float(entity mover, entity goal) tracebox_reaches =
{
    tracebox_portable(mover.origin, mover.mins, mover.maxs, goal.origin, FALSE, mover);
    return trace_fraction == 1 || (trace_ent == goal && goal != world);
};
