//! What `--audit-traces` reports at the end of a run.

use crate::wording::{counted, vector, wrong_answers};
use pegasus_lab::traces::{Audit, Site, Stuck, sweep_flags};
use serde_json::{Value, json};

/// A terminal gets this many sites and this many monsters; `--json` has them all.
const SHOWN: usize = 12;

pub(super) fn text(audit: &Audit) -> String {
    let (sites, stuck) = (audit.sites(), audit.stuck());
    let calls: u64 = sites.iter().map(|site| site.hull_vs_exact.all.samples).sum();
    let faulty: Vec<_> =
        sites.iter().filter(|site| !site.examples.is_empty()).map(|site| site_text(site)).collect();
    format!(
        "trace audit: {} from {}, with disagreements at {}\n{}stuck monsters: {}\n{}",
        counted(calls as usize, "call"),
        counted(sites.len(), "site"),
        faulty.len(),
        first_few(&faulty),
        stuck.len(),
        first_few(&stuck.into_iter().map(stuck_text).collect::<Vec<_>>()),
    )
}

fn first_few(entries: &[String]) -> String {
    let (shown, rest) = entries.split_at(entries.len().min(SHOWN));
    let more =
        (!rest.is_empty()).then(|| format!("  and {} more, which --json lists\n", rest.len()));
    shown.concat() + &more.unwrap_or_default()
}

fn site_text(site: &Site) -> String {
    let calls = counted(site.hull_vs_exact.all.samples as usize, "call");
    let mut text = format!("  {}\n    {calls} of {}\n", site.location, site.callee);
    for (judged, accuracy) in [("emulated", &site.emulated_vs_hull), ("hull", &site.hull_vs_exact)]
    {
        for (cause, &counts) in &accuracy.causes {
            let (time, sweep) = &site.examples[cause];
            let (wrong, cause, flags) = (wrong_answers(counts), cause.name(), sweep_flags(sweep));
            text += &format!(
                "    {judged}: {wrong}; {cause}\n      first at time {time:.2}: {flags}\n"
            );
        }
    }
    text
}

fn stuck_text(stuck: &Stuck) -> String {
    let Stuck { class, entity, map, seconds, obstacle, .. } = stuck;
    let fit = stuck.would_fit.map_or("its true box would do no better".into(), |cause| {
        format!("its true box would fit ({})", cause.name())
    });
    let place = vector(stuck.step.start.round());
    format!(
        "  {class} (entity {}) on {map} at {place}: {seconds:.1} s {obstacle}; {fit}\n",
        entity.0
    )
}

pub(super) fn json(audit: &Audit) -> Value {
    let sites = audit.sites().into_iter().map(|site| {
        let examples = site.examples.iter().map(|(cause, (time, sweep))| {
            json!({ "cause": cause, "time": time, "flags": sweep_flags(sweep) })
        });
        json!({
            "function": site.location.function,
            "file": site.location.file,
            "line": site.location.line.as_ref().map(|(number, _)| number),
            "statement": site.location.frame.statement,
            "callee": site.callee,
            "emulated_vs_hull": site.emulated_vs_hull.to_json(),
            "hull_vs_exact": site.hull_vs_exact.to_json(),
            "examples": examples.collect::<Value>(),
        })
    });
    let stuck = audit.stuck().into_iter().map(|stuck| {
        json!({
            "class": stuck.class,
            "entity": stuck.entity.0,
            "map": stuck.map,
            "origin": stuck.step.start.to_array(),
            "seconds": stuck.seconds,
            "obstacle": stuck.obstacle,
            "would_fit": stuck.would_fit.is_some(),
            "cause": stuck.would_fit,
            "flags": sweep_flags(&stuck.step),
        })
    });
    json!({ "sites": sites.collect::<Value>(), "stuck": stuck.collect::<Value>() })
}
