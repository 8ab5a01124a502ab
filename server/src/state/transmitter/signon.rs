//! How clients enter a level and leave it.
//!
//! A signon is three reliable packets: the level's description, its baselines and static things,
//! and, once the mod has put the client in the game, the scoreboard, the lights and its own state.

use super::connection::{Connection, Queue, Signon};
use super::translate::translate;
use super::{Game, Seat, Stage, Transmitter, client_in, slot_of};
use crate::Globals;
use crate::defs::message::feedback;
use crate::state::LIGHT_STYLES;
use pegasus_bsp::Bounds;
use pegasus_protocol::{Angles, ServerInfo, ServerMessage};
use pegasus_vm::{Entity, truncate};
use rustc_hash::FxHashMap;

/// The rows of a client's scoreboard.
const MAX_SCOREBOARD: usize = 16;
/// Protocol 15 numbers models and sounds with a byte.
const MAX_NETQUAKE_NAMES: usize = 255;
/// Further out, a coordinate of 16 bits wraps round.
const MAX_SHORT_COORD: f32 = 4096.0;
/// The first of the four stats that count secrets and monsters.
const STAT_TOTAL_SECRETS: u8 = 11;
/// No real score equals it, so that of an empty slot's body is sent again.
const STALE_FRAGS: i32 = -999_999;

impl Transmitter {
    /// A remote client is greeted at once, and a local one when someone joins in its slot.
    pub(crate) fn connect(&mut self, client: Entity, connection: Connection, game: &Game<'_>) {
        let seat = &mut self.seats[slot_of(client)];
        seat.outbox.open(connection);
        let is_playing = seat.stage == Stage::Spawned;
        if game.running && (is_playing || seat.outbox.is_remote()) {
            self.greet(client, game);
            self.prespawn(client, game);
            if is_playing {
                self.spawn(client, game);
            }
        }
    }

    pub(crate) fn disconnect(&mut self, client: Entity, game: &Game<'_>) {
        let (seat, record) = (&mut self.seats[slot_of(client)], &game.clients[slot_of(client)]);
        seat.outbox.interrupt(ServerMessage::Disconnect, record.input.look, self.protocol);
        seat.outbox.close();
        if !record.connected {
            seat.stage = Stage::Absent;
        }
    }

    /// Tells the clients to sign on again, and forgets the level.
    #[doc(alias = "SV_SendReconnect")]
    pub(crate) fn end_level(&mut self, game: &Game<'_>) {
        for (seat, client) in self.seats.iter_mut().zip(game.clients) {
            if seat.stage != Stage::Absent {
                let reconnect = ServerMessage::StuffText(b"reconnect\n".to_vec());
                seat.outbox.interrupt(reconnect, client.input.look, self.protocol);
            }
            seat.viewpoint = Default::default();
        }
        self.start_frame();
        self.entities.clear();
        (self.to_all, self.signon) = (Queue::default(), Queue::default());
    }

    /// Follows the two frames in which a level settles.
    pub(crate) fn start_level(&mut self, game: &Game<'_>) {
        for baseline in self.entities.make_baselines(game) {
            self.signon.push(baseline, self.protocol);
        }
        for slot in 0..self.seats.len() {
            let seat = &self.seats[slot];
            if seat.outbox.is_remote() {
                self.greet(client_in(slot), game);
                self.prespawn(client_in(slot), game);
            } else if seat.stage != Stage::Absent {
                self.greet(client_in(slot), game);
            }
        }
    }

    /// All that comes before the mod's `ClientConnect`.
    pub(crate) fn introduce(&mut self, client: Entity, game: &Game<'_>) {
        if self.seats[slot_of(client)].stage == Stage::Absent {
            self.greet(client, game);
        }
        if self.seats[slot_of(client)].stage == Stage::Greeted {
            self.prespawn(client, game);
        }
        let (seat, record) = (&mut self.seats[slot_of(client)], &game.clients[slot_of(client)]);
        (seat.name, seat.colours) = (game.text(record.name).to_vec(), record.colours);
        seat.ideal_pitch = 0.0;
        let slot = slot_of(client) as u8;
        self.to_all
            .push(ServerMessage::UpdateName { slot, name: seat.name.clone() }, self.protocol);
        self.to_all
            .push(ServerMessage::UpdateColors { slot, colours: seat.colours }, self.protocol);
    }

    #[doc(alias = "SV_SendServerinfo")]
    fn greet(&mut self, client: Entity, game: &Game<'_>) {
        let seat = &mut self.seats[slot_of(client)];
        if std::mem::replace(&mut seat.stage, Stage::Greeted) == Stage::Absent {
            seat.frags = 0;
        }
        if !seat.outbox.is_open() {
            return;
        }
        let banner = concat!("\x02\nPEGASUS ", env!("CARGO_PKG_VERSION"), " SERVER\n");
        let track = truncate(game.fields(Entity::WORLD).sounds) as u8;
        let greeting = [
            ServerMessage::Print(banner.into()),
            ServerMessage::ServerInfo(self.server_info(game)),
            ServerMessage::CdTrack { track, looped: track },
            ServerMessage::SetView(client.0 as u16),
            ServerMessage::SignonNum(1),
        ];
        self.post_all(client, &greeting);
    }

    fn server_info(&mut self, game: &Game<'_>) -> ServerInfo {
        if self.seats.len() > MAX_SCOREBOARD {
            self.omissions.insert("over 16 slots, which QuakeSpasm and id's client refuse");
        }
        let Bounds { mins, maxs } = game.level.map.world().bounds();
        if !self.protocol.is_rmq() && maxs.max(-mins).max_element() > MAX_SHORT_COORD {
            self.omissions.insert("a map that reaches past ±4,096, which needs protocol 999");
        }
        let mut names = |numbers: &FxHashMap<Vec<u8>, usize>| {
            let mut names: Vec<_> = numbers.iter().filter(|(_, number)| **number > 0).collect();
            names.sort_unstable_by_key(|(_, number)| **number);
            if !self.protocol.is_extended() && names.len() > MAX_NETQUAKE_NAMES {
                names.truncate(MAX_NETQUAKE_NAMES);
                self.omissions.insert("over 255 models or sounds, which need protocol 666");
            }
            names.into_iter().map(|(name, _)| name.clone()).collect()
        };
        let (models, sounds) = (names(&game.precache.model_indices), names(&game.precache.sounds));
        ServerInfo {
            protocol: self.protocol,
            max_clients: self.seats.len() as u8,
            deathmatch: game.cvars.number(b"coop") == 0.0
                && game.cvars.number(b"deathmatch") != 0.0,
            title: game.text(game.fields(Entity::WORLD).message).to_vec(),
            models,
            sounds,
        }
    }

    /// Sends the greeting, and then the answer to `prespawn`.
    #[doc(alias = "Host_PreSpawn_f")]
    fn prespawn(&mut self, client: Entity, game: &Game<'_>) {
        self.share_news(game);
        self.send_stage(client, None, game);
        self.share_news(game);
        let seat = &mut self.seats[slot_of(client)];
        for message in self.signon.messages.iter().chain([&ServerMessage::SignonNum(2)]) {
            seat.outbox.post(message, self.protocol);
        }
        seat.stage = Stage::Prespawned;
        self.send_stage(client, Some(Signon::Prespawn), game);
    }

    /// All that comes after the mod's `PutClientInServer`.
    #[doc(alias = "Host_Spawn_f")]
    pub(crate) fn spawn(&mut self, client: Entity, game: &Game<'_>) {
        let mut messages = vec![ServerMessage::Time(game.time as f32)];
        messages.extend((0..=u8::MAX).zip(&self.seats).flat_map(|(slot, seat)| seat.row(slot)));
        messages.extend((0..LIGHT_STYLES).map(|style| ServerMessage::LightStyle {
            style: style as u8,
            pattern: game.light_styles.get(style).cloned().unwrap_or_default(),
        }));
        let &Globals { total_secrets, total_monsters, found_secrets, killed_monsters, .. } =
            game.vm.globals();
        let counts = [total_secrets, total_monsters, found_secrets, killed_monsters].map(truncate);
        let stats = (STAT_TOTAL_SECRETS..).zip(counts);
        messages.extend(stats.map(|(stat, value)| ServerMessage::UpdateStat { stat, value }));
        messages.push(ServerMessage::SetAngle(Angles(game.fields(client).angles.with_z(0.0))));
        let feedback = feedback(game.vm, client).into_iter().flatten();
        messages.extend(feedback.filter_map(|it| translate(&it, game.precache, self.protocol)));
        messages.extend([self.client_data(client, game), ServerMessage::SignonNum(3)]);

        self.outbox(client).discard_pending();
        self.post_all(client, &messages);
        self.seats[slot_of(client)].stage = Stage::Spawned;
        self.share_news(game);
        self.send_stage(client, Some(Signon::Spawn), game);
    }

    fn post_all(&mut self, client: Entity, messages: &[ServerMessage]) {
        let outbox = &mut self.seats[slot_of(client)].outbox;
        messages.iter().for_each(|message| outbox.post(message, self.protocol));
    }

    fn send_stage(&mut self, client: Entity, awaited: Option<Signon>, game: &Game<'_>) {
        let (look, protocol) = (game.clients[slot_of(client)].input.look, self.protocol);
        if !self.outbox(client).send_reliable(look, awaited, protocol) {
            self.omissions.insert("over 8 MiB of signon, which cut a client off");
        }
    }

    /// Comes before the mod's `ClientDisconnect`, which the client does not hear.
    pub(crate) fn dismiss(&mut self, client: Entity, game: &Game<'_>) {
        let seat = &mut self.seats[slot_of(client)];
        let look = game.clients[slot_of(client)].input.look;
        seat.outbox.interrupt(ServerMessage::Disconnect, look, self.protocol);
        seat.stage = Stage::Absent;
        if seat.outbox.is_remote() {
            seat.outbox.close();
        }
    }

    /// Empties the row of a client that has left on the others' scoreboards.
    pub(crate) fn clear_row(&mut self, client: Entity) {
        let seat = &mut self.seats[slot_of(client)];
        (seat.name, seat.frags) = (Vec::new(), STALE_FRAGS);
        let row = Seat::default().row(slot_of(client) as u8);
        row.iter().for_each(|message| self.post_to_each(message));
    }
}

impl Seat {
    fn row(&self, slot: u8) -> [ServerMessage; 3] {
        [
            ServerMessage::UpdateName { slot, name: self.name.clone() },
            ServerMessage::UpdateFrags { slot, frags: self.frags as i16 },
            ServerMessage::UpdateColors { slot, colours: self.colours },
        ]
    }
}
