//! Movement, and the ways in which other engines' users have seen it go wrong.

use crate::*;
use pegasus_bsp::{Brush, Contents, Geometry};
use pegasus_server::{Collision, Flags, Obstacles};

fn is_free(server: &Server, entity: Entity) -> bool {
    let fields = server.entity(entity);
    !server
        .trace(&fields.sweep_to(fields.origin), Obstacles::All, entity)
        .unwrap()
        .trace
        .start_solid
}

#[test]
fn a_player_runs_at_full_speed_and_climbs_only_steps_of_18() {
    for (height, climbs) in [(18., true), (19., false)] {
        let mut server = start("", &hall().solid([300., -512., 0.], [512., 512., height]), 72.);
        join_at(&mut server, [-400., 0., 25.]);
        act(&mut server, [Action::Move(Vec3::X * 400.)]);
        wait(&mut server, 1.);
        assert_eq!(server.entity(PLAYER).velocity, Vec3::X * 320.);
        wait(&mut server, 2.);
        assert_eq!(server.entity(PLAYER).origin.x > 300., climbs, "{height}");
    }
}

/// <https://github.com/Novum/vkQuake/issues/1027>
#[test]
fn walkmove_climbs_a_step_at_every_tick_rate() {
    let source = "void() advance = { self.nextthink = time + 0.01; if (self.flags & FL_ONGROUND) walkmove(0, 4); };
        void() bot = { embody(self, MOVETYPE_STEP, '0 0 25'); self.think = advance; self.nextthink = 1; };";
    let level =
        hall().solid([64., -512., 0.], [512., 512., 16.]).entity(&[("classname", "bot")], []);
    for fps in [60., 72., 77., 120.] {
        let mut server = start(source, &level, fps);
        wait(&mut server, 1.);
        let origin = server.entity(of_class(&server, "bot")).origin;
        assert!(origin.x > 200. && origin.z == 40.03125, "{origin} at {fps} Hz");
    }
}

/// <https://github.com/Shpoike/Quakespasm/issues/50>
#[test]
fn running_at_too_narrow_a_gap_never_ends_in_solid() {
    let level = hall()
        .solid([48., -512., 0.], [512., 512., 16.])
        .solid([96., -128., 16.], [160., -15., 200.])
        .entity(
            &[("classname", "func_wall")],
            [Brush::cuboid([96., 16., 16.], [160., 128., 200.])],
        );
    for yaw in [-9., 0., 4.] {
        let mut server = start("", &level, 72.);
        join_at(&mut server, [0., 0., 25.]);
        for frame in 0..200 {
            act(&mut server, [Action::Look(0., yaw), Action::Move(Vec3::X * 320.)]);
            assert!(is_free(&server, PLAYER), "yaw {yaw}, frame {frame}");
        }
        assert_eq!(server.entity(PLAYER).origin.x, 80. - 1. / 32.);
    }
}

/// <https://github.com/Shpoike/Quakespasm/issues/127>
#[test]
fn landing_on_a_steep_wedge_never_ends_in_solid() {
    let wedge = Brush::wedge([0., -512., 0.], [64., 512., 111.], Vec3::X);
    let mut server = start("", &hall().brush(wedge), 72.);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        join_at(&mut server, [random.f32() * 60. - 30., random.f32() * 100., 140.]);
        server.entity_mut(PLAYER).velocity = Vec3::new(random.f32() * 200., 50., -300.);
        for _ in 0..30 {
            act(&mut server, []);
            assert!(is_free(&server, PLAYER), "in solid at {}", server.entity(PLAYER).origin);
        }
    }
}

/// <https://github.com/Novum/vkQuake/issues/170>
#[test]
fn running_down_a_ramp_meets_no_phantom_wall() {
    let level = hall().brush(Brush::wedge([-512., -512., 0.], [-256., 512., 96.], Vec3::NEG_X));
    let stops = |collision| {
        let mut options = Options::default();
        options.collision = collision;
        let (mut server, mut random) =
            (try_start("", &level, options).unwrap(), fastrand::Rng::with_seed(1));
        let mut stopped = |_: &u32| {
            join_at(&mut server, [random.f32() * 40. - 480., random.f32() * 100., 125.]);
            wait(&mut server, 0.5);
            act(
                &mut server,
                [Action::Look(0., random.f32() * 40. - 20.), Action::Move(Vec3::X * 320.)],
            );
            wait(&mut server, 0.2);
            (0..80).any(|_| {
                act(&mut server, []);
                server.entity(PLAYER).velocity.x < 50.
            })
        };
        (0..200).filter(&mut stopped).count()
    };
    assert_eq!((stops(Collision::Hull), stops(Collision::Exact(Geometry::Leaves))), (0, 0));
}

/// <https://github.com/DarkPlacesEngine/DarkPlaces/issues/109>
#[test]
fn droptofloor_needs_a_floor_but_not_a_free_start() {
    let source =
        "void() thing = { embody(self, MOVETYPE_NONE, self.origin); self.frags = droptofloor(); };";
    for (from, result, to) in
        [(100., 1., 24.03125), (240., 1., 224.03125), (170., 1., 24.03125), (1500., 0., 1500.)]
    {
        let level = hall()
            .brush(Brush::cuboid([-64., -64., 190.], [64., 64., 200.]).texture("clip"))
            .entity(&[("classname", "thing"), ("origin", &format!("0 0 {from}"))], []);
        let server = start(source, &level, 72.);
        let thing = server.entity(of_class(&server, "thing"));
        assert_eq!((thing.frags, thing.origin.z), (result, to), "from {from}");
    }
}

/// <https://github.com/j0zzz/JoeQuake/issues/39>
#[test]
fn a_level_settles_for_two_tenths_at_any_tick_rate() {
    let source = "float dropped;
        void() vanish = { self.solid = SOLID_NOT; };
        void() place = { dropped = droptofloor(); };
        void() item = { embody(self, MOVETYPE_NONE, '0 0 30'); self.think = place; self.nextthink = time + 0.15; };
        void() ghost = { embody(self, MOVETYPE_NONE, '0 0 30'); self.think = vanish; self.nextthink = time + 0.05; };";
    let level = hall().entity(&[("classname", "item")], []).entity(&[("classname", "ghost")], []);
    for fps in [1., 72., 1000.] {
        let server = start(source, &level, fps);
        assert_eq!((global(&server, "dropped"), server.time() as f32), (1., 1.2));
    }
}

const LIFT: &str = "float blocks;
    void() complain = { blocks = blocks + 1; };
    void() halt = { self.velocity = '0 0 0'; };
    void() rise = { self.velocity = '0 0 200'; self.think = halt; self.nextthink = self.ltime + 10; };
    void() lift = { func_wall(); self.blocked = complain; self.think = rise; self.nextthink = 1; };
    void() rider = { embody(self, MOVETYPE_STEP, '64 64 41'); };";

fn with_lift(level: Sketch) -> Sketch {
    let platform = Brush::cuboid([-128., -128., 0.], [128., 128., 16.]);
    level.entity(&[("classname", "lift")], [platform]).entity(&[("classname", "rider")], [])
}

/// <https://github.com/Novum/vkQuake/issues/700>
#[test]
fn a_lift_carries_its_riders_unblocked() {
    for fps in [10., 72., 250.] {
        let mut server = start(LIFT, &with_lift(hall()), fps);
        join_at(&mut server, [0., 0., 41.]);
        wait(&mut server, 12.);
        assert_eq!(global(&server, "blocks"), 0., "at {fps} Hz");
        for rider in [PLAYER, of_class(&server, "rider")] {
            assert!((server.entity(rider).origin.z - 2040.).abs() < 1., "at {fps} Hz");
        }
    }
}

#[test]
fn a_lift_that_would_crush_stays_put_and_is_told() {
    let mut server = start(LIFT, &with_lift(hall().solid([0., 0., 200.], [128., 128., 216.])), 72.);
    wait(&mut server, 3.);
    let lift = server.entity(of_class(&server, "lift"));
    assert!(
        global(&server, "blocks") > 50. && (125. ..=128.).contains(&lift.origin.z),
        "{}",
        lift.origin
    );
}

#[test]
fn a_grenade_splashes_once_bounces_and_comes_to_rest() {
    let source = "void() grenade = { self.movetype = MOVETYPE_BOUNCE; self.solid = SOLID_BBOX; setorigin(self, '0 0 300'); };";
    let pool = Brush::cuboid([-512., -512., 0.], [512., 512., 200.]).texture("*water");
    let mut server =
        start(source, &hall().brush(pool).entity(&[("classname", "grenade")], []), 72.);
    let grenade = of_class(&server, "grenade");
    server.entity_mut(grenade).watertype = Contents::EMPTY.0 as f32;
    let rose = (0..400).any(|_| {
        act(&mut server, []);
        server.entity(grenade).velocity.z > 0.
    });
    wait(&mut server, 5.);
    let fields = server.entity(grenade);
    assert!(rose && fields.flags.any(Flags::ON_GROUND) && fields.velocity == Vec3::ZERO);
    assert_eq!(fields.watertype, Contents::WATER.0 as f32);
    assert_eq!(server.output.events.iter().filter(|event| event.kind == "sound").count(), 1);
}

/// <https://github.com/Shpoike/Quakespasm/issues/145>
#[test]
fn a_touch_may_precache_spawn_and_remove_the_next_trigger() {
    let source = r#"float touches;
        void() upheaval = {
            touches = touches + 1;
            setmodel(spawn(), precache_model("progs/key.mdl"));
            remove(nextent(self)); remove(self);
        };
        void() key = { self.solid = SOLID_TRIGGER; self.touch = upheaval; setsize(self, '-9 -9 0', '9 9 99'); };"#;
    let key = [("classname", "key")];
    let mut server = start(source, &hall().entity(&key, []).entity(&key, []), 72.);
    join_at(&mut server, [0., 0., 25.]);
    assert_eq!(global(&server, "touches"), 1.);
    assert!(server.output.notes.keys().any(|note| note.topic.contains("after the level began")));
}
