//! The engine's builtins. To add one, add a row to its group's table.

mod console;
mod entities;
mod math;
mod messages;
mod movement;
mod sight;
mod strings;

pub(crate) use sight::Lookout;
pub(crate) use strings::TemporaryStrings;

use crate::{Builtin, Result, Server, fault};
use bytemuck::Pod;
use glam::Vec3;
use pegasus_vm::{Entity, Intrinsic};

pub(crate) const GROUPS: &[&[Builtin]] = &[
    console::BUILTINS,
    crate::debug::BUILTINS,
    entities::BUILTINS,
    math::BUILTINS,
    messages::BUILTINS,
    movement::BUILTINS,
    sight::BUILTINS,
    strings::BUILTINS,
];

/// Those that the machine runs by itself.
pub(crate) const PURE: &[(u32, &str, Intrinsic)] = &[
    (9, "normalize", Intrinsic::Normalize),
    (12, "vlen", Intrinsic::Vlen),
    (36, "rint", Intrinsic::Rint),
    (37, "floor", Intrinsic::Floor),
    (38, "ceil", Intrinsic::Ceil),
    (43, "fabs", Intrinsic::Fabs),
];

/// What `checkextension` answers yes to.
pub(crate) const NAMES: &[&str] = &["DP_QC_TRACEBOX"];

/// A builtin's arguments and result.
impl Server {
    /// The argument at `index`, counted from 0.
    #[inline]
    pub fn float_argument(&self, index: usize) -> f32 {
        self.vm.argument(index)
    }

    /// The argument at `index`.
    #[inline]
    pub fn vector_argument(&self, index: usize) -> Vec3 {
        self.vm.argument(index)
    }

    /// The argument at `index`, or a fault if there is no such entity. It may have been removed.
    #[inline]
    pub fn entity_argument(&self, index: usize) -> Result<Entity> {
        self.vm.check_entity(self.vm.argument(index))
    }

    /// The argument at `index`, or a fault if there is no such string.
    #[inline]
    pub fn string_argument(&self, index: usize) -> Result<&[u8]> {
        self.vm.string(self.vm.argument(index))
    }

    /// The argument at `index`, as the offset of a field that is `words` long.
    pub(crate) fn field_argument(&self, index: usize, words: u32) -> Result<u16> {
        let offset: u32 = self.vm.argument(index);
        if offset.saturating_add(words) > self.vm.program().progs().entity_words {
            fault!("there is no field at offset {offset}");
        }
        Ok(offset as u16)
    }

    /// Ends a builtin with its result: a float, vector, entity or string handle.
    #[inline]
    pub fn answer(&mut self, result: impl Pod) -> Result {
        self.vm.set_result(result);
        Ok(())
    }

    /// QuakeC's `self`, or a fault if there is no such entity.
    #[inline]
    pub fn this(&self) -> Result<Entity> {
        self.vm.check_entity(self.globals().this)
    }
}
