//! The engine's builtins. To add one, add a row to its group's table.

mod console;
mod effects;
mod entities;
mod files;
mod format;
mod math;
mod messages;
mod movement;
mod rerelease;
mod sight;
mod skeletons;
mod strings;
mod surfaces;
mod text;

pub(crate) use files::Sandbox;
pub(crate) use rerelease::{Translations, rerelease_name};
pub(crate) use sight::Lookout;
pub(crate) use strings::Strings;

use crate::work::BYTE;
use crate::{Builtin, Result, Server, fault};
use bytemuck::Pod;
use glam::Vec3;
use pegasus_text::readable;
use pegasus_vm::{Entity, Intrinsic, truncate};

pub(crate) const GROUPS: &[&[Builtin]] = &[
    console::BUILTINS,
    crate::debug::BUILTINS,
    effects::BUILTINS,
    entities::BUILTINS,
    files::BUILTINS,
    format::BUILTINS,
    math::BUILTINS,
    messages::BUILTINS,
    movement::BUILTINS,
    rerelease::BUILTINS,
    sight::BUILTINS,
    skeletons::BUILTINS,
    strings::BUILTINS,
    surfaces::BUILTINS,
    text::BUILTINS,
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

/// What `checkextension` answers yes to. Those that only draw are left out even where their
/// builtins exist, so that a mod takes the paths that it takes in QuakeSpasm.
pub(crate) const NAMES: &[&str] = &[
    "DP_QC_ASINACOSATANATAN2TAN",
    "DP_QC_COPYENTITY",
    "DP_QC_CVAR_STRING",
    "DP_QC_ETOS",
    "DP_QC_FINDCHAIN",
    "DP_QC_FINDCHAINFLOAT",
    "DP_QC_FINDFLOAT",
    "DP_QC_MINMAXBOUND",
    "DP_QC_SINCOSSQRTPOW",
    "DP_QC_SPRINTF",
    "DP_QC_TRACEBOX",
    "FRIK_FILE",
    "FTE_STRINGS",
    "KRIMZON_SV_PARSECLIENTCOMMAND",
];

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
        self.vm.string(self.vm.argument(index)).inspect(|text| self.charge(text.len() * BYTE))
    }

    /// The argument at `index` without its fraction, if the call has that many.
    pub(crate) fn optional_whole(&self, index: usize) -> Option<i32> {
        (index < self.vm.argument_count()).then(|| truncate(self.float_argument(index)))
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

    /// The name of the function that called the running builtin.
    fn caller(&self) -> String {
        let function = self.vm.stack().last().map(|frame| frame.function).unwrap_or_default();
        readable(self.vm.program().function_name(function))
    }

    /// QuakeC's `self`, or a fault if there is no such entity.
    #[inline]
    pub fn this(&self) -> Result<Entity> {
        self.vm.check_entity(self.globals().this)
    }
}
