//! The extensions about clients: who they are, dropping them, and bots that a mod makes.

use super::console::client_argument;
use crate::sim::client_commands::set_colours;
use crate::sim::clients::{connect_bot, drop_client};
use crate::{Builtin, Result, Server};
use pegasus_text::{leading_integer, leading_number};
use pegasus_vm::{Entity, Str};
use std::sync::Arc;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(80, "infokey", |server| match info(server)? {
        Some(text) => server.answer_text(&text),
        None => server.answer(Str::NULL),
    }),
    Builtin::new(0, "infokeyf", |server| {
        server.answer(leading_number(&info(server)?.unwrap_or_default()) as f32)
    }),
    Builtin::new(213, "forceinfokey", forceinfokey),
    Builtin::new(453, "dropclient", |server| {
        client_argument(server)?.map_or(Ok(()), |client| drop_client(server, client))
    }),
    Builtin::new(454, "spawnclient", spawnclient),
    Builtin::new(455, "clienttype", clienttype),
];

/// For each client. Engines hold about a kilobyte.
const MAX_INFO_KEYS: usize = 256;
/// Of a key with its value.
const MAX_INFO_BYTES: usize = 1024;

/// The value of a key: for the world a cvar, and for a client what is known of it.
fn info(server: &Server) -> Result<Option<Vec<u8>>> {
    let (entity, key) = (server.entity_argument(0)?, server.string_argument(1)?);
    if entity == Entity::WORLD {
        return Ok(server.state.cvars.text(key).map(Vec::from));
    } else if !server.is_client(entity) {
        return Ok(None);
    }
    let client = server.client(entity);
    Ok(match key {
        b"name" => Some(server.vm.string(client.name)?.into()),
        b"topcolor" => Some((client.colours >> 4).to_string().into()),
        b"bottomcolor" => Some((client.colours & 15).to_string().into()),
        b"team" => Some(format!("t{}", (client.colours & 15) + 1).into()),
        // A run must not depend on the network.
        b"ip" => Some(b"local".into()),
        b"ping" | b"csqcactive" => Some(b"0".into()),
        _ => client.info.get(key).cloned(),
    })
}

fn forceinfokey(server: &mut Server) -> Result {
    let Some(client) = client_argument(server)? else { return Ok(()) };
    let (key, value) = (server.text_argument(1)?.to_vec(), server.text_argument(2)?.to_vec());
    let (old, colour) = (server.client(client).colours, leading_integer(&value) as u8 & 15);
    match key.as_slice() {
        b"name" => server.rename(client, &value)?,
        b"topcolor" => set_colours(server, client, colour << 4 | old & 15),
        b"bottomcolor" => set_colours(server, client, old & !15 | colour),
        _ => {
            let info = Arc::make_mut(&mut server.client_mut(client).info);
            info.remove(&key);
            let fits = info.len() < MAX_INFO_KEYS && key.len() + value.len() <= MAX_INFO_BYTES;
            if fits && !value.is_empty() {
                info.insert(key, value);
            }
        }
    }
    Ok(())
}

/// Takes the first free slot. The mod calls `ClientConnect` and `PutClientInServer` itself.
fn spawnclient(server: &mut Server) -> Result {
    let free = server.client_slots().find(|&slot| !server.is_client(slot));
    free.map(|slot| connect_bot(server, slot)).transpose()?;
    server.answer(free.unwrap_or(Entity::WORLD))
}

/// Disconnected, a player, a mod's bot, or no client's slot.
fn clienttype(server: &mut Server) -> Result {
    let kind: f32 = match server.entity_argument(0)? {
        entity if !server.is_client_slot(entity) => 3.0,
        slot if !server.is_client(slot) => 0.0,
        client if server.client(client).is_bot => 2.0,
        _ => 1.0,
    };
    server.answer(kind)
}
