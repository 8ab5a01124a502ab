//! Taking snapshots and restoring them.

use crate::assembler::{Assembler, NO_BUILTINS};
use crate::{ENGINES, Mock};
use pegasus_progs::Op;
use pegasus_vm::{Entity, FaultKind, Str, Vm};

/// `main` adds the constant `step` to `total`, and stores that in a field of `target`.
fn program() -> Assembler {
    let mut out = Assembler::new();
    (out.options.watched_fields, out.progs.entity_words) = (8, 50);
    let (total, step) = (out.global("total", 0f32), out.global("step", 1f32));
    let (target, field, pointer) = (out.global("target", 0), out.unnamed(3), out.unnamed(0));
    out.begin("main").emit(Op::AddF, &[total, step, total]);
    out.emit(Op::Address, &[target, field, pointer]).emit(Op::StorePF, &[total, pointer]).end();
    out
}

/// Changes every part of the state at random, and returns all that the machine answers meanwhile.
fn play(host: &mut Mock, seed: u64) -> Vec<String> {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(seed), Vec::new());
    for _ in 0..random.usize(..300) {
        let (entity, string) =
            (random.u32(..host.vm.entity_count() as u32), Str(!random.u32(..40)));
        let text = "x".repeat(random.usize(..80));
        match random.u8(..9) {
            0 => answers.push(format!("{:?}", host.vm.add_entity())),
            1 => answers.push(format!("{:?}", host.vm.new_string(text.as_bytes()))),
            2 => answers.push(format!("{:?}", host.vm.set_string(string, text.as_bytes()))),
            3 => host.vm.free_string(string),
            4 => answers.push(format!("{:?}", host.vm.take_changed())),
            5 if random.u8(..20) == 0 => host.set("step", random.f32()),
            5 if random.u8(..100) == 0 => host.vm.reset().unwrap(),
            6 => host.vm.protect_world(random.bool()),
            _ => {
                host.set("target", entity);
                answers.push(format!("{:?}", host.run("main")));
            }
        }
    }
    answers.push(state(&host.vm));
    answers
}

fn state(vm: &Vm) -> String {
    let entities = (0..vm.entity_count() as u32).map(|entity| vm.entity_words(Entity(entity)));
    let strings = (0..100).map(|slot| vm.string(Str(!slot)).ok());
    format!("{:?}", (vm.statements(), Vec::from_iter(entities), Vec::from_iter(strings)))
}

#[test]
fn a_restored_machine_goes_on_as_the_original_did() {
    for (seed, engine) in (0..40).map(|seed| 10 * seed).zip(ENGINES.into_iter().cycle()) {
        let [mut host, mut other] = [engine; 2].map(|engine| program().on(engine, NO_BUILTINS));
        let take = |seed| (host.vm.snapshot().unwrap(), seed, play(&mut host, seed));
        let mut history: Vec<_> = (seed..seed + 5).map(take).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut history);
        let replay = |host: &mut Mock| {
            for (snapshot, seed, answers) in &history {
                host.vm.restore(snapshot).unwrap();
                assert_eq!(play(host, *seed), *answers, "seed {seed}");
            }
        };
        replay(&mut host);
        // Its code takes `step` for a constant.
        other.run("main").unwrap();
        std::thread::scope(|scope| _ = scope.spawn(|| replay(&mut other)));
    }
}

#[test]
fn a_snapshot_needs_the_same_program_at_rest() {
    let mut out = Assembler::new();
    let hook = out.builtin("hook", 1);
    out.begin("main").emit(Op::Call0, &[hook]).end();
    let foreign = program().on(ENGINES[0], NO_BUILTINS).vm.snapshot().unwrap();
    for mut host in out.hosts(|host, _| host.vm.snapshot().map(drop)) {
        let fault = host.run("main").unwrap_err();
        assert_eq!(fault.message(), "a snapshot cannot be taken while QuakeC runs");
        assert_eq!(fault.kind(), FaultKind::Other);
        let fault = host.vm.restore(&foreign).unwrap_err();
        assert_eq!(fault.message(), "the snapshot is of another program");
    }
}
