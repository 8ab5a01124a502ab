//! From one level to the next.

use crate::level::World;
use crate::{FileError, Level, Result, Server, fault};
use pegasus_vm::Str;
use serde_json::json;

/// A change of level, by what the players take along.
pub(crate) enum Journey {
    /// `changelevel`: what they have now.
    Onward(String),
    /// `restart`: what they came with.
    Restart,
    /// `map`: nothing.
    NewGame(String),
}

impl Server {
    pub(crate) fn travel(&mut self, journey: &Journey) -> Result {
        if !self.vm.stack().is_empty() {
            self.note("console commands that pegasus does not run", "a change of level in a test");
            return Ok(());
        }
        let Some(level) = self.destination(journey)? else { return Ok(()) };
        self.note_fallen();
        let clients: Vec<_> = self.clients().collect();
        match journey {
            Journey::Onward(_) => {
                self.serverflags = self.globals().serverflags;
                for &client in &clients {
                    self.globals_mut().this = client;
                    self.call_if_defined(self.globals().set_change_parms)?;
                    self.client_mut(client).parms = self.globals().parms;
                }
            }
            Journey::NewGame(_) => self.serverflags = 0.0,
            Journey::Restart => {}
        }
        self.load(level)?;
        for client in clients {
            if matches!(journey, Journey::NewGame(_)) {
                self.call_if_defined(self.globals().set_new_parms)?;
                self.client_mut(client).parms = self.globals().parms;
            }
            self.client_mut(client).connected = true;
            self.put_in_level(client)?;
        }
        Ok(())
    }

    /// A mapper often has only the one level, so a run outlives an exit that leads nowhere.
    fn destination(&mut self, journey: &Journey) -> Result<Option<Level>> {
        let name = match journey {
            Journey::Onward(name) | Journey::NewGame(name) if *name != self.level().name => name,
            _ => return Ok(Some(self.level().clone())),
        };
        match self.options.files.level(name) {
            Ok(level) => Ok(Some(level)),
            Err(missing @ FileError::Missing { .. }) => {
                self.note("changes of level that did not happen", missing.to_string());
                Ok(None)
            }
            Err(error) => fault!("cannot change the level: {error}"),
        }
    }

    /// Starts the mod afresh on a level. Its clients keep their names, and wait outside.
    fn load(&mut self, level: Level) -> Result {
        let name = |slot| Ok((slot, self.vm.string(self.client(slot).name)?.to_vec()));
        let names = self.clients().map(name).collect::<Result<Vec<_>>>()?;
        self.vm.reset()?;
        self.sandbox.close_all();
        self.emit("level", None, |_| json!({ "name": level.name }));
        self.world = World::new(level, &mut self.vm, self.options.clients)?;
        for client in &mut self.clients {
            (client.name, client.connected) = (Str::NULL, false);
        }
        self.globals_mut().serverflags = self.serverflags;
        self.start()?;
        for (client, name) in names {
            self.rename(client, &name)?;
        }
        Ok(())
    }
}
