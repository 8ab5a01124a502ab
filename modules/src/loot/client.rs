//! What a player sees of loot: sparkles, the panel, the inventory and notices.

use std::collections::BTreeMap;

use super::{Entity, Message, Refusal, Request};
use crate::{DecodeError, Delivery, Slot, Transport};

/// A line for the chat. It never changes what a client owns: replication alone does that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// This looter opened a corpse and got these credits. It is also the cue for the animation.
    Began(Entity, u32),
    /// This looter took this item.
    Took(Entity, String),
    /// This client's request was refused.
    Refused(Refusal),
}

impl Notice {
    /// The notice in English, with `name` giving a looter's name.
    pub fn text(&self, name: impl FnOnce(Entity) -> Vec<u8>) -> Vec<u8> {
        let named =
            |looter, deed: &[u8], object: &str| [&name(looter), deed, object.as_bytes()].concat();
        match self {
            Self::Began(looter, 0) => named(*looter, b" is looting", ""),
            Self::Began(looter, 1) => named(*looter, b" looted ", "1 credit"),
            Self::Began(looter, credits) => {
                named(*looter, b" looted ", &format!("{credits} credits"))
            }
            Self::Took(looter, item) => named(*looter, b" took ", item),
            Self::Refused(why) => format!("Cannot loot: {why}").into(),
        }
    }
}

#[derive(Clone, Debug)]
struct Corpse {
    items: Vec<String>,
    at_rest: bool,
}

/// A client's half of loot.
#[derive(Clone, Debug)]
pub struct Client {
    slot: Slot,
    corpses: BTreeMap<Entity, Corpse>,
    panel: Option<Entity>,
    credits: u64,
    stacks: BTreeMap<String, u64>,
}

impl Client {
    /// A client that owns nothing and knows of no corpse.
    pub fn new(slot: Slot) -> Self {
        Self { slot, corpses: BTreeMap::new(), panel: None, credits: 0, stacks: BTreeMap::new() }
    }

    /// Applies one message from the server, and gives the notice that it brought, if any. A bad
    /// message changes nothing.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Option<Notice>, DecodeError> {
        Message::decode(bytes).map(|message| self.apply(message))
    }

    fn apply(&mut self, message: Message) -> Option<Notice> {
        match message {
            Message::Corpse { corpse, credits: 0, items, .. } if items.is_empty() => {
                self.corpses.remove(&corpse);
                self.panel.take_if(|open| *open == corpse);
            }
            Message::Corpse { corpse, at_rest, items, .. } => {
                self.corpses.insert(corpse, Corpse { items, at_rest });
            }
            Message::Credits { total } => self.credits = total,
            Message::Stack { item, count: 0 } => _ = self.stacks.remove(&item),
            Message::Stack { item, count } => _ = self.stacks.insert(item, count),
            Message::Closed {} => self.panel = None,
            Message::Began { looter, corpse, credits } => {
                if looter == Entity::from(self.slot) {
                    self.panel = self.corpses.contains_key(&corpse).then_some(corpse);
                }
                return Some(Notice::Began(looter, credits));
            }
            Message::Took { looter, item } => return Some(Notice::Took(looter, item)),
            Message::Refused { why } => return Some(Notice::Refused(why)),
        }
        None
    }

    /// Asks to open a corpse.
    pub fn open(&self, corpse: Entity, out: &mut impl Transport) {
        self.ask(Request::Open { corpse }, out);
    }

    /// Asks for one item from a corpse.
    pub fn take(&self, corpse: Entity, item: &str, out: &mut impl Transport) {
        self.ask(Request::Take { corpse, item: item.to_owned() }, out);
    }

    /// Asks for every item on a corpse.
    pub fn take_all(&self, corpse: Entity, out: &mut impl Transport) {
        self.ask(Request::TakeAll { corpse }, out);
    }

    /// Closes the panel, and tells the server.
    pub fn close(&mut self, out: &mut impl Transport) {
        self.panel = None;
        self.ask(Request::Close {}, out);
    }

    fn ask(&self, request: Request, out: &mut impl Transport) {
        out.send(self.slot, Delivery::Reliable, &request.encode());
    }

    /// The corpse whose panel is open, and the items in it.
    pub fn panel(&self) -> Option<(Entity, &[String])> {
        let corpse = self.panel?;
        Some((corpse, &self.corpses.get(&corpse)?.items))
    }

    /// The corpses that are lootable and have finished dying.
    pub fn sparkles(&self) -> impl Iterator<Item = Entity> {
        self.corpses.iter().filter(|(_, state)| state.at_rest).map(|(&corpse, _)| corpse)
    }

    /// This client's credits.
    pub fn credits(&self) -> u64 {
        self.credits
    }

    /// This client's items, each with the size of its stack.
    pub fn inventory(&self) -> impl Iterator<Item = (&str, u64)> {
        self.stacks.iter().map(|(item, &count)| (&item[..], count))
    }
}
