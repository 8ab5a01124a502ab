//! How a run ends: what was amiss, and what a frame cost.

use crate::wording::counted;
use anyhow::Result;
use pegasus_lab::{Coverage, Session, Tally};
use pegasus_server::{Note, Server};
use pegasus_vm::Program;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// A terminal gets this many notes of a topic; `--json` has them all.
const NOTES_SHOWN: usize = 8;

pub(super) fn notes(server: &Server) -> String {
    notes_text("", &server.output.notes)
}

/// A line for each topic, which starts with `place`.
pub(crate) fn notes_text(place: &str, notes: &BTreeMap<Note, u64>) -> String {
    let notes: Vec<_> = notes.iter().collect();
    let mut text = String::new();
    for topic in notes.chunk_by(|(a, _), (b, _)| a.topic == b.topic) {
        // Every real mod has this one, on every run without game data.
        if topic[0].0.topic.starts_with("models with no file") && topic.len() > NOTES_SHOWN {
            let count = topic.len();
            text += &format!(
                "note: {place}{count} models have no file, and the bounds ±16; --basedir gives id's\n"
            );
            continue;
        }
        let shown = topic.iter().take(NOTES_SHOWN).map(|&(note, &count)| match count {
            1 => note.subject.clone(),
            _ => format!("{} ({count} times)", note.subject),
        });
        let more =
            (topic.len() > NOTES_SHOWN).then(|| format!("and {} more", topic.len() - NOTES_SHOWN));
        text += &format!(
            "note: {place}{}: {}\n",
            topic[0].0.topic,
            shown.chain(more).collect::<Vec<_>>().join(", ")
        );
    }
    text
}

/// A finished run's figures. Times are a frame's, in microseconds.
pub(crate) struct Summary {
    /// The level on which it ended.
    pub(super) map: String,
    seed: u32,
    fps: f64,
    clients: u32,
    pub(super) frames: u64,
    pub(super) mean: f64,
    pub(super) p99: f64,
    pub(super) worst: f64,
    /// The parts of the mean.
    quakec: f64,
    engine: f64,
    pub(super) statements: u64,
    pub(super) entities: usize,
    pub(super) bots: Option<Tally>,
    pub(super) notes: BTreeMap<Note, u64>,
}

impl Summary {
    pub(crate) fn of(session: &Session) -> Self {
        let (cost, server) = (session.cost(), &session.server);
        Self {
            map: server.level().name.clone(),
            seed: server.options().seed,
            fps: server.options().fps,
            clients: server.options().clients,
            frames: cost.frames(),
            mean: cost.mean(),
            p99: cost.percentile(99.0),
            worst: cost.worst(),
            quakec: cost.mean() * cost.quakec_share(),
            engine: cost.mean() * (1.0 - cost.quakec_share()),
            statements: cost.statements(),
            entities: server.entities().count(),
            bots: session.tally().cloned(),
            notes: server.output.notes.clone(),
        }
    }

    pub(crate) fn to_text(&self, title: &str) -> String {
        let Self { fps, frames, mean, p99, worst, quakec, engine, statements, entities, .. } =
            *self;
        let played = counted(frames as usize, "frame");
        let heading = format!("{title}: {played} at {fps} Hz, {entities} entities\n");
        if frames == 0 {
            return heading;
        }
        let bots = self.bots.as_ref().map_or(String::new(), |tally| {
            let Tally { woken, kills, deaths, .. } = tally;
            let places = counted(tally.places(), "place");
            format!(
                "  bots        monsters woken {woken}, killed {kills} in {places}; \
                 player deaths {deaths}\n"
            )
        });
        let (used, budget, each) = (worst * fps / 1e4, 1e3 / fps, statements / frames);
        format!(
            "{heading}{bots}  frame       mean {mean:.1} µs, p99 {p99:.1} µs, worst {worst:.1} µs \
             ({used:.2}% of the {budget:.1} ms budget)\n  \
             split       QuakeC {quakec:.1} µs, engine {engine:.1} µs\n  \
             statements  {each} a frame, {statements} in all\n"
        )
    }

    pub(super) fn to_json(&self) -> Value {
        let note = |(Note { topic, subject }, count): (&Note, &u64)| json!({ "topic": topic, "subject": subject, "count": count });
        let bots = self.bots.as_ref().map(|tally| {
            let Tally { woken, kills, deaths, .. } = tally;
            json!({ "woken": woken, "kills": kills, "places": tally.places(), "deaths": deaths })
        });
        json!({
            "map": self.map,
            "seed": self.seed,
            "fps": self.fps,
            "clients": self.clients,
            "frames": self.frames,
            "frame_us": {
                "mean": self.mean,
                "p99": self.p99,
                "worst": self.worst,
                "quakec": self.quakec,
                "engine": self.engine,
            },
            "statements": self.statements,
            "entities": self.entities,
            "bots": bots,
            "notes": self.notes.iter().map(note).collect::<Value>(),
        })
    }
}

/// Reports how much code these statements are, and adds the details to a summary's JSON.
pub(super) fn add_coverage(program: &Program, reached: &[u32], json: &mut Value) -> Result<()> {
    let mut coverage = Coverage::new(program);
    coverage.add(reached);
    let summary = crate::coverage::Summary::new(&coverage, program);
    crate::io::report(&summary.to_string());
    json["functions"] = serde_json::to_value(summary.functions)?;
    json["lines"] = serde_json::to_value(summary.lines)?;
    Ok(())
}
