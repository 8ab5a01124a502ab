//! Fields and globals as text: read from maps, and shown in logs.

use crate::{Result, fault};
use glam::Vec3;
use pegasus_progs::{Def, Kind, Progs};
use pegasus_text::{leading_integer, leading_number, readable};
use pegasus_vm::{Func, Str, Vm};
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter, Write};

/// The engine reads no more of a vector's text.
const MAX_VECTOR_BYTES: usize = 127;

/// What a field or a global holds. It displays as in a state log: floats read back to the same
/// bits, and a string escapes `\\`, `\n` and bytes outside 32 to 126 as `\xNN`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A float.
    Float(f32),
    /// A vector.
    Vector(Vec3),
    /// A string's content, or the name of a function or a field.
    Text(&'a [u8]),
    /// An entity's number, or a word of a type that the engine does not know.
    Number(i32),
}

impl<'a> Value<'a> {
    /// Reads a value of this `kind` from the start of `words`. A bad handle reads as its number.
    pub fn read(vm: &'a Vm, kind: Kind, words: &[u32]) -> Self {
        let (word, progs) = (words[0], vm.program().progs());
        let text = match kind {
            Kind::Float => return Self::Float(f32::from_bits(word)),
            Kind::Vector => return Self::Vector(Vec3::from_slice(bytemuck::cast_slice(words))),
            Kind::String => vm.string(Str(word)).ok(),
            Kind::Function => {
                progs.functions.get(word as usize).map(|function| progs.string(function.name))
            }
            Kind::Field => {
                let mut named = progs.field_defs.iter().filter(|def| def.kind != Kind::Void);
                named.find(|def| u32::from(def.offset) == word).map(|def| progs.string(def.name))
            }
            _ => None,
        };
        text.map_or(Self::Number(word as i32), Self::Text)
    }
}

impl Display for Value<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Float(nan) if nan.is_nan() => {
                out.write_str(if nan.is_sign_negative() { "-nan" } else { "nan" })
            }
            Self::Float(number) => write!(out, "{number}"),
            Self::Vector(v) => {
                write!(out, "{} {} {}", Self::Float(v.x), Self::Float(v.y), Self::Float(v.z))
            }
            Self::Number(number) => write!(out, "{number}"),
            Self::Text(text) => text.iter().try_for_each(|&byte| match byte {
                b'\\' => out.write_str("\\\\"),
                b'\n' => out.write_str("\\n"),
                32..=126 => out.write_char(byte.into()),
                _ => write!(out, "\\x{byte:02x}"),
            }),
        }
    }
}

/// A program's fields, each name once, without the `_x`, `_y` and `_z` parts of vectors.
pub fn whole_fields(progs: &Progs) -> Vec<Def> {
    let vectors = progs.field_defs.iter().filter(|def| def.kind == Kind::Vector);
    let parts =
        |def: &Def| [b"_x", b"_y", b"_z"].map(|part| [progs.string(def.name), part].concat());
    let mut taken: FxHashSet<Vec<u8>> = vectors.flat_map(parts).chain([Vec::new()]).collect();
    let whole = |def: &Def| def.kind != Kind::Void && taken.insert(progs.string(def.name).to_vec());
    progs.field_defs.iter().copied().filter(whole).collect()
}

/// The words of a value as a map or a saved game spells it.
#[doc(alias = "ED_ParseEpair")]
pub(crate) fn parse_value(vm: &mut Vm, kind: Kind, text: &[u8]) -> Result<[u32; 3]> {
    let float = |text: &[u8]| (leading_number(text) as f32).to_bits();
    let word = match kind {
        Kind::Float => float(text),
        Kind::Vector => {
            // Each single space starts a part, as in the engine.
            let mut parts = text[..text.len().min(MAX_VECTOR_BYTES)].split(|&byte| byte == b' ');
            return Ok(std::array::from_fn(|_| parts.next().map_or(0, float)));
        }
        Kind::String => vm.new_string(&unescape(text))?.0,
        Kind::Entity | Kind::Extended(_) => leading_integer(text) as u32,
        Kind::Function | Kind::Field if text.is_empty() => 0,
        Kind::Function => match vm.program().function(text) {
            Some(Func(number)) => number,
            None => fault!("the mod has no function `{}`", readable(text)),
        },
        Kind::Field => match vm.program().field(text) {
            Some(def) => def.offset.into(),
            None => fault!("the mod has no field `{}`", readable(text)),
        },
        Kind::Void | Kind::Pointer => 0,
    };
    Ok([word, 0, 0])
}

/// `\n` is a line break, and a backslash swallows any other byte after it.
fn unescape(text: &[u8]) -> Vec<u8> {
    let mut bytes = text.iter().copied();
    let next = || match bytes.next()? {
        b'\\' => match bytes.next() {
            Some(b'n') => Some(b'\n'),
            // Only a `.map` can hold this: the engine's words end at any quote.
            Some(b'"') => Some(b'"'),
            _ => Some(b'\\'),
        },
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}
