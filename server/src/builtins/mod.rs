//! The engine's builtins. To add one, add a row to its group's table.

mod buffers;
mod clients;
mod clock;
mod console;
mod effects;
mod entities;
mod files;
mod format;
mod math;
mod messages;
mod movement;
mod reflection;
mod rerelease;
mod sight;
mod skeletons;
mod strings;
mod surfaces;
mod temp_entities;
mod text;
mod tokens;

use crate::{Builtin, Extensions};
use pegasus_vm::{Binding, Intrinsic};
use rerelease::rerelease_name;

const GROUPS: &[&[Builtin]] = &[
    buffers::BUILTINS,
    clients::BUILTINS,
    clock::BUILTINS,
    console::BUILTINS,
    crate::runtime::debugger::BUILTINS,
    effects::BUILTINS,
    entities::BUILTINS,
    files::BUILTINS,
    format::BUILTINS,
    math::BUILTINS,
    messages::BUILTINS,
    movement::BUILTINS,
    reflection::BUILTINS,
    rerelease::BUILTINS,
    sight::BUILTINS,
    skeletons::BUILTINS,
    strings::BUILTINS,
    surfaces::BUILTINS,
    temp_entities::BUILTINS,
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

/// What `checkextension` answers yes to. Those that a stock client cannot draw are left out even
/// where their builtins exist, so that a mod falls back on what it can.
const NAMES: &[&str] = &[
    "DP_CON_SET",
    "DP_CON_SETA",
    "DP_QC_ASINACOSATANATAN2TAN",
    "DP_QC_AUTOCVARS",
    "DP_QC_CHANGEPITCH",
    "DP_QC_COPYENTITY",
    "DP_QC_CVAR_STRING",
    "DP_QC_EDICT_NUM",
    "DP_QC_ETOS",
    "DP_QC_FINDCHAIN",
    "DP_QC_FINDCHAINFLAGS",
    "DP_QC_FINDCHAINFLOAT",
    "DP_QC_FINDFLAGS",
    "DP_QC_FINDFLOAT",
    "DP_QC_GETTIME",
    "DP_QC_LOG",
    "DP_QC_MINMAXBOUND",
    "DP_QC_NUM_FOR_EDICT",
    "DP_QC_RANDOMVEC",
    "DP_QC_SINCOSSQRTPOW",
    "DP_QC_SPRINTF",
    "DP_QC_STRFTIME",
    "DP_QC_STRINGBUFFERS",
    "DP_QC_STRING_CASE_FUNCTIONS",
    "DP_QC_STRREPLACE",
    "DP_QC_TOKENIZEBYSEPARATOR",
    "DP_QC_TOKENIZE_CONSOLE",
    "DP_QC_TRACEBOX",
    "DP_QC_VECTORVECTORS",
    "DP_REGISTERCVAR",
    "DP_SV_BOTCLIENT",
    "DP_SV_CLIENTCOLORS",
    "DP_SV_CLIENTNAME",
    "DP_SV_DROPCLIENT",
    "DP_SV_PLAYERPHYSICS",
    "DP_SV_PRINT",
    "DP_SV_SETCOLOR",
    "DP_TE_STANDARDEFFECTBUILTINS",
    "EXT_BITSHIFT",
    "FRIK_FILE",
    "FTE_QC_CHECKPVS",
    "FTE_STRINGS",
    "KRIMZON_SV_PARSECLIENTCOMMAND",
    "PEGASUS_TRACEBOX_EXACT",
    "QSG_CVARSTRING",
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
