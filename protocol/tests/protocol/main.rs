//! The protocol against bytes worked out by hand, against itself, and against damaged input.

mod messages;
mod network;
