//! Instruments for Quake mods: bots, trace comparison, profiles and reports.
