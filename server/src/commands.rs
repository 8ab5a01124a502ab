//! The commands that a player types.

use crate::console::words;
use crate::work::CALL;
use crate::{Flags, MoveType, Result, Server, json_text};
use pegasus_text::{leading_number, readable};
use pegasus_vm::Entity;
use serde_json::json;

/// As in Quake.
const MAX_NAME_BYTES: usize = 15;

impl Server {
    /// Gives a command to the mod's `SV_ParseClientCommand`, which may pass it back by
    /// `clientcommand`. A mod without one leaves all to the engine.
    pub(crate) fn offer_command(&mut self, client: Entity, text: &[u8]) -> Result {
        match self.vm.program().function(b"SV_ParseClientCommand") {
            Some(parse) if self.is_client(client) => {
                let text = self.temporary(text)?;
                self.vm.set_argument(0, text);
                self.enter(parse, client)
            }
            _ => self.run_command(client, text),
        }
    }

    pub(crate) fn run_command(&mut self, client: Entity, text: &[u8]) -> Result {
        let words = words(text);
        self.charge(words.len() * CALL);
        let (true, Some((verb, arguments))) = (self.is_client(client), words.split_first()) else {
            return Ok(());
        };
        let rest = arguments.join(&b' ');
        let may_cheat = self.globals().deathmatch == 0.0;
        let fields = self.entity_mut(client);
        match verb.to_ascii_lowercase().as_slice() {
            b"kill" if fields.health > 0.0 => {
                let this = self.globals().this;
                self.enter(self.globals().client_kill, client)?;
                self.globals_mut().this = this;
            }
            b"name" if !rest.is_empty() => {
                self.rename(client, &rest[..rest.len().min(MAX_NAME_BYTES)])?;
                self.entity_mut(client).netname = self.client(client).name;
            }
            b"color" if !rest.is_empty() => {
                let trousers = leading_number(arguments[arguments.len().min(2) - 1]) as u8;
                self.set_colour(client, (trousers & 15).min(13));
            }
            b"say" | b"say_team" => {
                let line =
                    [self.vm.string(self.client(client).name)?, b": ", &rest, b"\n"].concat();
                self.emit("print", None, |_| json!({ "text": json_text(&line) }));
            }
            b"god" if may_cheat => toggle(&mut fields.flags, Flags::GOD_MODE),
            b"notarget" if may_cheat => toggle(&mut fields.flags, Flags::NO_TARGET),
            b"noclip" if may_cheat && fields.movetype == MoveType::NOCLIP => {
                fields.movetype = MoveType::WALK;
            }
            b"noclip" if may_cheat => fields.movetype = MoveType::NOCLIP,
            _ => self.note("players' commands that did nothing", readable(verb)),
        }
        Ok(())
    }

    pub(crate) fn set_colour(&mut self, client: Entity, trousers: u8) {
        self.client_mut(client).colour = trousers;
        self.entity_mut(client).team = f32::from(trousers + 1);
    }
}

fn toggle(flags: &mut Flags, bit: i32) {
    if flags.any(bit) { flags.remove(bit) } else { flags.insert(bit) }
}
