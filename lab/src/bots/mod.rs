//! Players that need no script. They use only a player's keys and the engine's own fields, so they
//! play any mod.

mod bot;
mod route;
mod tally;

use bot::Bot;
use pegasus_server::{Action, Fields, Flags, Result, Server};
use pegasus_vm::Entity;
pub use tally::Tally;

/// How often bots choose an enemy and a route. They steer in every frame.
const THINKS_PER_SECOND: f64 = 10.0;
/// The game time at which the first bot joins: half a second after the level has settled. A real
/// client needs some frames to sign on, and mods count on their start-up thinks coming first.
const FIRST_JOIN: f64 = 1.7;

#[derive(Clone)]
pub(crate) struct Bots {
    bots: Vec<Bot>,
    pub(crate) tally: Tally,
    /// Seconds played, which unlike game time go on from level to level.
    clock: f64,
}

fn is_monster(fields: &Fields) -> bool {
    fields.flags.any(Flags::MONSTER) && is_mortal(fields)
}

fn is_mortal(fields: &Fields) -> bool {
    fields.health > 0.0 && fields.takedamage != 0.0
}

impl Bots {
    /// Bots for the server's last `count` slots.
    pub(crate) fn new(server: &Server, count: u32) -> Self {
        let options = server.options();
        let slots = options.clients.saturating_sub(count) + 1..=options.clients;
        let bot = |(index, slot)| Bot::new(Entity(slot), index, options.seed);
        Self { bots: (1..).zip(slots).map(bot).collect(), tally: Tally::default(), clock: 0.0 }
    }

    /// Adds what the bots do in the next frame.
    pub(crate) fn play(&mut self, server: &Server, actions: &mut Vec<(Entity, Action)>) -> Result {
        if self.clock == 0.0 && server.time() < FIRST_JOIN {
            return Ok(());
        }
        let before = self.clock;
        self.clock += 1.0 / server.options().fps;
        let thinks =
            (before * THINKS_PER_SECOND).floor() != (self.clock * THINKS_PER_SECOND).floor();
        if thinks {
            self.tally.update(server);
        }
        for bot in &mut self.bots {
            let client = bot.client;
            actions.extend(
                bot.play(server, self.clock, thinks)?.into_iter().map(|action| (client, action)),
            );
        }
        Ok(())
    }
}
