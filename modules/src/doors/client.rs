//! A client's half of the doors. It works out their state from the newest sync.

use super::cycle::Cycle;
use super::{Request, Tick};
use crate::{DecodeError, Delivery, Slot, Transport};

/// A client's half of the doors. It needs no work between syncs.
#[derive(Clone, Debug)]
pub struct Client {
    slot: Slot,
    newest: Option<(u32, Cycle)>,
}

impl Client {
    /// A client that shows every door open until its first sync.
    pub fn new(slot: Slot) -> Self {
        Self { slot, newest: None }
    }

    /// Confirms a sync, and adopts it unless a newer one overtook it. A bad one changes nothing.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        now: Tick,
        out: &mut impl Transport,
    ) -> Result<(), DecodeError> {
        let (serial, cycle) = Cycle::decode(bytes, self.state(now))?;
        if self.newest.is_none_or(|(newest, _)| serial.wrapping_sub(newest) as i32 > 0) {
            self.newest = Some((serial, cycle));
        }
        out.send(self.slot, Delivery::Unreliable, &Request::Confirm { serial }.encode());
        Ok(())
    }

    /// One bit a door, set if it is closed.
    pub fn state(&self, now: Tick) -> u8 {
        self.newest.map_or(0, |(_, cycle)| cycle.state_at(now))
    }
}
