//! The server's half of loot: what each corpse holds, and what each looter owns.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entity, Loot, Message, Refusal, Request};
use crate::{DecodeError, Delivery, Slot, Transport};

/// What came of a client's request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It opened this corpse, and got its credits.
    Began(Entity),
    /// It took these items.
    Took(Vec<String>),
    /// It closed its panel.
    Closed,
    /// It got nothing, and has been told why.
    Refused(Refusal),
}

#[derive(Clone, Debug)]
struct Corpse {
    loot: Loot,
    at_rest: bool,
}

impl Corpse {
    fn message(&self, corpse: Entity) -> Message {
        let Loot { credits, items } = self.loot.clone();
        Message::Corpse { corpse, at_rest: self.at_rest, credits, items }
    }
}

#[derive(Clone, Debug, Default)]
struct Owner {
    credits: u64,
    stacks: BTreeMap<String, u64>,
    viewing: Option<Entity>,
}

/// The server's half of loot. It trusts its caller, and checks only what clients ask for.
#[derive(Clone, Debug, Default)]
pub struct Server {
    /// Only those that still hold something.
    corpses: BTreeMap<Entity, Corpse>,
    owners: BTreeMap<Entity, Owner>,
    clients: BTreeSet<Slot>,
    /// The items on corpses plus the stacks of owners.
    held: usize,
}

impl Server {
    /// The limit on the items on corpses plus the stacks of owners. See
    /// [`held_beside`](Self::held_beside).
    pub const MAX_HELD: usize = 100_000;

    /// Adds a client that owns nothing, and tells it of every lootable corpse.
    pub fn connect(&mut self, client: Slot, out: &mut impl Transport) {
        self.forget_owner(client.into());
        self.clients.insert(client);
        for (&corpse, state) in &self.corpses {
            self.tell(client.into(), state.message(corpse), out);
        }
    }

    /// Forgets a client and all that it owned. Gives what was left on its body.
    pub fn disconnect(&mut self, client: Slot, out: &mut impl Transport) -> Loot {
        self.clients.remove(&client);
        self.remove(client.into(), out)
    }

    /// Forgets an entity that has left the world, and all that it owned unless it is a client.
    /// Gives what was left on it.
    pub fn remove(&mut self, entity: Entity, out: &mut impl Transport) -> Loot {
        if self.client_of(entity).is_none() {
            self.forget_owner(entity);
        }
        self.fill(entity, Loot::default(), out)
    }

    /// Forgets every corpse, and every owner but the clients, as at a change of level.
    pub fn clear_level(&mut self, out: &mut impl Transport) {
        while let Some(&corpse) = self.corpses.keys().next() {
            self.fill(corpse, Loot::default(), out);
        }
        let is_client = |slot| self.clients.contains(&slot);
        self.owners.retain(|&owner, _| Slot::try_from(owner).is_ok_and(is_client));
        self.held = self.owners.values().map(|owner| owner.stacks.len()).sum();
    }

    /// Puts `loot` on a corpse, and gives what it held before. Panels on the old loot close.
    pub fn fill(&mut self, corpse: Entity, loot: Loot, out: &mut impl Transport) -> Loot {
        let held = self.corpses.get_mut(&corpse).map(|state| std::mem::take(&mut state.loot));
        let held = held.unwrap_or_default();
        self.held = self.held - held.items.len() + loot.items.len();
        self.replicate(corpse, out);
        if !loot.is_empty() {
            self.corpses.insert(corpse, Corpse { loot, at_rest: false });
            self.replicate(corpse, out);
        }
        held
    }

    /// Asks of each lootable corpse whether its death animation is over, as only then it sparkles.
    pub fn update(&mut self, at_rest: impl Fn(Entity) -> bool, out: &mut impl Transport) {
        for (&corpse, state) in &mut self.corpses {
            if state.at_rest != at_rest(corpse) {
                state.at_rest = !state.at_rest;
                broadcast(&self.clients, state.message(corpse), out);
            }
        }
    }

    /// Every lootable corpse, with whether its death animation is over.
    pub fn corpses(&self) -> impl Iterator<Item = (Entity, bool)> {
        self.corpses.iter().map(|(&corpse, state)| (corpse, state.at_rest))
    }

    /// [`update`](Self::update) for one corpse.
    pub fn set_at_rest(&mut self, corpse: Entity, at_rest: bool, out: &mut impl Transport) {
        if let Some(state) = self.corpses.get_mut(&corpse).filter(|state| state.at_rest != at_rest)
        {
            state.at_rest = at_rest;
            broadcast(&self.clients, state.message(corpse), out);
        }
    }

    /// What a corpse holds, if it is lootable.
    pub fn loot(&self, corpse: Entity) -> Option<&Loot> {
        self.corpses.get(&corpse).map(|state| &state.loot)
    }

    /// What is held, less what a [`fill`](Self::fill) of this corpse would replace. Nothing but a
    /// fill adds to it.
    pub fn held_beside(&self, corpse: Entity) -> usize {
        self.held - self.loot(corpse).map_or(0, |loot| loot.items.len())
    }

    /// How many corpses and owners there are: the most that one call looks at.
    pub fn records(&self) -> usize {
        self.corpses.len() + self.owners.len()
    }

    /// Gives the looter the corpse's credits and opens its panel. Returns the credits.
    pub fn begin(
        &mut self,
        looter: Entity,
        corpse: Entity,
        out: &mut impl Transport,
    ) -> Result<u32, Refusal> {
        let credits = std::mem::take(&mut self.loot_mut(corpse)?.credits);
        let owner = self.owners.entry(looter).or_default();
        owner.viewing = Some(corpse);
        owner.credits += u64::from(credits);
        if credits > 0 {
            let total = owner.credits;
            self.replicate(corpse, out);
            self.tell(looter, Message::Credits { total }, out);
        }
        broadcast(&self.clients, Message::Began { looter, corpse, credits }, out);
        Ok(credits)
    }

    /// Moves one item from a corpse to the looter's stack of it.
    pub fn take(
        &mut self,
        looter: Entity,
        corpse: Entity,
        item: &str,
        out: &mut impl Transport,
    ) -> Result<(), Refusal> {
        let items = &mut self.loot_mut(corpse)?.items;
        items.remove(items.iter().position(|held| held == item).ok_or(Refusal::NoSuchItem)?);
        self.held -= 1;
        self.replicate(corpse, out);
        self.grant(looter, item, out);
        Ok(())
    }

    /// Moves every item from a corpse to the looter, and returns them.
    pub fn take_all(
        &mut self,
        looter: Entity,
        corpse: Entity,
        out: &mut impl Transport,
    ) -> Result<Vec<String>, Refusal> {
        let items = std::mem::take(&mut self.loot_mut(corpse)?.items);
        self.held -= items.len();
        if !items.is_empty() {
            self.replicate(corpse, out);
        }
        items.iter().for_each(|item| self.grant(looter, item, out));
        Ok(items)
    }

    /// Closes the looter's panel.
    pub fn close(&mut self, looter: Entity, out: &mut impl Transport) {
        if self.owners.get_mut(&looter).and_then(|owner| owner.viewing.take()).is_some() {
            self.tell(looter, Message::Closed {}, out);
        }
    }

    /// Carries out a client's request, if the corpse is lootable, `in_reach` of the client, and
    /// holds what is asked for.
    pub fn receive(
        &mut self,
        client: Slot,
        bytes: &[u8],
        in_reach: impl Fn(Entity) -> bool,
        out: &mut impl Transport,
    ) -> Result<Outcome, DecodeError> {
        let looter = client.into();
        let result = match Request::decode(bytes)? {
            Request::Open { corpse }
            | Request::Take { corpse, .. }
            | Request::TakeAll { corpse }
                if self.corpses.contains_key(&corpse) && !in_reach(corpse) =>
            {
                Err(Refusal::OutOfReach)
            }
            Request::Open { corpse } => {
                self.begin(looter, corpse, out).map(|_| Outcome::Began(corpse))
            }
            Request::Take { corpse, item } => {
                self.take(looter, corpse, &item, out).map(|()| Outcome::Took(vec![item]))
            }
            Request::TakeAll { corpse } => self.take_all(looter, corpse, out).map(Outcome::Took),
            Request::Close {} => {
                self.close(looter, out);
                Ok(Outcome::Closed)
            }
        };
        Ok(result.unwrap_or_else(|why| {
            self.tell(looter, Message::Refused { why }, out);
            Outcome::Refused(why)
        }))
    }

    /// The corpse that a looter has open.
    pub fn viewing(&self, looter: Entity) -> Option<Entity> {
        self.owners.get(&looter)?.viewing
    }

    /// The credits that an entity owns.
    pub fn credits(&self, owner: Entity) -> u64 {
        self.owners.get(&owner).map_or(0, |owner| owner.credits)
    }

    /// How many of an item an entity owns.
    pub fn owned(&self, owner: Entity, item: &str) -> u64 {
        self.owners.get(&owner).and_then(|owner| owner.stacks.get(item)).copied().unwrap_or(0)
    }

    /// Takes credits from their owner. With too few, it changes nothing and returns false.
    pub fn spend(&mut self, owner: Entity, credits: u64, out: &mut impl Transport) -> bool {
        let Some(total) = self.credits(owner).checked_sub(credits) else { return false };
        self.set_credits(owner, total, out);
        true
    }

    pub(crate) fn set_credits(&mut self, owner: Entity, total: u64, out: &mut impl Transport) {
        self.owners.entry(owner).or_default().credits = total;
        self.tell(owner, Message::Credits { total }, out);
    }

    /// Everyone who has looted, with the size of each of their stacks.
    #[cfg(feature = "server")]
    pub(crate) fn owners(&self) -> impl Iterator<Item = (Entity, &BTreeMap<String, u64>)> {
        self.owners.iter().map(|(&entity, owner)| (entity, &owner.stacks))
    }

    /// Takes items from their owner. With too few, it changes nothing and returns false.
    pub fn consume(
        &mut self,
        owner: Entity,
        item: &str,
        count: u64,
        out: &mut impl Transport,
    ) -> bool {
        let Some(left) = self.owned(owner, item).checked_sub(count) else { return false };
        if count > 0 {
            self.set_stack(owner, item, left, out);
        }
        true
    }

    fn loot_mut(&mut self, corpse: Entity) -> Result<&mut Loot, Refusal> {
        self.corpses.get_mut(&corpse).map(|state| &mut state.loot).ok_or(Refusal::NotLootable)
    }

    fn forget_owner(&mut self, owner: Entity) {
        self.held -= self.owners.remove(&owner).map_or(0, |owner| owner.stacks.len());
    }

    fn grant(&mut self, looter: Entity, item: &str, out: &mut impl Transport) {
        self.set_stack(looter, item, self.owned(looter, item) + 1, out);
        broadcast(&self.clients, Message::Took { looter, item: item.to_owned() }, out);
    }

    pub(crate) fn set_stack(
        &mut self,
        owner: Entity,
        item: &str,
        count: u64,
        out: &mut impl Transport,
    ) {
        let old = self.owners.entry(owner).or_default().stacks.insert(item.to_owned(), count);
        self.held += usize::from(old.is_none());
        self.tell(owner, Message::Stack { item: item.to_owned(), count }, out);
    }

    /// Sends everyone a corpse that has changed, and forgets it if it is now empty.
    fn replicate(&mut self, corpse: Entity, out: &mut impl Transport) {
        let Some(state) = self.corpses.get(&corpse) else { return };
        broadcast(&self.clients, state.message(corpse), out);
        if state.loot.is_empty() {
            self.corpses.remove(&corpse);
            for owner in self.owners.values_mut() {
                owner.viewing.take_if(|viewed| *viewed == corpse);
            }
        }
    }

    fn client_of(&self, entity: Entity) -> Option<Slot> {
        Slot::try_from(entity).ok().filter(|slot| self.clients.contains(slot))
    }

    fn tell(&self, owner: Entity, message: Message, out: &mut impl Transport) {
        if let Some(client) = self.client_of(owner) {
            out.send(client, Delivery::Reliable, &message.encode());
        }
    }
}

fn broadcast(clients: &BTreeSet<Slot>, message: Message, out: &mut impl Transport) {
    let bytes = message.encode();
    clients.iter().for_each(|&client| out.send(client, Delivery::Reliable, &bytes));
}
