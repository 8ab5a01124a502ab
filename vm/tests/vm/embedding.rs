//! What a host can do, from outside a call and from within a builtin.

use crate::assembler::{Assembler, NO_BUILTINS};
use crate::{Builtin, Mock};
use glam::Vec3;
use pegasus_progs::{Line, Op, RETURN, SourceFile};
use pegasus_vm::{Engine, Entity, Fault, Func, Options, Str, Vm};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `main` calls `inner`, which calls builtin 1 and then returns field 2 of its result.
fn nested() -> Assembler {
    let mut out = Assembler::new();
    let (builtin, field) = (out.builtin("builtin", 1), out.unnamed(2u32));
    let value = out.unnamed([0u32; 3]);
    let inner = out.function("inner", (value, 3), &[]);
    out.emit(Op::Call0, &[builtin]).emit(Op::LoadV, &[RETURN, field, value]);
    out.emit(Op::Return, &[value]);
    out.begin("main").emit(Op::Call0, &[inner]).emit(Op::Return, &[RETURN]);
    out
}

#[test]
fn a_builtin_may_move_every_entity() {
    let spawn: Builtin = |Mock { vm, .. }, _| {
        let entity = (0..5000).map(|_| vm.add_entity().unwrap()).max().unwrap();
        vm.set_field(entity, 2, Vec3::Y);
        vm.set_result(entity);
        Ok(())
    };
    for mut host in nested().hosts(spawn) {
        host.run("main").unwrap();
        assert_eq!(host.vm.result::<Vec3>(), Vec3::Y);
    }
}

#[test]
fn a_builtin_may_replace_the_machine() {
    let replace: Builtin = |host, _| {
        // The second may well be allocated where the caller was.
        (0..2).for_each(|_| host.vm = nested().on(Engine::Jit, NO_BUILTINS).vm);
        host.builtin = |_, _| Ok(());
        Ok(())
    };
    for mut host in nested().hosts(replace) {
        assert!(host.run("main").unwrap_err().message().contains("replaced"));
        assert_eq!(host.run("main"), Ok(()));
    }
}

#[test]
fn a_builtins_panic_reaches_the_host_and_leaves_the_machine_usable() {
    for mut host in nested().hosts(|_, _| std::panic::resume_unwind(Box::new(7))) {
        // More often than calls may be nested.
        for _ in 0..100 {
            let payload = catch_unwind(AssertUnwindSafe(|| host.run("main"))).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&7));
            assert_eq!(host.vm.stack(), []);
        }
        host.builtin = |_, _| Ok(());
        assert_eq!(host.run("main"), Ok(()));
        assert_eq!(host.vm.reset(), Ok(()));
    }
}

#[test]
fn a_fault_shows_each_call_with_its_source_line() {
    let mut out = nested();
    let text = b"\tv = builtin ().origin;\r\nreturn inner();\r\n".to_vec();
    out.source.files = vec![SourceFile { name: "ai.qc".into(), text }];
    out.source.lines = [0, 1, 1, 1, 2, 2].map(|number| Line { file: 0, number }).into();
    for mut host in out.hosts(|_, _| Err(Fault::new("no"))) {
        let expected = "no\n  in inner (ai.qc:1): v = builtin ().origin;\n  in main (ai.qc:2): return inner();";
        assert_eq!(host.run("main").unwrap_err().to_string(), expected);
        assert_eq!(host.vm.stack(), []);
    }
}

#[test]
fn an_unbound_builtin_names_itself() {
    let mut out = Assembler::new();
    let missing = out.builtin("sprintf", 99);
    out.begin("main").emit(Op::Call0, &[missing]).end();
    for mut host in out.hosts(NO_BUILTINS) {
        let fault = host.run("main").unwrap_err();
        assert_eq!(fault.message(), "builtin `sprintf` (#99) is not implemented");
    }
}

#[test]
fn setting_a_constant_takes_effect() {
    let mut out = Assembler::new();
    let (five, six) = (out.unnamed([5f32; 3]), out.unnamed([6f32; 3]));
    let callee = out.function("five", (0, 0), &[]);
    out.emit(Op::Return, &[five]).begin("six").emit(Op::Return, &[six]);
    out.begin("main").emit(Op::Call0, &[callee]).emit(Op::Return, &[RETURN]);
    for mut host in out.hosts(NO_BUILTINS) {
        let mut answer = |offset, value: u32| {
            host.vm.set_global(offset, value);
            host.run("main").unwrap();
            host.vm.result::<f32>()
        };
        assert_eq!(answer(callee, 1), 5.0);
        assert_eq!(answer(five, 7f32.to_bits()), 7.0);
        assert_eq!(answer(callee, 2), 6.0);
    }
}

#[test]
fn a_changed_field_constant_holds_until_a_reset() {
    let mut out = Assembler::new();
    let (world, field, value) = (out.unnamed(0u32), out.unnamed(2u32), out.global("value", 0u32));
    out.begin("main").emit(Op::LoadF, &[world, field, value]).end();
    for runs_first in [false, true] {
        for mut host in out.hosts(NO_BUILTINS) {
            let read = |host: &mut Mock| {
                *host.vm.entity_mut(Entity::WORLD) = [10u32, 11, 12, 13];
                host.run("main").map(|()| host.get::<u32>("value"))
            };
            if runs_first {
                assert_eq!(read(&mut host), Ok(12));
            }
            host.vm.set_global(field, 3u32);
            assert_eq!(read(&mut host), Ok(13));
            host.vm.set_global(field, 8u32);
            assert_eq!(read(&mut host).unwrap_err().message(), "field 8 lies outside an entity");
            host.vm.reset().unwrap();
            assert_eq!(read(&mut host), Ok(12));
        }
    }
}

#[test]
fn made_strings_are_rewritten_in_place_and_reused() {
    let mut vm = Assembler::new().on(Engine::Auto, NO_BUILTINS).vm;
    let name = vm.new_string(b"ranger\0junk").unwrap();
    assert_eq!((name.0 as i32, vm.string(name).unwrap()), (-1, &b"ranger"[..]));
    vm.set_string(name, b"visor").unwrap();
    assert_eq!(vm.string(name).unwrap(), b"visor");
    (0..2).for_each(|_| vm.free_string(name));
    assert_eq!(vm.string(name).unwrap(), b"");
    assert!(vm.set_string(name, b"x").is_err() && vm.set_string(Str::NULL, b"x").is_err());
    assert_eq!([b"a", b"b"].map(|text| vm.new_string(text).unwrap()), [name, Str(!1)]);
    assert_eq!(vm.string(Str(!2)).unwrap_err().message(), "there is no string -3");
}

#[test]
fn the_first_definition_of_a_name_wins() {
    let mut out = nested();
    let first = out.global("twice", 1f32);
    out.global("twice", 2f32);
    out.begin("main").end();
    let host = out.on(Engine::Auto, NO_BUILTINS);
    let program = host.vm.program();
    assert_eq!((host.offset("twice"), program.function(b"main")), (first, Some(Func(3))));
    assert_eq!((program.function(b"mai"), program.field(b"twice")), (None, None));
}

#[test]
fn a_machine_moves_between_threads_and_refuses_what_does_not_fit() {
    let vm = nested().on(Engine::Jit, NO_BUILTINS).vm;
    let vm = std::thread::spawn(|| vm).join().unwrap();
    assert!(vm.check_entity(Entity::WORLD).is_ok() && vm.check_entity(Entity(1)).is_err());
    let options = Options { host_globals: 92, ..Options::default() };
    assert!(Vm::new(vm.program().clone(), options, |_, _| None).is_err());
}

#[test]
fn a_fault_shows_self_and_each_calls_own_arguments() {
    use pegasus_progs::{Def, Kind};
    let mut out = Assembler::new();
    let (fail, one, field) = (out.builtin("fail", 1), out.unnamed(1f32), out.unnamed(0));
    let (this, name) = (out.global("self", 1), out.string("classname"));
    out.progs.global_defs[0].kind = Kind::Entity;
    out.progs.field_defs.push(Def { kind: Kind::String, saved: false, offset: 0, name });
    let (left, target, spare) = (out.unnamed(0), out.unnamed(0), out.unnamed(0));
    let down = out.function("down", (left, 2), &[1, 1]);
    out.emit(Op::LoadS, &[target, field, spare]).emit(Op::If, &[left, 2]).emit(Op::Call0, &[fail]);
    out.emit(Op::SubF, &[left, one, 4]).emit(Op::StoreEnt, &[this, 7]).emit(Op::Call2, &[down]);
    out.end();
    for mut host in out.hosts(|_, _| Err(Fault::new("no"))) {
        let (ogre, name) = (host.vm.add_entity().unwrap(), host.vm.new_string(b"ogre").unwrap());
        host.vm.set_field(ogre, 0, name);
        host.vm.set_argument(0, 5f32);
        let calls = (0..5).map(|left| format!("down({left}, entity 1 (ogre))"));
        let mut expected = vec!["self = entity 1 (ogre)".to_owned()];
        expected.extend(calls.chain(["down(5, world)".into()]));
        assert_eq!(Vec::from_iter(host.run("down").unwrap_err().values()), expected);
    }
}

#[test]
fn a_host_can_hear_of_every_call() {
    let mut out = nested();
    let floor = out.builtin("floor", 100);
    let main = out.unnamed(3);
    out.begin("outer").emit(Op::Call0, &[main]).emit(Op::Call1, &[floor]).end();
    for mut host in out.hosts(|_, _| Ok(())) {
        host.vm.report_calls(true);
        host.run("outer").unwrap();
        assert_eq!(host.calls, "+outer+main+inner+builtin-builtin-inner-main+floor-floor-outer");
    }
}

#[test]
#[cfg(feature = "jit")]
fn the_default_engine_comes_to_compile_what_is_hot() {
    let mut out = Assembler::new();
    let (left, one) = (out.global("left", 0f32), out.unnamed(1f32));
    out.begin("spin").emit(Op::SubF, &[left, one, left]);
    out.emit(Op::If, &[left, crate::assembler::back(1)]).end();
    let mut host = out.on(Engine::Auto, NO_BUILTINS);
    let mut compiled_after_a_run = || {
        let (before, compiled) = (host.vm.statements(), host.vm.compiled_functions());
        host.set("left", 10_000f32);
        host.run("spin").unwrap();
        assert_eq!(host.vm.statements() - before, 20_001);
        std::thread::sleep(std::time::Duration::from_millis(1));
        compiled
    };
    assert!((0..120_000).any(|_| compiled_after_a_run() == 1));
}
