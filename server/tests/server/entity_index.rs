//! The server passes over entities that are at rest or far away, yet QuakeC can change any of them.

use crate::*;
use pegasus_bsp::{Bounds, Sweep, trace_box};
use pegasus_server::{Obstacles, Solid};
use pegasus_vm::Engine;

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
    let crowd = [(); 1500].map(|()| server.spawn().unwrap());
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

fn start_on(engine: Engine, source: &str) -> Server {
    let mut options = Options::default();
    options.engine = engine;
    try_start(source, &hall().entity(&[("classname", "thing")], []), options).unwrap()
}

#[test]
fn a_move_heeds_a_vector_that_spills_into_the_next_entity() {
    let source = "float after; .float last;
        void(entity e, .vector field, vector value) put = { e.field = value; };
        void() thing = {
            entity next = spawn(); embody(next, MOVETYPE_NONE, '0 0 25');
            traceline('-99 0 30', '99 0 30', 0, self);
            put(self, last, '0 0 5000');
            traceline('-99 0 30', '99 0 30', 0, self); after = trace_fraction;
        };";
    for engine in [Engine::Interpreter, Engine::Jit] {
        assert_eq!(global(&start_on(engine, source), "after"), 1.);
    }
}

#[test]
fn a_pusher_whose_clock_is_too_large_to_advance_keeps_moving() {
    let source = "void() thing = {
        self.movetype = MOVETYPE_PUSH; self.velocity_x = 72;
        self.ltime = self.nextthink = 1000000000 * 1000000000;
    };";
    let mut server = start_on(Engine::Auto, source);
    wait(&mut server, 1.);
    assert!(server.entity(of_class(&server, "thing")).origin.x > 72.);
}

#[test]
fn a_pusher_carries_all_its_riders_and_so_does_the_world() {
    for pusher in ["self", "world"] {
        let source = format!(
            "void() thing = {{
                entity lift = {pusher};
                lift.movetype = MOVETYPE_PUSH; lift.velocity_z = 10; lift.nextthink = 99;
                for (float n = 0; n < 12000; n++) {{
                    entity stone = spawn(); stone.movetype = MOVETYPE_STEP;
                    stone.flags = FL_ONGROUND | FL_FLY; stone.groundentity = lift;
                    setorigin(stone, '99 99 99');
                }}
            }};"
        );
        let server = start_on(Engine::Auto, &source);
        let carried = |&stone: &Entity| server.entity(stone).flags.0 == 1.;
        assert_eq!(server.entities().filter(carried).count(), 12000, "{pusher}");
    }
}
