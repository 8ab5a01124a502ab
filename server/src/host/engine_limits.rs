//! What real engines cannot do, where pegasus goes on.

use pegasus_vm::Location;
use std::fmt;

/// Which engines would stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Engines {
    /// id's engine of 1996, but not QuakeSpasm 0.96.3.
    Id,
    /// Both.
    IdAndQuakeSpasm,
}

impl Engines {
    /// The topic of the notes about them.
    pub fn topic(self) -> &'static str {
        match self {
            Self::Id => "id's engine would stop, but not QuakeSpasm 0.96.3",
            Self::IdAndQuakeSpasm => "id's engine and QuakeSpasm 0.96.3 would stop",
        }
    }
}

/// The first time that a mod did something at which a real engine stops.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EngineStop {
    /// Which.
    pub engines: Engines,
    /// What the mod did, such as `more than 600 entities`.
    pub cause: String,
    /// When; 0 is the start of the first level.
    pub frame: u64,
    /// Where, if QuakeC was running.
    pub place: Option<Location>,
}

impl fmt::Display for EngineStop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} (frame {}", self.cause, self.frame)?;
        match &self.place {
            Some(Location { function, file, line: Some((line, _)), .. }) => {
                write!(out, ", {function} at {file}:{line})")
            }
            Some(Location { function, .. }) => write!(out, ", {function})"),
            None => write!(out, ")"),
        }
    }
}

/// The most of something that each engine holds.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) what: &'static str,
    pub(crate) id: usize,
    pub(crate) quakespasm: usize,
}

impl Limit {
    /// Who holds fewer than `count`, and the cause in words.
    pub(crate) fn exceeded_by(self, count: usize) -> Option<(Engines, String)> {
        let limits = [(Engines::IdAndQuakeSpasm, self.quakespasm), (Engines::Id, self.id)];
        let (engines, most) = limits.into_iter().find(|&(_, most)| count > most)?;
        Some((engines, format!("more than {most} {}", self.what)))
    }
}

/// QuakeSpasm's is the default of its `max_edicts`.
#[doc(alias = "MAX_EDICTS")]
pub(crate) const ENTITIES: Limit = Limit { what: "entities", id: 600, quakespasm: 8192 };
#[doc(alias = "MAX_MODELS")]
pub(crate) const MODELS: Limit = Limit { what: "models", id: 256, quakespasm: 2048 };
#[doc(alias = "MAX_SOUNDS")]
pub(crate) const SOUNDS: Limit = Limit { what: "sounds", id: 256, quakespasm: 2048 };
#[doc(alias = "MAX_QPATH")]
pub(crate) const MODEL_NAME: Limit =
    Limit { what: "bytes in a model's name", id: 63, quakespasm: 63 };
/// QuakeSpasm cuts it short, and so does not find the sound.
pub(crate) const SOUND_NAME: Limit =
    Limit { what: "bytes in a sound's name", id: 63, quakespasm: usize::MAX };
#[doc(alias = "MAX_STATIC_ENTITIES")]
pub(crate) const STATICS: Limit = Limit { what: "static entities", id: 128, quakespasm: 4096 };
pub(crate) const STATEMENTS: Limit =
    Limit { what: "statements in one call from the engine", id: 99_999, quakespasm: 1 << 24 };
#[doc(alias = "MAX_STACK_DEPTH")]
pub(crate) const CALL_DEPTH: Limit = Limit { what: "nested calls", id: 31, quakespasm: 63 };
#[doc(alias = "LOCALSTACK_SIZE")]
pub(crate) const LOCALS: Limit =
    Limit { what: "words of locals on the stack", id: 2048, quakespasm: 2048 };
/// In id's engine it must fit in one reliable message, with two bytes more.
pub(crate) const SIGNON: Limit =
    Limit { what: "bytes of baselines and other signon data", id: 7998, quakespasm: 256 * 31500 };
#[doc(alias = "MAX_DATAGRAM")]
pub(crate) const BROADCAST: Limit =
    Limit { what: "bytes to MSG_BROADCAST in one frame", id: 1024, quakespasm: 64000 };
pub(crate) const TO_ALL: Limit = Limit { what: "bytes to MSG_ALL in one frame", ..BROADCAST };
/// Of a key or a value in a map's entities.
#[doc(alias = "com_token")]
pub(crate) const MAX_WORD_BYTES: usize = 1023;

/// Which engines lack a builtin. `name` counts only for one that has no number.
pub(crate) fn lacking_builtin(number: u32, name: &str) -> Option<Engines> {
    const BOUND_BY_QUAKESPASM: &str = "ex_bprint ex_sprint ex_centerprint ex_finaleFinished \
        ex_localsound ex_CheckPlayerEXFlags ex_walkpathtogoal";
    match number {
        5 | 33 | 39 | 42 | 50 | 60..=66 | 71 => Some(Engines::IdAndQuakeSpasm),
        1..=78 => None,
        // QuakeSpasm has builtins of the 2021 re-release at these numbers.
        79 | 80 | 90 | 91 => Some(Engines::Id),
        0 if BOUND_BY_QUAKESPASM.split(' ').any(|known| known == name) => Some(Engines::Id),
        _ => Some(Engines::IdAndQuakeSpasm),
    }
}
