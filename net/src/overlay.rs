//! Shows what a client's halves of the modules hold, in messages that any Quake client knows.

use crate::layout::compose;
use pegasus_modules::Screen;
use pegasus_protocol::{Protocol, ServerMessage, Update, decode, encode};
use pegasus_server::{Packet, Server};
use pegasus_vm::Entity;

/// Quake shows a centre print for this long, so the overlay's is repeated sooner.
const PRINT_SECONDS: f64 = 2.0;
const REPEAT_SECONDS: f64 = 1.0;
const SPARKLE_SECONDS: f64 = 0.2;
/// Only the nearest corpses sparkle, which bounds the traffic.
const MAX_SPARKLES: usize = 8;
/// In Quake's palette.
const YELLOW: u8 = 111;

/// Draws the modules for one client: the status bar and the loot panel as a centre print that they
/// share with the mod's own, notices as prints, sparkles as particles, and doors as the client has
/// them. It changes nothing for a mod that uses no module.
#[derive(Default)]
pub struct Overlay {
    pub(crate) screen: Screen,
    level: LevelState,
}

/// What starts afresh with each level, as the game's clock does.
#[derive(Default)]
struct LevelState {
    /// The mod's last centre print, and when it ends.
    mod_text: (Vec<u8>, f64),
    /// The overlay's centre print, if that is showing, and when to repeat it.
    shown: Option<(Vec<u8>, f64)>,
    /// An intermission's text lies where a centre print does, and would be lost.
    has_ended: bool,
    next_sparkle: f64,
}

impl Overlay {
    /// Adds to the packets that `client` is sent in this frame.
    pub fn draw(
        &mut self,
        server: &mut Server,
        client: Entity,
        protocol: Protocol,
        packets: &mut Vec<Packet>,
    ) {
        if !Screen::is_in_use(server) {
            return;
        }
        let now = server.time();
        packets.iter_mut().for_each(|packet| self.level.watch(packet, protocol, now));
        // Datagrams start once the client has the level on its screen.
        let Some(datagram) = packets.iter().rposition(|packet| !packet.reliable) else { return };
        self.screen.update(server, client);
        self.draw_doors(server, &mut packets[datagram].messages);
        self.draw_sparkles(server, &mut packets[datagram].messages);
        let print = |line: &Vec<u8>| ServerMessage::Print([line, &b"\n"[..]].concat());
        let mut messages: Vec<_> = self.screen.notices.iter().map(print).collect();
        messages.extend(self.centre_print(packets, now).map(ServerMessage::CenterPrint));
        if !messages.is_empty() {
            let view = packets[datagram].view;
            packets.insert(datagram, Packet::reliable(view, messages));
        }
    }

    /// The centre print to send now, if any. It takes the place of the mod's in `packets`.
    fn centre_print(&mut self, packets: &mut [Packet], now: f64) -> Option<Vec<u8>> {
        let LevelState { mod_text: (mod_text, until), shown, has_ended: false, .. } =
            &mut self.level
        else {
            return None;
        };
        let mod_text = if now < *until { &mod_text[..] } else { &[] };
        let Some(text) = compose(mod_text, &self.screen) else {
            return shown.take().map(|_| mod_text.to_vec());
        };
        for packet in packets {
            packet.messages.retain(|message| !matches!(message, ServerMessage::CenterPrint(_)));
        }
        let is_due =
            shown.as_ref().is_none_or(|(old, repeat_at)| *old != text || now >= *repeat_at);
        is_due.then(|| shown.insert((text, now + REPEAT_SECONDS)).0.clone())
    }

    fn draw_sparkles(&mut self, server: &Server, datagram: &mut Vec<ServerMessage>) {
        if server.time() < self.level.next_sparkle {
            return;
        }
        self.level.next_sparkle = server.time() + SPARKLE_SECONDS;
        datagram.extend(self.screen.sparkles.iter().take(MAX_SPARKLES).map(|&(corpse, _)| {
            let origin = server.entity(corpse).centre();
            ServerMessage::Particle { origin, direction: [0, 0, 64], count: 8, colour: YELLOW }
        }));
    }

    fn draw_doors(&self, server: &Server, datagram: &mut Vec<ServerMessage>) {
        for &(door, model) in &self.screen.doors {
            let (entity, fields) = (door.0 as u16, server.entity(door));
            datagram.retain(|it| !matches!(it, ServerMessage::Update(it) if it.entity == entity));
            if model.is_some() {
                let [origin, angles] =
                    [fields.origin, fields.angles].map(|it| it.to_array().map(Some));
                let update = Update { entity, model, origin, angles, ..Update::default() };
                datagram.push(ServerMessage::Update(update));
            }
        }
    }
}

impl LevelState {
    fn watch(&mut self, packet: &mut Packet, mut protocol: Protocol, now: f64) {
        // Mods write intermissions, and some their centre prints, piece by piece.
        if packet.messages.iter().any(|message| matches!(message, ServerMessage::Raw(_)))
            && let Ok(whole) = decode(&encode(&packet.messages, protocol), &mut protocol)
        {
            packet.messages = whole;
        }
        for message in &packet.messages {
            match message {
                ServerMessage::ServerInfo(_) => *self = Self::default(),
                ServerMessage::CenterPrint(text) => {
                    self.mod_text = (text.clone(), now + PRINT_SECONDS);
                }
                ServerMessage::Intermission
                | ServerMessage::Finale(_)
                | ServerMessage::Cutscene(_) => self.has_ended = true,
                _ => {}
            }
        }
    }
}
