//! A run as a page that plays it back on a plan of the map.

mod fields;
mod hits;
mod track;

use crate::Frame;
use crate::html::{Page, Plan};
use fields::FieldLog;
use hits::{Hit, HitFinder};
use pegasus_server::{Server, json_text};
use serde::Serialize;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;
use track::Tracks;

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: concat!(include_str!("page.css"), include_str!("modules.css")),
    script: concat!(
        include_str!("run.js"),
        include_str!("overlay.js"),
        include_str!("panels.js"),
        include_str!("timeline.js"),
        include_str!("page.js"),
        include_str!("modules.js"),
    ),
};

/// A browser still opens a page with about this much data, and the fields, at once. The recording
/// ends here.
const MAX_BYTES: usize = 48 << 20;
/// Events that the page has no use for, and that would be most of it.
const UNSHOWN: &[&str] =
    &["ambientsound", "lightstyle", "message", "module_message", "particle", "sound", "static"];

/// Records a run whose server has events on.
#[derive(Default, Serialize)]
pub struct Replay {
    fps: f64,
    /// For each frame from 0.
    microseconds: Vec<u32>,
    statements: Vec<u64>,
    levels: Vec<Visit>,
    tracks: Tracks,
    events: Vec<Value>,
    hits: Vec<Hit>,
    fields: FieldLog,
    /// What ended the run in its last frame.
    fault: Option<String>,
    /// Whether the run went on after the recording ended.
    cut_short: bool,
    /// Shared with the server's probe.
    #[serde(skip)]
    finder: Arc<Mutex<HitFinder>>,
    #[serde(skip)]
    time: f64,
    /// Roughly how much JSON the frames, levels, hits and events make.
    #[serde(skip)]
    bytes: usize,
}

/// A level, from the frame in which it began.
#[derive(Serialize)]
struct Visit {
    frame: u64,
    name: String,
    /// `None` if an earlier visit has it.
    plan: Option<Plan>,
}

impl Replay {
    /// A replay that also shows who hurt whom. For that it has to watch the server during each frame.
    pub fn attach(server: &mut Server) -> Self {
        let replay = Self::default();
        let finder = Arc::clone(&replay.finder);
        server.add_probe(move |server, mark| {
            if HitFinder::minds(mark) {
                let started = Instant::now();
                let mut finder = finder.lock().unwrap_or_else(PoisonError::into_inner);
                finder.mark(server, mark);
                finder.spent += started.elapsed();
            }
            Ok(())
        });
        replay
    }

    /// Adds a frame. The first must be frame 0.
    pub fn record(&mut self, server: &Server, frame: &Frame) {
        let (hits, spent) =
            self.finder.lock().unwrap_or_else(PoisonError::into_inner).take(frame.number);
        self.cut_short |= self.bytes + self.tracks.bytes() > MAX_BYTES;
        if self.cut_short {
            return;
        }
        self.fps = server.options().fps;
        let rewound = server.time() < std::mem::replace(&mut self.time, server.time());
        let name = &server.level().name;
        let arrived = rewound || self.levels.last().is_none_or(|last| last.name != *name);
        if arrived {
            let seen = self.levels.iter().any(|visit| visit.name == *name);
            let plan = (!seen).then(|| Plan::new(&server.level().map));
            self.levels.push(Visit { frame: frame.number, name: name.clone(), plan });
            self.tracks.end_all(frame.number);
        }
        self.tracks.sample(server, frame.number);
        self.fields.record(server, frame.number);
        self.microseconds.push(frame.duration.saturating_sub(spent).as_micros() as u32);
        self.statements.push(frame.statements);
        self.bytes += 10 + 200 * hits.len();
        self.hits.extend(hits);
        for event in frame.events.iter().filter(|event| !UNSHOWN.contains(&event.kind)) {
            self.add_event(frame, event.kind, event.client.map(|client| client.0), &event.data);
        }
        if !frame.console.is_empty() {
            let text = &frame.console[..frame.console.len().min(1 << 16)];
            self.add_event(frame, "console", None, &json!({ "text": json_text(text) }));
        }
    }

    /// Adds the frame that a fault cut short, as the fault left it. `output` is what
    /// [`Session::take_output`](crate::Session::take_output) gives after it.
    pub fn record_fault(&mut self, server: &Server, output: &Frame, fault: &str) {
        self.record(server, &Frame { number: self.statements.len() as u64, ..output.clone() });
        self.fault = Some(fault.into());
    }

    fn add_event(&mut self, frame: &Frame, kind: &str, client: Option<u32>, data: &Value) {
        let event = json!({ "frame": frame.number, "kind": kind, "client": client, "data": data });
        self.bytes += event.to_string().len();
        self.events.push(event);
    }

    /// Whether the run outgrew what a page can hold.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// The page, which needs no other file.
    pub fn html(&self, title: &str) -> String {
        PAGE.render(title, self)
    }
}
