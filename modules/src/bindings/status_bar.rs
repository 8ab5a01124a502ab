//! The status bar's builtins, and the ray that identifies players.

use std::time::Duration;

use pegasus_bsp::Sweep;
use pegasus_progs::Kind;
use pegasus_server::{Obstacles, Result, Server, angle_vectors};
use pegasus_vm::Entity;

use super::arguments::{Arguments, optional_field};
use super::game::{Game, Seat};
use super::with;
use crate::Slot;
use crate::status_bar::{self, ID_RANGE, Line, MAX_INDEX, Target};

const LINES: [Line; 2] = [Line::First, Line::Second];

/// Both halves of one client's bar.
#[derive(Default)]
pub(super) struct Bar {
    server: status_bar::Server,
    pub(super) client: status_bar::Client,
}

impl Bar {
    pub(super) fn clear(&mut self) {
        self.server.set_auto_id(false);
        LINES.into_iter().for_each(|line| self.server.set_text(line, b""));
        (1..=MAX_INDEX).for_each(|index| self.server.set_value(index, 0));
    }
}

/// The optional fields that player ID reads.
pub(super) struct IdFields {
    medic: Option<u16>,
    max_armor: Option<u16>,
}

impl IdFields {
    pub(super) fn new(server: &Server) -> Self {
        let field = |name| optional_field(server, name, Kind::Float);
        Self { medic: field("sbar_medic"), max_armor: field("maxarmor") }
    }

    fn look(&self, server: &Server, viewer: Entity) -> Result<Option<Target>> {
        let fields = server.entity(viewer);
        let forward = angle_vectors(fields.v_angle + fields.punchangle).forward;
        let ray = Sweep::line(fields.eye(), fields.eye() + forward * ID_RANGE);
        let hit = server.trace(&ray, Obstacles::All, viewer)?.entity;
        Ok(hit.filter(|&hit| server.is_client(hit)).map(|player| {
            let read =
                |entity, field: Option<u16>| field.map_or(0.0, |at| server.vm.field(entity, at));
            let percent =
                |value: f32, max: f32, usual| 100.0 * value / if max > 0.0 { max } else { usual };
            let seen = server.entity(player);
            let ally = server.cvar("teamplay") != 0.0 && seen.team == fields.team;
            Target {
                slot: player.0 as Slot,
                trusted: ally || read(viewer, self.medic) != 0.0,
                health: percent(seen.health, seen.max_health, 100.0),
                armor: percent(seen.armorvalue, read(player, self.max_armor), 200.0),
            }
        }))
    }
}

impl Seat {
    /// A player's name as this client knows it: from its list, or else from Quake's scoreboard.
    pub(super) fn name_of<'a>(&'a self, server: &'a Server, slot: Slot) -> Option<&'a [u8]> {
        self.players.name(slot).or_else(|| {
            let player = Some(Entity(slot.into())).filter(|&player| server.is_client(player))?;
            server.vm.string(server.entity(player).netname).ok()
        })
    }

    pub(super) fn render(&self, server: &Server, line: Line) -> Vec<u8> {
        let render = |bar: &Bar| bar.client.render(line, |slot| self.name_of(server, slot));
        self.bar.as_ref().map(render).unwrap_or_default()
    }
}

pub(super) fn update(game: &mut Game, server: &Server) -> Result {
    if game.now < game.next_bar {
        return Ok(());
    }
    for (&slot, seat) in &mut game.seats {
        let Some(bar) = seat.bar.as_mut().filter(|bar| bar.server.is_due(game.now)) else {
            continue;
        };
        let viewer = Entity(slot.into());
        let target = if bar.server.auto_id() { game.id_fields.look(server, viewer)? } else { None };
        bar.server.update(slot, game.now, target, &mut game.down);
        // A text message has a kind, a line and an end besides. Blank lines count for nothing.
        let lengths = LINES.map(|line| seat.render(server, line).len() as u64);
        game.rendered_bar_bytes += lengths.iter().filter(|&&n| n > 0).map(|n| n + 3).sum::<u64>();
    }
    let bars = game.seats.values().flat_map(|seat| &seat.bar);
    game.next_bar = bars.map(|bar| bar.server.next_update).min().unwrap_or(Duration::MAX);
    Ok(())
}

fn change(server: &mut Server, change: impl FnOnce(&mut status_bar::Server)) -> Result {
    let slot = server.slot(0)?;
    with(server, |game, _| {
        if let Some(seat) = game.seats.get_mut(&slot) {
            if seat.bar.is_none() {
                game.next_bar = Duration::ZERO;
            }
            change(&mut seat.bar.get_or_insert_default().server);
        }
        Ok(())
    })
}

fn line(server: &Server) -> Result<Line> {
    Ok(LINES[server.whole(1, "line", 0..=1)? as usize])
}

pub(super) fn sbar_text(server: &mut Server) -> Result {
    let (line, text) = (line(server)?, server.string_argument(2)?.to_vec());
    change(server, |bar| bar.set_text(line, &text))
}

pub(super) fn sbar_value(server: &mut Server) -> Result {
    let index = server.whole(1, "slot", 1..=MAX_INDEX.into())?;
    let value = server.number(2, "value")?;
    change(server, |bar| bar.set_value(index as u8, value as i16))
}

pub(super) fn sbar_auto_id(server: &mut Server) -> Result {
    let on = server.float_argument(1) != 0.0;
    change(server, |bar| bar.set_auto_id(on))
}

pub(super) fn sbar_render(server: &mut Server) -> Result {
    let line = line(server)?;
    let text = super::read_seat(server, |seat, server, _| seat.render(server, line))?;
    server.answer_text(&text)
}

pub(super) fn sbar_bytes(server: &mut Server) -> Result {
    let bytes = super::read_seat(server, |seat, _, _| {
        seat.bar.as_ref().map_or(0, |bar| bar.server.payload_bytes())
    })?;
    server.answer(bytes as f32)
}
