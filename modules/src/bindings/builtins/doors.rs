//! The doors' builtins.

use pegasus_server::{Result, Server};
use pegasus_vm::Fault;

use super::arguments::{Arguments, read_client};
use crate::bindings::rules;
use crate::bindings::state::Doors;
use crate::doors::{Mode, Seed, Tick};

/// Wakes the module if this is its first use, and has a change take effect at once.
fn change<T>(server: &mut Server, change: impl FnOnce(&mut Doors, Tick) -> T) -> Result<T> {
    let state = rules::state_mut(server);
    let now = state.now.into();
    let value = change(state.wake_doors(), now);
    rules::doors::update(server)?;
    rules::deliver(server).map(|()| value)
}

pub(crate) fn doors_configure(server: &mut Server) -> Result {
    let mode = Mode::from_number(server.whole(0, "mode", -2..=255)? as i16);
    let delay = server.number(1, "delay")? as u32;
    change(server, |doors, now| {
        mode.into_iter().for_each(|mode| doors.server.configure(mode, delay, now))
    })
}

pub(crate) fn doors_seed(server: &mut Server) -> Result {
    let seed = server.whole(0, "high", 0..=32767)? << 16 | server.whole(1, "low", 0..=65535)?;
    let seed = Seed::new(seed as u32).ok_or_else(|| {
        Fault::new(format!(
            "the seed must be above 0 and not 0x4a6b4c7f, which never changes; it is {seed:#x}"
        ))
    })?;
    change(server, |doors, now| doors.server.reseed(seed, now))
}

pub(crate) fn doors_interval(server: &mut Server) -> Result {
    let ticks = (server.seconds(0)?.as_millis() / 10) as u32;
    change(server, |doors, _| doors.server.options.interval = ticks)
}

pub(crate) fn doors_keep_period(server: &mut Server) -> Result {
    let on = server.float_argument(0) != 0.0;
    change(server, |doors, _| doors.server.options.keep_period = on)
}

pub(crate) fn doors_bind(server: &mut Server) -> Result {
    let (door, bit) = (server.living(0, "door")?, server.whole(1, "bit", 0..=7)?);
    change(server, |doors, _| doors.bind(door, bit as u8).map(drop))?
}

pub(crate) fn doors_state(server: &mut Server) -> Result {
    let bits = rules::change(server, |state| {
        state.doors.as_ref().map_or(0, |doors| doors.server.state(state.now.into()))
    })?;
    server.answer(f32::from(bits))
}

pub(crate) fn doors_client_state(server: &mut Server) -> Result {
    let bits = read_client(server, |client, _, now| client.doors.state(now.into()))?;
    server.answer(f32::from(bits))
}
