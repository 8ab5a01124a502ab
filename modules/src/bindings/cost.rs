//! What the modules charge to the server's work budget, in about nanoseconds.

pub(super) const BUILTIN: usize = 500;
pub(super) const MESSAGE: usize = 500;
/// A byte of a message or a name. Decoding makes a string of each item.
pub(super) const BYTE: usize = 32;
/// A corpse, an owner or a filtered word that is looked at.
pub(super) const VISIT: usize = 32;
/// A row of a loot table, with the item that it may drop.
pub(super) const ROW: usize = 500;
/// Finding a loot table's file, and checking the rows that it can reach.
pub(super) const FILE: usize = 1 << 23;
