//! Snapshots and probes, as an embedder meets them. `tests/cli/snapshots.rs` plays whole games.

use crate::{PLAYER, act, global, hall, join_at, program, start, wait};
use pegasus_server::{
    Action, Builtin, Extension, ExtensionState, Extensions, Level, Mark, Options, Phase, Server,
};
use pegasus_vm::{Entity, Fault, FaultKind};
use std::rc::Rc;

fn server_with(source: &str, clients: u32, extensions: Extensions) -> Server {
    let mut options = Options::default();
    options.clients = clients;
    let level = Level::new("test", hall().build().unwrap());
    let mut server = Server::new(program(source), level, options, extensions).unwrap();
    server.start().unwrap();
    server
}

#[derive(Clone)]
struct Counter(u32);

impl Extension for Counter {
    const BUILTINS: &[Builtin] = &[Builtin::new(900, "count", |server| {
        server.extension::<Counter>().0 += 1;
        Ok(())
    })];

    fn snapshot(&self) -> Option<ExtensionState> {
        Some(ExtensionState::of(self))
    }
}

struct Stateless;

impl Extension for Stateless {
    const BUILTINS: &[Builtin] = &[];
}

struct Uncopyable(Rc<u32>);

impl Extension for Uncopyable {
    const BUILTINS: &[Builtin] = &[Builtin::new(901, "ask", |server| {
        server.answer(*server.extension_ref::<Uncopyable>().0 as f32)
    })];
}

#[test]
fn an_extension_goes_back_with_the_game() {
    let source = "void() count = #900; void() StartFrame = { count(); };";
    let mut server = server_with(source, 1, Extensions::default().with(Counter(0)));
    let snapshot = server.snapshot().unwrap();
    wait(&mut server, 1.0);
    assert_eq!(server.extension::<Counter>().0, 74);
    server.restore(&snapshot).unwrap();
    assert_eq!((server.extension::<Counter>().0, server.frame_number()), (2, 0));

    for (clients, extensions) in
        [(2, Extensions::default().with(Counter(0))), (1, Extensions::default().with(Stateless))]
    {
        let mut other = server_with("", clients, extensions);
        other.snapshot().unwrap();
        assert!(other.restore(&snapshot).unwrap_err().message().contains("other extensions or"));
    }
}

#[test]
fn an_extension_that_cannot_be_copied_works_and_makes_a_snapshot_an_error() {
    let source = "float() ask = #901; float answer; void() StartFrame = { answer = ask(); };";
    let mut server = server_with(source, 1, Extensions::default().with(Uncopyable(Rc::new(7))));
    assert_eq!(global(&server, "answer"), 7.0);
    let fault = server.snapshot().err().unwrap();
    assert!(fault.message().contains("Uncopyable does not implement"), "{fault}");
}

#[test]
fn the_files_of_a_mod_go_back_with_the_game() {
    let source = r#"
        float(string name, float mode) fopen = #110; void(float file) fclose = #111;
        string(float file) fgets = #112; void(float file, string text) fputs = #113;
        float log, lines;
        void() StartFrame = {
            if (time == 1) log = fopen("log", 2);
            fputs(log, "a line\n");
            float file = fopen("log", 0);
            for (lines = 0; fgets(file); lines++) {}
            fclose(file);
        };"#;
    let mut server = start(source, &hall(), 10.0);
    let snapshot = server.snapshot().unwrap();
    for _ in 0..2 {
        wait(&mut server, 1.0);
        assert_eq!(global(&server, "lines"), 12.0);
        server.restore(&snapshot).unwrap();
    }
}

#[test]
fn entities_made_after_a_snapshot_are_out_of_the_way_after_a_restore() {
    let mut server = start("void() crate = { embody(self, 0, self.origin); };", &hall(), 72.0);
    join_at(&mut server, [0., 0., 25.]);
    let snapshot = server.snapshot().unwrap();
    let run = |server: &mut Server| {
        act(server, [Action::Move([200., 0., 0.].into())]);
        wait(server, 1.0);
        server.entity(PLAYER).origin.x
    };
    let free = run(&mut server);
    server.restore(&snapshot).unwrap();
    (0..300).for_each(|_| {
        act(&mut server, [Action::Spawn(b"crate".into(), [80., 0., 25.].into(), 0.0)])
    });
    assert!(run(&mut server) < 50.0 && free > 150.0);
    server.restore(&snapshot).unwrap();
    assert_eq!(run(&mut server), free);
}

#[test]
fn any_probe_can_stop_a_run_and_the_others_still_see_both_edges() {
    let mut server = start("", &hall(), 72.0);
    server.add_probe(|server, mark| match mark {
        Mark::Begin(Phase::Physics, _) if server.frame_number() == 2 => {
            Err(Fault::of_kind(FaultKind::Stopped, "far enough"))
        }
        _ => Ok(()),
    });
    server.add_probe(|server, mark| {
        server.print(if matches!(mark, Mark::Begin(..)) { b"(" } else { b")" });
        Ok(())
    });
    server.frame(&[]).unwrap();
    let time = server.time();
    assert_eq!(server.frame(&[]).unwrap_err().kind(), FaultKind::Stopped);
    assert_eq!((server.time(), server.output.console.as_slice()), (time, &b"(())(())"[..]));
}

#[test]
fn only_a_client_can_be_renamed() {
    let mut server = start("", &hall(), 72.0);
    for entity in [Entity::WORLD, Entity(2)] {
        assert!(server.rename(entity, b"Earth").unwrap_err().message().contains("not a client"));
    }
}
