//! `pegasus run`: its outputs, and what it says of bad input.

use crate::Scratch;
use serde_json::Value;

const COUNTER: &str = r#"
.float count;
void() tick = { self.count = self.count + 1; self.nextthink = time + 0.1; if (self.count == 4) remove(self); };
void() worldspawn = { local entity e; e = spawn(); e.classname = "clock"; e.think = tick; e.nextthink = 1; };
void() ClientConnect = { bprint(self.netname, " is here\n"); dprint("joined\n"); };
"#;

fn json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

#[test]
fn writes_the_state_the_events_and_the_summary() {
    let scratch = Scratch::new();
    scratch.write("mod.qc", COUNTER).write("input", "2 1 join Ada\n");
    let run = scratch.ok(
        "run mod.qc --fps 10 --frames 9 --input input --state state --events events --json json",
    );
    assert_eq!(run.stdout, "joined\n");
    let state = scratch.read("state");
    assert!(
        state.starts_with("frame\tentity\tfield\tvalue\n") && state.contains("0\t2\tthink\ttick\n"),
        "{state}"
    );
    assert_eq!(state.matches("\t2\t@free\t\n").count(), 1, "{state}");
    let print = r#"{"frame":2,"event":"print","client":null,"data":{"text":"Ada is here\n"}}"#;
    assert!(scratch.read("events").lines().any(|line| line == print));
    let summary = json(&scratch, "json");
    assert!(
        summary["frames"] == 9 && summary["frame_us"]["mean"].as_f64() > Some(0.0),
        "{summary}"
    );
}

#[test]
fn a_seed_decides_the_run() {
    let scratch = Scratch::new();
    let state = |flags: &str| {
        scratch.ok(&format!("run --bots 2 --frames 300 --state state {flags}"));
        scratch.read("state")
    };
    let first = state("--seed 5");
    assert!(first == state("--seed 5 --engine interpreter") && first != state("--seed 6"));
}

#[test]
fn several_seeds_make_one_table_and_a_fault_spares_the_rest() {
    let scratch = Scratch::new();
    // The first draws of seeds 1 and 9000 are 0.001 and 0.898.
    scratch.write("mod.qc", "void() worldspawn = { if (random() > 0.5) error(\"unlucky\"); };");
    let run = scratch.pegasus("run mod.qc --seed 1,9000,2 --frames 7 --json json");
    assert_eq!((run.status, run.stdout.lines().count()), (1, 4), "{run:?}");
    assert!(run.stderr.contains("seed 9000") && run.stderr.contains("unlucky"), "{run:?}");
    let summary = json(&scratch, "json");
    assert!(summary["frames"] == 14 && summary["runs"][1]["error"].is_string(), "{summary}");
    assert_eq!(scratch.pegasus("run mod.qc --seed 1,2 --state state").status, 2);
}

#[test]
fn bad_input_is_named_with_its_cause() {
    let scratch = Scratch::new();
    scratch
        .write("mod.qc", COUNTER)
        .write("input", "\n1 1 fly\n")
        .write("bad.qc", "void() f = {\n  1 +;\n};");
    scratch.ok("build mod.qc -o good.dat");
    let mut file = std::fs::read(scratch.path("good.dat")).unwrap();
    scratch.write("short.dat", &file[..file.len() / 2]);
    file[4] ^= 1;
    scratch.write("crc.dat", file);
    scratch.refused("run mod.qc --map nowhere.bsp", &["nowhere.bsp"]);
    scratch.refused("run short.dat", &["short.dat", "truncated"]);
    scratch.refused("run crc.dat", &["crc.dat", "CRC is 5926, not 5927"]);
    scratch.refused("run bad.qc", &["bad.qc:2:"]);
    scratch.refused("run mod.qc --input input", &["input, line 2", "unknown verb `fly`"]);
    scratch.refused("run mod.qc --state no/folder", &["cannot write", "folder"]);
    scratch.refused("run mod.qc --state both --json both", &["both", "two outputs"]);
    scratch.refused("build mod.qc -o mod.qc", &["mod.qc", "would replace a source"]);
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::new();
    scratch.write("mod.qc", "#include \"part.h\"").write("part.h", COUNTER).write("input", "#");
    scratch.ok("build mod.qc -o good.dat");
    for line in [
        "run mod.qc --input input --json input",
        "run mod.qc --input input --state ./input",
        "run good.dat --events good.dat",
        "build mod.qc -o part.h",
    ] {
        scratch.refused(line, &["both an input and an output"]);
    }
    assert_eq!((scratch.read("input"), scratch.read("part.h")), ("#".into(), COUNTER.into()));
}

#[test]
fn what_a_flag_or_a_script_asks_in_vain_is_noted() {
    let scratch = Scratch::new();
    scratch.write("mod.qc", COUNTER).write("input", "1 1 join A\n2 2 jump 1\n9 1 leave");
    let flags = "--state state --state-class clock,clok --watch-field klock.count";
    let notes =
        scratch.ok(&format!("run mod.qc --frames 8 --clients 2 --input input {flags}")).stderr;
    for note in ["any frame: clok, klock\n", "not in the game: client 2\n", "to frame 9, and"] {
        assert!(notes.contains(note), "{notes}");
    }
    assert!(!scratch.ok("run mod.qc --frames 9 --clients 2 --input input").stderr.contains("last"));
}

#[test]
fn a_new_user_is_pointed_to_what_was_meant() {
    let scratch = Scratch::new();
    assert!(scratch.ok("run").stderr.contains("pegasus new mymod"));
    scratch.ok("new gems");
    assert!(scratch.ok("run gems/src --frames 0").stderr.contains("name the mod as"));
    assert!(scratch.ok("run gems --map gems/maps --frames 0").stderr.contains("on start"));
    let run = scratch.write("progs.src", "").write("input", "").ok("run --input input --frames 0");
    assert!(run.stderr.contains("add `.`") && run.stderr.contains("no actions: input"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn the_file_that_a_mod_starts_from_may_not_be_a_link_out_of_it() {
    let scratch = Scratch::new();
    scratch.write("out/progs.src", "private");
    for (folder, link, target) in [
        ("list", "progs.src", "out/progs.src"),
        ("inner", "src", "out"),
        ("dat", "progs.dat", "out/progs.src"),
        ("pak", "pak0.pak", "out/progs.src"),
    ] {
        scratch.write(&format!("mods/{folder}/readme"), "");
        let link = scratch.path(&format!("mods/{folder}/{link}"));
        std::os::unix::fs::symlink(scratch.path(target), link).unwrap();
        scratch.refused(&format!("disasm mods/{folder}"), &["a link leads out"]);
    }
    scratch.refused("build mods/list/progs.src", &["--read-anywhere"]);
}

#[test]
fn cvars_and_aliases_past_their_limit_are_noted() {
    let scratch = Scratch::new();
    let config: String = (0..4097).map(|n| format!("set c{n} 1; alias a{n} wait\n")).collect();
    scratch.write("mod.qc", COUNTER).write("quake.rc", config + "alias a0 temp1 5; a0");
    let notes = scratch.ok("run mod.qc --frames 0").stderr;
    for note in ["aliases dropped at the limit of 4,096: a4096\n", "cvars dropped", "temp1 5"] {
        assert!(notes.contains(note), "{notes}");
    }
}

/// <https://github.com/sezero/quakespasm/issues/58>
#[test]
fn a_long_loop_finishes_and_an_endless_one_is_traced() {
    let scratch = Scratch::new();
    let source = "void(float n) count = { local float i; i = 0;\nwhile (i != n) i = i + 1; };
        void() worldspawn = { count(cvar(\"temp1\")); };";
    scratch.write("mod.qc", source).ok("run mod.qc --frames 0 --set temp1=200000");
    scratch.refused("run mod.qc --set temp1=-1", &["runaway", "count", "mod.qc:2", "worldspawn"]);
}

#[test]
fn a_fault_keeps_the_reports_of_the_frames_before_it() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        "void() worldspawn = {}; void() StartFrame = { if (time > 1.45) error(\"late\"); };",
    );
    for command in ["run", "profile"] {
        scratch
            .refused(&format!("{command} mod.qc --fps 10 --json {command}"), &["frame 4", "late"]);
        assert_eq!(json(&scratch, command)["frames"], 3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_a_closed_pipe_and_an_interrupt_leave_nothing_half_written() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let scratch = Scratch::new();
    scratch
        .write("mod.qc", "void() worldspawn = {}; void() StartFrame = { dprint(\"frame\\n\"); };");
    scratch
        .write("state", "old")
        .refused("run mod.qc --json /dev/full", &["/dev/full", "No space"]);
    for (interrupt, frames) in [(true, "999999999"), (false, "50000")] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pegasus"));
        command
            .args(["run", "mod.qc", "--state", "state", "--frames", frames])
            .stderr(Stdio::null());
        let mut child = command.current_dir(&scratch.0).stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 600]).unwrap();
        if interrupt {
            child.kill().unwrap()
        } else {
            child.stdout = None
        }
        assert_eq!(child.wait().unwrap().success(), !interrupt);
        assert_eq!(scratch.read("state").starts_with("old"), interrupt);
        assert_eq!(scratch.0.path().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn completions_know_the_commands() {
    assert!(Scratch::new().ok("completions bash").stdout.contains("--statement-budget"));
}
