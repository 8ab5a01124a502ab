//! A client's unreliable packet for a frame: the time, its own state, what it sees, and effects.

use super::translate::byte;
use super::{Game, Transmitter, slot_of};
use crate::{Flags, Globals};
use pegasus_protocol::{ClientData, ServerMessage};
use pegasus_vm::{Entity, truncate};

/// The engine stops adding entities to a datagram when the largest update might not fit.
const LARGEST_UPDATE: usize = 40;
const USUAL_VIEW_HEIGHT: f32 = 22.0;
/// Where `.items2`, or else the runes in `serverflags`, go among the bits of `.items`.
const ITEMS2_SHIFT: u32 = 23;
const RUNES_SHIFT: u32 = 28;

impl Transmitter {
    /// A client's unreliable messages of the last frame, and whether they all fit in `limit` bytes.
    #[doc(alias = "SV_SendClientDatagram")]
    pub(crate) fn datagram(
        &mut self,
        client: Entity,
        limit: usize,
        game: &Game<'_>,
    ) -> (Vec<ServerMessage>, bool) {
        let (protocol, own_state) = (self.protocol, self.client_data(client, game));
        let seat = &mut self.seats[slot_of(client)];
        let mut messages = vec![ServerMessage::Time(game.time as f32)];
        messages.extend(seat.feedback.iter().cloned().chain([own_state]));
        let mut size: usize = messages.iter().map(|message| message.size(protocol)).sum();
        let mut is_whole = true;
        for update in self.entities.updates(client, &mut seat.viewpoint, game) {
            if size + LARGEST_UPDATE > limit {
                is_whole = false;
                break;
            }
            size += update.size(protocol);
            messages.push(update);
        }
        let effects_fit = size + self.broadcast.bytes < limit;
        if effects_fit {
            messages.extend(self.broadcast.messages.iter().cloned());
        }
        (messages, is_whole && effects_fit)
    }

    #[doc(alias = "SV_WriteClientdataToMessage")]
    pub(super) fn client_data(&self, client: Entity, game: &Game<'_>) -> ServerMessage {
        let own = game.fields(client);
        let signed = |value: f32| byte(value) as i8;
        let short = |value: f32| truncate(value) as u16;
        let unless_zero = |value: f32| (value != 0.0).then_some(value);
        let more_items = match self.items2_field {
            Some(field) => truncate(game.vm.field(client, field)) << ITEMS2_SHIFT,
            None => truncate(game.vm.globals::<Globals>().serverflags) << RUNES_SHIFT,
        };
        let ammo =
            [own.currentammo, own.ammo_shells, own.ammo_nails, own.ammo_rockets, own.ammo_cells];
        ServerMessage::ClientData(ClientData {
            view_height: (own.view_ofs.z != USUAL_VIEW_HEIGHT).then(|| signed(own.view_ofs.z)),
            ideal_pitch: unless_zero(self.seats[slot_of(client)].ideal_pitch).map(signed),
            punch: own.punchangle.to_array().map(|angle| unless_zero(angle).map(signed)),
            velocity: own.velocity.to_array().map(|it| unless_zero(it).map(|it| signed(it / 16.0))),
            items: (truncate(own.items) | more_items) as u32,
            on_ground: own.flags.any(Flags::ON_GROUND),
            in_water: own.waterlevel >= 2.0,
            weapon_frame: unless_zero(own.weaponframe).map(short),
            armor: unless_zero(own.armorvalue).map(short),
            weapon_model: Some(game.model_index(game.text(own.weaponmodel))),
            health: short(own.health) as i16,
            ammo: ammo.map(short),
            weapon: match self.numbers_weapons {
                true => (truncate(own.weapon).trailing_zeros() % u32::BITS) as u8,
                false => byte(own.weapon),
            },
            weapon_alpha: Some(self.entities.alpha(client)).filter(|&alpha| alpha != 0),
        })
    }
}
