//! The page: each map from above, with where play reached, its route and its findings.

use super::Report;
use super::nav::REGION;
use crate::html::{Page, Plan};
use serde_json::{Value, json};

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: include_str!("page.css"),
    script: include_str!("page.js"),
};

/// One file of HTML. `summary` is what `pegasus check --json` writes, with a map for each report.
pub fn page(title: &str, summary: &Value, reports: &[Report]) -> String {
    let drawing = |report: &Report| {
        let mut regions: Vec<_> =
            report.regions.iter().map(|region| [region.x, region.y]).collect();
        regions.dedup();
        let play = report.route().or(report.furthest.as_ref());
        let track = play.into_iter().flat_map(|play| play.track());
        let mut route: Vec<_> =
            track.map(|place| place.truncate().round().as_ivec2().to_array()).collect();
        route.dedup();
        json!({ "plan": Plan::new(&report.level.map), "regions": regions, "route": route })
    };
    let drawings: Vec<_> = reports.iter().map(drawing).collect();
    PAGE.render(title, &json!({ "summary": summary, "drawings": drawings, "region": REGION.x }))
}
