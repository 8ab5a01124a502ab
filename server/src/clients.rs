//! Players: their slots, what they do, and what the end of a frame tells them.

use crate::census::Kind;
use crate::{Fields, Flags, Notice, Phase, Result, Server, fault, json_text};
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
    /// Types a console command, such as `kill` or `say hello`.
    Command(Vec<u8>),
    /// A verb that an extension added, with its arguments.
    Verb(&'static str, Vec<Vec<u8>>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Client {
    pub(crate) connected: bool,
    /// One string for the slot's whole life, so copies of `.netname` follow a change of name.
    pub(crate) name: Str,
    /// What it carries from level to level.
    pub(crate) parms: [f32; 16],
    /// Its trousers, from 0 to 15. Its team is one more.
    pub(crate) colour: u8,
    input: Input,
}

#[derive(Clone, Copy, Debug, Default)]
struct Input {
    wish: Vec3,
    look: Vec3,
    attack: bool,
    jump: bool,
    impulse: u8,
}

impl Server {
    /// The clients that are in the game. A client is its entity, whose number is its slot.
    pub fn clients(&self) -> impl DoubleEndedIterator<Item = Entity> {
        self.client_slots().filter(|&slot| self.is_client(slot))
    }

    /// Whether this entity is a client in the game.
    pub fn is_client(&self, entity: Entity) -> bool {
        self.is_client_slot(entity) && self.client(entity).connected
    }

    #[inline]
    pub(crate) fn is_client_slot(&self, entity: Entity) -> bool {
        (1..=self.options.clients).contains(&entity.0)
    }

    pub(crate) fn client_slots(&self) -> impl DoubleEndedIterator<Item = Entity> + use<> {
        (1..self.options.clients + 1).map(Entity)
    }

    pub(crate) fn client(&self, slot: Entity) -> &Client {
        &self.clients[slot.0 as usize - 1]
    }

    pub(crate) fn client_mut(&mut self, slot: Entity) -> &mut Client {
        &mut self.clients[slot.0 as usize - 1]
    }

    /// Has a client do something now.
    pub fn act(&mut self, client: Entity, action: &Action) -> Result {
        if !self.is_client_slot(client) {
            fault!(
                "there is no client {}: the server has {} slots",
                client.0,
                self.options.clients
            );
        }
        if !self.is_client(client) && !matches!(action, Action::Join(_) | Action::Spawn(..)) {
            self.note(
                "actions of clients that are not in the game",
                format!("client {}", client.0),
            );
            return Ok(());
        }
        let input = &mut self.client_mut(client).input;
        match *action {
            Action::Join(ref name) => self.join(client, name)?,
            Action::Leave => self.leave(client)?,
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
            Action::Spawn(ref class, place, yaw) => self.spawn_class(class, place, yaw)?,
            Action::Wake(radius) => self.wake_monsters(client, radius)?,
            Action::Command(ref text) => self.offer_command(client, text)?,
            Action::Verb(verb, ref arguments) => {
                self.notify(Notice::Verb { client, verb, arguments })?
            }
        }
        Ok(())
    }

    /// Changes the name in a client's record, which its `.netname` points to.
    pub fn rename(&mut self, client: Entity, name: &[u8]) -> Result {
        match self.client(client).name {
            Str::NULL => self.client_mut(client).name = self.vm.new_string(name)?,
            record => self.vm.set_string(record, name)?,
        }
        Ok(())
    }

    fn join(&mut self, client: Entity, name: &[u8]) -> Result {
        self.leave(client)?;
        self.call_if_defined(self.globals().set_new_parms)?;
        let parms = self.globals().parms;
        let record = self.client_mut(client);
        (record.connected, record.parms, record.input) = (true, parms, Input::default());
        record.colour = 0;
        self.rename(client, name)?;
        self.emit("join", None, |_| json!({ "entity": client.0, "name": json_text(name) }));
        self.put_in_level(client)
    }

    pub(crate) fn put_in_level(&mut self, client: Entity) -> Result {
        self.vm.entity_words_mut(client).fill(0);
        let &Client { name, colour, .. } = self.client(client);
        let fields = self.entity_mut(client);
        (fields.colormap, fields.team, fields.netname) =
            (client.0 as f32, f32::from(colour + 1), name);
        self.notify(Notice::Joined(client))?;
        self.globals_mut().parms = self.client(client).parms;
        self.enter(self.globals().client_connect, client)?;
        // A mod may turn a client away as it connects.
        if !self.is_client(client) {
            return Ok(());
        }
        self.call_if_defined(self.globals().put_client_in_server)
    }

    fn leave(&mut self, client: Entity) -> Result {
        // Marked first, so that a mod that drops the client again from here does not recurse.
        if !std::mem::take(&mut self.client_mut(client).connected) {
            return Ok(());
        }
        let this = std::mem::replace(&mut self.globals_mut().this, client);
        self.call_if_defined(self.globals().client_disconnect)?;
        self.globals_mut().this = this;
        self.rename(client, b"")?;
        self.emit("leave", None, |_| json!({ "entity": client.0 }));
        self.notify(Notice::Left(client))
    }

    /// Applies what each client holds down.
    pub(crate) fn move_clients(&mut self) -> Result {
        for client in self.client_slots() {
            let record = self.client_mut(client);
            if !record.connected {
                continue;
            }
            let input = record.input;
            record.input.impulse = 0;
            let fields = self.entity_mut(client);
            fields.v_angle = input.look;
            (fields.button0, fields.button2) = (input.attack.into(), input.jump.into());
            if input.impulse != 0 {
                fields.impulse = input.impulse.into();
            }
            self.phase(Phase::Steering, client, |server| server.steer(client, input.wish))?;
        }
        Ok(())
    }

    /// Clears what is sent to clients once: damage, a forced view, and muzzle flashes.
    pub(crate) fn update_clients(&mut self) {
        for client in self.client_slots() {
            if !self.is_client(client) {
                continue;
            }
            let fields = self.entity_mut(client);
            let (taken, saved) =
                (std::mem::take(&mut fields.dmg_take), std::mem::take(&mut fields.dmg_save));
            let (forced, angles) = (std::mem::take(&mut fields.fixangle) != 0.0, fields.angles);
            if taken != 0.0 || saved != 0.0 {
                self.emit("damage", Some(client), |_| json!({ "taken": taken, "saved": saved }));
            }
            if forced {
                self.client_mut(client).input.look = angles.with_z(0.0);
                self.emit("view", Some(client), |_| json!({ "angles": angles.to_array() }));
            }
        }
        let mut next = 1;
        while let Some(entity) = self.first(Kind::Lit, next) {
            let Fields { mut effects, .. } = *self.entity(entity);
            effects.remove(MUZZLE_FLASH);
            // Writing would wake it.
            if effects.0.to_bits() != self.entity(entity).effects.0.to_bits() {
                self.entity_mut(entity).effects = effects;
            }
            next = entity.0 + 1;
        }
    }
}
