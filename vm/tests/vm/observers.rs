//! What an observer is told.

use crate::assembler::Assembler;
use pegasus_progs::Op;
use pegasus_vm::{Fault, Func, Observer, Then, Vm};

#[derive(Default)]
struct Diary(Vec<String>);

impl Diary {
    fn note(&mut self, mark: char, vm: &Vm, function: Func) {
        let name = vm.program().function_name(function).escape_ascii();
        self.0.push(format!("{mark}{name}@{}", vm.statements()));
    }
}

impl Observer for Diary {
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

/// Runs once unobserved, so that code is fused or compiled, and checks the diary of a second run.
fn check(builtin: crate::Builtin, expected: &str) {
    for mut host in program().hosts(|_, _| Ok(())) {
        host.run("main").unwrap();
        host.builtin = builtin;
        host.vm.set_observer(Some(Box::new(Diary::default())));
        _ = host.run("main");
        assert_eq!(host.vm.observer::<Diary>().unwrap().0.join(" "), expected);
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
fn a_trail_holds_the_calls_that_the_observer_is_spared() {
    let mut host = program().hosts(|_, _| Ok(())).into_iter().next().unwrap();
    host.vm.set_observer(Some(Box::new(Diary::default())));
    host.vm.keep_trail();
    host.run("main").unwrap();
    let diary = host.vm.observer::<Diary>().unwrap().0.join(" ");
    assert_eq!(diary, "+main@0 +hook@2 -hook@2 +floor@6 -floor@6 -main@7");
    let call = Then::Call(host.vm.program().function(b"inner").unwrap());
    let runs: Vec<_> = host.vm.trail().iter().map(|run| (run.start..run.end, run.then)).collect();
    let plain = |statements| (statements, Then::Other);
    assert_eq!(
        runs,
        [(6..7, call), plain(1..2), plain(2..4), (5..6, Then::Return), plain(7..8), plain(8..9)]
    );
}
