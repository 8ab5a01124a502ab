//! Changes of level: the console's `changelevel`, `restart` and `map`.

use super::clients::{leave_game, spawn_client, start_afresh};
use crate::state::cache::Cache;
use crate::{FileError, Level, Result, Server, fault};
use pegasus_vm::{Entity, Str};
use serde_json::json;

/// A change of level, by what the players take along.
pub(crate) enum LevelChange {
    /// `changelevel`: what they have now.
    NextLevel(String),
    /// `restart`: what they came with.
    Restart,
    /// `map`: nothing.
    NewGame(String),
}

/// The clients that will enter a new level once the frame's console commands have run.
#[derive(Default)]
pub(crate) struct Arrivals {
    level_has_changed: bool,
    /// The players that `map` has dropped, with their names. They connect again, as a local player does.
    dropped: Vec<(Entity, Vec<u8>)>,
}

impl Arrivals {
    pub(crate) fn enter(self, server: &mut Server) -> Result {
        if !self.level_has_changed {
            return Ok(());
        }
        for client in server.client_slots() {
            if let Some((_, name)) = self.dropped.iter().find(|(dropped, _)| *dropped == client) {
                start_afresh(server, client, name)?;
            }
            if server.is_client(client) {
                spawn_client(server, client)?;
            }
        }
        Ok(())
    }
}

#[doc(alias = "Host_Changelevel_f", alias = "Host_Restart_f", alias = "Host_Map_f")]
pub(crate) fn change_level(
    server: &mut Server,
    change: &LevelChange,
    arrivals: &mut Arrivals,
) -> Result {
    if !server.vm.stack().is_empty() {
        server.note("console commands that pegasus does not run", "a change of level in a test");
        return Ok(());
    }
    let Some(level) = destination(server, change)? else { return Ok(()) };
    server.note_fallen();
    let clients: Vec<_> = server.clients().collect();
    match change {
        LevelChange::NextLevel(_) => {
            server.state.serverflags = server.globals().serverflags;
            for client in clients {
                server.globals_mut().this = client;
                let function = server.required("SetChangeParms", server.globals().set_change_parms);
                server.call_if_defined(function)?;
                server.client_mut(client).parms = server.globals().parms;
            }
        }
        LevelChange::NewGame(_) => {
            for client in clients {
                if !server.client(client).is_bot {
                    arrivals.dropped.push((client, server.client_name(client).to_vec()));
                }
                leave_game(server, client)?;
            }
            server.state.serverflags = 0.0;
        }
        LevelChange::Restart => {}
    }
    arrivals.level_has_changed = true;
    load_level(server, level)
}

/// A mapper often has only the one level, so a run outlives an exit that leads nowhere.
fn destination(server: &mut Server, change: &LevelChange) -> Result<Option<Level>> {
    let name = match change {
        LevelChange::NextLevel(name) | LevelChange::NewGame(name)
            if *name != server.level().name =>
        {
            name
        }
        _ => return Ok(Some(server.level().clone())),
    };
    match server.options.files.level(name) {
        Ok(level) => Ok(Some(level)),
        Err(missing @ FileError::Missing { .. }) => {
            server.note("changes of level that did not happen", missing.to_string());
            Ok(None)
        }
        Err(error) => fault!("cannot change the level: {error}"),
    }
}

/// Starts the mod afresh on a level. Its clients stay connected, so while it settles their
/// `PlayerPreThink` and `PlayerPostThink` run on cleared entities.
fn load_level(server: &mut Server, level: Level) -> Result {
    let name = |client| (client, server.client_name(client).to_vec());
    let names: Vec<_> = server.clients().map(name).collect();
    server.finish_writes();
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.end_level(&game);
    }
    server.vm.reset()?;
    server.emit("level", None, |_| json!({ "name": level.name }));
    server.state.enter_level(level, &mut server.vm, &server.options)?;
    server.cache = Cache::new(&server.state.level, &server.vm);
    // Their strings went with the old level.
    for client in &mut server.state.clients {
        (client.name, client.checked_weapon) = (Str::NULL, Str::NULL);
    }
    for (client, name) in names {
        server.rename(client, &name)?;
    }
    server.globals_mut().serverflags = server.state.serverflags;
    server.bind_autocvars();
    server.start()
}
