//! Numbers as text, text as numbers, and zoned strings.

use crate::host::budget::BYTE;
use crate::{Builtin, Result, Server, Value};
use pegasus_text::leading_number;
use pegasus_vm::{Entity, Str, truncate};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(26, "ftos", ftos),
    Builtin::new(27, "vtos", vtos),
    Builtin::new(65, "etos", etos),
    Builtin::new(81, "stof", stof),
    Builtin::new(117, "stov", stov),
    Builtin::new(118, "strzone", strzone),
    Builtin::new(119, "strunzone", strunzone),
];

fn answer_classic(server: &mut Server, text: &str) -> Result {
    // Large numbers are slow to spell.
    server.charge(text.len() * 16 * BYTE);
    let string = server.state.strings.classic.put(&mut server.vm, text.as_bytes())?;
    server.answer(string)
}

/// C's `%5.1f`.
fn one_decimal(number: f32) -> String {
    if number.is_nan() {
        format!("{:>5}", Value::Float(number).to_string())
    } else {
        format!("{number:5.1}")
    }
}

fn ftos(server: &mut Server) -> Result {
    let number = server.float_argument(0);
    let whole = truncate(number);
    let text = if number == whole as f32 { whole.to_string() } else { one_decimal(number) };
    answer_classic(server, &text)
}

fn vtos(server: &mut Server) -> Result {
    let [x, y, z] = server.vector_argument(0).to_array().map(one_decimal);
    answer_classic(server, &format!("'{x} {y} {z}'"))
}

fn etos(server: &mut Server) -> Result {
    server.answer_text(format!("entity {}", server.vm.argument::<Entity>(0).0).as_bytes())
}

fn stof(server: &mut Server) -> Result {
    server.answer(leading_number(&server.joined_arguments(0)?) as f32)
}

/// It stops at a closing quote, or at the first part that is no number.
fn stov(server: &mut Server) -> Result {
    let (text, mut vector) = (server.joined_arguments(0)?, [0f32; 3]);
    let quoted = text.strip_prefix(b"'").unwrap_or(&text).split(|&byte| byte == b'\'').next();
    let parts = quoted.unwrap_or_default().split(|byte| b" \t".contains(byte));
    for (component, part) in vector.iter_mut().zip(parts.filter(|part| !part.is_empty())) {
        *component = leading_number(part) as f32;
        if *component == 0.0 && !matches!(part[0], b'-' | b'+' | b'0'..=b'9') {
            break;
        }
    }
    server.answer(vector)
}

fn strzone(server: &mut Server) -> Result {
    let string = server.vm.new_string(&server.joined_arguments(0)?)?;
    server.state.strings.zoned.insert(string);
    server.answer(string)
}

fn strunzone(server: &mut Server) -> Result {
    let string = server.vm.argument(0);
    if server.state.strings.zoned.remove(&string) {
        server.vm.free_string(string);
    } else if string != Str::NULL {
        server.note("strunzone of a string that is not from strzone, in", server.caller());
    }
    Ok(())
}
