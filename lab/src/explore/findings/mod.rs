//! What is wrong with a mod or a map, and the checks that find it.

mod conclusion;
mod counts;
mod faults;
mod hazards;
mod names;

use super::Play;
pub(super) use conclusion::{Opening, conclude};
pub(super) use counts::{Ledger, start_counting};
pub(super) use faults::{complaints, fault};
use glam::Vec3;
pub(super) use hazards::Hazards;
use pegasus_server::{Server, Solid};
use pegasus_text::readable;
use pegasus_vm::{Entity, Location, Str};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal)*) => {
        /// What sort of thing was found. The gravest come first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// What reports call it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// The run stopped.
    Fault "fault"
    /// The run went on here, but a real engine would have stopped.
    EngineStop "engine-stop"
    /// id's engine would have, though QuakeSpasm would not.
    OldEngineStop "old-engine-stop"
    /// No exit was reached.
    Unfinished "unfinished"
    /// One exit was reached, but not another.
    MissedExit "missed-exit"
    /// A `target` names nothing.
    DanglingTarget "dangling-target"
    /// A door or a monster waits for a name that nothing gives.
    NeverTriggered "never-triggered"
    /// The kills cannot add up to the total, or did not.
    KillCount "kill-count"
    /// The same for secrets.
    SecretCount "secret-count"
    /// A player fell out of the level.
    OutOfWorld "out-of-world"
    /// A player is inside a wall.
    StuckPlayer "stuck-player"
    /// A monster is.
    StuckMonster "stuck-monster"
    /// The hull stops a player where no brush is.
    InvisibleWall "invisible-wall"
    /// The engine would print a complaint, and go on.
    EngineWarning "engine-warning"
}

impl Kind {
    /// Whether it is an error, and not just a warning.
    pub fn is_error(self) -> bool {
        self <= Self::EngineStop
    }
}

/// One thing that is wrong, or may be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing.
    pub kind: Kind,
    /// What it is about, in words that outlast edits elsewhere: a function, a name, a class, a place.
    pub subject: String,
    /// What is wrong. Any further lines give details.
    pub message: String,
    /// Where in the level.
    pub place: Option<Vec3>,
    /// Where in the code, if that is to blame.
    pub source: Option<Location>,
    /// Play that shows it, by its last frame.
    pub play: Option<Play>,
}

impl Finding {
    fn new(kind: Kind, subject: impl Into<String>, message: String) -> Self {
        Self { kind, subject: subject.into(), message, place: None, source: None, play: None }
    }

    fn at(self, place: Vec3) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(super) fn shown_by(self, play: &Play) -> Self {
        Self { play: Some(play.clone()), ..self }
    }

    /// Whether both have one cause. Findings from different maps can only if they have a `source`.
    pub fn is_same(&self, other: &Self) -> bool {
        let statement =
            |finding: &Self| finding.source.as_ref().map(|source| source.frame.statement);
        (self.kind, &self.subject, statement(self))
            == (other.kind, &other.subject, statement(other))
    }

    /// Whether its play is the better one to show: by the user's own rules, and then the shorter.
    pub fn is_plainer_than(&self, other: &Self) -> bool {
        let rank = |play: &Play| (!play.cvars.is_empty(), play.save.is_some(), play.frames);
        self.play.as_ref().map(rank) < other.play.as_ref().map(rank)
    }
}

fn text(server: &Server, string: Str) -> String {
    server.vm.string(string).map(readable).unwrap_or_default()
}

/// Where a mapper would look for an entity. A brush entity's origin says nothing.
fn place_of(server: &Server, entity: Entity) -> Vec3 {
    let fields = server.entity(entity);
    let is_brush = fields.solid == Solid::BSP || fields.origin == Vec3::ZERO;
    if is_brush { fields.centre() } else { fields.origin }
}

fn coordinates(place: Vec3) -> String {
    let [x, y, z] = place.round().as_ivec3().to_array();
    format!("{x} {y} {z}")
}

/// Such as `door "gate" at '0 576 24'`.
fn describe(server: &Server, entity: Entity) -> String {
    let fields = server.entity(entity);
    let class = Some(text(server, fields.classname)).filter(|class| !class.is_empty());
    let name = Some(text(server, fields.targetname)).filter(|name| !name.is_empty());
    format!(
        "{}{} at '{}'",
        class.unwrap_or_else(|| format!("entity {}", entity.0)),
        name.map_or(String::new(), |name| format!(" \"{name}\"")),
        coordinates(place_of(server, entity))
    )
}
