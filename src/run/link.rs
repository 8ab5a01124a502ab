//! The network between the modules' two halves: its flags, and what crossed it.

use clap::value_parser;
use pegasus_modules::{Conditions, Module, Modules};
use pegasus_server::Server;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(clap::Args)]
#[group(id = "link")]
#[command(next_help_heading = "The modules' link to clients")]
pub(super) struct Arguments {
    /// How long a message takes, each way
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=60_000))]
    latency: u64,
    /// Each message takes up to this much longer
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=60_000))]
    jitter: u64,
    /// The chance that an unreliable message is lost, as 0.1 or 10%
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = chance)]
    loss: f64,
}

fn chance(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let chance = number.parse().ok().map(|number: f64| number / whole);
    chance.filter(|chance| (0.0..=1.0).contains(chance)).ok_or("expected 0 to 1, or 0% to 100%")
}

impl Arguments {
    /// Those of these flags that are given, with their values.
    pub(super) fn scene(&self) -> BTreeMap<String, String> {
        let (latency, jitter) = (self.latency as f64, self.jitter as f64);
        let flags = [("--latency", latency), ("--jitter", jitter), ("--loss", self.loss)];
        let given = flags.into_iter().filter(|&(_, value)| value > 0.0);
        given.map(|(flag, value)| (flag.into(), value.to_string())).collect()
    }

    pub(super) fn modules(&self) -> Modules {
        let [latency, jitter] = [self.latency, self.jitter].map(Duration::from_millis);
        Modules::new(Conditions { latency, jitter, loss: self.loss })
    }
}

/// The summary's line, which is empty if no module sent anything.
pub(super) fn text(server: &mut Server) -> String {
    let modules = server.extension::<Modules>();
    let used = Module::ALL.into_iter().filter(|&module| modules.traffic(module).bytes > 0);
    let parts = used.map(|module| {
        let traffic = modules.traffic(module);
        let aside = match (module, traffic.lost) {
            (Module::StatusBar, _) => format!(" ({} as plain text)", modules.rendered_bar_bytes()),
            (_, 0) => String::new(),
            (_, lost) => format!(" ({lost} of {} messages lost)", traffic.messages),
        };
        format!("{} {}{aside}", module.name().replace('_', " "), traffic.bytes)
    });
    match parts.collect::<Vec<_>>().join(", ") {
        parts if parts.is_empty() => parts,
        parts => format!("  bytes sent  {parts}\n"),
    }
}

pub(super) fn json(server: &mut Server) -> Value {
    let modules = server.extension::<Modules>();
    let mut all = Value::from_iter(Module::ALL.map(|module| {
        let traffic = modules.traffic(module);
        let counts =
            json!({ "messages": traffic.messages, "bytes": traffic.bytes, "lost": traffic.lost });
        (module.name(), counts)
    }));
    all[Module::StatusBar.name()]["bytes_as_text"] = modules.rendered_bar_bytes().into();
    all
}
