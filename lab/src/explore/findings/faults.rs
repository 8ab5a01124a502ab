//! Findings that the server itself raises.

use super::{Finding, Kind};
use crate::explore::episode::PLAYER;
use pegasus_server::{EngineStop, Engines, Server};
use pegasus_vm::Fault;

/// The topics of the server's notes that are worth a finding.
const WARNINGS: [&str; 4] = [
    "sounds played without a precache",
    "messages sent to something other than a client",
    "entities whose origin or velocity was not a number",
    "classnames with no spawn function",
];
const OBJERROR: &str = "entities removed by objerror";

/// A message without the entity numbers and places that differ each time that it comes up.
fn gist(message: &str) -> &str {
    message.split(" (entity ").next().unwrap_or_default()
}

fn at_player(server: &Server, finding: Finding) -> Finding {
    Finding { place: server.is_client(PLAYER).then(|| server.entity(PLAYER).origin), ..finding }
}

pub(in crate::explore) fn fault(server: &Server, fault: &Fault) -> Finding {
    let values: String = fault.values().map(|line| format!("\n  with {line}")).collect();
    let source = fault.trace().first().cloned();
    let subject = source.as_ref().map_or(gist(fault.message()), |source| &source.function);
    let finding = Finding::new(Kind::Fault, subject, format!("{fault}{values}"));
    at_player(server, Finding { source, ..finding })
}

/// Takes what the server has put out in the last frame.
pub(in crate::explore) fn complaints(server: &mut Server) -> Vec<Finding> {
    let output = &mut server.output;
    output.console.clear();
    if output.notes.is_empty() {
        return Vec::new();
    }
    let (notes, stops) =
        (std::mem::take(&mut output.notes), std::mem::take(&mut output.engine_stops));
    let stop = |EngineStop { engines, cause, place: source, .. }| {
        // A mod that calls `objerror` has itself found something wrong, whatever the engine does then.
        let objerror = cause.strip_prefix("objerror in ").and_then(|rest| rest.split_once(": "));
        let is_old = engines == Engines::Id && objerror.is_none();
        let kind = if is_old { Kind::OldEngineStop } else { Kind::EngineStop };
        // Its note also says which entity it was.
        let entity = objerror.and_then(|(_, complaint)| {
            let mut objerrors = notes.keys().filter(|note| note.topic == OBJERROR);
            objerrors.find_map(|note| note.subject.strip_prefix(complaint))
        });
        let line = source.as_ref().map_or(String::new(), |source| format!("\n  in {source}"));
        let message = format!("{cause}{}; {}{line}", entity.unwrap_or_default(), engines.topic());
        // The line that happened to pass a limit is not its cause.
        let source = source.filter(|_| !cause.starts_with("more than"));
        Finding { source, ..Finding::new(kind, gist(&cause), message) }
    };
    let warnings = notes.keys().filter(|note| WARNINGS.contains(&note.topic)).map(|note| {
        Finding::new(
            Kind::EngineWarning,
            gist(&note.subject),
            format!("{}: {}", note.topic, note.subject),
        )
    });
    stops.into_iter().map(stop).chain(warnings).map(|finding| at_player(server, finding)).collect()
}
