// The builtins of `pegasus test`. A failed assertion ends the test, with its file and line.

void(float condition, optional string message) assert = #890;
void(float found, float expected, optional float tolerance) assert_equal = #891;
void(vector found, vector expected, optional float tolerance) assert_vector = #892;
void(string found, string expected) assert_string = #893;

// These look at all that has happened since the level started.
void(string part) assert_printed = #894;                        // by dprint
void(string kind, optional string part) assert_event = #895;    // as --events shows it

// The test now passes only by a fault whose message has this in it.
void(string part) expect_fault = #896;

// Ends the test, as neither passed nor failed.
void(string reason) skip_test = #889;

// Makes an entity as a map does. Its spawn function may precache.
entity(string class_name, vector place, optional float yaw) spawn_by_class = #888;

// Both leave self and other as they were, and time at the server's.
void(float count) run_frames = #897;
void(float seconds) run_seconds = #898;

// A line of an input script, such as "join Ranger" or "attack 1". It gives the client's entity.
entity(float slot, string action) client_does = #899;
