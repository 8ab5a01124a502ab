//! Instruments for Quake mods: bots, trace comparison, profiles and reports.

mod bots;
mod cost;
mod coverage;
mod html;
mod profile;
mod replay;
mod session;
mod state_log;
mod testing;
pub mod traces;

pub use bots::Tally;
pub use cost::Cost;
pub use coverage::Coverage;
pub use profile::{Baseline, Change, Profile, Profiler};
pub use replay::Replay;
pub use session::{Frame, Session};
pub use state_log::StateLog;
pub use testing::Test;
