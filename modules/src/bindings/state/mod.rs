//! Both halves of every module and the link between them. It is plain data that knows no server,
//! so a snapshot holds a clone of it.

mod channel;
mod client;
mod doors;
mod loot;

pub use channel::Traffic;
pub(crate) use channel::{Channel, Logged, MAX_BACKLOG};
pub(crate) use client::{Bar, Client};
pub(crate) use doors::{Door, Doors};
pub(crate) use loot::{Life, Looting};

use std::collections::BTreeMap;
use std::time::Duration;

use pegasus_vm::Entity;

use crate::{Conditions, Link, Module, Slot, players};

pub(crate) const MAX_FILTER_WORDS: usize = 4096;

/// The builtins, script verbs and `checkextension` names of all four modules.
///
/// Every client slot runs the client halves. A module sleeps until a mod or a script first uses it.
/// Clones are independent, but share the loot tables, which never change.
///
/// ```
/// use pegasus_modules::{Conditions, Modules};
///
/// let extensions = pegasus_server::Extensions::default().with(Modules::new(Conditions::default()));
/// assert!(extensions.builtins().any(|builtin| builtin == (820, "loot_load")));
/// ```
#[derive(Clone, Default)]
pub struct Modules {
    pub(crate) conditions: Conditions,
    /// `None` until first used.
    pub(crate) state: Option<Box<State>>,
}

impl Modules {
    /// Joins the halves by a link of this quality, seeded by the server's seed.
    pub fn new(conditions: Conditions) -> Self {
        Self { conditions, state: None }
    }

    /// What a module has sent so far, in both directions.
    pub fn traffic(&self, module: Module) -> Traffic {
        let state = self.state.as_ref();
        state.map(|state| state.down.traffic(module) + state.up.traffic(module)).unwrap_or_default()
    }

    /// The bytes that the status bars would have sent as rendered text at every update.
    pub fn rendered_bar_bytes(&self) -> u64 {
        self.state.as_ref().map_or(0, |state| state.rendered_bar_bytes)
    }
}

/// The offsets of the fields that a mod may define for the modules to read.
#[derive(Clone, Copy)]
pub(crate) struct ModFields {
    pub(crate) loot_table: Option<u16>,
    pub(crate) medic: Option<u16>,
    pub(crate) max_armor: Option<u16>,
}

/// Each use of the server's seed gets a stream of random numbers of its own.
enum Stream {
    Down,
    Up,
    Loot,
    Doors,
}

impl Stream {
    fn seed(self, server_seed: u32) -> u64 {
        (self as u64) << 32 | u64::from(server_seed)
    }
}

#[derive(Clone)]
pub(crate) struct State {
    seed: u32,
    pub(crate) fields: ModFields,
    /// Game time, but running on from level to level.
    pub(crate) now: Duration,
    pub(crate) earlier_levels: Duration,
    /// The server's time as last given, and as a `Duration`: the conversion is slow.
    level_time: (f64, Duration),
    /// No client has a bar to update, or a heartbeat to send, before these times.
    pub(crate) next_bar: Duration,
    pub(crate) next_heartbeat: Duration,
    /// From the server to the clients.
    pub(crate) down: Channel,
    /// From the clients to the server.
    pub(crate) up: Channel,
    pub(crate) clients: BTreeMap<Slot, Client>,
    pub(crate) rendered_bar_bytes: u64,
    pub(crate) loot: Looting,
    /// These two send by themselves, so they are `None` until used.
    pub(crate) doors: Option<Doors>,
    pub(crate) players: Option<players::Server>,
}

impl State {
    pub(crate) fn new(conditions: Conditions, seed: u32, logged: bool, fields: ModFields) -> Self {
        let channel =
            |stream: Stream| Channel::new(Link::new(conditions, stream.seed(seed)), logged);
        Self {
            seed,
            fields,
            now: Duration::ZERO,
            earlier_levels: Duration::ZERO,
            level_time: (0.0, Duration::ZERO),
            next_bar: Duration::ZERO,
            next_heartbeat: Duration::ZERO,
            down: channel(Stream::Down),
            up: channel(Stream::Up),
            clients: BTreeMap::new(),
            rendered_bar_bytes: 0,
            loot: Looting::new(Stream::Loot.seed(seed)),
            doors: None,
            players: None,
        }
    }

    pub(crate) fn set_time(&mut self, time: f64) {
        if time != self.level_time.0 {
            // A saved game can hold any time.
            let converted = Duration::try_from_secs_f64(time.min(1e12)).unwrap_or_default();
            self.level_time = (time, converted);
        }
        self.now = self.now.max(self.earlier_levels + self.level_time.1);
        self.down.link.set_time(self.now);
        self.up.link.set_time(self.now);
    }

    /// The doors, which start at their first use.
    pub(crate) fn wake_doors(&mut self) -> &mut Doors {
        self.doors.get_or_insert_with(|| {
            let mut doors = Doors::new(Stream::Doors.seed(self.seed), self.now.into());
            self.clients.keys().for_each(|&slot| doors.server.connect(slot));
            doors
        })
    }

    /// The player list, which starts at its first use, and the channel on which it sends.
    pub(crate) fn wake_players(&mut self) -> (&mut players::Server, &mut Channel) {
        let list = self.players.get_or_insert_with(|| {
            let mut list = players::Server::default();
            self.clients.keys().for_each(|&slot| list.connect(slot, self.now));
            list
        });
        (list, &mut self.down)
    }

    /// Clients keep their names and what they own. All else went with the last level.
    pub(crate) fn start_level(&mut self) {
        self.earlier_levels = self.now.saturating_sub(Duration::from_secs(1));
        self.clients.values_mut().flat_map(|client| &mut client.bar).for_each(Bar::clear);
        self.loot.start_level(&mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.start_level(self.now.into()));
    }

    pub(crate) fn connect(&mut self, client: Entity) {
        let slot = client.0 as Slot;
        // Those who stay through a change of level join again without having left.
        if self.clients.contains_key(&slot) {
            return;
        }
        self.forget(client);
        self.loot.server.connect(slot, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.server.connect(slot));
        self.players.iter_mut().for_each(|players| players.connect(slot, self.now));
        self.clients.insert(slot, Client::new(slot));
        self.next_heartbeat = Duration::ZERO;
        self.names_changed();
    }

    pub(crate) fn disconnect(&mut self, client: Entity) {
        let slot = client.0 as Slot;
        self.clients.remove(&slot);
        self.loot.server.disconnect(slot, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.server.disconnect(slot));
        self.players.iter_mut().for_each(|list| list.disconnect(slot, players::Reason::Closed));
        self.down.disconnect(slot);
        self.up.disconnect(slot);
        self.names_changed();
    }

    /// Drops what belonged to an entity that was removed.
    pub(crate) fn forget(&mut self, entity: Entity) {
        self.loot.forget(entity, &mut self.down);
        self.doors.iter_mut().for_each(|doors| doors.forget(entity));
    }

    /// Stops or resumes a client's sending, to try a timeout.
    pub(crate) fn silence(&mut self, slot: Slot, on: bool) {
        if on && self.clients.contains_key(&slot) {
            self.up.silent.insert(slot);
        } else {
            self.up.silent.remove(&slot);
        }
    }

    fn names_changed(&mut self) {
        self.clients.values_mut().for_each(|client| client.view.stale = true);
    }
}

/// Snapshots hold the modules, and move between threads.
const _: () = {
    const fn fits_a_snapshot<T: Clone + Send + Sync>() {}
    fits_a_snapshot::<Modules>();
};
