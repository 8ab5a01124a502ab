//! What each client is sent, byte for byte as QuakeSpasm sends it.
//!
//! A server has a [`Transmitter`] only if someone listens. It reads the game and never changes it,
//! so what the engine keeps only for its clients' sake, such as `.idealpitch`, is kept here.

pub(crate) mod connection;
mod datagram;
mod entities;
mod signon;
pub(crate) mod translate;

use super::State;
use super::clients::Client;
use super::cvars::Cvars;
use super::edicts::Edicts;
use super::precache::Precache;
use crate::{Destination, Fields, Level, Message};
use connection::{Outbox, Queue, Signon};
use entities::{Entities, Viewpoint};
use glam::Vec3;
use pegasus_protocol::{Protocol, ServerMessage};
use pegasus_vm::{Entity, Str, Vm, truncate};
use std::collections::BTreeSet;

/// The parts of a game that clients are told about.
pub(crate) struct Game<'a> {
    vm: &'a Vm,
    level: &'a Level,
    time: f64,
    running: bool,
    edicts: &'a Edicts,
    precache: &'a Precache,
    light_styles: &'a [Vec<u8>],
    clients: &'a [Client],
    cvars: &'a Cvars,
}

impl State {
    /// The transmitter if there is one, beside the rest of the game.
    #[inline]
    pub(crate) fn transmitting<'a>(
        &'a mut self,
        vm: &'a Vm,
    ) -> Option<(&'a mut Transmitter, Game<'a>)> {
        let transmitter = self.transmitter.as_deref_mut()?;
        let Self { level, edicts, precache, light_styles, clients, cvars, .. } = self;
        let (time, running) = (self.time, self.running);
        let game =
            Game { vm, level, time, running, edicts, precache, light_styles, clients, cvars };
        Some((transmitter, game))
    }
}

impl Game<'_> {
    fn fields(&self, entity: Entity) -> &Fields {
        self.vm.entity(entity)
    }

    /// 0 for a model that was not precached.
    #[doc(alias = "SV_ModelIndex")]
    fn model_index(&self, name: &[u8]) -> u16 {
        self.precache.model_indices.get(name).map_or(0, |&index| index as u16)
    }

    fn text(&self, string: Str) -> &[u8] {
        self.vm.string(string).unwrap_or_default()
    }
}

/// How far a client has come in the game, which does not wait for its answers.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Absent,
    /// The level's description is queued for it.
    Greeted,
    /// It has been sent that, and the baselines.
    Prespawned,
    Spawned,
}

/// The sending side of a client's slot.
#[doc(alias = "client_t")]
#[derive(Clone, Default)]
struct Seat {
    stage: Stage,
    /// What the scoreboards were last told of it.
    name: Vec<u8>,
    frags: i32,
    colours: u8,
    ideal_pitch: f32,
    /// Where it looked, before any `.fixangle` of the last frame.
    look: Vec3,
    /// The damage and the forced view of the last frame.
    feedback: Vec<ServerMessage>,
    viewpoint: Viewpoint,
    outbox: Outbox,
}

#[derive(Clone)]
pub(crate) struct Transmitter {
    pub(crate) protocol: Protocol,
    pub(crate) entities: Entities,
    /// What clients cannot be shown, until the server makes notes of it.
    pub(crate) omissions: BTreeSet<&'static str>,
    seats: Vec<Seat>,
    broadcast: Queue,
    to_all: Queue,
    /// What every client gets as it enters the level.
    signon: Queue,
    /// Whether a frame has ended whose packets have not been made.
    frame_is_due: bool,
    /// The mission packs' clients expect the number of the weapon's bit, and not the bit.
    numbers_weapons: bool,
    items2_field: Option<u16>,
}

/// A client's place among the seats, and its row on the scoreboard.
fn slot_of(client: Entity) -> usize {
    client.0 as usize - 1
}

fn client_in(slot: usize) -> Entity {
    Entity(slot as u32 + 1)
}

impl Transmitter {
    pub(crate) fn new(protocol: Protocol, vm: &Vm, slots: usize, numbers_weapons: bool) -> Self {
        Self {
            protocol,
            entities: Entities::new(protocol, vm),
            omissions: BTreeSet::new(),
            seats: vec![Seat::default(); slots],
            broadcast: Queue::default(),
            to_all: Queue::default(),
            signon: Queue::default(),
            frame_is_due: false,
            numbers_weapons,
            items2_field: vm.program().field(b"items2").map(|def| def.offset),
        }
    }

    pub(crate) fn outbox(&mut self, client: Entity) -> &mut Outbox {
        &mut self.seats[slot_of(client)].outbox
    }

    /// Queues a message, unless the protocol has no form for it.
    pub(crate) fn post(&mut self, to: Destination, message: &Message, game: &Game<'_>) {
        let protocol = self.protocol;
        let translated = match *message {
            Message::Static { entity, .. } => self.entities.as_static(entity, game),
            // The signon has those that are set as the level spawns.
            Message::LightStyle { .. } if !game.running => None,
            _ => translate::translate(message, game.precache, protocol),
        };
        let Some(translated) = translated else { return };
        let queue = match to {
            Destination::Broadcast => &mut self.broadcast,
            Destination::All => &mut self.to_all,
            Destination::Init => &mut self.signon,
            Destination::Each => {
                let is_text = matches!(translated, ServerMessage::Print(_));
                let seats = self.seats.iter_mut();
                let hearers = seats.filter(|seat| !is_text || seat.stage == Stage::Spawned);
                return hearers.for_each(|seat| seat.post(&translated, protocol));
            }
            Destination::One(client) => {
                match self.seats.get_mut((client.0 as usize).wrapping_sub(1)) {
                    Some(seat) if matches!(message, Message::Damage { .. } | Message::View(_)) => {
                        seat.feedback.push(translated);
                    }
                    Some(seat) => seat.post(&translated, protocol),
                    None => {}
                }
                return;
            }
        };
        if !queue.push(translated, protocol) {
            self.omissions.insert("over 8 MiB of messages to one destination");
        }
    }

    fn post_to_each(&mut self, message: &ServerMessage) {
        self.seats.iter_mut().for_each(|seat| seat.post(message, self.protocol));
    }

    /// Forgets the last frame's unreliable messages, whether or not anyone took them.
    #[doc(alias = "SV_ClearDatagram")]
    pub(crate) fn start_frame(&mut self) {
        self.frame_is_due = false;
        self.broadcast = Queue::default();
        self.entities.muzzle_flashes.clear();
        self.seats.iter_mut().for_each(|seat| seat.feedback.clear());
    }

    /// Comes before the clients' views are turned. The packets are made only when asked for, so
    /// that they are no part of a frame's cost.
    pub(crate) fn end_frame(&mut self, game: &Game<'_>) {
        self.frame_is_due = true;
        for (seat, client) in self.seats.iter_mut().zip(game.clients) {
            seat.look = client.input.look;
        }
    }

    pub(crate) fn frame_is_due(&self) -> bool {
        self.frame_is_due
    }

    pub(crate) fn set_ideal_pitch(&mut self, client: Entity, pitch: f32) {
        self.seats[slot_of(client)].ideal_pitch = pitch;
    }

    /// Makes the packets of the frame that has ended.
    #[doc(alias = "SV_SendClientMessages")]
    pub(crate) fn send_frame(&mut self, game: &Game<'_>) {
        self.frame_is_due = false;
        self.share_news(game);
        for slot in 0..self.seats.len() {
            let seat = &mut self.seats[slot];
            if seat.stage != Stage::Spawned {
                continue;
            }
            let Some(limit) = seat.outbox.datagram_limit() else {
                self.entities.glance(client_in(slot), &mut seat.viewpoint, game);
                continue;
            };
            let (messages, is_whole) = self.datagram(client_in(slot), limit, game);
            if !is_whole {
                self.omissions.insert("more entities and effects than fit in a datagram");
            }
            let seat = &mut self.seats[slot];
            seat.outbox.send_datagram(seat.look, messages);
            if !seat.outbox.send_reliable(seat.look, Some(Signon::Begin), self.protocol) {
                self.omissions.insert("over 8 MiB of messages to one client, which was cut off");
            }
        }
    }

    /// Queues for each client the changes to the scoreboard, and what was sent to `MSG_ALL`.
    #[doc(alias = "SV_UpdateToReliableMessages")]
    fn share_news(&mut self, game: &Game<'_>) {
        let mut news = Vec::new();
        for ((slot, seat), client) in (0..=u8::MAX).zip(&mut self.seats).zip(game.clients) {
            let frags = game.fields(client_in(slot.into())).frags;
            if frags != seat.frags as f32 {
                seat.frags = truncate(frags);
                news.push(ServerMessage::UpdateFrags { slot, frags: seat.frags as i16 });
            }
            if seat.stage == Stage::Spawned && seat.name != game.text(client.name) {
                seat.name = game.text(client.name).to_vec();
                news.push(ServerMessage::UpdateName { slot, name: seat.name.clone() });
            }
            if seat.stage == Stage::Spawned && seat.colours != client.colours {
                seat.colours = client.colours;
                news.push(ServerMessage::UpdateColors { slot, colours: seat.colours });
            }
        }
        news.extend(std::mem::take(&mut self.to_all).messages);
        news.iter().for_each(|message| self.post_to_each(message));
    }
}

impl Seat {
    /// What comes between the baselines and the spawn would be thrown away then, so it is not kept.
    fn post(&mut self, message: &ServerMessage, protocol: Protocol) {
        if matches!(self.stage, Stage::Greeted | Stage::Spawned) {
            self.outbox.post(message, protocol);
        }
    }
}
