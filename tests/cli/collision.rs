//! `run --collision` and `tracebox_exact`.

use crate::{Scratch, shared};
use pegasus_bsp::{Brush, Sketch};

/// A player who crouches, and whose place can be asked for with an impulse.
const CROUCHER: &str = r#"
void() worldspawn = {};
void() PutClientInServer = {
    self.solid = SOLID_SLIDEBOX; self.movetype = MOVETYPE_WALK; self.health = 100;
    setsize(self, '-16 -16 -24', '16 16 4'); setorigin(self, '-100 0 24');
};
void() PlayerPostThink = { if (self.impulse) dprint(ftos(rint(self.origin_x))); };
"#;

/// A corridor along x, with a vent 40 units high from 0 and a clip brush from 200.
fn vent() -> Sketch {
    Sketch::new()
        .room([-256., -64., 0.], [400., 64., 128.])
        .solid([0., -64., 40.], [64., 64., 128.])
        .brush(Brush::cuboid([200., -64., 0.], [216., 64., 128.]).texture("clip"))
}

#[test]
fn a_crouching_player_fits_a_vent_that_the_hull_refuses() {
    let scratch = Scratch::new();
    scratch.write("mod.qc", CROUCHER).write("vent.map", vent().to_string());
    scratch.write("walk", "1 1 join Ranger\n2 1 move 400 0 0\n300 1 impulse 1\n");
    for (collision, reached) in [("hull", "-16"), ("exact", "384"), ("brushes", "184")] {
        let line =
            format!("run mod.qc --map vent.map --input walk --frames 300 --collision {collision}");
        assert_eq!(scratch.ok(&line).stdout.trim(), reached, "{collision}");
    }
}

#[test]
fn tracebox_exact_meets_the_world_doors_and_entities() {
    let source = r#"
        void() worldspawn = {};
        void() func_door = { self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; setmodel(self, self.model); };
        void() crate = { self.solid = SOLID_BBOX; setsize(self, '0 -8 0', '8 8 8'); };
        void(vector from, float nomonsters) report = {
            tracebox_exact(from, '-5 -5 -5', '5 5 5', from + '999 0 0', nomonsters, self);
            dprint(trace_ent.classname); dprint(" "); dprint(ftos(rint(trace_endpos_x)));
            dprint(" "); dprint(ftos(trace_plane_normal_x)); dprint("\n");
        };
        void() probe = { report('-99 0 50', 0); report('-99 0 5', 0); report('-99 0 5', 1); };
    "#;
    let level = vent()
        .entity(&[("classname", "func_door")], [Brush::cuboid([150., -64., 0.], [158., 64., 99.])])
        .entity(&[("classname", "crate"), ("origin", "100 0 0")], [])
        .entity(&[("classname", "probe")], []);
    let scratch = Scratch::new();
    scratch.write("mod.qc", source).write("vent.map", level.to_string());
    let printed = scratch.ok("run mod.qc --map vent.map --frames 0").stdout;
    assert_eq!(printed, "worldspawn -5 -1\ncrate 95 -1\nfunc_door 145 -1\n");
}

#[test]
#[ignore = "reads ../shared"]
fn a_map_says_what_it_lacks() {
    let scratch = Scratch::new();
    scratch
        .write("mod.qc", CROUCHER)
        .write("cube.bsp", std::fs::read(shared("formats/bsp/q1_cube.bsp")).unwrap());
    assert!(scratch.ok("run mod.qc --map cube.bsp --frames 1").stderr.contains("no clip hulls"));
    // Away from its source, which has the brushes.
    scratch.write("dm4.bsp", std::fs::read(shared("maps/dm4.bsp")).unwrap());
    scratch.refused("run mod.qc --map dm4.bsp --collision brushes", &["dm4", "no brushes"]);
    scratch.ok("run mod.qc --map shared/maps/dm4.bsp --collision brushes --frames 1");
}
