//! Naming entities on a command line.

use crate::Fields;
use pegasus_vm::{Entity, Vm};
use std::fmt;

/// Some entities: `12` is one by its number, `*` is all, and any other word is a classname.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// Every entity.
    All,
    /// Whichever has this number.
    Number(Entity),
    /// Those that have this classname at present.
    Class(String),
}

impl From<&str> for Selector {
    fn from(text: &str) -> Self {
        match (text, text.parse()) {
            ("*", _) => Self::All,
            ("world", _) => Self::Number(Entity::WORLD),
            (_, Ok(number)) => Self::Number(Entity(number)),
            _ => Self::Class(text.to_owned()),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => out.write_str("*"),
            Self::Number(entity) => entity.0.fmt(out),
            Self::Class(class) => out.write_str(class),
        }
    }
}

impl Selector {
    /// Whether it names this entity of a server's machine, which must exist.
    pub fn matches(&self, vm: &Vm, entity: Entity) -> bool {
        match self {
            Self::All => true,
            Self::Number(wanted) => *wanted == entity,
            Self::Class(wanted) => vm
                .string(vm.entity::<Fields>(entity).classname)
                .is_ok_and(|class| class.eq_ignore_ascii_case(wanted.as_bytes())),
        }
    }
}
