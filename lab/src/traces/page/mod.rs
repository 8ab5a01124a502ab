//! A comparison as one HTML page.

mod section;

use super::compare::{Findings, first_of_each_cause};
use super::scene::hull_sized;
use super::{Comparison, Disagreement, Emulator, Outcome, Tracebox, is_clear};
use crate::html::{Page, Plan};
use glam::Vec3;
use pegasus_bsp::{Face, Geometry, Trace};
use pegasus_server::Result;
use section::Section;
use serde_json::{Value, json};

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: include_str!("page.css"),
    script: concat!(include_str!("section.js"), include_str!("page.js")),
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
    let solids = findings.level.map.solids(Geometry::Leaves).ok();
    let face = [*sweep, hull_sized(sweep)]
        .iter()
        .find_map(|sweep| solids?.blocking_face(0, Vec3::ZERO, sweep));

    // The views are cut where the box meets something, or else through its middle.
    let stop = [&verdict.exact, &verdict.hull].into_iter().find(|trace| !is_clear(trace));
    let size = if is_clear(&verdict.exact) { hull_sized(sweep) } else { *sweep };
    let (centre, half) = (size.mins.midpoint(size.maxs), (size.maxs - size.mins) / 2.0);
    let focus = match stop {
        Some(trace) if trace.start_solid => sweep.start + centre,
        Some(Trace { end, .. }) => {
            face.as_ref().map_or(end + centre, |face| contact(end + centre, half, face))
        }
        None => sweep.start.midpoint(sweep.end) + centre,
    };
    let heading = (sweep.end - sweep.start).with_z(0.0).normalize_or(Vec3::X);
    let reach = sweep.start.distance(sweep.end) + 4.0 * half.max_element() + 128.0;
    let views = [[heading, Vec3::Z.cross(heading)], [heading, Vec3::Z]];

    let flights =
        verdict.legs.iter().filter(|leg| !matches!(leg.outcome, Outcome::Room | Outcome::NoRoom));
    let legs = flights.take(LEGS_DRAWN).map(|leg| {
        json!({ "start": brief(leg.sweep.start), "end": brief(leg.sweep.end), "outcome": leg.outcome })
    });
    let answer = |trace: &Trace, maxs| {
        let end = if trace.start_solid { sweep.start } else { trace.end };
        json!({
            "clear": is_clear(trace), "solid": trace.start_solid, "fraction": trace.fraction,
            "end": brief(end), "maxs": brief(maxs),
        })
    };
    Ok(json!({
        "contest": if found.emulated { "emulated_vs_hull" } else { "hull_vs_exact" },
        "cause": found.cause,
        "false_clear": found.false_clear,
        "replay": findings.replay(found),
        "start": brief(sweep.start), "end": brief(sweep.end), "mins": brief(sweep.mins),
        "emulated": { "clear": verdict.emulated, "legs": legs.collect::<Value>() },
        "hull": answer(&verdict.hull, hull_sized(sweep).maxs),
        "exact": answer(&verdict.exact, sweep.maxs),
        "face": face.map(|face| face.corners.into_iter().map(brief).collect::<Vec<_>>()),
        "focus": brief(focus),
        "views": views.map(|axes| Section::new(faces, focus, axes, reach)),
    }))
}

/// About where a box touches a face, moved a little into its solid so that cuts pass through it.
/// A cut within a floor or a ceiling would show nothing, so there it is moved a little out.
fn contact(centre: Vec3, half: Vec3, Face { corners, normal, .. }: &Face) -> Vec3 {
    let low = corners.iter().fold(Vec3::MAX, |low, &corner| low.min(corner));
    let high = corners.iter().fold(Vec3::MIN, |high, &corner| high.max(corner));
    let shared = (centre - half).max(low).midpoint((centre + half).min(high));
    let depth = if normal.z.abs() > 0.99 { -0.25 } else { 0.25 };
    shared - *normal * (normal.dot(shared - corners[0]) + depth)
}

/// Two decimals keep the page small.
fn brief(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(|part| (f64::from(part) * 100.0).round() / 100.0)
}
