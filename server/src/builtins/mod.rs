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
mod tokens;

use crate::{Builtin, Extensions};
use pegasus_vm::{Binding, Intrinsic};
use rerelease::rerelease_name;

const GROUPS: &[&[Builtin]] = &[
    console::BUILTINS,
    crate::runtime::debugger::BUILTINS,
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
    tokens::BUILTINS,
];

/// Those that the machine runs by itself.
const PURE: &[(u32, &str, Intrinsic)] = &[
    (9, "normalize", Intrinsic::Normalize),
    (12, "vlen", Intrinsic::Vlen),
    (36, "rint", Intrinsic::Rint),
    (37, "floor", Intrinsic::Floor),
    (38, "ceil", Intrinsic::Ceil),
    (43, "fabs", Intrinsic::Fabs),
];

/// What `checkextension` answers yes to. Those that only draw are left out even where their
/// builtins exist, so that a mod takes the paths that it takes in QuakeSpasm.
const NAMES: &[&str] = &[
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

impl Default for Extensions {
    fn default() -> Self {
        Self::of(&GROUPS.concat(), NAMES)
    }
}

impl Extensions {
    /// The number and name of every builtin.
    pub fn builtins(&self) -> impl Iterator<Item = (u32, &'static str)> {
        let pure = PURE.iter().map(|&(number, name, _)| (number, name));
        pure.chain(self.builtins.iter().map(|builtin| (builtin.number, builtin.name)))
    }

    pub(crate) fn bind(&self, number: u32, name: &[u8]) -> Option<Binding> {
        let (number, name) = rerelease_name(number, name).map_or((number, name), |name| (0, name));
        let is = |known: u32, known_name: &str| match number {
            0 => known_name.as_bytes() == name,
            _ => known == number,
        };
        let host = self.builtins.iter().rposition(|builtin| is(builtin.number, builtin.name));
        let pure = || PURE.iter().find(|&&(number, name, _)| is(number, name));
        host.map(|id| Binding::Host(id as u32)).or_else(|| Some(Binding::Pure(pure()?.2)))
    }
}
