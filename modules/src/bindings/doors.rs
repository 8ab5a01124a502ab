//! The doors' builtins, and the entities that follow their bits.

use pegasus_server::{MoveType, Obstacles, Result, Server, Solid};
use pegasus_vm::{Entity, Fault, Str};
use serde_json::json;

use super::arguments::Arguments;
use super::channel::Channel;
use super::game::Stream;
use super::with;
use crate::doors::{self, Mode, Seed, Tick};

const MAX_BOUND: usize = 1024;

/// A bound entity, with what was taken from it when it opened.
#[derive(Default)]
struct Door {
    bit: u8,
    closed: bool,
    solid: Option<Solid>,
    model: Option<(Str, f32)>,
}

pub(super) struct Doors {
    pub(super) server: doors::Server,
    entities: Vec<Entity>,
    /// One for each of `entities`.
    doors: Vec<Door>,
    reported: Option<u8>,
}

impl Doors {
    pub(super) fn start_level(&mut self, now: Tick) {
        self.entities.clear();
        self.doors.clear();
        self.server.configure(Mode::Fixed(0), 1, now);
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        if let Some(place) = self.place(entity) {
            self.entities.remove(place);
            self.doors.remove(place);
        }
    }

    fn bind(&mut self, entity: Entity, bit: u8) -> Result {
        if let Some(place) = self.place(entity) {
            self.doors[place].bit = bit;
        } else if self.doors.len() < MAX_BOUND {
            self.entities.push(entity);
            self.doors.push(Door { bit, ..Door::default() });
        } else {
            return Err(Fault::new(format!("over the limit of {MAX_BOUND} bound entities")));
        }
        Ok(())
    }

    fn place(&self, entity: Entity) -> Option<usize> {
        self.entities.iter().position(|&door| door == entity)
    }

    pub(super) fn update(&mut self, server: &mut Server, now: Tick, down: &mut Channel) -> Result {
        self.server.update(now, down);
        let state = self.server.state(now);
        if self.reported.replace(state) != Some(state) {
            server.emit("module_doors", None, |_| json!({ "state": state }));
        }
        for (&entity, door) in self.entities.iter().zip(&mut self.doors) {
            if state >> door.bit & 1 == 0 {
                door.open(server, entity);
            } else if !door.closed {
                door.close(server, entity, |other| self.entities.contains(&other))?;
            }
        }
        Ok(())
    }
}

impl Door {
    /// Also catches a model or a solidity that the mod gives a door while it is open.
    fn open(&mut self, server: &mut Server, door: Entity) {
        self.closed = false;
        let fields = server.entity_mut(door);
        if fields.model != Str::NULL {
            self.model = Some((fields.model, fields.modelindex));
            (fields.model, fields.modelindex) = (Str::NULL, 0.0);
        }
        if fields.solid != Solid::NOT {
            self.solid = Some(std::mem::replace(&mut fields.solid, Solid::NOT));
            server.link(door);
        }
    }

    /// Closes the door unless something stands in it.
    fn close(
        &mut self,
        server: &mut Server,
        door: Entity,
        is_door: impl Fn(Entity) -> bool,
    ) -> Result {
        self.open(server, door);
        let (model, modelindex) = self.model.unwrap_or_default();
        let is_brush = server.vm.string(model)?.starts_with(b"*");
        let fields = server.entity_mut(door);
        let usual =
            if is_brush && fields.movetype == MoveType::PUSH { Solid::BSP } else { Solid::BBOX };
        (fields.model, fields.modelindex) = (model, modelindex);
        fields.solid = self.solid.unwrap_or(usual);
        server.link(door);
        self.closed = true;
        if traps_anything(server, door, is_door)? {
            self.open(server, door);
        }
        Ok(())
    }
}

fn traps_anything(server: &Server, door: Entity, is_door: impl Fn(Entity) -> bool) -> Result<bool> {
    let closed = server.entity(door);
    let (low, high) = (closed.origin + closed.mins, closed.origin + closed.maxs);
    for entity in server.entities() {
        let fields = server.entity(entity);
        let is_body = matches!(fields.solid, Solid::BBOX | Solid::SLIDE_BOX)
            || (fields.deadflag == 0.0 && server.is_client(entity));
        if is_body
            && !is_door(entity)
            && ((fields.origin + fields.mins).cmplt(high)
                & (fields.origin + fields.maxs).cmpgt(low))
            .all()
            && server
                .trace(&fields.sweep_to(fields.origin), Obstacles::All, entity)?
                .trace
                .start_solid
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Wakes the module if this is its first use, and has a change take effect at once.
fn change<T>(server: &mut Server, change: impl FnOnce(&mut Doors, Tick) -> T) -> Result<T> {
    with(server, |game, server| {
        let now = game.now.into();
        let doors = game.doors.get_or_insert_with(|| {
            let mut half = doors::Server::new(Stream::Doors.seed(server), now);
            game.seats.keys().for_each(|&slot| half.connect(slot));
            Doors { server: half, entities: Vec::new(), doors: Vec::new(), reported: None }
        });
        let result = change(doors, now);
        doors.update(server, now, &mut game.down).map(|()| result)
    })
}

pub(super) fn doors_configure(server: &mut Server) -> Result {
    let mode = Mode::from_number(server.whole(0, "mode", -2..=255)? as i16);
    let delay = server.number(1, "delay")? as u32;
    change(server, |doors, now| {
        mode.into_iter().for_each(|mode| doors.server.configure(mode, delay, now))
    })
}

pub(super) fn doors_seed(server: &mut Server) -> Result {
    let seed = server.whole(0, "high", 0..=32767)? << 16 | server.whole(1, "low", 0..=65535)?;
    let seed = Seed::new(seed as u32).ok_or_else(|| {
        Fault::new(format!(
            "the seed must be above 0 and not 0x4a6b4c7f, which never changes; it is {seed:#x}"
        ))
    })?;
    change(server, |doors, now| doors.server.reseed(seed, now))
}

pub(super) fn doors_interval(server: &mut Server) -> Result {
    let ticks = (server.seconds(0)?.as_millis() / 10) as u32;
    change(server, |doors, _| doors.server.options.interval = ticks)
}

pub(super) fn doors_keep_period(server: &mut Server) -> Result {
    let on = server.float_argument(0) != 0.0;
    change(server, |doors, _| doors.server.options.keep_period = on)
}

pub(super) fn doors_bind(server: &mut Server) -> Result {
    let (door, bit) = (server.living(0, "door")?, server.whole(1, "bit", 0..=7)?);
    change(server, |doors, _| doors.bind(door, bit as u8))?
}

pub(super) fn doors_state(server: &mut Server) -> Result {
    let state = with(server, |game, _| {
        Ok(game.doors.as_ref().map_or(0, |doors| doors.server.state(game.now.into())))
    })?;
    server.answer(f32::from(state))
}

pub(super) fn doors_client_state(server: &mut Server) -> Result {
    let state = super::read_seat(server, |seat, _, now| seat.doors.state(now.into()))?;
    server.answer(f32::from(state))
}
