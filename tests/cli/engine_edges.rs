//! Corners that no recording reaches, with the values that the engines' source gives.

use crate::{Outcome, Scratch};
use pegasus_bsp::Sketch;

fn room() -> Sketch {
    Sketch::new().room([-256., -256., 0.], [256., 256., 2048.])
}

/// Runs a mod for ten frames on `a.map`, beside `b.map`, with this script after a player has joined.
fn run(source: &str, script: &str) -> Outcome {
    let scratch = Scratch::new();
    let show = r#"void(float number) show = { dprint(ftos(number), " "); };"#;
    scratch.write("a.qc", format!("#include \"pegasus:extensions.qc\"\n{show}\n{source}"));
    scratch.write("a.map", room().to_string()).write("b.map", room().to_string());
    scratch.write("input", format!("1 1 join Ranger\n{script}"));
    scratch.ok("run a.qc --map a.map --input input --frames 10 --clients 2")
}

fn printed_by(statements: &str) -> String {
    run(&format!("void() worldspawn = {{ {statements} }};"), "").stdout
}

/// Asks for `command` in the second frame of the game, and tells what happens to its player.
fn travel(command: &str) -> String {
    let source = r#"
        void() worldspawn = { dprint(mapname, " "); localcmd("temp1 ", ftos(cvar("temp1") + 1), "\n"); };
        void() SetNewParms = { dprint("new "); parm1 = 1; };
        void() SetChangeParms = { dprint("change "); parm1 = 2; };
        void() ClientConnect = { dprint(self.netname, " "); show(parm1); show(cvar("temp1")); };
        void() ClientDisconnect = { dprint("gone "); };
        void() PlayerPreThink = { if (self.netname == "") dprint("early "); };
        void() leave = { localcmd("COMMAND\n"); };"#;
    let printed = run(&source.replace("COMMAND", command), "2 1 spawn leave 0 0 0").stdout;
    printed.strip_prefix("a new Ranger 1 1 ").unwrap().to_owned()
}

#[test]
fn a_new_level_runs_its_commands_before_its_clients_connect() {
    assert_eq!(travel("changelevel b"), "change b early early Ranger 2 2 ");
    assert_eq!(travel("restart"), "a early early Ranger 1 2 ");
    assert_eq!(travel("map b.bsp"), "gone b new Ranger 1 2 ");
    assert_eq!(travel("map b; restart"), "gone b b new Ranger 1 2 ");
    assert_eq!(travel("changelevel b c"), "");
}

#[test]
fn a_level_that_restarts_itself_does_not_hang_a_frame() {
    assert_eq!(printed_by(r#"dprint("."); localcmd("restart\n");"#).len(), 1 + 4 * 10);
}

#[test]
fn cvars_and_console_commands_are_read_as_quake_reads_them() {
    for (commands, value) in [
        ("temp1 0x10", "16"),
        ("temp1 1e3", "1"),
        ("temp1 +5", "0"),
        ("temp1 1 // off; temp1 7", "7"),
        ("TEMP1 3", "0"),
        ("inc temp1; inc temp1 4", "5"),
        ("toggle temp1", "1"),
        ("temp1 4; reset temp1; inc temp1", "1"),
        ("alias set5 temp1 5; unaliasall; set5", "0"),
        ("cycle temp1 3 0 9", "9"),
        ("alias set5 temp1 5; alias set5; set5", "5"),
        ("alias set5 temp1 5; unalias set5; set5", "0"),
    ] {
        let source = format!(
            r#"void() worldspawn = {{ localcmd("{commands}\n"); }};
            void() ClientConnect = {{ show(cvar("temp1")); }};"#
        );
        assert_eq!(run(&source, "").stdout.trim_end(), value, "{commands}");
    }
}

#[test]
fn registered_is_read_only_and_echo_ends_each_word_with_a_space() {
    let statements =
        r#"cvar_set("registered", "0"); show(cvar("registered")); localcmd("echo a b\n");"#;
    assert_eq!(printed_by(statements), "1 a b \n");
}

#[test]
fn a_new_game_leaves_a_mods_own_bots_behind() {
    let source = r#"entity() spawnclient = #454; void() worldspawn = {};
        void() ClientConnect = { dprint(self.netname, " "); };
        void() leave = { spawnclient(); localcmd("map b\n"); };"#;
    assert_eq!(run(source, "2 1 spawn leave 0 0 0").stdout, "Ranger Ranger ");
}

#[test]
fn traceline_zeroes_all_of_a_point_that_is_partly_not_a_number() {
    let statements = r#"vector end = '50 60 70'; end_x = stof("nan");
        traceline('9 9 9', end, TRUE, world); show(trace_endpos_y < 1);"#;
    assert_eq!(printed_by(statements), "1 ");
}

#[test]
fn text_builtins_read_as_darkplaces_does() {
    assert_eq!(
        printed_by(r#"show(stof("0x1f")); show(stof("1e3")); show(stof(" +5x"));"#),
        "31 1000 5 "
    );
    let vector = |text| {
        printed_by(&format!(r#"vector v = stov("{text}"); show(v_x); show(v_y); show(v_z);"#))
    };
    assert_eq!(["'1 2 3'", "1 x 3", "'1 2' 3"].map(vector), ["1 2 3 ", "1 0 0 ", "1 2 0 "]);
    let words = |text| {
        printed_by(&format!(
            r#"float n = tokenize("{text}"); for (float i = 0; i < n; i++) dprint(argv(i), "|");"#
        ))
    };
    assert_eq!(words("go '1 2 3' it's"), "go|1 2 3|it's|");
    assert_eq!(words(r#"a:b,c /* no */ \"d\\\"e\" f//g // no"#), "a|:|b|,|c|d\"e|f//g|");
    assert_eq!(printed_by("show(bound(5, 9, 3)); show(bound(5, 4, 3));"), "3 5 ");
}

#[test]
fn findradius_subtracts_in_double_precision() {
    let found = |height| {
        printed_by(&format!(
            "entity e = spawn(); e.solid = SOLID_BBOX; setsize(e, '-16 -16 -24', '16 16 40');
            setorigin(e, '0 0 {height}'); show(findradius('0 0 988', 40) == e);"
        ))
    };
    assert_eq!(["1020", "1020.00006"].map(found), ["1 ", "0 "]);
}

#[test]
fn extensions_only_warn_of_the_wrong_entity() {
    let source = r#"void() worldspawn = {
        entity gone = spawn(); remove(gone);
        clientcommand(world, "kill"); copyentity(spawn(), world); copyentity(world, gone); dprint("on");
    };"#;
    let outcome = run(source, "");
    assert_eq!(outcome.stdout, "on");
    assert!(outcome.stderr.contains("other than a client, ignored in: worldspawn"), "{outcome:?}");
}

#[test]
fn cheats_toggle_only_without_a_value() {
    let source = r#"void() worldspawn = {};
        void() PutClientInServer = { self.movetype = MOVETYPE_WALK; };
        void() report = { entity player = nextent(world); show(player.flags & 192); show(player.movetype); };"#;
    for (commands, state) in [
        ("god 0", "0 3 "),
        ("god 1,god 1", "64 3 "),
        ("god,notarget,god", "128 3 "),
        ("noclip,noclip 1", "0 8 "),
        ("fly", "0 5 "),
        ("setpos 0 0 99", "0 8 "),
    ] {
        let script: String =
            commands.split(',').map(|text| format!("2 1 command {text}\n")).collect();
        assert_eq!(run(source, &(script + "2 1 spawn report 0 0 0")).stdout, state, "{commands}");
    }
}

#[test]
fn a_map_gives_values_as_the_engine_parses_them() {
    let keys = [
        ("classname", "thing"),
        ("think", ""),
        ("health ", "0x20"),
        ("enemy", "1e3"),
        ("mins", "1  2"),
    ];
    let source = "void() worldspawn = {}; void() thing = {
        dprint(ftos(!self.think), ftos(self.health), ftos(self.enemy == nextent(world)), vtos(self.mins)); };";
    let scratch = Scratch::new();
    scratch.write("a.qc", source).write("a.map", room().entity(&keys, []).to_string());
    assert_eq!(scratch.ok("run a.qc --map a.map --frames 0").stdout, "1321'  1.0   0.0   2.0'");
}

#[test]
fn missing_files_are_named_when_the_game_is_given_and_guesses_are_not_blamed() {
    let source = r#"void() worldspawn = { precache_sound("here.wav"); precache_sound("gone.wav"); };
        void() crate = { self.solid = SOLID_BBOX; setmodel(self, precache_model("maps/crate.bsp")); };
        void() imp = {
            self.solid = SOLID_SLIDEBOX; self.movetype = MOVETYPE_STEP; self.flags = FL_FLY;
            setsize(self, '-8 -8 -8', '8 8 8');
        };"#;
    let map =
        [("crate", "0 0 99"), ("imp", "20 0 99")].iter().fold(room(), |map, &(class, origin)| {
            map.entity(&[("classname", class), ("origin", origin)], [])
        });
    let scratch = Scratch::new();
    scratch.write("a.qc", source).write("a.map", map.to_string()).write("q/id1/sound/HERE.wav", "");
    let alone = scratch.ok("run a.qc --map a.map --frames 0").stderr;
    assert!(!alone.contains("in solid") && !alone.contains(".wav"), "{alone}");
    let with_game = scratch.ok("run a.qc --map a.map --frames 0 --basedir q").stderr;
    assert!(with_game.contains("sounds with no file: gone.wav\n"), "{with_game}");
    assert!(with_game.contains("no file maps/crate.bsp (frame 0, crate at a.qc:2)"), "{with_game}");
}
