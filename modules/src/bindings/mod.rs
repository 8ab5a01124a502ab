//! The four modules as builtins of a pegasus server, through its public extension point.
//!
//! Each room uses only those above it:
//!
//! | room | job |
//! |---|---|
//! | `state` | both halves of every module and the link between them, as data that can be cloned |
//! | `rules` | what the modules read from the world and do to it, frame by frame |
//! | `builtins`, `verbs` | what QuakeC and input scripts can ask for |
//! | `save` | the state in a saved game |
//! | `screen` | what a client's halves show, for whoever draws them |

mod builtins;
mod cost;
mod rules;
mod save;
mod screen;
mod state;
mod verbs;

pub use screen::Screen;
pub use state::{Modules, Traffic};

use pegasus_server::{Builtin, Extension, ExtensionState, Notice, Result, Server};
use pegasus_vm::{Entity, Fault};

macro_rules! builtins {
    ($($module:ident { $($number:literal $name:ident)* })*) => {
        &[$($(Builtin::new($number, stringify!($name), |server| {
            server.charge(cost::BUILTIN);
            builtins::$module::$name(server).map_err(|fault| blame(stringify!($name), fault))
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
        ("timeout", ""),
        ("open", "[CORPSE]"),
        ("take", "ITEM [CORPSE]"),
        ("takeall", "[CORPSE]"),
        ("close", ""),
    ];

    const SAVED_AS: &'static str = "modules";

    fn save(server: &Server) -> Vec<Vec<u8>> {
        save::save(server)
    }

    fn load(
        server: &mut Server,
        record: &[u8],
        renumber: &dyn Fn(u32) -> Option<Entity>,
    ) -> Result {
        save::load(server, record, renumber)
    }

    fn snapshot(&self) -> Option<ExtensionState> {
        Some(ExtensionState::of(self))
    }

    fn notify(server: &mut Server, notice: Notice<'_>) -> Result {
        match notice {
            Notice::Verb { client, verb, arguments } => verbs::run(server, client, verb, arguments),
            _ if server.extension::<Self>().state.is_none() => Ok(()),
            Notice::FrameEnd => rules::end_frame(server),
            Notice::LevelStart => rules::change(server, |state| state.start_level()),
            Notice::Joined(client) => rules::change(server, |state| state.connect(client)),
            Notice::Left(client) => rules::change(server, |state| state.disconnect(client)),
            Notice::Freed(entity) => rules::change(server, |state| state.forget(entity)),
            _ => Ok(()),
        }
    }
}
