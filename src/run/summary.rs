//! How a run ends: what was amiss, and what a frame cost.

use crate::wording::counted;
use anyhow::{Context, Result};
use pegasus_lab::{Coverage, Session};
use pegasus_server::Server;
use serde_json::{Value, json};

/// A terminal gets this many notes of a topic; `--json` has them all.
const NOTES_SHOWN: usize = 8;

pub(crate) fn notes(server: &Server) -> String {
    let notes: Vec<_> = server.output.notes.iter().collect();
    let mut text = String::new();
    for topic in notes.chunk_by(|(a, _), (b, _)| a.topic == b.topic) {
        let shown = topic.iter().take(NOTES_SHOWN).map(|&(note, &count)| match count {
            1 => note.subject.clone(),
            _ => format!("{} ({count} times)", note.subject),
        });
        let more =
            (topic.len() > NOTES_SHOWN).then(|| format!("and {} more", topic.len() - NOTES_SHOWN));
        text += &format!(
            "note: {}: {}\n",
            topic[0].0.topic,
            shown.chain(more).collect::<Vec<_>>().join(", ")
        );
    }
    text
}

pub(super) fn text(title: &str, session: &Session) -> String {
    let (cost, fps) = (session.cost(), session.server.options().fps);
    let (frames, mean, share) = (cost.frames(), cost.mean(), cost.quakec_share());
    let heading = format!(
        "{title}: {} at {fps} Hz, {} entities\n",
        counted(frames as usize, "frame"),
        session.server.entities().count()
    );
    if frames == 0 {
        return heading;
    }
    let bots = session.tally().map_or(String::new(), |tally| {
        let (woken, kills, places, deaths) = (tally.woken, tally.kills, counted(tally.places(), "place"), tally.deaths);
        format!("  bots        monsters woken {woken}, killed {kills} in {places}; player deaths {deaths}\n")
    });
    format!(
        "{heading}{bots}  frame       mean {mean:.1} µs, p99 {:.1} µs, worst {:.1} µs ({:.2}% of the {:.1} ms budget)\n  \
         split       QuakeC {:.1} µs, engine {:.1} µs\n  statements  {} a frame, {} in all\n",
        cost.percentile(99.0),
        cost.worst(),
        cost.worst() * fps / 1e4,
        1e3 / fps,
        mean * share,
        mean * (1.0 - share),
        cost.statements() / frames,
        cost.statements(),
    )
}

pub(super) fn json(session: &Session) -> Value {
    let (cost, server) = (session.cost(), &session.server);
    let notes = server.output.notes.iter();
    let notes = notes.map(
        |(note, count)| json!({ "topic": note.topic, "subject": note.subject, "count": count }),
    );
    json!({
        "map": server.level().name,
        "seed": server.options().seed,
        "fps": server.options().fps,
        "clients": server.options().clients,
        "frames": cost.frames(),
        "frame_us": {
            "mean": cost.mean(),
            "p99": cost.percentile(99.0),
            "worst": cost.worst(),
            "quakec": cost.mean() * cost.quakec_share(),
            "engine": cost.mean() * (1.0 - cost.quakec_share()),
        },
        "statements": cost.statements(),
        "entities": server.entities().count(),
        "bots": session.tally().map(|tally| json!({
            "woken": tally.woken, "kills": tally.kills, "places": tally.places(), "deaths": tally.deaths,
        })),
        "notes": notes.collect::<Vec<_>>(),
    })
}

/// Reports the share of functions reached, and gives the details as JSON.
pub(super) fn coverage(server: &Server) -> Result<Value> {
    let coverage =
        server.vm.observer::<Coverage>().context("--coverage: the mod's traceon ended it")?;
    let functions = coverage.functions(server.vm.program());
    let missed: Vec<_> = functions.iter().filter(|(_, ran)| !ran).map(|(name, _)| name).collect();
    let (all, reached) = (functions.len(), functions.len() - missed.len());
    let share = 100.0 * reached as f64 / all as f64;
    crate::io::report(&format!("  functions   {reached} of {all} reached ({share:.0}%)\n"));
    Ok(json!({ "all": all, "reached": reached, "not_reached": missed }))
}
