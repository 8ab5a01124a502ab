//! Why two traces disagree.

use serde::Serialize;

/// A reason for a disagreement. Each is given only if its [`test`](Self::test) confirms it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "`name` and `test` describe each")]
pub enum Cause {
    StartInSolid,
    SmallRise,
    SunkenBox,
    RoundedYaw,
    LevelFallback,
    InsideCaller,
    BoxSize,
    ClipBrush,
    FilledPocket,
    UnfilledVoid,
    HullCorner,
    HullOnlySolid,
    Epsilon,
    OneWayHull,
    Unexplained,
}

impl Cause {
    /// A few words for a table.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What was seen to hold.
    pub fn test(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::StartInSolid => (
                "start in solid",
                "The hull is solid at the start, and walkmove let the pegasus fly from there.",
            ),
            Self::SmallRise => (
                "small rise",
                "The pegasus flew level. Tilted to the true slope, its flight gives the other answer.",
            ),
            Self::SunkenBox => (
                "small fall into the floor",
                "Lowering mins for a small fall sank the whole hull into solid, where nothing stops \
                 it. From the true start it is blocked.",
            ),
            Self::RoundedYaw => (
                "yaw rounded to whole degrees",
                "vectoyaw dropped part of a degree. Turned to the true heading, the same flight gives \
                 the other answer.",
            ),
            Self::LevelFallback => (
                "blocked climb flown level",
                "A climb was blocked, walkmove went level instead, and the answer was still clear.",
            ),
            Self::InsideCaller => (
                "start inside the caller",
                "The pegasus started in an entity that the hull trace ignores, which hides the level \
                 from it.",
            ),
            Self::BoxSize => (
                "box not a hull's size",
                "Given the hull's box instead of the true one, the exact sweep agrees with the hull.",
            ),
            Self::ClipBrush => (
                "clip brush",
                "Given the map's own brushes, clip brushes among them, the exact sweep is blocked too.",
            ),
            Self::FilledPocket => (
                "pocket filled in the hull",
                "The box has room, but in no direction does it reach the hull's open space: the map \
                 compiler filled this pocket.",
            ),
            Self::UnfilledVoid => (
                "void left open in the hull",
                "The box is in no brush, or lies wholly in hull 0's solid: the map compiler filled \
                 this void for points and not for this box.",
            ),
            Self::HullCorner => (
                "hull corner",
                "The hull's plane is that of a slanted face close by, which it carries on past the \
                 face's edge.",
            ),
            Self::HullOnlySolid => (
                "solid in the hull alone",
                "At the block, the hull is solid where the box has room all round. That is how a \
                 clip brush looks; the map's source would confirm it.",
            ),
            Self::Epsilon => (
                "the 1/32 epsilon",
                "The box just touches: moving it or changing its size by 1/32 unit flips the answer.",
            ),
            Self::OneWayHull => (
                "hull trace at odds with itself",
                "Traced from the other end, the same move through the same hull gives the other answer.",
            ),
            Self::Unexplained => ("unexplained", "No test of a known cause confirmed it."),
        }
    }
}
