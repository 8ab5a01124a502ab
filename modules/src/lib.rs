//! A status bar, loot, doors and a player list, replicated to clients.
