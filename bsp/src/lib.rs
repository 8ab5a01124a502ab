//! Quake maps and collision.
