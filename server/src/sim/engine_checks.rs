//! What a real engine demands of a mod, and a headless one can do without.

use crate::host::engine_limits::{MAX_WORD_BYTES, SIGNON};
use crate::{Engines, Globals, Server};
use pegasus_bsp::EntityText;
use pegasus_protocol::{Protocol, ServerMessage};
use pegasus_text::readable;
use pegasus_vm::{Func, Str};

/// The engines take a word that starts with `}` for the entity's end, quoted or not. They cut only
/// an overlong `wad` short, and only QuakeSpasm does.
pub(super) fn check_words(server: &mut Server, text: &EntityText<'_>) {
    if text.pairs.iter().any(|(key, value)| key.starts_with(b"}") || value.starts_with(b"}")) {
        let cause =
            format!("a key or value that starts with }} in the entity at line {}", text.line);
        server.would_stop(Engines::IdAndQuakeSpasm, &cause);
    }
    for (key, _) in text.pairs.iter().filter(|(_, value)| value.len() > MAX_WORD_BYTES) {
        let engines = if key == b"wad" { Engines::Id } else { Engines::IdAndQuakeSpasm };
        let (key, line) = (readable(key), text.line);
        let cause =
            format!("more than {MAX_WORD_BYTES} bytes in \"{key}\" of the entity at line {line}");
        server.would_stop(engines, &cause);
    }
    let ends_early =
        |value: &[u8]| value.starts_with(b"}") || value.windows(2).any(|it| it == b"\\\"");
    for (key, _) in text.pairs.iter().filter(|(_, value)| ends_early(value)) {
        let (key, line) = (readable(key), text.line);
        let cause = format!("a quote, or a first `}}`, in \"{key}\" of the entity at line {line}");
        server.would_stop(Engines::IdAndQuakeSpasm, &cause);
    }
}

/// The engines call these without looking whether the mod has them.
pub(super) fn check_entry_points(server: &mut Server) {
    let globals: &Globals = server.globals();
    let entry_points = [
        ("StartFrame", globals.start_frame),
        ("SetNewParms", globals.set_new_parms),
        ("ClientConnect", globals.client_connect),
        ("PutClientInServer", globals.put_client_in_server),
        ("PlayerPreThink", globals.player_pre_think),
        ("PlayerPostThink", globals.player_post_think),
    ];
    let missing = entry_points.iter().filter(|(_, function)| *function == Func::NULL);
    let missing: Vec<_> = missing.map(|(name, _)| *name).collect();
    if !missing.is_empty() {
        server.would_stop(Engines::IdAndQuakeSpasm, &format!("no {}", missing.join(" or ")));
    }
}

/// The engines look up the model of every visible entity by name, and a player's for each slot.
#[doc(alias = "SV_CreateBaseline")]
pub(super) fn check_baselines(server: &mut Server) {
    if let Some(cause) = not_precached(server, b"progs/player.mdl") {
        server.would_stop(Engines::IdAndQuakeSpasm, &cause);
    }
    let mut baselines = server.options.clients as usize + 1;
    for entity in server.state.edicts.all().skip(baselines) {
        let fields = server.entity(entity);
        if server.is_live(entity) && fields.modelindex != 0.0 {
            check_model_is_precached(server, fields.model);
            baselines += 1;
        }
    }
    let size = ServerMessage::SpawnBaseline(0, Default::default()).size(Protocol::NETQUAKE);
    server.state.buffered.signon += baselines * size;
    server.check_limit(SIGNON, server.state.buffered.signon);
}

#[doc(alias = "SV_ModelIndex")]
pub(crate) fn check_model_is_precached(server: &mut Server, model: Str) {
    if let Some(cause) = not_precached(server, server.vm.string(model).unwrap_or_default()) {
        server.would_stop(Engines::IdAndQuakeSpasm, &cause);
    }
}

fn not_precached(server: &Server, model: &[u8]) -> Option<String> {
    let is_known = server.state.precache.model_indices.contains_key(model);
    (!is_known).then(|| format!("no precache of {}", readable(model)))
}
