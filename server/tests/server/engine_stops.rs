//! What would stop a real engine is named, and the run goes on.

use crate::{hall, join_at, start, try_start, wait};
use pegasus_server::Engines::{self, Id, IdAndQuakeSpasm};
use pegasus_server::Options;

/// All that a real engine asks of the smallest mod, with `first` run in the first `StartFrame`.
fn sound_mod(first: &str, later: &str) -> String {
    format!(
        r#"float(string text) stof = #81; float(string name) checkextension = #99;
        void() SetNewParms = {{}}; void() ClientConnect = {{}};
        void() PlayerPreThink = {{}}; void() PlayerPostThink = {{}};
        float i; entity e;
        float(float n) down = {{ if (n) return down(n - 1) + 1; return 0; }};
        void() thing = {{ precache_model("progs/player.mdl"); {first} }};
        void() StartFrame = {{ if (time > 1.45 && time < 1.55) {{ {later} }} }};"#
    )
}

fn level(message: &str) -> pegasus_bsp::Sketch {
    hall().entity(&[("classname", "thing"), ("message", message)], [])
}

fn stops(first: &str, later: &str) -> Vec<(Engines, String, u64)> {
    let mut server = start(&sound_mod(first, later), &level(""), 10.0);
    join_at(&mut server, [0., 0., 25.]);
    wait(&mut server, 1.0);
    let stops = server.output.engine_stops.iter();
    stops.map(|stop| (stop.engines, stop.cause.clone(), stop.frame)).collect()
}

#[test]
fn each_limit_is_named_just_past_its_edge() {
    let spawns = |count| format!("for (i = 3; i < {count}; i++) spawn();");
    let models = |count| format!("for (i = 3; i < {count}; i++) precache_model(ftos(i));");
    let sounds = |count| format!("for (i = 1; i < {count}; i++) precache_sound(ftos(i));");
    let statics = |count| format!("for (i = 0; i < {count}; i++) makestatic(spawn());");
    let limits: [(&dyn Fn(u32) -> String, _, _, _); 4] = [
        (&spawns, "entities", 600, 8192),
        (&models, "models", 256, 2048),
        (&sounds, "sounds", 256, 2048),
        (&statics, "static entities", 128, 4096),
    ];
    // So many static entities fill id's signon too.
    let stops = |first: &str, later| {
        Vec::from_iter(stops(first, later).into_iter().filter(|stop| !stop.1.contains("signon")))
    };
    for (make, what, id, quakespasm) in limits {
        let stop = |engines, most| (engines, format!("more than {most} {what}"), 0);
        assert_eq!(stops(&make(id), ""), []);
        assert_eq!(stops(&make(id + 1), ""), [stop(Id, id)]);
        assert_eq!(stops(&make(quakespasm), ""), [stop(Id, id)]);
        assert_eq!(
            stops(&make(quakespasm + 1), ""),
            [stop(Id, id), stop(IdAndQuakeSpasm, quakespasm)]
        );
    }
}

#[test]
fn each_message_buffer_is_named_just_past_its_edge() {
    let nops = |to, count| format!("for (i = 0; i < {count}; i++) WriteByte({to}, 1);");
    for to in ["MSG_BROADCAST", "MSG_ALL"] {
        assert_eq!(stops("", &nops(to, 1024)), []);
        let cause = format!("more than 1024 bytes to {to} in one frame");
        assert_eq!(stops("", &nops(to, 1025)), [(Id, cause, 4)]);
    }
    assert_eq!(stops("", "for (i = 0; i < 999; i++) particle('0 0 0', '0 0 0', 0, 1);"), []);
    // The world and the one slot have baselines of 16 bytes.
    assert_eq!(stops(&nops("MSG_INIT", 7998 - 32), ""), []);
    let cause = "more than 7998 bytes of baselines and other signon data".into();
    assert_eq!(stops(&nops("MSG_INIT", 7999 - 32), ""), [(Id, cause, 0)]);
}

#[test]
fn deep_calls_are_named_just_past_each_engines_depth() {
    // The spawn function is one frame, and `down(n)` is n + 1.
    let at_depth = |depth: u32| stops(&format!("down({});", depth - 2), "");
    let stop = |engines, most| (engines, format!("more than {most} nested calls"), 0);
    assert_eq!(at_depth(31), []);
    assert_eq!(at_depth(32), [stop(Id, 31)]);
    assert_eq!(at_depth(63), [stop(Id, 31)]);
    assert_eq!(at_depth(64), [stop(Id, 31), stop(IdAndQuakeSpasm, 63)]);
}

#[test]
fn each_misdeed_is_named_with_its_frame() {
    for (later, engines, cause) in [
        (
            "precache_model(\"progs/player.mdl\");",
            IdAndQuakeSpasm,
            "a precache after the level began",
        ),
        (
            "e = spawn(); e.model = \"a.mdl\"; makestatic(e);",
            IdAndQuakeSpasm,
            "no precache of a.mdl",
        ),
        ("e = nextent(world); e.weaponmodel = \"v.mdl\";", IdAndQuakeSpasm, "no precache of v.mdl"),
        ("stof(\"1\");", IdAndQuakeSpasm, "no builtin #81 stof"),
        ("self = spawn(); objerror(\"no\");", Id, "objerror in StartFrame: no"),
        ("e = spawn(); e.movetype = 11;", Id, "movetype 11"),
        ("lightstyle(64, \"m\");", Id, "a light style outside 0 to 63"),
        ("localcmd(\"kick # 1\\n\");", IdAndQuakeSpasm, "no ClientDisconnect"),
        ("changelevel(mapname);", IdAndQuakeSpasm, "no SetChangeParms"),
        (
            "for (i = 0; i < 99999; i++) {}",
            Id,
            "more than 99999 statements in one call from the engine",
        ),
    ] {
        assert_eq!(stops("", later), [(engines, cause.into(), 4)], "{later}");
    }
}

#[test]
fn max_edicts_counts_only_from_the_next_level() {
    let stops = stops(r#"cvar_set("max_edicts", "9000"); for (i = 0; i < 8192; i++) spawn();"#, "");
    assert_eq!(stops[1], (IdAndQuakeSpasm, "more than 8192 entities".into(), 0));
}

#[test]
fn a_quoted_brace_ends_an_entity_for_the_engines() {
    let server = start(&sound_mod("", ""), &level("}:-)"), 10.0);
    assert!(server.output.engine_stops[0].cause.contains("starts with }"));
}

#[test]
fn a_name_must_fit_the_engines_paths() {
    for (kind, engines) in [("model", IdAndQuakeSpasm), ("sound", Id)] {
        let precache = |bytes| stops(&format!("precache_{kind}(\"{}\");", "x".repeat(bytes)), "");
        assert_eq!(precache(63), []);
        assert_eq!(precache(64), [(engines, format!("more than 63 bytes in a {kind}'s name"), 0)]);
    }
}

#[test]
fn a_call_from_a_builtin_has_its_own_count_of_statements() {
    let source = "void(string name) callfunction = #605;
        void() toil = { for (float i = 0; i < 15000; i++) {} };
        void() thing = { for (float i = 0; i < 9; i++) callfunction(\"toil\"); };";
    let server = start(source, &level(""), 10.0);
    assert!(server.vm.statements() > 200_000);
    assert!(server.output.engine_stops.iter().all(|stop| !stop.cause.contains("statements")));
}

#[test]
fn a_mod_that_asks_before_it_uses_extensions_is_not_blamed() {
    assert_eq!(stops("", "if (cvar(\"pr_checkextension\")) checkextension(\"FRIK_FILE\");"), []);
}

#[test]
fn a_level_start_is_checked_and_a_stop_has_its_line() {
    let long = "x".repeat(1024);
    let source = "void() thing = {\n self.modelindex = 1; self.model = \"gone.mdl\";\n makestatic(spawn()); };";
    let server = try_start(source, &level(&long), Options::default()).unwrap();
    let stops: Vec<_> = server.output.engine_stops.iter().map(ToString::to_string).collect();
    let expected = [
        "more than 1023 bytes in \"message\"",
        "no StartFrame or SetNewParms or ClientConnect or PlayerPreThink or PlayerPostThink (frame 0)",
        "no precache of progs/player.mdl (frame 0)",
        "no precache of gone.mdl (frame 0)",
    ];
    assert_eq!(stops.len(), expected.len(), "{stops:?}");
    assert!(stops.iter().zip(expected).all(|(stop, start)| stop.starts_with(start)), "{stops:?}");

    let server = start(&sound_mod("stof(\"1\");", ""), &level(""), 10.0);
    let place = server.output.engine_stops[0].place.as_ref().unwrap();
    assert!(place.function == "thing" && place.line.as_ref().unwrap().1.contains("stof(\"1\")"));
}
