//! What an observer is told.

use crate::assembler::{Assembler, NO_BUILTINS};
use pegasus_progs::Op;
use pegasus_vm::{Fault, FaultKind, Func, Observer, Then, Vm};

#[derive(Default)]
struct Recorder(Vec<String>);

impl Recorder {
    fn note(&mut self, mark: char, vm: &Vm, function: Func) {
        let name = vm.program().function_name(function).escape_ascii();
        self.0.push(format!("{mark}{name}@{}", vm.statements()));
    }
}

impl Observer for Recorder {
    fn enter(&mut self, vm: &Vm, function: Func) {
        self.note('+', vm, function);
    }

    fn leave(&mut self, vm: &Vm, function: Func) {
        self.note('-', vm, function);
    }

    fn step(&mut self, _: &Vm, statement: usize) {
        self.0.push(statement.to_string());
    }
}

fn program() -> Assembler {
    let mut out = Assembler::new();
    let (hook, floor) = (out.builtin("hook", 1), out.builtin("floor", 100));
    let x = out.global("x", 0f32);
    let inner = out.function("inner", (0, 0), &[]);
    out.emit(Op::Call0, &[hook]).emit(Op::EqF, &[x, x, x]).emit(Op::If, &[x, 2]).end();
    out.end();
    out.begin("main").emit(Op::Call0, &[inner]).emit(Op::Call1, &[floor]).end();
    out
}

/// Runs once unobserved, so that code is fused or compiled, and checks the events of a second run.
fn check(builtin: crate::Builtin, expected: &str) {
    for mut host in program().hosts(|_, _| Ok(())) {
        host.run("main").unwrap();
        host.builtin = builtin;
        host.vm.set_observer(Some(Box::new(Recorder::default())));
        _ = host.run("main");
        assert_eq!(host.vm.observer::<Recorder>().unwrap().0.join(" "), expected);
    }
}

#[test]
fn calls_and_builtins_come_with_statement_counts() {
    check(|_, _| Ok(()), "+main@7 +inner@8 +hook@9 -hook@9 -inner@12 +floor@13 -floor@13 -main@14");
}

#[test]
fn a_fault_leaves_every_function() {
    check(|_, _| Err(Fault::new("no")), "+main@7 +inner@8 +hook@9 -hook@9 -inner@9 -main@9");
}

#[test]
fn a_builtin_can_start_stepping() {
    let traceon: crate::Builtin = |host, _| {
        host.vm.set_stepping(true);
        Ok(())
    };
    check(
        traceon,
        "+main@7 +inner@8 +hook@9 -hook@9 2 3 5 -inner@12 7 +floor@13 -floor@13 8 -main@14",
    );
}

#[test]
#[allow(deprecated)] // The older names must go on working.
fn the_execution_log_holds_the_calls_that_the_observer_is_spared() {
    let mut host = program().hosts(|_, _| Ok(())).into_iter().next().unwrap();
    host.vm.set_observer(Some(Box::new(Recorder::default())));
    host.vm.keep_trail();
    host.run("main").unwrap();
    let events = host.vm.observer::<Recorder>().unwrap().0.join(" ");
    assert_eq!(events, "+main@0 +hook@2 -hook@2 +floor@6 -floor@6 -main@7");
    let call = Then::Call(host.vm.program().function(b"inner").unwrap());
    let runs: Vec<_> = host.vm.trail().iter().map(|run| (run.start..run.end, run.then)).collect();
    let plain = |statements| (statements, Then::Other);
    assert_eq!(
        runs,
        [(6..7, call), plain(1..2), plain(2..4), (5..6, Then::Return), plain(7..8), plain(8..9)]
    );
}

/// Stops the run at its so-manyth event.
struct Fuse(u32);

impl Observer for Fuse {
    fn stop(&mut self) -> Option<Fault> {
        self.0 = self.0.wrapping_sub(1);
        (self.0 == 0).then(|| Fault::of_kind(FaultKind::Stopped, "enough"))
    }
}

#[test]
fn any_event_can_stop_a_run_and_every_call_is_still_left() {
    // Statements run before each of the 8 calls and returns and the 7 steps.
    let counts = [0, 0, 1, 1, 2, 2, 2, 3, 4, 5, 5, 6, 6, 6, 7];
    for (events, statements) in (1..).zip(counts) {
        for mut host in program().hosts(|_, _| Ok(())) {
            host.vm.add_observer(Fuse(events));
            host.vm.set_stepping_for::<Fuse>(true);
            host.vm.add_observer(Recorder::default());
            assert_eq!(host.run("main").unwrap_err().kind(), FaultKind::Stopped);
            assert_eq!(host.vm.statements(), statements, "event {events}");
            let events = host.vm.remove_observer::<Recorder>().unwrap().0.join(" ");
            assert_eq!(events.matches('+').count(), events.matches('-').count(), "{events}");
            host.run("main").unwrap();
        }
    }
}

#[test]
fn observers_neither_evict_nor_blind_each_other() {
    for mut host in program().hosts(|_, _| Ok(())) {
        host.vm.add_observer(Recorder::default());
        host.vm.set_stepping_for::<Recorder>(true);
        host.vm.set_observer(Some(Box::new(Fuse(0))));
        host.vm.set_stepping(false);
        host.vm.set_logging_for::<Fuse>(true);
        host.run("main").unwrap();
        assert_eq!(
            host.vm.observer::<Recorder>().unwrap().0.join(" "),
            "+main@0 6 +inner@1 1 +hook@2 -hook@2 2 3 5 -inner@5 7 +floor@6 -floor@6 8 -main@7"
        );

        let length =
            |log: &[pegasus_vm::Run]| log.iter().map(|run| run.end - run.start).sum::<u32>();
        host.vm.set_logging_for::<Recorder>(true);
        host.run("main").unwrap();
        assert_eq!(length(host.vm.execution_log::<Fuse>()), 14);
        host.vm.clear_execution_log::<Fuse>();
        assert_eq!(length(host.vm.execution_log::<Fuse>()), 0);
        assert_eq!(length(host.vm.execution_log::<Recorder>()), 7);
    }
}

#[test]
fn each_frame_of_a_recursion_shows_its_own_locals() {
    struct Locals(u16, Vec<f32>);
    impl Observer for Locals {
        fn enter(&mut self, vm: &Vm, _: Func) {
            self.1 = (0..).map_while(|frame| vm.local(frame, self.0)).collect();
        }
    }
    let mut out = Assembler::new();
    let (n, one) = (out.unnamed(0f32), out.unnamed(1f32));
    let down = out.function("down", (n, 1), &[1]);
    out.emit(Op::IfNot, &[n, 3]).emit(Op::SubF, &[n, one, 4]).emit(Op::Call1, &[down]).end();
    for mut host in out.hosts(NO_BUILTINS) {
        host.vm.add_observer(Locals(n, Vec::new()));
        host.vm.set_argument(0, 3f32);
        host.run("down").unwrap();
        assert_eq!(host.vm.observer::<Locals>().unwrap().1, [3.0, 2.0, 1.0, 0.0]);
    }
}

#[test]
fn coverage_lists_each_statement_at_its_first_run() {
    for mut host in program().hosts(|_, _| Ok(())) {
        host.run("main").unwrap();
        host.vm.track_coverage();
        for kept in [7, 7, 3, 7, 0, 7] {
            host.vm.truncate_reached(kept);
            host.run("main").unwrap();
            assert_eq!(host.vm.reached(), [6, 1, 2, 3, 5, 7, 8]);
        }
    }
}
