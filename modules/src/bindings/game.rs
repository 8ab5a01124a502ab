//! Both halves of every module, the link between them, and their life from frame to frame.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use pegasus_server::{Action, Result, Server};
use pegasus_vm::{Entity, Fault};

use super::channel::Channel;
use super::doors::Doors;
use super::looting::Looting;
use super::status_bar::{Bar, IdFields};
use super::view::View;
use super::{Modules, cost, with};
use crate::{Conditions, DecodeError, Link, Module, Packet, Slot, doors, loot, players};

/// What belongs to one client, and dies with it.
pub(super) struct Seat {
    /// `None` until the mod uses it.
    pub(super) bar: Option<Bar>,
    pub(super) loot: loot::Client,
    /// Loot's notices, newest first.
    pub(super) chat: VecDeque<Vec<u8>>,
    pub(super) doors: doors::Client,
    pub(super) players: players::Client,
    pub(super) view: View,
}

/// Each use of the server's seed gets a stream of its own.
pub(super) enum Stream {
    Down,
    Up,
    Loot,
    Doors,
}

impl Stream {
    pub(super) fn seed(self, server: &Server) -> u64 {
        (self as u64) << 32 | u64::from(server.options().seed)
    }
}

pub(super) struct Game {
    /// Game time, but running on from level to level.
    pub(super) now: Duration,
    earlier_levels: Duration,
    /// The server's time as last given, and as converted, which is slow.
    level_time: (f64, Duration),
    /// No seat has a bar to update, or a heartbeat to send, before these times.
    pub(super) next_bar: Duration,
    pub(super) next_heartbeat: Duration,
    pub(super) down: Channel,
    pub(super) up: Channel,
    pub(super) seats: BTreeMap<Slot, Seat>,
    pub(super) id_fields: IdFields,
    pub(super) rendered_bar_bytes: u64,
    pub(super) loot: Looting,
    /// These two send by themselves, so they are `None` until used.
    pub(super) doors: Option<Doors>,
    pub(super) players: Option<players::Server>,
}

impl Game {
    pub(super) fn new(server: &Server, conditions: Conditions) -> Self {
        let channel = |stream: Stream| {
            Channel::new(Link::new(conditions, stream.seed(server)), server.options().events)
        };
        let mut game = Self {
            now: Duration::ZERO,
            earlier_levels: Duration::ZERO,
            level_time: (0.0, Duration::ZERO),
            next_bar: Duration::ZERO,
            next_heartbeat: Duration::ZERO,
            down: channel(Stream::Down),
            up: channel(Stream::Up),
            seats: BTreeMap::new(),
            id_fields: IdFields::new(server),
            rendered_bar_bytes: 0,
            loot: Looting::new(server),
            doors: None,
            players: None,
        };
        server.clients().for_each(|client| game.connect(client));
        game
    }

    pub(super) fn set_time(&mut self, time: f64) {
        if time != self.level_time.0 {
            // A saved game can hold any time.
            self.level_time =
                (time, Duration::try_from_secs_f64(time.min(1e12)).unwrap_or_default());
        }
        self.now = self.now.max(self.earlier_levels + self.level_time.1);
        self.down.link.set_time(self.now);
        self.up.link.set_time(self.now);
    }

    /// Clients keep their names and what they own. All else went with the last level.
    pub(super) fn start_level(&mut self) {
        self.earlier_levels = self.now.saturating_sub(Duration::from_secs(1));
        self.seats.values_mut().flat_map(|seat| &mut seat.bar).for_each(Bar::clear);
        self.loot.start_level(&mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.start_level(self.now.into()));
    }

    pub(super) fn connect(&mut self, client: Entity) {
        let slot = client.0 as Slot;
        // Those who stay through a change of level join again without having left.
        if self.seats.contains_key(&slot) {
            return;
        }
        self.forget(client);
        self.loot.server.connect(slot, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.server.connect(slot));
        self.players.iter_mut().for_each(|players| players.connect(slot, self.now));
        let seat = Seat {
            bar: None,
            loot: loot::Client::new(slot),
            chat: VecDeque::new(),
            doors: doors::Client::new(slot),
            players: players::Client::new(slot),
            view: View::default(),
        };
        self.seats.insert(slot, seat);
        self.next_heartbeat = Duration::ZERO;
        self.names_changed();
    }

    pub(super) fn disconnect(&mut self, client: Entity) {
        let slot = client.0 as Slot;
        self.seats.remove(&slot);
        self.loot.server.disconnect(slot, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.server.disconnect(slot));
        self.players.iter_mut().for_each(|list| list.disconnect(slot, players::Reason::Closed));
        self.down.disconnect(slot);
        self.up.disconnect(slot);
        self.names_changed();
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.loot.forget(entity, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.forget(entity));
    }

    fn names_changed(&mut self) {
        self.seats.values_mut().for_each(|seat| seat.view.stale = true);
    }

    /// Hands the clients what has reached them.
    #[inline]
    pub(super) fn deliver(&mut self, server: &mut Server) -> Result {
        if self.down.link.backlog() > 0 {
            self.hand_out(server)?;
        }
        self.down.report(server, "client")?;
        self.up.report(server, "server")
    }

    fn hand_out(&mut self, server: &Server) -> Result {
        while let Some(Packet { client, bytes }) = self.down.link.receive() {
            server.charge(cost::MESSAGE + bytes.len() * cost::BYTE);
            let Some(seat) = self.seats.get_mut(&client) else { continue };
            seat.view.stale = true;
            match (Module::of(&bytes), &mut seat.bar) {
                (Some(Module::StatusBar), Some(bar)) => bar.client.receive(&bytes),
                (Some(Module::Loot), _) => seat
                    .loot
                    .receive(&bytes)
                    .map(|notice| notice.iter().for_each(|it| seat.hear(server, it))),
                (Some(Module::Doors), _) => {
                    seat.doors.receive(&bytes, self.now.into(), &mut self.up)
                }
                _ => seat.players.receive(&bytes, self.now),
            }
            .map_err(garbled)?;
        }
        Ok(())
    }

    /// Hands the server what has reached it, up to a loot request that QuakeC should hear of.
    fn serve(&mut self, server: &mut Server) -> Result<Option<(Entity, loot::Outcome)>> {
        while let Some(Packet { client, bytes }) = self.up.link.receive() {
            let entity = Entity(client.into());
            match (Module::of(&bytes), &mut self.doors, &mut self.players) {
                (Some(Module::Doors), Some(doors), _) => {
                    doors.server.receive(client, &bytes).map_err(garbled)?;
                }
                (Some(Module::Players), _, Some(players)) => {
                    let name = players.receive(client, &bytes, self.now, &mut self.down);
                    if let Some(name) = name.map_err(garbled)? {
                        server.rename(entity, &name)?;
                    }
                }
                _ => {
                    let outcome = self.loot.receive(server, client, &bytes, &mut self.down);
                    return Ok(Some((entity, outcome.map_err(garbled)?)));
                }
            }
        }
        Ok(None)
    }
}

fn garbled(error: DecodeError) -> Fault {
    Fault::new(format!("the halves of a module disagree: {error}"))
}

fn serve_requests(server: &mut Server) -> Result {
    while let Some((looter, outcome)) = with(server, Game::serve)? {
        super::loot::tell_mod(server, looter, outcome)?;
    }
    Ok(())
}

pub(super) fn end_frame(server: &mut Server) -> Result {
    let game = &server.extension::<Modules>().game;
    if game.as_ref().is_some_and(|game| game.up.link.backlog() + game.down.link.backlog() > 0) {
        serve_requests(server)?;
    }
    let timed_out = with(server, |game, server| {
        super::status_bar::update(game, server)?;
        game.loot.update(server, &mut game.down)?;
        if let Some(doors) = &mut game.doors {
            doors.update(server, game.now.into(), &mut game.down)?;
        }
        Ok(super::players::update(game))
    })?;
    for client in timed_out {
        server.act(Entity(client.into()), &Action::Leave)?;
    }
    if server.options().events {
        with(server, super::view::report)?;
    }
    Ok(())
}

/// Does what an input script says that a client does.
pub(super) fn obey(server: &mut Server, client: Entity, verb: &str, words: &[Vec<u8>]) -> Result {
    let slot = client.0 as Slot;
    match verb {
        "kick" => super::players::drop_client(server, slot, players::Reason::Kicked),
        "rename" | "silent" => {
            with(server, |game, _| super::players::obey(game, slot, verb, words))
        }
        _ => with(server, |game, server| super::loot::obey(game, server, slot, verb, words)),
    }?;
    serve_requests(server)
}
