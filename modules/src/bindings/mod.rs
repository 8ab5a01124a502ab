//! The four modules as builtins of a pegasus server, through its public extension point.

mod arguments;
mod channel;
mod cost;
mod doors;
mod game;
mod loot;
mod looting;
mod players;
mod status_bar;
mod view;

pub use channel::Traffic;

use std::time::Duration;

use pegasus_server::{Builtin, Extension, Notice, Result, Server};
use pegasus_vm::Fault;

use crate::{Conditions, Module};
use arguments::Arguments;
use game::{Game, Seat};

/// The builtins, script verbs and `checkextension` names of all four modules.
///
/// Every client slot runs the client halves. A module sleeps until a mod or a script first uses it.
///
/// ```
/// use pegasus_modules::{Conditions, Modules};
///
/// let extensions = pegasus_server::Extensions::default().with(Modules::new(Conditions::default()));
/// assert!(extensions.builtins().any(|builtin| builtin == (820, "loot_load")));
/// ```
#[derive(Default)]
pub struct Modules {
    conditions: Conditions,
    game: Option<Box<Game>>,
}

impl Modules {
    /// Joins the halves by a link of this quality, seeded by the server's seed.
    pub fn new(conditions: Conditions) -> Self {
        Self { conditions, game: None }
    }

    /// What a module has sent so far, in both directions.
    pub fn traffic(&self, module: Module) -> Traffic {
        self.game
            .as_ref()
            .map(|game| game.down.traffic(module) + game.up.traffic(module))
            .unwrap_or_default()
    }

    /// The bytes that the status bars would have sent as rendered text at every update.
    pub fn rendered_bar_bytes(&self) -> u64 {
        self.game.as_ref().map_or(0, |game| game.rendered_bar_bytes)
    }
}

macro_rules! builtins {
    ($($module:ident { $($number:literal $name:ident)* })*) => {
        &[$($(Builtin::new($number, stringify!($name), |server| {
            server.charge(cost::BUILTIN);
            $module::$name(server).map_err(|fault| blame(stringify!($name), fault))
        }),)*)*]
    };
}

/// Names the builtin in a fault of its own. One from QuakeC that it called has a trace already.
fn blame(builtin: &str, fault: Fault) -> Fault {
    match fault.trace() {
        [] => Fault::new(format!("{builtin}: {}", fault.message())),
        _ => fault,
    }
}

impl Extension for Modules {
    const BUILTINS: &'static [Builtin] = builtins! {
        status_bar { 810 sbar_text 811 sbar_value 812 sbar_render 813 sbar_auto_id 814 sbar_bytes }
        loot {
            820 loot_load 821 loot_generate 822 loot_is_lootable 823 loot_begin 824 loot_count
            825 loot_item 826 loot_take 827 loot_take_all 828 loot_close 829 loot_viewing
            830 loot_credits 831 loot_owned 832 loot_sparkles 833 loot_spend 834 loot_consume
            835 loot_notice 836 loot_reach
        }
        doors {
            840 doors_configure 841 doors_seed 842 doors_state 843 doors_bind
            844 doors_client_state 845 doors_interval 846 doors_keep_period
        }
        players {
            850 players_register 851 players_drop 852 players_count 853 players_name
            854 players_notice 855 players_filter 856 players_timeout 857 players_silence
        }
    };

    const NAMES: &'static [&'static str] =
        &["PEGASUS_STATUSBAR", "PEGASUS_LOOT", "PEGASUS_DOORS", "PEGASUS_PLAYERLIST"];

    const VERBS: &'static [(&'static str, &'static str)] = &[
        ("rename", "NAME"),
        ("silent", "[0/1]"),
        ("kick", ""),
        ("open", "[CORPSE]"),
        ("take", "ITEM [CORPSE]"),
        ("takeall", "[CORPSE]"),
        ("close", ""),
    ];

    fn notify(server: &mut Server, notice: Notice<'_>) -> Result {
        match notice {
            Notice::Verb { client, verb, arguments } => game::obey(server, client, verb, arguments),
            _ if server.extension::<Self>().game.is_none() => Ok(()),
            Notice::FrameEnd => game::end_frame(server),
            Notice::LevelStart => with(server, |game, _| {
                game.start_level();
                Ok(())
            }),
            Notice::Joined(client) => with(server, |game, _| {
                game.connect(client);
                Ok(())
            }),
            Notice::Left(client) => with(server, |game, _| {
                game.disconnect(client);
                Ok(())
            }),
            Notice::Freed(entity) => with(server, |game, _| {
                game.forget(entity);
                Ok(())
            }),
            _ => Ok(()),
        }
    }
}

/// Lends out the modules' state beside the server, and then delivers what is due, so that a perfect
/// link shows a change at once. `work` must not run QuakeC or remove an entity.
fn with<T>(
    server: &mut Server,
    work: impl FnOnce(&mut Game, &mut Server) -> Result<T>,
) -> Result<T> {
    let modules = server.extension::<Modules>();
    let (conditions, game) = (modules.conditions, modules.game.take());
    let mut game = game.unwrap_or_else(|| Box::new(Game::new(server, conditions)));
    game.set_time(server.time());
    let result = work(&mut game, server).and_then(|value| game.deliver(server).map(|()| value));
    server.extension::<Modules>().game = Some(game);
    result
}

/// Reads the client halves of a builtin's first argument. An empty slot sees nothing.
fn read_seat<T: Default>(
    server: &mut Server,
    read: impl FnOnce(&Seat, &Server, Duration) -> T,
) -> Result<T> {
    let slot = server.slot(0)?;
    with(server, |game, server| {
        Ok(game.seats.get(&slot).map(|seat| read(seat, server, game.now)).unwrap_or_default())
    })
}
