//! A seed gives one run, on every system. These hashes of whole runs guard that without the
//! recordings of a real engine. If a change is meant, and the recordings hold, `UPDATE_EXPECT=1` renews them.

use crate::Scratch;
use expect_test::expect;

/// Every movetype, both monster gaits and each function of C's math library, on the demo's map.
const MOD: &str = r#"#include "pegasus:extensions.qc"
.vector results, more_results;
void() wander = {
    self.nextthink = time + 0.1;
    float x = random() * 2 - 1;
    self.results = [sin(x * 99) + cos(x * 99), asin(x) + acos(x), tan(x) + atan(x * 9)];
    self.more_results = vectoangles(self.results) + [atan2(x, random()), pow(random(), x), 0];
    self.goalentity = nextent(world);
    if (self.movetype == MOVETYPE_STEP)
        movetogoal(random() * 20);
    else if (random() < 0.1) {
        makevectors([x * 90, random() * 360, x]);
        self.velocity = v_forward * 300 + v_up * 200 + v_right;
        self.flags -= self.flags & FL_ONGROUND;
    }
};
void(entity e, float type) embody = {
    e.movetype = type; e.solid = SOLID_SLIDEBOX; e.health = 100; e.yaw_speed = 20;
    setsize(e, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(e, find(world, classname, "info_player_start").origin + [random() * 200, random() * 99, 40]);
};
void() info_player_start = {
    for (float n = 0; n < 24; n++) {
        entity e = spawn();
        float kind = n % 6;
        embody(e, kind < 2 ? MOVETYPE_STEP : kind == 2 ? MOVETYPE_TOSS : kind == 3 ? MOVETYPE_BOUNCE
            : kind == 4 ? MOVETYPE_FLY : MOVETYPE_FLYMISSILE);
        e.flags = kind == 1 ? FL_FLY : 0;
        e.think = wander;
        e.nextthink = time + random();
    }
};
void() PutClientInServer = { embody(self, MOVETYPE_WALK); };
void() worldspawn = {};"#;
const SCRIPT: &str =
    "1 1 join Ranger\n9 1 move 320 99 0\n99 1 look 33.3 123.4\n299 1 look -5 271.8";

/// FNV-1a over the sorted rows, whose order within a frame is free.
fn hash(log: &str) -> String {
    let mut rows: Vec<_> = log.lines().collect();
    rows.sort_unstable();
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!(
        "{} rows, {:016x}\n",
        rows.len(),
        rows.concat().bytes().fold(0xcbf2_9ce4_8422_2325, step)
    )
}

#[test]
fn whole_runs_keep_their_hashes() {
    let scratch = Scratch::new();
    scratch.write("a.qc", MOD).write("input", SCRIPT);
    let runs = [
        "a.qc --input input --seed 1 --engine interpreter",
        "a.qc --input input --seed 2 --fps 20",
        "a.qc --input input --seed 3 --collision exact",
        "--bots 2 --seed 4",
    ];
    let hashes = runs.map(|run| {
        scratch.ok(&format!("run {run} --frames 600 --state state.tsv"));
        hash(&scratch.read("state.tsv"))
    });
    expect![[r#"
        142567 rows, e095437e3e2a74d7
        227379 rows, 20ee357724bb7a37
        143530 rows, 2658f183068d683a
        10158 rows, a20dce49deb67d4f
    "#]]
    .assert_eq(&hashes.concat());
}
