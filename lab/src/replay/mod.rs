//! A run as a page that plays it back on a plan of the map.

mod track;

use crate::Frame;
use crate::html::{Page, Plan};
use pegasus_server::{Server, json_text};
use serde::Serialize;
use serde_json::{Value, json};
use track::Tracks;

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: concat!(include_str!("page.css"), include_str!("modules.css")),
    script: concat!(include_str!("page.js"), include_str!("modules.js")),
};

/// How often a second places are noted. The page fills in between.
const SAMPLES_PER_SECOND: f64 = 24.0;
/// A browser still opens a page with about this much data at once. There the recording ends.
const MAX_BYTES: usize = 48 << 20;
/// Events that the page has no use for, and that would be most of it.
const UNSHOWN: &[&str] =
    &["ambientsound", "lightstyle", "message", "module_message", "particle", "sound", "static"];

/// Records a run whose server has events on.
#[derive(Default, Serialize)]
pub struct Replay {
    fps: f64,
    /// Frames from one sample of places to the next.
    stride: u64,
    /// For each frame from 0.
    microseconds: Vec<u32>,
    statements: Vec<u64>,
    levels: Vec<Stay>,
    tracks: Tracks,
    events: Vec<Value>,
    /// Whether the run went on after the recording ended.
    cut_short: bool,
    #[serde(skip)]
    time: f64,
    /// Roughly how much JSON the frames, levels and events make.
    #[serde(skip)]
    bytes: usize,
}

/// A level, from the frame in which it began.
#[derive(Serialize)]
struct Stay {
    frame: u64,
    name: String,
    /// `None` if an earlier stay has it.
    plan: Option<Plan>,
}

impl Replay {
    /// Adds a frame. The first must be frame 0.
    pub fn record(&mut self, server: &Server, frame: &Frame) {
        self.cut_short |= self.bytes + self.tracks.bytes() > MAX_BYTES;
        if self.cut_short {
            return;
        }
        self.fps = server.options().fps;
        self.stride = (self.fps / SAMPLES_PER_SECOND).ceil() as u64;
        let rewound = server.time() < std::mem::replace(&mut self.time, server.time());
        let name = &server.level().name;
        let arrived = rewound || self.levels.last().is_none_or(|last| last.name != *name);
        if arrived {
            let seen = self.levels.iter().any(|stay| stay.name == *name);
            let plan = (!seen).then(|| Plan::new(&server.level().map));
            self.levels.push(Stay { frame: frame.number, name: name.clone(), plan });
            self.tracks.end_all(frame.number);
        }
        if arrived || frame.number.is_multiple_of(self.stride) {
            self.tracks.sample(server, frame.number);
        }
        self.microseconds.push(frame.duration.as_micros() as u32);
        self.statements.push(frame.statements);
        self.bytes += 10;
        for event in frame.events.iter().filter(|event| !UNSHOWN.contains(&event.kind)) {
            self.add_event(frame, event.kind, event.client.map(|client| client.0), &event.data);
        }
        if !frame.console.is_empty() {
            let text = &frame.console[..frame.console.len().min(1 << 16)];
            self.add_event(frame, "console", None, &json!({ "text": json_text(text) }));
        }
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
