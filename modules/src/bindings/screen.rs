//! What one client's halves of the modules show, for whoever draws them.

use std::time::Duration;

use pegasus_server::Server;
use pegasus_vm::Entity;

use super::rules::loot::distance;
use super::rules::render_bar;
use super::state::{Bar, Client, Modules, State};
use crate::Slot;

/// Corpses further off than this are left out.
const SPARKLE_RANGE: f32 = 1024.0;

/// One client's view of the modules, from frame to frame. Reading it never changes the game.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Screen {
    /// The status bar's two lines.
    pub bar: [Vec<u8>; 2],
    /// The corpse whose panel is open, and its items.
    pub panel: Option<(Entity, Vec<String>)>,
    /// The corpses nearby that sparkle, nearest first, with their distances from the eye.
    pub sparkles: Vec<(Entity, f32)>,
    /// What loot and the player list have announced since the last update.
    pub notices: Vec<Vec<u8>>,
    /// The doors that this client has otherwise than the server, each with its model's index if
    /// the client has it closed.
    pub doors: Vec<(Entity, Option<u16>)>,
    /// Whether the client is in the player list.
    pub is_listed: bool,
    /// The silence that the player list allows, if the mod uses it.
    pub timeout: Option<Duration>,
    /// `None` for the dead.
    reach: Option<f32>,
    /// How many notices the client had had from loot, and from the player list.
    heard: [usize; 2],
}

impl Screen {
    /// Whether the mod or a script has used any module. Panics unless [`Modules`] is installed.
    pub fn is_in_use(server: &Server) -> bool {
        server.extension_ref::<Modules>().state.is_some()
    }

    /// Reads what `client` sees now.
    pub fn update(&mut self, server: &Server, client: Entity) {
        let state = server.extension_ref::<Modules>().state.as_deref();
        let halves = state.and_then(|state| Some((state, state.clients.get(&(client.0 as Slot))?)));
        let Some((state, halves)) = halves else { return *self = Self::default() };
        self.bar = Bar::LINES.map(|line| render_bar(server, halves, line));
        self.panel = halves.loot.panel().map(|(corpse, items)| (Entity(corpse), items.to_vec()));
        let corpses = halves.loot.sparkles().map(Entity).filter(|&corpse| server.is_live(corpse));
        let corpses = corpses.map(|corpse| (corpse, distance(server, client, corpse)));
        self.sparkles = corpses.filter(|&(_, distance)| distance <= SPARKLE_RANGE).collect();
        self.sparkles.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.reach = (server.entity(client).deadflag == 0.0).then_some(state.loot.reach);
        self.is_listed = halves.players.name(client.0 as Slot).is_some();
        self.timeout = state.players.as_ref().map(|list| list.timeout);
        self.update_notices(state, halves);
        self.update_doors(state, halves);
    }

    /// The sparkling corpses that the client could open, nearest first.
    pub fn in_reach(&self) -> impl Iterator<Item = Entity> {
        let near = self.sparkles.iter().take_while(|&&(_, distance)| Some(distance) <= self.reach);
        near.map(|&(corpse, _)| corpse)
    }

    fn update_notices(&mut self, state: &State, halves: &Client) {
        let heard = [halves.chat_count, halves.players.notice_count];
        let [chat, feed] = [0, 1].map(|kind| heard[kind].saturating_sub(self.heard[kind]));
        self.heard = heard;
        let old = halves.players.notices(state.now).count().saturating_sub(feed);
        let feed = halves.players.notices(state.now).skip(old).map(|notice| notice.text());
        self.notices = feed.chain(halves.chat.iter().take(chat).rev().cloned()).collect();
    }

    fn update_doors(&mut self, state: &State, halves: &Client) {
        self.doors.clear();
        let Some(doors) = &state.doors else { return };
        let seen = halves.doors.state(state.now.into());
        let wrong = seen ^ doors.server.state(state.now.into());
        for door in doors.bound.iter().filter(|door| wrong >> door.bit & 1 != 0) {
            let closed = door.model.filter(|_| seen >> door.bit & 1 != 0);
            self.doors.push((door.entity, closed.map(|(_, index)| index as u16)));
        }
    }
}
