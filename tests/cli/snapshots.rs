//! Going back to a snapshot and playing on gives what a straight run gives.

use pegasus_lab::{Session, StateLog};
use pegasus_modules::{Conditions, Modules};
use pegasus_server::{Extensions, Files, Options, Script, Server};
use pegasus_vm::{Engine, Program};
use std::sync::Arc;

const FRAMES: u64 = 1500;
/// Added to the demo: two changes of level, and a fault near the end.
const TURNS: &str = r#"
void() misfortune = { void() nothing; nothing(); };
void() turn_restart = { localcmd("restart\n"); };
void() turn_changelevel = { changelevel("barn"); };
void() turn_fault = { self.think = misfortune; self.nextthink = time + random(); };
"#;
const SCRIPT: &str = "1 1 join Ranger\n5 1 move 200 50 0\n5 1 attack 1
500 1 spawn turn_restart 0 0 0\n900 1 spawn turn_changelevel 0 0 0\n1400 1 spawn turn_fault 0 0 0";

fn demo(engine: Engine, seed: u32, program: &Arc<Program>) -> Session {
    let mut files = Files::default();
    files.add_game(concat!(env!("CARGO_MANIFEST_DIR"), "/qc/demo").as_ref()).unwrap();
    files.add_embedded("maps/barn.map", include_bytes!("../../qc/demo/barn.map"));
    let level = files.level("barn").unwrap();
    let mut options = Options::default();
    (options.clients, options.seed, options.engine) = (3, seed, engine);
    (options.events, options.files) = (true, files.into());
    let extensions = Extensions::default().with(Modules::new(Conditions::default()));
    let server = Server::new(program.clone(), level, options, extensions).unwrap();
    let script = Script::parse(SCRIPT.as_bytes(), &server).unwrap();
    let mut session = Session::new(server, script).with_bots(2);
    session.start().unwrap();
    session
}

/// All that can be seen of each frame up to `last`, or up to the fault.
fn play(session: &mut Session, last: u64) -> Vec<String> {
    let mut log = StateLog::new(&session.server, &mut Vec::new()).unwrap();
    log.record(&session.server, 0, &mut Vec::new()).unwrap();
    let mut seen = Vec::new();
    while session.server.frame_number() < last {
        let frame = match session.step() {
            Ok(frame) => frame,
            Err(fault) => return [seen, vec![format!("fault: {fault}")]].concat(),
        };
        let (server, mut rows) = (&session.server, Vec::new());
        log.record(server, frame.number, &mut rows).unwrap();
        let (rows, usage) = (String::from_utf8(rows).unwrap(), server.usage());
        let (events, console, statements) = (frame.events, frame.console, frame.statements);
        seen.push(format!("{rows}{events:?} {console:?} {statements} {usage:?}"));
    }
    seen
}

#[test]
fn a_restored_game_goes_on_as_a_straight_run_does() {
    let scratch = crate::Scratch::new();
    let demo_folder = concat!(env!("CARGO_MANIFEST_DIR"), "/qc/demo");
    let list = std::fs::read_to_string(format!("{demo_folder}/progs.src")).unwrap();
    for file in list.lines().filter(|line| line.ends_with(".qc") && !line.contains(':')) {
        scratch.write(
            &format!("demo/{file}"),
            std::fs::read(format!("{demo_folder}/{file}")).unwrap(),
        );
    }
    scratch.write("demo/turns.qc", TURNS).write("demo/progs.src", list + "turns.qc\n");
    scratch.ok("build demo -o progs.dat");
    let progs =
        pegasus_progs::Progs::from_bytes(&std::fs::read(scratch.path("progs.dat")).unwrap());
    let program = Program::new(progs.unwrap().verify().unwrap(), Default::default());

    let mut random = fastrand::Rng::with_seed(13);
    for (seed, engine) in (1..).zip([Engine::Interpreter, Engine::Jit]) {
        let straight = play(&mut demo(engine, seed, &program), FRAMES);
        assert!(straight.last().unwrap().starts_with("fault"));
        for wanted in ["kind: \"level\"", "loot", "kind: \"print\""] {
            assert!(straight.iter().any(|frame| frame.contains(wanted)), "no {wanted}");
        }
        let mut session = demo(engine, seed, &program);
        let mut checkpoints = vec![(0, session.snapshot().unwrap())];
        for _ in 0..12 {
            let (from, checkpoint) =
                &checkpoints[random.usize(checkpoints.len().saturating_sub(2)..checkpoints.len())];
            let (from, to) = (*from, (from + random.u64(50..600)).min(1399));
            session.restore(checkpoint).unwrap();
            assert!(
                play(&mut session, to) == straight[from as usize..to as usize],
                "{from} to {to}"
            );
            checkpoints.push((to, session.snapshot().unwrap()));
        }
        // Into the fault and out of it, back over both changes of level, here and on another thread.
        for (from, checkpoint) in [checkpoints.last().unwrap(), &checkpoints[1]] {
            let rest = |session: &mut Session| {
                session.take_output();
                session.restore(checkpoint).unwrap();
                assert!(play(session, FRAMES) == straight[*from as usize..], "from {from}");
            };
            rest(&mut session);
            std::thread::scope(|scope| _ = scope.spawn(|| rest(&mut demo(engine, seed, &program))));
        }
    }
}
