//! Each limit, at its edge and past it, on a thread's default 2 MB of stack.

use crate::assembler::{Assembler, NO_BUILTINS, back};
use pegasus_progs::Op;
use pegasus_vm::Engine;

/// `main` takes one from `left`, and calls again while any is left: itself, or builtin 1.
fn countdown(through_builtin: bool, frame_words: usize) -> Assembler {
    let mut out = Assembler::new();
    let (left, one) = (out.global("left", 0f32), out.unnamed(1f32));
    let (builtin, frame) = (out.builtin("again", 1), out.unnamed(0u32));
    out.progs.globals.resize(usize::from(frame) + frame_words + 1, 0);
    let main = out.function("main", (frame, frame_words as u32), &[]);
    out.emit(Op::SubF, &[left, one, left]).emit(Op::IfNot, &[left, 2]);
    out.emit(Op::Call0, &[if through_builtin { builtin } else { main }]).end();
    out
}

fn check_depth(out: &Assembler, limit: usize, message: &str) {
    for mut host in out.hosts(|host, _| host.run("main")) {
        host.set("left", limit as f32 + 1.0);
        let fault = host.run("main").unwrap_err();
        assert_eq!((fault.message(), fault.trace().len()), (message, limit));
        assert_eq!(fault.to_string().lines().count(), 22);
        host.set("left", limit as f32);
        assert_eq!(host.run("main"), Ok(()));
    }
}

#[test]
fn call_depth() {
    check_depth(&countdown(false, 2), 1024, "stack overflow: calls are 1024 deep");
}

#[test]
fn call_depth_with_huge_frames() {
    check_depth(&countdown(false, 1 << 15), 512, "stack overflow: calls are 512 deep");
}

#[test]
fn builtins_calling_back() {
    check_depth(&countdown(true, 2), 64, "builtins call back into QuakeC more than 64 deep");
}

#[test]
fn the_budget_is_for_each_outermost_call() {
    let mut out = Assembler::new();
    let (left, one) = (out.global("left", 0f32), out.unnamed(1f32));
    out.begin("spin").emit(Op::SubF, &[left, one, left]).emit(Op::If, &[left, back(1)]).end();
    out.options.statement_budget = 10_000;
    for mut host in out.hosts(NO_BUILTINS) {
        for _ in 0..2 {
            host.set("left", 5001f32);
            assert_eq!(host.run("spin"), Ok(()));
        }
        host.set("left", 5002f32);
        let expected =
            "runaway loop: more than 10000 statements in one call\n  in spin (statement 2)";
        assert_eq!(host.run("spin").unwrap_err().to_string(), expected);
        assert_eq!(host.vm.statements(), 2 * 10_003 + 10_002);
    }
}

#[test]
fn an_empty_loop_ends_on_the_default_budget() {
    let mut out = Assembler::new();
    out.begin("main").emit(Op::Goto, &[0]).end();
    for engine in [Engine::Auto, Engine::Jit] {
        let mut host = out.on(engine, NO_BUILTINS);
        assert!(host.run("main").unwrap_err().message().starts_with("runaway"));
        assert_eq!(host.vm.statements(), (1 << 24) + 1);
    }
}

#[test]
fn a_long_straight_function() {
    let mut out = Assembler::new();
    let (sum, one) = (out.global("sum", 0f32), out.unnamed(1f32));
    out.begin("main");
    for _ in 0..200_000 {
        out.emit(Op::AddF, &[sum, one, sum]);
    }
    out.end();
    for mut host in out.hosts(NO_BUILTINS) {
        (0..2).for_each(|_| host.run("main").unwrap());
        assert_eq!((host.get::<f32>("sum"), host.vm.statements()), (400_000.0, 400_002));
    }
}

#[test]
fn entities() {
    let mut out = Assembler::new();
    out.options.max_entities = 3;
    let mut vm = out.on(Engine::Auto, NO_BUILTINS).vm;
    assert_eq!([vm.add_entity().unwrap().0, vm.add_entity().unwrap().0], [1, 2]);
    assert_eq!(vm.add_entity().unwrap_err().message(), "too many entities: the limit is 3");
}

#[test]
fn strings() {
    let mut vm = Assembler::new().on(Engine::Auto, NO_BUILTINS).vm;
    let text = vec![b'x'; (1 << 20) - 128];
    let strings: Vec<_> = (0..64).map(|_| vm.new_string(&text).unwrap()).collect();
    assert_eq!(vm.new_string(b"").unwrap_err().message(), "strings take more than 64 MB");
    assert!(vm.set_string(strings[0], &[&text[..], b"x"].concat()).is_err());
    assert_eq!(vm.string(strings[0]).unwrap(), text);
    vm.free_string(strings[0]);
    assert!(vm.new_string(&text).is_ok());
}

#[test]
fn the_host_hears_where_a_classic_engine_would_overflow() {
    let reports = |frame_words, depth: f32| {
        let [interpreted, compiled] =
            countdown(false, frame_words).hosts(NO_BUILTINS).map(|mut host| {
                for _ in 0..2 {
                    host.set("left", depth);
                    host.run("main").unwrap();
                }
                host.deep_stacks
            });
        assert_eq!(interpreted, compiled);
        compiled
    };
    assert!(reports(66, 31.0).is_empty() && reports(512, 4.0).is_empty());
    assert_eq!(reports(0, 32.0), [[32, 0, 31]]);
    assert_eq!(reports(67, 31.0), [[31, 2077, 30]]);
    assert_eq!(reports(683, 4.0), [[3, 2049, 2], [4, 2732, 3]]);
    assert_eq!(reports(1, 70.0).last(), Some(&[64, 64, 63]));
}
