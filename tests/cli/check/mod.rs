//! `check` and `diff`, on a small game in which each test plants what is to be found.

mod diff;
mod findings;
mod search;

use crate::{Outcome, Scratch};
use pegasus_bsp::{Brush, Sketch};
use serde_json::Value;

const GAME: &str = include_str!("keep.qc");

/// The game with one piece of its text replaced.
#[track_caller]
fn edited(from: &str, to: &str) -> String {
    assert_eq!(GAME.matches(from).count(), 1, "{from}");
    GAME.replace(from, to)
}

/// The number of the line of `source` that has this text.
#[track_caller]
fn line_of(source: &str, text: &str) -> usize {
    1 + source.lines().position(|line| line.contains(text)).unwrap()
}

trait Build: Sized {
    fn point(self, class: &str, origin: &str, keys: &[(&str, &str)]) -> Self;
    fn block(self, class: &str, mins: [f32; 3], maxs: [f32; 3], keys: &[(&str, &str)]) -> Self;
}

impl Build for Sketch {
    fn point(self, class: &str, origin: &str, keys: &[(&str, &str)]) -> Self {
        self.entity(&[&[("classname", class), ("origin", origin)], keys].concat(), [])
    }

    fn block(self, class: &str, mins: [f32; 3], maxs: [f32; 3], keys: &[(&str, &str)]) -> Self {
        self.entity(&[&[("classname", class)], keys].concat(), [Brush::cuboid(mins, maxs)])
    }
}

/// A hall with its start at the west end.
fn hall(length: f32) -> Sketch {
    Sketch::new().room([0., -256., 0.], [length, 256., 512.]).point(
        "info_player_start",
        "64 0 24",
        &[],
    )
}

/// A short hall with an exit.
fn plain() -> Sketch {
    hall(1024.).block("trigger_exit", [992., 192., 0.], [1024., 256., 64.], &[("map", "next")])
}

/// A wall across a hall, and a door in it that sinks into the floor.
fn gated(sketch: Sketch, x: f32, keys: &[(&str, &str)]) -> Sketch {
    sketch
        .solid([x, -256., 0.], [x + 16., -32., 512.])
        .solid([x, 32., 0.], [x + 16., 256., 512.])
        .solid([x, -32., 96.], [x + 16., 32., 512.])
        .block(
            "func_mover",
            [x, -32., 0.],
            [x + 16., 32., 96.],
            &[keys, &[("away", "0 0 -100")]].concat(),
        )
}

/// The way out leads through a timed door, up a lift and across a gap to a key, back through a
/// locked door, through one that a shot opens, and into a teleporter.
fn keep() -> Sketch {
    let sketch = gated(hall(3072.), 512., &[("targetname", "timed"), ("wait", "2")])
        .block(
            "func_mover",
            [0., 192., 16.],
            [8., 224., 48.],
            &[("target", "timed"), ("away", "-4 0 0"), ("wait", "1")],
        )
        .block(
            "func_mover",
            [640., 128., 0.],
            [768., 256., 8.],
            &[("away", "0 0 248"), ("wait", "2")],
        )
        .solid([768., 128., 0.], [1024., 256., 256.])
        .solid([1184., 128., 0.], [1312., 256., 256.])
        .point("item_key", "1260 192 280", &[])
        .point("monster_guard", "900 -100 24", &[])
        .point("monster_guard", "1800 100 24", &[])
        .block("trigger_secret", [1400., -256., 0.], [1432., -224., 32.], &[]);
    let sketch =
        gated(gated(sketch, 1536., &[("items", "262144")]), 2048., &[("targetname", "shot")]);
    sketch
        .block(
            "func_mover",
            [1700., -256., 400.],
            [1732., -248., 432.],
            &[("target", "shot"), ("health", "1"), ("away", "0 -4 0")],
        )
        .solid([2560., -256., 0.], [2576., 256., 512.])
        .block("trigger_teleport", [2500., -256., 0.], [2560., -200., 64.], &[("target", "beyond")])
        .point("info_landing", "2700 0 40", &[("targetname", "beyond")])
        .block("trigger_exit", [3040., 192., 0.], [3072., 256., 64.], &[("map", "next")])
}

impl Scratch {
    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Checks a game on a map, and gives the JSON too.
    fn check(&self, game: &str, map: &Sketch, flags: &str) -> (Outcome, Value) {
        self.write("game.qc", game).write("level.map", map.to_string());
        let outcome =
            self.pegasus(&format!("check game.qc --map level.map --json report.json {flags}"));
        assert!(self.path("report.json").exists(), "{}", outcome.stderr);
        (outcome, self.json("report.json"))
    }

    /// Runs a `replay` of the JSON, with more flags.
    fn replay(&self, replay: &Value, flags: &str) -> Outcome {
        let words: Vec<_> =
            replay.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        self.pegasus(&format!("{} {flags}", words.join(" ")))
    }
}
