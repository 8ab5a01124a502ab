//! A headless Quake server.
