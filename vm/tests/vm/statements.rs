//! The corners of Quake's instructions, with answers worked out from its C.

use crate::assembler::{Assembler, NO_BUILTINS};
use pegasus_progs::{Def, Kind, Op, PARAMETERS, RETURN};
use pegasus_vm::Entity;

/// Checks `a op b`, with the operands once as variables and once as constants.
fn check<T: bytemuck::Pod>(mut out: Assembler, op: Op, a: T, b: T, expected: f32) {
    let variables = [out.global("a", a), out.global("b", b), out.global("from_variables", 9f32)];
    let constants = [out.unnamed(a), out.unnamed(b), out.global("from_constants", 9f32)];
    out.begin("main").emit(op, &variables).emit(op, &constants).end();
    for mut host in out.hosts(NO_BUILTINS) {
        host.run("main").unwrap();
        for name in ["from_variables", "from_constants"] {
            assert_eq!(host.get::<f32>(name), expected, "{op:?} {name}");
        }
    }
}

#[test]
fn floats_out_of_range_become_the_lowest_integer() {
    for strange in [3e9, -3e9, f32::NAN, f32::INFINITY] {
        check(Assembler::new(), Op::BitOr, strange, 0.0, -2147483648.0);
    }
    check(Assembler::new(), Op::BitAnd, -1.9f32, 6.9, 6.0);
}

#[test]
fn unequal_strings_give_the_difference_of_their_bytes() {
    for (a, b, gap) in [("a", "d", -3.0), ("monster_ogre", "monster_", 111.0), ("é", "", 195.0)] {
        let mut out = Assembler::new();
        let (a, b) = (out.string(a), out.string(b));
        check(out, Op::NeS, a, b, gap);
    }
}

#[test]
fn a_vector_is_scaled_a_part_at_a_time() {
    let mut out = Assembler::new();
    let v = out.global("v", [2f32, 3.0, 4.0]);
    out.begin("main").emit(Op::MulVF, &[v, v, v]).end();
    for mut host in out.hosts(NO_BUILTINS) {
        host.run("main").unwrap();
        assert_eq!(host.get::<[f32; 3]>("v"), [4.0, 12.0, 16.0]);
    }
}

#[test]
fn return_copies_three_words_even_from_the_last_global() {
    let mut out = Assembler::new();
    out.begin("main");
    let last_but_one = out.unnamed([5f32, 6.0]);
    out.emit(Op::Return, &[last_but_one]);
    for mut host in out.hosts(NO_BUILTINS) {
        host.vm.set_result([9f32; 3]);
        host.run("main").unwrap();
        assert_eq!(host.vm.result::<[f32; 3]>(), [5.0, 6.0, 0.0]);
    }
}

#[test]
fn a_missing_argument_is_what_an_earlier_call_left() {
    let mut out = Assembler::new();
    let (local, seven) = (out.unnamed([0u32; 3]), out.unnamed(7f32));
    let identity = out.function("identity", (local, 1), &[1]);
    out.emit(Op::Return, &[local]);
    out.begin("first").emit(Op::StoreF, &[seven, PARAMETERS]).emit(Op::Call1, &[identity]).end();
    out.begin("second").emit(Op::Call0, &[identity]).emit(Op::Return, &[RETURN]);
    for mut host in out.hosts(NO_BUILTINS) {
        host.run("first").unwrap();
        host.run("second").unwrap();
        assert_eq!(host.vm.result::<f32>(), 7.0);
    }
}

#[test]
fn state_finds_its_words_by_name_and_adds_in_double() {
    let time = -0.1_f32;
    let expected = (f64::from(time) + 0.1) as f32;
    assert_ne!(expected, time + 0.1);
    let mut out = Assembler::new();
    let (frame, think) = (out.unnamed(4f32), out.unnamed(1u32));
    out.global("self", Entity::WORLD);
    out.global("time", time);
    out.begin("main").emit(Op::State, &[frame, think]).end();
    for mut host in out.hosts(NO_BUILTINS) {
        assert!(host.run("main").unwrap_err().message().contains(".nextthink"));
    }
    for (offset, name) in (0..).zip(["frame", "think", "nextthink"]) {
        let name = out.string(name);
        out.progs.field_defs.push(Def { kind: Kind::Float, saved: false, offset, name });
    }
    for mut host in out.hosts(NO_BUILTINS) {
        host.run("main").unwrap();
        let fields = [4f32.to_bits(), 1, expected.to_bits()];
        assert_eq!(host.vm.entity::<[u32; 3]>(Entity::WORLD), &fields);
    }
}

#[test]
fn intrinsics_round_as_the_c_does() {
    let cases = [
        (100, -0.5, -1.0),
        (100, -0.0, -0.0),
        (100, 3e9, 3e9),
        (101, -0.5, -0.0),
        (101, 8388607.5, 8388608.0),
        (102, 0.49999997, 0.0),
        (102, -2.5, -3.0),
        (102, 3e9, -2147483648.0),
        (103, -0.0, 0.0),
        (104, 1e30, 1e30),
        (105, -1e-30, -1f32),
    ];
    for (number, argument, expected) in cases {
        let mut out = Assembler::new();
        let intrinsic = out.builtin("intrinsic", number);
        out.begin("main").emit(Op::Call1, &[intrinsic]).emit(Op::Return, &[RETURN]);
        for mut host in out.hosts(NO_BUILTINS) {
            host.vm.set_argument::<f32>(0, argument);
            host.run("main").unwrap();
            assert_eq!(host.vm.result::<u32>(), expected.to_bits(), "#{number} of {argument}");
        }
    }
}

#[test]
fn a_float_that_is_the_last_global_can_be_passed_as_a_vector() {
    let mut out = Assembler::new();
    out.begin("main");
    let last = out.unnamed(7f32);
    out.emit(Op::StoreV, &[last, 4]).end();
    for mut host in out.hosts(NO_BUILTINS) {
        host.run("main").unwrap();
        assert_eq!(host.vm.argument::<f32>(0), 7.0);
    }
}
