//! `qc/tracebox.qc` on geometry built for each case of the article, and the demo that uses it.

mod full;

use crate::Scratch;
use pegasus_bsp::{Brush, Sketch};

const TRACEBOX: &str = include_str!("../../qc/tracebox.qc");

/// A player's origin is 24 units above its feet, and its head 32 above that.
pub(crate) fn hall() -> Sketch {
    Sketch::new().room([-512., -512., 0.], [512., 512., 256.])
}

/// What `tracebox_emulated`, `tracebox_careful` and the hull say of a player's move.
fn answers(map: &Sketch, from: &str, to: &str) -> [bool; 3] {
    let scratch = Scratch::new();
    scratch.write("a.map", map.to_string());
    let ask = |how| {
        scratch.ok(&format!("trace --map a.map --from {from} --to {to} --method {how}")).stdout
    };
    let hull = ask("hull");
    let hull: Vec<_> = hull.split('\t').collect();
    [
        ask("emulated") == "1\n",
        ask("emulated --function tracebox_careful") == "1\n",
        hull[0] == "1" && hull[3] == "0",
    ]
}

#[test]
fn flat_and_upright_moves() {
    let map = hall().solid([0., -64., 0.], [16., 64., 256.]);
    assert_eq!(answers(&map, "-100 0 25", "-17 0 25"), [true; 3]);
    assert_eq!(answers(&map, "-100 0 25", "100 0 25"), [false; 3]);
    assert_eq!(answers(&map, "-100 0 25", "-100 0 223"), [true; 3]);
    assert_eq!(answers(&map, "-100 0 25", "-100 0 225"), [false; 3]);
    assert_eq!(answers(&map, "-100 0 25", "-100 0 25"), [true; 3]);
}

#[test]
fn a_climb_goes_in_segments_and_the_last_ends_on_the_target() {
    let map = hall().solid([0., -64., 0.], [16., 64., 256.]);
    // Two whole segments stop well short of the wall, and a third from there would go into it.
    assert_eq!(answers(&map, "-117 0 30", "-17 0 50"), [true; 3]);
    assert_eq!(answers(&map, "-115 0 30", "-15 0 50"), [false; 3]);
    assert_eq!(answers(&map, "-115 0 50", "-15 0 30"), [false; 3]);

    let scratch = Scratch::new();
    let path = scratch
        .write("a.map", map.to_string())
        .ok("trace --map a.map --from -117 0 30 --to -17 0 50")
        .stdout;
    for leg in [
        "1  '-117 0 30' to '-77 0 38'",
        "2  '-77 0 38' to '-37 0 46'",
        "3  '-57 0 42' to '-17 0 50'",
    ] {
        assert!(path.contains(leg), "{path}");
    }
}

#[test]
fn a_blocked_climb_that_would_succeed_flat_is_blocked() {
    let map = hall().solid([-200., -64., 60.], [200., 64., 256.]);
    assert_eq!(answers(&map, "-100 0 25", "100 0 25"), [true; 3]);
    assert_eq!(answers(&map, "-100 0 25", "100 0 41"), [false; 3]);
    assert_eq!(answers(&hall(), "-100 0 25", "100 0 9"), [false; 3]);
}

#[test]
fn only_the_careful_function_follows_a_small_rise() {
    let lintel = hall().solid([80., -64., 60.], [200., 64., 256.]);
    assert_eq!(answers(&lintel, "-100 0 25", "100 0 31"), [true, false, false]);
    let flagstone = hall().solid([80., -64., 0.], [200., 64., 4.]);
    assert_eq!(answers(&flagstone, "-100 0 25", "100 0 31"), [false, true, true]);
    // Both ends have room, and the path cuts the stone's edge.
    assert_eq!(answers(&flagstone, "50 0 25", "150 0 31"), [false; 3]);
    assert_eq!(answers(&flagstone, "150 0 29", "50 0 25"), [true, false, false]);
}

#[test]
fn only_the_careful_function_keeps_the_true_heading() {
    let post = hall().solid([300., 19., 0.], [316., 64., 256.]);
    assert_eq!(answers(&post, "-400 0 25", "400 8 25"), [true, false, false]);
}

#[test]
fn only_the_careful_function_knows_a_start_in_solid() {
    let map = hall().solid([0., -64., 0.], [200., 64., 256.]);
    for (from, to) in
        [("50 0 25", "150 0 25"), ("50 0 25", "-100 0 60"), ("-100 0 23.9", "-100 0 60")]
    {
        assert_eq!(answers(&map, from, to), [true, false, false], "{from}");
    }
}

/// Runs `body` as a monster at '0 0 40', for each of the two functions, and gives what it printed.
/// `ask(end)` prints the answer for the monster's own box.
fn asked_by_a_monster(map: Sketch, body: &str) -> [String; 2] {
    ["tracebox_emulated", "tracebox_careful"].map(|function| {
        let source = format!(
            r#"{TRACEBOX}
            void(vector end) ask = {{
                local entity asker = self;
                dprint(ftos({function}(self.origin, self.mins, self.maxs, end)));
                if (self != asker || self.origin != '0 0 40') dprint(" self changed");
            }};
            void() asking = {{ {body} }};
            void() monster = {{
                self.solid = SOLID_SLIDEBOX; self.flags = FL_MONSTER | FL_FLY;
                setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
                if (self.origin == '0 0 40') {{ self.think = asking; self.nextthink = 1.25; }}
            }};
            void() door = {{ self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; setmodel(self, self.model); }};
            void() fired = {{ dprint(" fired"); }};
            void() trigger = {{ self.solid = SOLID_TRIGGER; self.touch = fired; setmodel(self, self.model); }};
            void() worldspawn = {{ precache_sound("misc/h2ohit1.wav"); }};"#
        );
        let map = map.clone().entity(&[("classname", "monster"), ("origin", "0 0 40")], []);
        let scratch = Scratch::new();
        scratch.write("a.map", map.to_string()).write("a.qc", source);
        let printed = scratch.ok("run a.qc --map a.map --frames 20 --events events").stdout;
        printed + if scratch.read("events").contains("h2ohit") { " splash" } else { "" }
    })
}

#[test]
fn a_monster_that_asks_from_its_own_origin_still_sees_walls() {
    let map = hall().solid([100., -64., 0.], [116., 64., 256.]);
    assert_eq!(asked_by_a_monster(map, "ask('200 0 40'); ask('-200 0 40');"), ["01"; 2]);
}

#[test]
fn a_closed_door_and_another_monster_are_in_the_way() {
    let map = hall()
        .entity(&[("classname", "door")], [Brush::cuboid([100., -64., 0.], [108., 64., 128.])])
        .entity(&[("classname", "monster"), ("origin", "-100 0 40")], []);
    let body = r#"ask('200 0 40'); ask('-200 0 60');
        setorigin(find(world, classname, "door"), '0 0 120'); ask('200 0 40');"#;
    assert_eq!(asked_by_a_monster(map, body), ["001"; 2]);
}

#[test]
fn a_small_rise_makes_the_box_taller_against_entities() {
    let map = hall().entity(&[("classname", "monster"), ("origin", "-100 0 99")], []);
    assert_eq!(asked_by_a_monster(map, "ask('-100 0 42'); ask('-100 0 45');"), ["10"; 2]);
}

#[test]
fn it_fires_no_trigger_and_makes_no_splash() {
    let map = hall()
        .brush(Brush::cuboid([100., -64., 0.], [300., 64., 128.]).texture("*water"))
        .entity(&[("classname", "trigger")], [Brush::cuboid([150., -64., 0.], [250., 64., 128.])]);
    let body = "ask('200 0 40'); ask('200 0 90'); ask('200 0 10');";
    assert_eq!(asked_by_a_monster(map.clone(), body), ["110"; 2]);

    // The article's function lifts the origin clear of the water, and a real flyer is noticed.
    let body = "ask('200 0 40'); dprint(vtos(tracebox_pegasus.origin + tracebox_pegasus.mins), ftos(tracebox_pegasus.origin_z));";
    assert_eq!(asked_by_a_monster(map.clone(), body)[0], "1'184.0 -16.0  16.0'1040");
    let body = "self.movetype = MOVETYPE_STEP; self.watertype = CONTENT_EMPTY; walkmove(0, 200);";
    assert_eq!(asked_by_a_monster(map, body), [" fired splash"; 2]);
}

#[test]
fn the_demo_needs_no_files_and_its_story_fits_a_screen() {
    let run = Scratch::new().ok("run");
    for told in
        ["Pip the moth", "Bramble the owl", "Gus the griffin", "has a clear way", "cannot reach"]
    {
        assert!(run.stdout.contains(told), "{}", run.stdout);
    }
    assert!(run.stdout.lines().count() < 24 && !run.stderr.contains("note:"), "{run:?}");
}

#[test]
fn bots_can_play_the_demo() {
    let scratch = Scratch::new();
    let run = scratch.ok("run --bots 2 --frames 5000 --set deathmatch=1 --events events");
    assert!(run.stdout.contains("brings down"), "{}", run.stdout);
    assert!(scratch.read("events").contains("falls to"));
}

#[test]
#[ignore = "needs Debian's fteqcc"]
fn fteqcc_compiles_it_to_the_same_answers() {
    let scratch = Scratch::new();
    let probe = r#"void() main = {}; void() StartFrame = {}; void() PlayerPreThink = {}; void() PlayerPostThink = {};
        void() ClientKill = {}; void() ClientConnect = {}; void() PutClientInServer = {}; void() ClientDisconnect = {};
        void() SetNewParms = {}; void() SetChangeParms = {};
        void() worldspawn = {
            local float turn;
            local vector end;
            for (turn = 0; turn < 360; turn = turn + 7.3) {
                makevectors('0.1 1 0' * turn - '8 0 0');
                end = '100 60 60' + v_forward * 200;
                dprint(ftos(tracebox_emulated('100 60 60', VEC_HULL_MIN, VEC_HULL_MAX, end)));
                dprint(ftos(tracebox_careful('100 60 60', VEC_HULL_MIN, VEC_HULL_MAX, end)));
            }
        };"#;
    scratch.write("defs.qc", include_str!("../../qc/defs.qc")).write("tracebox.qc", TRACEBOX);
    scratch
        .write("probe.qc", probe)
        .write("progs.src", "progs.dat\ndefs.qc\ntracebox.qc\nprobe.qc\n");
    assert_eq!(scratch.execute("fteqcc", "-O0").status, 0);
    let theirs = scratch.ok("run progs.dat --frames 0").stdout;
    assert!(theirs.contains("00") && theirs.contains("11"), "{theirs}");
    assert_eq!(theirs, scratch.ok("run progs.src --frames 0").stdout);
}
