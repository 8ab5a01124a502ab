//! Instruments for Quake mods: bots, trace comparison, profiles and reports.

mod bots;
mod cost;
mod html;
mod replay;
mod session;
mod state_log;

pub use bots::Tally;
pub use cost::Cost;
pub use replay::Replay;
pub use session::{Frame, Session};
pub use state_log::StateLog;
