//! What every other room shares: the system globals and fields, the engine's arithmetic, and
//! values as text. It knows no server.

pub(crate) mod layout;
pub(crate) mod math;
pub(crate) mod message;
pub(crate) mod selector;
pub(crate) mod value;
