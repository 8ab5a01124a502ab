//! A comparison as one HTML page.

mod picture;
mod section;

use super::compare::{Findings, first_of_each_cause};
use super::{Comparison, Disagreement, Emulator, Outcome, Tracebox, is_clear};
use crate::html::{Page, Plan};
use glam::Vec3;
use pegasus_bsp::{Face, Trace};
use pegasus_server::Result;
use serde_json::{Value, json};

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: include_str!("page.css"),
    script: concat!(include_str!("causes.js"), include_str!("section.js"), include_str!("page.js")),
};

/// How many disagreements of one cause are drawn: over all maps, and on each at the least.
const EXAMPLES: usize = 80;
const EXAMPLES_ON_A_MAP: usize = 6;
const LEGS_DRAWN: usize = 64;

impl Comparison {
    /// A page that needs no other file: the tables, a plan of each map with some disagreements of
    /// each cause on it, and a close view of each. `tracebox` is the one that was compared.
    pub fn to_html(&self, tracebox: &Tracebox) -> Result<String> {
        let examples = (EXAMPLES / self.levels.len().max(1)).max(EXAMPLES_ON_A_MAP);
        let levels = self.levels.iter().map(|findings| level_data(findings, tracebox, examples));
        let mut data = self.summary();
        (data["levels"], data["function"]) = (levels.collect::<Result<_>>()?, json!(tracebox.name));
        let title = match &self.levels[..] {
            [only] => format!("Three traces on {}", only.level.name),
            all => format!("Three traces on {} maps", all.len()),
        };
        Ok(PAGE.render(&title, &data))
    }
}

fn level_data(findings: &Findings, tracebox: &Tracebox, examples: usize) -> Result<Value> {
    let faces = findings.level.map.surface().unwrap_or_default();
    let mut emulator = Emulator::new(tracebox, &findings.level)?;
    let shown = first_of_each_cause(findings.disagreements.iter().copied(), examples);
    let cases = shown.iter().map(|found| case_data(findings, &faces, &mut emulator, found));
    let cases: Value = cases.collect::<Result<_>>()?;
    Ok(json!({ "name": findings.level.name, "plan": Plan::from_faces(&faces), "cases": cases }))
}

fn case_data(
    findings: &Findings,
    faces: &[Face],
    emulator: &mut Emulator,
    found: &Disagreement,
) -> Result<Value> {
    let sweep = &found.sweep;
    let verdict = emulator.examine(sweep)?;
    let flights =
        verdict.legs.iter().filter(|leg| !matches!(leg.outcome, Outcome::Room | Outcome::NoRoom));
    let legs = flights.take(LEGS_DRAWN).map(|leg| {
        json!({ "start": brief(leg.sweep.start), "end": brief(leg.sweep.end), "outcome": leg.outcome })
    });
    let answer = |trace: &Trace| json!({ "clear": is_clear(trace), "solid": trace.start_solid, "fraction": trace.fraction });
    let yes_or_no = json!({ "clear": verdict.emulated });
    Ok(json!({
        "between": found.between(),
        "cause": found.cause,
        "false_clear": found.false_clear,
        "replay": findings.replay(found),
        "start": brief(sweep.start), "end": brief(sweep.end),
        "legs": legs.collect::<Value>(),
        "answers": {
            "emulated": verdict.emulated_trace.as_ref().map_or(yes_or_no, answer),
            "hull": answer(&verdict.hull),
            "exact": answer(&verdict.exact),
        },
        "picture": picture::picture(emulator.scene(), faces, found, &verdict.legs),
    }))
}

/// Two decimals keep the page small.
fn brief(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(|part| (f64::from(part) * 100.0).round() / 100.0)
}
