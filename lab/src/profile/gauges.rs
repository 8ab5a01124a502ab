//! What else makes Quake stutter or stop, frame by frame and against the engines' limits.

use pegasus_server::Usage;
use serde::Serialize;

/// The most that id's engine and QuakeSpasm, as it comes, can take.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Limits {
    pub(super) id: u32,
    pub(super) quakespasm: u32,
}

const fn limits(id: u32, quakespasm: u32) -> Option<Limits> {
    Some(Limits { id, quakespasm })
}

const OF_THE_SERVER: [(&str, Option<Limits>); 6] = [
    ("live entities", limits(600, 8192)),
    ("entity numbers", limits(600, 8192)),
    ("thinks", None),
    ("traces", None),
    ("models", limits(256, 4096)),
    ("sounds", limits(256, 2048)),
];
const UPDATE_BYTES: Option<Limits> = limits(1024, 64000);

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Gauge {
    pub(super) name: String,
    pub(super) limits: Option<Limits>,
    pub(super) mean: f64,
    pub(super) peak: u32,
    pub(super) peak_frame: u64,
    /// From frame 1.
    pub(super) values: Vec<u32>,
}

impl Gauge {
    /// The most generous engine whose limit it passes.
    pub(super) fn overflows(&self) -> Option<&'static str> {
        let limits = self.limits?;
        let engines = [(limits.quakespasm, "QuakeSpasm's"), (limits.id, "id's")];
        engines.into_iter().find(|&(limit, _)| self.peak > limit).map(|(_, engine)| engine)
    }
}

/// Those of the server, then one for each client slot.
pub(super) struct Gauges(Vec<Gauge>);

impl Gauges {
    pub(super) fn new(clients: u32) -> Self {
        let gauge = |name, limits| Gauge { name, limits, ..Gauge::default() };
        let own = OF_THE_SERVER.map(|(name, limits)| gauge(name.into(), limits));
        let updates =
            (1..=clients).map(|n| gauge(format!("update bytes, client {n}"), UPDATE_BYTES));
        Self(own.into_iter().chain(updates).collect())
    }

    pub(super) fn add(
        &mut self,
        now: Usage,
        [thinks, traces]: [u32; 2],
        update_bytes: impl Iterator<Item = u32>,
    ) {
        let own = [now.live_entities, now.entity_numbers, thinks, traces, now.models, now.sounds];
        for (gauge, value) in self.0.iter_mut().zip(own.into_iter().chain(update_bytes)) {
            gauge.values.push(value);
        }
    }

    /// With their means and peaks, and without the slots that nobody used.
    pub(super) fn finish(mut self) -> Vec<Gauge> {
        for gauge in &mut self.0 {
            let sum: f64 = gauge.values.iter().copied().map(f64::from).sum();
            gauge.mean = sum / gauge.values.len().max(1) as f64;
            for (frame, &value) in (1..).zip(&gauge.values) {
                if value > gauge.peak {
                    (gauge.peak, gauge.peak_frame) = (value, frame);
                }
            }
        }
        self.0.retain(|gauge| gauge.peak > 0 || gauge.limits.is_none());
        self.0
    }
}
