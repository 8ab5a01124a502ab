//! Comparing with an earlier profile by statements, which are the same on every machine.

use super::Profile;
use crate::table;
use pegasus_text::{decode, readable};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const FUNCTIONS_SHOWN: usize = 8;

/// What is needed of the JSON of an earlier profile or run.
#[derive(Clone, Debug, Deserialize)]
pub struct Baseline {
    map: String,
    seed: u32,
    fps: f64,
    clients: u32,
    frames: u64,
    statements: u64,
    #[serde(default)]
    functions: Vec<Function>,
    /// Older files do not say.
    scene: Option<Scene>,
}

/// The flags that shaped a run, each with its value. Those at their default are left out.
pub(super) type Scene = BTreeMap<String, String>;

#[derive(Clone, Debug, Deserialize)]
struct Function {
    name: String,
    self_statements: u64,
}

/// How a profile differs from its baseline. It displays with the functions that changed most.
#[derive(Clone, Debug)]
pub struct Change {
    /// Statements then and now.
    total: [u64; 2],
    functions: Vec<(String, [u64; 2])>,
    /// The baseline is from before scenes were recorded, when bots joined in the first frame.
    bots_join_later: bool,
}

impl Baseline {
    /// Reads the JSON. An error names the line and the cause.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(&decode(file)).map_err(|error| {
            let cause: String = readable(error.to_string().as_bytes());
            format!("not the --json of a profile: {cause}")
        })
    }

    /// Compares a profile, unless it is of another scene, whose counts would mean nothing.
    pub fn compare(&self, profile: &Profile) -> Result<Change, String> {
        let scene = |frames, map: &str, seed, fps, clients| {
            let map = readable(map.as_bytes());
            format!("{frames} frames on {map} with seed {seed} (--fps {fps} --clients {clients})")
        };
        let then = scene(self.frames, &self.map, self.seed, self.fps, self.clients);
        let now = scene(profile.frames, &profile.map, profile.seed, profile.fps, profile.clients);
        if !then.eq_ignore_ascii_case(&now) {
            return Err(format!("it is of {then}, but this run is of {now}"));
        }
        if let (Some(then), Some(now)) = (&self.scene, &profile.scene)
            && let Some(flag) =
                then.keys().chain(now.keys()).find(|it| then.get(*it) != now.get(*it))
        {
            let given = |scene: &Scene| match scene.get(flag) {
                Some(value) => readable(format!("{flag} {value}").as_bytes()),
                None => readable(format!("no {flag}").as_bytes()),
            };
            return Err(format!("it had {}, but this run has {}", given(then), given(now)));
        }
        let has = |flag| profile.scene.as_ref().is_some_and(|scene| scene.contains_key(flag));
        let bots_join_later = self.scene.is_none() && has("--bots") && !has("--load");
        let mut counts = BTreeMap::<_, [u64; 2]>::new();
        let earlier = self.functions.iter().map(|row| (&row.name, 0, row.self_statements));
        let later = profile.functions.iter().map(|row| (&row.name, 1, row.self_statements));
        for (name, side, count) in earlier.chain(later).filter(|_| !self.functions.is_empty()) {
            let sum = &mut counts.entry(readable(name.as_bytes())).or_default()[side];
            *sum = sum.saturating_add(count);
        }
        let mut functions: Vec<_> = counts.into_iter().filter(|(_, [a, b])| a != b).collect();
        functions.sort_by_key(|(_, [then, now])| std::cmp::Reverse(then.abs_diff(*now)));
        functions.truncate(FUNCTIONS_SHOWN);
        Ok(Change { total: [self.statements, profile.statements], functions, bots_join_later })
    }
}

impl Profile {
    /// Records the flags that shaped the run, each with its value. [`Baseline::compare`] refuses a
    /// baseline that had others.
    pub fn set_scene(&mut self, scene: BTreeMap<String, String>) {
        self.scene = Some(scene);
    }
}

impl Change {
    /// By how much the statements have grown.
    pub fn percent(&self) -> f64 {
        let [then, now] = self.total.map(|count| count as f64);
        100.0 * (now - then) / then.max(1.0)
    }
}

impl Display for Change {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [then, now] = self.total;
        writeln!(
            out,
            "Against the baseline: {then} -> {now} statements ({:+.2}%)",
            self.percent()
        )?;
        if self.bots_join_later {
            writeln!(
                out,
                "  The baseline is from an older pegasus, and bots now join later: after the mod's \
                 start-up thinks.\n  That changes the counts, so record the baseline again."
            )?;
        }
        let rows = self.functions.iter().map(|(name, [then, now])| {
            let growth = i128::from(*now) - i128::from(*then);
            [format!("{growth:+}"), format!("{name} ({then} -> {now})")]
        });
        out.write_str(&table("  ><", rows))
    }
}
