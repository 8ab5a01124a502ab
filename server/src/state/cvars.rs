//! Console variables.

use pegasus_text::cvar_number;
use rustc_hash::FxHashMap;
use std::sync::Arc;

macro_rules! tuning {
    ($($name:ident = $default:literal)*) => {
        /// The cvars that the physics read in every frame, as numbers.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Tuning {
            $(pub(crate) $name: f32,)*
        }

        impl Tuning {
            const DEFAULTS: &[(&str, &str)] = &[$((stringify!($name), stringify!($default))),*];

            fn update(&mut self, name: &[u8], value: f32) {
                $(if name == stringify!($name).as_bytes() {
                    self.$name = value;
                })*
            }
        }
    };
}

tuning! {
    edgefriction = 2 sv_accelerate = 10 sv_aim = 1 sv_altnoclip = 1 sv_freezenonclients = 0
    sv_friction = 4 sv_gravity = 800 sv_maxspeed = 320 sv_maxvelocity = 2000 sv_nostep = 0
    sv_stopspeed = 100
}

/// With those above and below, the cvars of a dedicated QuakeSpasm that a mod has use for.
const DEFAULTS: &[(&str, &str)] = &[
    ("external_ents", "1"),
    ("host_maxfps", "72"),
    ("hostname", "UNNAMED"),
    ("max_edicts", "8192"),
    ("pausable", "1"),
    ("pr_checkextension", "1"),
    ("registered", "1"),
    ("skill", "1"),
    ("sv_idealpitchscale", "0.8"),
    ("sys_ticrate", "0.05"),
];
const ZEROED: &str = "campaign coop deathmatch developer fraglimit gamecfg horde host_framerate \
    host_timescale noexit nomonsters samelevel saved1 saved2 saved3 saved4 savedgamecfg scratch1 \
    scratch2 scratch3 scratch4 sv_cheats teamplay temp1 timelimit";

/// A cvar as text and as a number.
type Cvar = (Vec<u8>, f32);

#[derive(Clone, Debug)]
pub(crate) struct Cvars {
    values: Arc<FxHashMap<Vec<u8>, Cvar>>,
    pub(crate) tuning: Tuning,
}

impl Cvars {
    pub(crate) fn new() -> Self {
        let mut cvars = Self { values: Arc::default(), tuning: Tuning::default() };
        Self::defaults().for_each(|(name, text)| cvars.set(name, text));
        cvars
    }

    /// The engine's own cvars, with the text that each starts with.
    pub(crate) fn defaults() -> impl Iterator<Item = (&'static [u8], &'static [u8])> {
        let zeroed = ZEROED.split(' ').map(|name| (name, "0"));
        let all = Tuning::DEFAULTS.iter().chain(DEFAULTS).copied().chain(zeroed);
        all.map(|(name, text)| (name.as_bytes(), text.as_bytes()))
    }

    pub(crate) fn text(&self, name: &[u8]) -> Option<&[u8]> {
        self.values.get(name).map(|(text, _)| text.as_slice())
    }

    /// 0 if there is none of that name.
    #[doc(alias = "Cvar_VariableValue")]
    pub(crate) fn number(&self, name: &[u8]) -> f32 {
        self.values.get(name).map_or(0.0, |&(_, number)| number)
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// The name and text of each cvar that had another number in `before`.
    pub(crate) fn changes_from(&self, before: &Self) -> Vec<(Vec<u8>, Vec<u8>)> {
        let changed = self.values.iter().filter(|(name, (_, number))| {
            before.values.get(*name).is_some_and(|(_, old)| old != number)
        });
        changed.map(|(name, (text, _))| (name.clone(), text.clone())).collect()
    }

    #[doc(alias = "Cvar_Set")]
    pub(crate) fn set(&mut self, name: &[u8], text: &[u8]) {
        // Some mods set a cvar in every frame, which would copy the table after each snapshot.
        if self.text(name) == Some(text) {
            return;
        }
        let number = cvar_number(text);
        self.tuning.update(name, number);
        Arc::make_mut(&mut self.values).insert(name.to_vec(), (text.to_vec(), number));
    }
}
