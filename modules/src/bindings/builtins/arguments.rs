//! Checks on what a mod passes, each with a message that says what was expected.

use std::ops::RangeInclusive;
use std::time::Duration;

use pegasus_server::{Result, Server};
use pegasus_vm::{Entity, Fault};

use crate::Slot;
use crate::bindings::rules;
use crate::bindings::state::Client;

/// A builtin's arguments, each by its place from 0 and its name in the header.
pub(super) trait Arguments {
    /// A client's slot. It may be empty, as a mod can hold on to a player who has left.
    fn slot(&self, index: usize) -> Result<Slot>;
    /// An entity that can have state: not the world, and not one that was removed.
    fn living(&self, index: usize, name: &str) -> Result<Entity>;
    fn number(&self, index: usize, name: &str) -> Result<f32>;
    fn whole(&self, index: usize, name: &str, range: RangeInclusive<i32>) -> Result<i32>;
    /// A whole number from 0 up.
    fn count(&self, index: usize, name: &str) -> Result<u64>;
    fn seconds(&self, index: usize) -> Result<Duration>;
}

impl Arguments for Server {
    fn slot(&self, index: usize) -> Result<Slot> {
        match self.entity_argument(index)? {
            entity if (1..=self.options().clients).contains(&entity.0) => Ok(entity.0 as Slot),
            other => Err(Fault::new(format!("{} is not a client", self.describe(other)))),
        }
    }

    fn living(&self, index: usize, name: &str) -> Result<Entity> {
        match self.entity_argument(index)? {
            Entity::WORLD => Err(Fault::new(format!("the {name} is the world"))),
            entity if self.is_live(entity) => Ok(entity),
            entity => Err(Fault::new(format!("the {name}, entity {}, was removed", entity.0))),
        }
    }

    fn number(&self, index: usize, name: &str) -> Result<f32> {
        let number = self.float_argument(index);
        require(!number.is_nan(), name, number, "a number").map(|()| number)
    }

    fn whole(&self, index: usize, name: &str, range: RangeInclusive<i32>) -> Result<i32> {
        let number = self.float_argument(index);
        let fits = number.fract() == 0.0 && range.contains(&(number as i32));
        let (low, high) = range.into_inner();
        require(fits, name, number, format_args!("a whole number from {low} to {high}"))?;
        Ok(number as i32)
    }

    fn count(&self, index: usize, name: &str) -> Result<u64> {
        let number = self.float_argument(index);
        require(number.fract() == 0.0 && number >= 0.0, name, number, "a whole number from 0 up")?;
        Ok(number as u64)
    }

    fn seconds(&self, index: usize) -> Result<Duration> {
        let seconds = self.float_argument(index);
        require((0.01..=1e6).contains(&seconds), "seconds", seconds, "from 0.01 to 1000000")?;
        Ok(Duration::from_millis((f64::from(seconds) * 1e3).round() as u64))
    }
}

fn require(holds: bool, name: &str, number: f32, expected: impl std::fmt::Display) -> Result {
    if holds { Ok(()) } else { Err(Fault::new(format!("{name} must be {expected}, not {number}"))) }
}

/// Reads the halves of the client in the first argument. An empty slot sees nothing.
pub(super) fn read_client<T: Default>(
    server: &mut Server,
    read: impl FnOnce(&Client, &Server, Duration) -> T,
) -> Result<T> {
    let slot = server.slot(0)?;
    rules::read(server, |state, server| {
        state.clients.get(&slot).map(|client| read(client, server, state.now)).unwrap_or_default()
    })
}
