//! Corpses that hold credits and items, rolled from a spreadsheet, and first come, first served.
//!
//! The design is Devon Winter's, from "Teh Ph4t L3wtz". Every corpse is replicated to every client,
//! so an open panel follows what others take and closes by itself when nothing is left.
//!
//! ```
//! use pegasus_modules::{Link, loot::{Client, Dice, Server, Tables}};
//!
//! let tables = Tables::parse(b"table,base_credit,credit_spread,item,rate\nogre,50,0,axe,100%")?;
//! let (mut server, mut client, mut link) = (Server::default(), Client::new(1), Link::default());
//! server.connect(1, &mut link);
//!
//! let (player, ogre) = (1, 20);
//! server.fill(ogre, tables.get("ogre").unwrap().roll(&mut Dice::new(7)), &mut link);
//! assert_eq!(server.begin(player, ogre, &mut link), Ok(50));
//!
//! while let Some(packet) = link.receive() {
//!     client.receive(&packet.bytes)?;
//! }
//! assert_eq!((client.credits(), client.panel()), (50, Some((ogre, &["axe".to_owned()][..]))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod client;
mod notes;
mod odds;
mod parse;
mod server;
mod sheet;
mod table;

pub use client::{Client, Notice};
pub use odds::{ItemOdds, Simulation};
pub use server::{Outcome, Server};
pub use sheet::TableError;
pub use table::{Dice, Table, Tables};

use crate::wire::{byte_enum, messages};

/// The engine's number for a corpse or a looter. A client loots as the entity with its slot's number.
pub type Entity = u32;

/// What a corpse holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loot {
    /// They go to the first looter who opens the corpse.
    pub credits: u32,
    /// One entry for each item, so a name may stand twice.
    pub items: Vec<String>,
}

impl Loot {
    /// Whether there is nothing to take.
    pub fn is_empty(&self) -> bool {
        self.credits == 0 && self.items.is_empty()
    }
}

/// Why a looter got nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The corpse is gone or empty, or never was one.
    #[error("there is nothing to loot")]
    NotLootable,
    /// The corpse is too far away.
    #[error("the corpse is out of reach")]
    OutOfReach,
    /// The corpse does not hold the item, or no longer does.
    #[error("the item is not there")]
    NoSuchItem,
}
byte_enum!(Refusal, "refusal", [NotLootable, OutOfReach, NoSuchItem]);

messages! {
    enum Message {
        /// A corpse with no credits and no items is no longer lootable.
        0x20 => Corpse { corpse: Entity, at_rest: bool, credits: u32, items: Vec<String> },
        0x21 => Credits { total: u64 },
        0x22 => Stack { item: String, count: u64 },
        0x23 => Began { looter: Entity, corpse: Entity, credits: u32 },
        0x24 => Took { looter: Entity, item: String },
        0x25 => Closed {},
        0x26 => Refused { why: Refusal },
    }
}

messages! {
    enum Request {
        0x28 => Open { corpse: Entity },
        0x29 => Take { corpse: Entity, item: String },
        0x2a => TakeAll { corpse: Entity },
        0x2b => Close {},
    }
}
