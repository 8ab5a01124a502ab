//! Files, pipes, terminals and Ctrl-C.

#![cfg(target_os = "linux")]

use crate::{Outcome, Scratch};
use std::fs::Permissions;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

const CHATTY: &str = r#"void() worldspawn = {};
void() StartFrame = {
    bprint("hi\n");
    dprint("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\n");
    if (cvar("temp1") && time > cvar("temp1")) error("boom");
};"#;

fn chatty() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.qc", CHATTY);
    scratch
}

/// Runs a line of bash, in which `pegasus` is ours and a pipeline fails if any part does.
fn shell(scratch: &Scratch, line: &str) -> Outcome {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_pegasus")).parent().unwrap().display();
    scratch.write("test.sh", format!("set -o pipefail; export PATH=\"{folder}:$PATH\"\n{line}"));
    scratch.execute("bash", "test.sh")
}

#[test]
fn an_open_descriptor_is_appended_to_by_any_name() {
    let scratch = chatty();
    std::os::unix::fs::symlink("/dev/stdout", scratch.path("link")).unwrap();
    for (name, number) in [
        ("/dev/stdout", 1),
        ("link", 1),
        ("/dev/stderr", 2),
        ("/dev/fd/3", 3),
        ("/proc/self/fd/3", 3),
    ] {
        scratch.write("log", "old\n");
        let line = format!("pegasus run mod.qc --frames 1 --events {name} {number}>> log");
        assert_eq!(shell(&scratch, &line).status, 0);
        let log = scratch.read("log");
        assert!(log.starts_with("old\n") && log.contains(r#"{"frame":1,"#), "{name}: {log}");
    }
}

#[test]
fn events_and_text_share_stdout_in_whole_lines() {
    let scratch = chatty();
    shell(&scratch, "pegasus run mod.qc --frames 500 --events /dev/stdout > log");
    let log = scratch.read("log");
    let count =
        |start, end| log.lines().filter(|it| it.starts_with(start) && it.ends_with(end)).count();
    assert_eq!((count('x', 'x'), count('{', '}'), log.lines().count()), (502, 502, 1004));
}

#[test]
fn a_closed_pipe_hides_no_failure_and_loses_no_file() {
    let scratch = chatty();
    scratch.write("test.qc", "void() worldspawn = {}; void() test_a = { error(\"no\"); };");
    // The reader has gone before pegasus starts.
    let unread = |line| shell(&scratch, &format!("exec 3> >(:); wait $!; pegasus {line} >&3"));
    assert_eq!(unread("test test.qc").status, 1);
    let faulty = unread("run mod.qc --set temp1=5");
    assert!(faulty.status == 1 && faulty.stderr.contains("boom"), "{faulty:?}");
    assert_eq!(unread("run mod.qc --events /dev/stdout --json run.json").status, 0);
    assert!(scratch.read("run.json").contains("\"frames\": 720"));
    assert_eq!(unread("disasm mod.qc").status, 0);
    assert_eq!(unread("run mod.qc --frames 999999999").status, 141);
}

#[test]
fn control_codes_reach_a_pipe_but_no_terminal() {
    let scratch = Scratch::new();
    let codes = r#""\x1b]0;title\x07\x1b[2Jhello\n""#;
    scratch.write("mod.qc", format!("void() worldspawn = {{ dprint({codes}); error({codes}); }};"));
    scratch.write("bad.qc", "void() worldspawn = { \x1b]0;title\x07 hello };");
    assert!(scratch.pegasus("run mod.qc").stdout.starts_with("\x1b]0;title\x07\x1b[2Jhello\n"));
    for line in ["run mod.qc", "run mod.qc --events /dev/tty", "build bad.qc"] {
        let shown =
            shell(&scratch, &format!("NO_COLOR=1 script -qc 'pegasus {line}' /dev/null")).stdout;
        assert!(shown.contains("hello") && !shown.contains(['\x1b', '\x07']), "{line}: {shown:?}");
    }
}

#[test]
fn a_replaced_file_keeps_its_mode_and_a_read_only_one_is_refused() {
    let scratch = chatty();
    for line in ["run mod.qc --json out", "build mod.qc -o out"] {
        let path = scratch.write("out", "old").path("out");
        std::fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        scratch.refused(line, &["cannot write out", "read-only"]);
        assert_eq!(scratch.read("out"), "old");
        std::fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        scratch.ok(line);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_ne!(scratch.read("out"), "old");
    }
}

/// An endless run of a mod that writes a file, once it has printed something.
fn running(scratch: &Scratch) -> Child {
    let write =
        "void() worldspawn = { float f = fopen(\"a.txt\", 2); fputs(f, \"a\"); fclose(f); };";
    let source = CHATTY.replace("void() worldspawn = {};", write);
    scratch.write("mod.qc", format!("#include \"pegasus:extensions.qc\"\n{source}"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_pegasus"));
    command.args(["run", "mod.qc", "--frames", "999999999", "--state", "state"]);
    command.current_dir(&scratch.0).env("TMPDIR", scratch.0.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 400]).unwrap();
    child
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let mut child = running(scratch.write("state", "old"));
    scratch.write("stop.sh", format!("kill -INT {}", child.id())).execute("bash", "stop.sh");
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(
        (scratch.read("state"), scratch.0.path().read_dir().unwrap().count()),
        ("old".into(), 3)
    );
}
