//! What an observer is told.

use crate::assembler::Assembler;
use pegasus_progs::Op;
use pegasus_vm::{Fault, Func, Observer, Vm};
use std::ops::Range;

#[derive(Default)]
struct Diary(Vec<String>, [u64; 9]);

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

    fn ran(&mut self, statements: Range<usize>) {
        self.1[statements].iter_mut().for_each(|count| *count += 1);
    }

    fn step(&mut self, _: &Vm, statement: usize) {
        self.0.push(statement.to_string());
    }
}

/// Runs once unobserved, so that code is fused or compiled, and returns the diary of a second run.
fn check(builtin: crate::Builtin, expected: &str) {
    let mut out = Assembler::new();
    let (hook, floor) = (out.builtin("hook", 1), out.builtin("floor", 100));
    let x = out.global("x", 0f32);
    let inner = out.function("inner", (0, 0), &[]);
    out.emit(Op::Call0, &[hook]).emit(Op::EqF, &[x, x, x]).emit(Op::If, &[x, 2]).end();
    out.end();
    out.begin("main").emit(Op::Call0, &[inner]).emit(Op::Call1, &[floor]).end();
    for mut host in out.hosts(|_, _| Ok(())) {
        host.run("main").unwrap();
        host.builtin = builtin;
        host.vm.set_observer(Some(Box::new(Diary::default())));
        let result = host.run("main");
        assert_eq!(host.vm.observer::<Diary>().unwrap().0.join(" "), expected);
        let counts =
            if result.is_ok() { [0, 1, 1, 1, 0, 1, 1, 1, 1] } else { [0, 1, 0, 0, 0, 0, 1, 0, 0] };
        assert_eq!(host.vm.observer::<Diary>().unwrap().1, counts);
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
