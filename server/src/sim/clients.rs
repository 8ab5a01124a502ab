//! Players: joining and leaving, what they do, and what the end of a frame tells them.

use super::cheats::{fill_ammo, wake_monsters};
use super::client_commands::{offer_command, team_of};
use super::client_fields::{read_back, show_colours, steer};
use super::engine_checks::check_model_is_precached;
use super::transmit::{begin_signon, finish_signon};
use crate::defs::message::feedback;
use crate::state::clients::{Client, Input};
use crate::state::index::Set;
use crate::{Destination, Fields, Flags, Message, Notice, Result, Server, fault, json_text};
use glam::Vec3;
use pegasus_vm::{Entity, Str};
use serde_json::json;

const MUZZLE_FLASH: i32 = 2;

/// Something that a client does. Movement, the look and the buttons are held until changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Enters the game under this name.
    Join(Vec<u8>),
    /// The same from a network: with a shirt and trousers from 0 to 13, and no right to cheat.
    Connect(Vec<u8>, [u8; 2]),
    /// Leaves it, which frees the slot.
    Leave,
    /// Wishes for this speed forward, to the right and up.
    Move(Vec3),
    /// Looks at this pitch and yaw.
    Look(f32, f32),
    /// Holds or releases the trigger.
    Attack(bool),
    /// Holds or releases the jump key.
    Jump(bool),
    /// Sends an impulse, once.
    Impulse(u8),
    /// Sets or clears god mode.
    God(bool),
    /// Goes straight to a place, touching nothing.
    Teleport(Vec3),
    /// Spawns an entity of this class, at this place and facing this yaw.
    Spawn(Vec<u8>, Vec3, f32),
    /// Wakes the monsters within this distance, with the client as their enemy.
    Wake(f32),
    /// Fills its ammunition.
    Ammo,
    /// Types a console command, such as `kill` or `say hello`.
    Command(Vec<u8>),
    /// A command for the server's console, to run before the next frame. It is no client's doing.
    Console(Vec<u8>),
    /// A verb that an extension added, with its arguments.
    Verb(&'static str, Vec<Vec<u8>>),
}

impl Server {
    /// Has a client do something now.
    pub fn act(&mut self, client: Entity, action: &Action) -> Result {
        if let Action::Console(text) = action {
            self.state.commands.append(&[text, &b"\n"[..]].concat());
            return Ok(());
        }
        if !self.is_client_slot(client) {
            fault!(
                "there is no client {}: the server has {} slots",
                client.0,
                self.options.clients
            );
        }
        if !self.is_client(client)
            && !matches!(action, Action::Join(_) | Action::Connect(..) | Action::Spawn(..))
        {
            self.note(
                "actions of clients that are not in the game",
                format!("client {}", client.0),
            );
            return Ok(());
        }
        let input = &mut self.client_mut(client).input;
        match *action {
            Action::Join(ref name) => connect_client(self, client, name, None)?,
            Action::Connect(ref name, colours) => {
                connect_client(self, client, name, Some(colours))?
            }
            Action::Console(_) => {}
            Action::Leave => drop_client(self, client)?,
            Action::Move(wish) => input.wish = wish,
            Action::Look(pitch, yaw) => input.look = Vec3::new(pitch, yaw, 0.0),
            Action::Attack(held) => input.attack = held,
            Action::Jump(held) => input.jump = held,
            Action::Impulse(impulse) => input.impulse = impulse,
            Action::God(true) => self.entity_mut(client).flags.insert(Flags::GOD_MODE),
            Action::God(false) => self.entity_mut(client).flags.remove(Flags::GOD_MODE),
            Action::Teleport(place) => {
                self.entity_mut(client).origin = place;
                self.link(client);
            }
            Action::Spawn(ref class, place, yaw) => _ = self.spawn_class(class, place, yaw)?,
            Action::Ammo => fill_ammo(self.entity_mut(client)),
            Action::Wake(radius) => wake_monsters(self, client, radius)?,
            Action::Command(ref text) => offer_command(self, client, text)?,
            Action::Verb(verb, ref arguments) => {
                self.notify(Notice::Verb { client, verb, arguments })?
            }
        }
        Ok(())
    }

    /// Changes the name in a client's record, which its `.netname` points to.
    pub fn rename(&mut self, client: Entity, name: &[u8]) -> Result {
        if !self.is_client_slot(client) {
            fault!("entity {} cannot be renamed: it is not a client's slot", client.0);
        }
        match self.client(client).name {
            Str::NULL => self.client_mut(client).name = self.vm.new_string(name)?,
            record => self.vm.set_string(record, name)?,
        }
        Ok(())
    }
}

#[doc(alias = "SV_ConnectClient")]
fn connect_client(
    server: &mut Server,
    client: Entity,
    name: &[u8],
    remote_colours: Option<[u8; 2]>,
) -> Result {
    drop_client(server, client)?;
    let record = server.client_mut(client);
    (record.input, record.is_remote) = (Input::default(), remote_colours.is_some());
    record.colours = remote_colours.map_or(0, |[shirt, trousers]| shirt << 4 | trousers & 15);
    start_afresh(server, client, name)?;
    spawn_client(server, client)
}

/// Gives a free slot to a player who carries nothing over from an earlier level.
pub(super) fn start_afresh(server: &mut Server, client: Entity, name: &[u8]) -> Result {
    server.call_if_defined(server.globals().set_new_parms)?;
    let parms = server.globals().parms;
    let record = server.client_mut(client);
    (record.connected, record.parms) = (true, parms);
    (record.is_bot, record.info) = Default::default();
    server.rename(client, name)?;
    server.emit("join", None, |_| json!({ "entity": client.0, "name": json_text(name) }));
    Ok(())
}

#[doc(alias = "Host_Spawn_f")]
pub(crate) fn spawn_client(server: &mut Server, client: Entity) -> Result {
    begin_signon(server, client);
    server.state.signing_on = Some(client);
    let result = enter_game(server, client);
    server.state.signing_on = None;
    if result.is_ok() && server.is_client(client) {
        server.finish_writes();
        finish_signon(server, client);
    }
    result
}

/// Gives a free slot to a bot that the mod steers.
pub(crate) fn connect_bot(server: &mut Server, client: Entity) -> Result {
    let this = server.globals().this;
    server.client_mut(client).colours = 0;
    start_afresh(server, client, b"unconnected")?;
    server.globals_mut().this = this;
    server.client_mut(client).is_bot = true;
    clear_player(server, client)
}

fn clear_player(server: &mut Server, client: Entity) -> Result {
    server.vm.entity_words_mut(client).fill(0);
    let &Client { name, colours, .. } = server.client(client);
    let fields = server.entity_mut(client);
    (fields.colormap, fields.team, fields.netname) = (client.0 as f32, team_of(colours), name);
    show_colours(server, client);
    server.notify(Notice::Joined(client))
}

fn enter_game(server: &mut Server, client: Entity) -> Result {
    clear_player(server, client)?;
    server.globals_mut().parms = server.client(client).parms;
    server.enter(server.globals().client_connect, client)?;
    // A mod may turn a client away as it connects.
    if !server.is_client(client) {
        return Ok(());
    }
    server.call_if_defined(server.globals().put_client_in_server)
}

#[doc(alias = "SV_DropClient")]
pub(crate) fn drop_client(server: &mut Server, client: Entity) -> Result {
    if !server.is_client(client) {
        return Ok(());
    }
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.dismiss(client, &game);
    }
    leave_game(server, client)?;
    if let Some(transmitter) = &mut server.state.transmitter {
        transmitter.clear_row(client);
    }
    Ok(())
}

/// Takes a client out of the game, and leaves its connection as it is.
pub(super) fn leave_game(server: &mut Server, client: Entity) -> Result {
    // Marked first, so that a mod that drops the client again from here does not recurse.
    if !std::mem::take(&mut server.client_mut(client).connected) {
        return Ok(());
    }
    let this = std::mem::replace(&mut server.globals_mut().this, client);
    let function = server.required("ClientDisconnect", server.globals().client_disconnect);
    server.call_if_defined(function)?;
    server.globals_mut().this = this;
    server.rename(client, b"")?;
    server.emit("leave", None, |_| json!({ "entity": client.0 }));
    server.notify(Notice::Left(client))
}

/// Applies what each client holds down.
#[doc(alias = "SV_RunClients")]
pub(crate) fn run_clients(server: &mut Server) -> Result {
    for client in server.client_slots() {
        let record = server.client_mut(client);
        if !record.connected {
            continue;
        }
        if record.is_bot {
            steer(server, client, None)?;
            continue;
        }
        let input = record.input;
        record.input.impulse = 0;
        let fields = server.entity_mut(client);
        fields.v_angle = input.look;
        (fields.button0, fields.button2) = (input.attack.into(), input.jump.into());
        if input.impulse != 0 {
            fields.impulse = input.impulse.into();
        }
        steer(server, client, Some(input.wish))?;
    }
    Ok(())
}

/// Clears what is sent to clients once: damage, a forced view, and muzzle flashes.
pub(crate) fn update_clients(server: &mut Server) -> Result {
    for client in server.client_slots() {
        if !server.is_client(client) {
            continue;
        }
        read_back(server, client)?;
        let weapon = server.entity(client).weaponmodel;
        if std::mem::replace(&mut server.client_mut(client).checked_weapon, weapon) != weapon {
            check_model_is_precached(server, weapon);
        }
        for message in feedback(&server.vm, client).into_iter().flatten() {
            if let Message::View(angles) = message {
                server.client_mut(client).input.look = angles.with_z(0.0);
            }
            server.send(Destination::One(client), message);
        }
        let fields = server.entity_mut(client);
        (fields.dmg_take, fields.dmg_save, fields.fixangle) = (0.0, 0.0, 0.0);
    }
    let mut next = 1;
    while let Some(entity) = server.first_member(Set::HasEffects, next) {
        let Fields { mut effects, .. } = *server.entity(entity);
        effects.remove(MUZZLE_FLASH);
        // Any write wakes an entity for the physics, so write only a change.
        if effects.0.to_bits() != server.entity(entity).effects.0.to_bits() {
            if let Some(transmitter) = &mut server.state.transmitter
                && server.vm.entity::<Fields>(entity).effects.any(MUZZLE_FLASH)
            {
                transmitter.entities.muzzle_flashes.push(entity);
            }
            server.entity_mut(entity).effects = effects;
        }
        next = entity.0 + 1;
    }
    Ok(())
}
