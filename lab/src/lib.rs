//! Instruments for Quake mods: bots, trace comparison, profiles and reports.

mod bots;
mod cost;
mod html;
mod session;
mod state_log;

pub use bots::Tally;
pub use cost::Cost;
pub use session::{Frame, Session};
pub use state_log::StateLog;
