//! What the virtual machine would compute from constants, to the bit.

use pegasus_progs::Op;

/// A value of up to three words; those that it does not use are 0.
pub(crate) type Words = [u32; 3];

/// C's conversion to `int`, as x86 makes it.
pub(crate) fn truncate(number: f32) -> i32 {
    if number.abs() < 2_147_483_648.0 { number as i32 } else { i32::MIN }
}

/// The result of `op`, to the bit, unless it depends on more than its operands' words.
/// A value is three words, of which those that it does not use are 0.
pub fn fold(op: Op, a: Words, b: Words) -> Option<Words> {
    let (u, v) = (a.map(f32::from_bits), b.map(f32::from_bits));
    let (x, y) = (u[0], v[0]);
    let number = |number: f32| [number, 0.0, 0.0];
    let truth = |truth: bool| number(f32::from(truth));
    let result = match op {
        Op::AddF => number(x + y),
        Op::SubF => number(x - y),
        Op::MulF => number(x * y),
        Op::DivF => number(x / y),
        Op::BitAnd => number((truncate(x) & truncate(y)) as f32),
        Op::BitOr => number((truncate(x) | truncate(y)) as f32),
        Op::MulV => number(u[0] * v[0] + u[1] * v[1] + u[2] * v[2]),
        Op::AddV => [0, 1, 2].map(|part| u[part] + v[part]),
        Op::SubV => [0, 1, 2].map(|part| u[part] - v[part]),
        Op::MulVF => u.map(|part| part * y),
        Op::MulFV => v.map(|part| x * part),
        Op::EqF => truth(x == y),
        Op::NeF => truth(x != y),
        Op::EqV => truth(u == v),
        Op::NeV => truth(u != v),
        Op::Lt => truth(x < y),
        Op::Le => truth(x <= y),
        Op::Gt => truth(x > y),
        Op::Ge => truth(x >= y),
        Op::And => truth(x != 0.0 && y != 0.0),
        Op::Or => truth(x != 0.0 || y != 0.0),
        Op::NotF => truth(x == 0.0),
        Op::NotV => truth(u == [0.0; 3]),
        _ => return None,
    };
    Some(result.map(f32::to_bits))
}
