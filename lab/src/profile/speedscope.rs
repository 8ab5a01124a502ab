//! The file format of <https://www.speedscope.app>.

use super::Profile;
use super::breakdown::Row;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

impl Profile {
    /// For speedscope: the whole run by time and by statements, then each of the worst frames.
    pub fn speedscope(&self) -> Value {
        let (mut names, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut profile = |name: String, unit, tree: &[Row], weight: fn(&Row) -> f64| {
            let (mut stack, mut samples, mut weights) = (Vec::new(), Vec::new(), Vec::new());
            for row in tree {
                stack.truncate(row.depth.unwrap_or(0));
                stack.push(*numbers.entry((row.name.clone(), row.kind)).or_insert_with(|| {
                    names.push(json!({ "name": row.name }));
                    names.len() - 1
                }));
                if weight(row) > 0.0 {
                    samples.push(stack.clone());
                    weights.push(weight(row));
                }
            }
            json!({
                "type": "sampled", "name": name, "unit": unit, "startValue": 0,
                "endValue": weights.iter().sum::<f64>(), "samples": samples, "weights": weights,
            })
        };
        let (time, statements) = (|row: &Row| row.self_us, |row: &Row| row.self_statements as f64);
        let mut profiles = vec![
            profile("all frames, time".into(), "microseconds", &self.tree, time),
            profile("all frames, statements".into(), "none", &self.tree, statements),
        ];
        for spike in &self.spikes {
            profiles.push(profile(
                format!("frame {}", spike.frame),
                "microseconds",
                &spike.tree,
                time,
            ));
        }
        json!({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "name": self.title,
            "exporter": "pegasus",
            "shared": { "frames": names },
            "profiles": profiles,
        })
    }
}
