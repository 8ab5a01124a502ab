//! The server passes over entities that are at rest or far away, yet QuakeC can change any of them.

use crate::*;
use pegasus_bsp::{Bounds, Sweep, trace_box};
use pegasus_server::{Obstacles, Solid};

#[test]
fn an_entity_at_rest_heeds_what_another_writes_to_it() {
    let source = "float woken; entity sleeper, stone;
        void() wake = { woken = time; };
        void() meddle = { sleeper.nextthink = time + 0.5; stone.flags = 0; stone.velocity_z = 200; };
        void() thing = {
            sleeper = spawn(); sleeper.think = wake; sleeper.nextthink = 99;
            stone = spawn(); stone.classname = \"stone\"; embody(stone, MOVETYPE_TOSS, '0 0 25');
            self.think = meddle; self.nextthink = 2;
        };";
    let mut server = start(source, &hall().entity(&[("classname", "thing")], []), 72.);
    let stone = of_class(&server, "stone");
    wait(&mut server, 0.7);
    assert_eq!(server.entity(stone).origin.z, 24.03125);
    wait(&mut server, 0.3);
    assert!(server.entity(stone).origin.z > 40.);
    assert_eq!(global(&server, "woken"), 0.);
    wait(&mut server, 0.4);
    assert_eq!(global(&server, "woken"), 2.5);
}

#[test]
fn a_move_heeds_bounds_that_were_written_without_a_link() {
    let source = "float before, after;
        float() probe = { traceline('-99 0 30', '99 0 30', 0, spawn()); return trace_fraction; };
        void() thing = {
            embody(self, MOVETYPE_NONE, '0 0 25'); before = probe();
            self.absmin_z = 2000; after = probe();
        };";
    let server = start(source, &hall().entity(&[("classname", "thing")], []), 72.);
    assert!(global(&server, "before") < 0.5);
    assert_eq!(global(&server, "after"), 1.);
}

#[test]
fn a_move_meets_what_a_look_at_every_entity_finds() {
    let mut server = start("", &hall(), 72.);
    let mut random = fastrand::Rng::with_seed(1);
    let mut within = |half: f32| Vec3::from([(); 3].map(|()| (random.f32() * 2. - 1.) * half));
    let crowd = [(); 600].map(|()| server.spawn().unwrap());
    let mut hits = 0;
    for &moved in crowd.iter().cycle().take(5000) {
        // Some lie outside the level.
        let fields = server.entity_mut(moved);
        (fields.solid, fields.origin) = (Solid::BBOX, within(600.));
        (fields.mins, fields.maxs) = (-within(40.).abs(), within(40.).abs());
        server.link(moved);
        let sweep = Sweep::line(within(500.).abs(), within(500.).abs());
        let traces = crowd.iter().map(|&entity| server.entity(entity)).map(|fields| {
            trace_box(fields.origin, Bounds { mins: fields.mins, maxs: fields.maxs }, &sweep)
        });
        let nearest = traces.clone().fold(1., |nearest, trace| trace.fraction.min(nearest));
        if traces.clone().all(|trace| !trace.start_solid) {
            let hit = server.trace(&sweep, Obstacles::All, PLAYER).unwrap();
            assert_eq!(hit.trace.fraction, nearest, "{sweep:?}");
            hits += usize::from(nearest < 1.);
        }
    }
    assert!(hits > 300, "{hits}");
}
