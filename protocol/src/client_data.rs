//! What a player is told about itself in each frame, for its view and its status bar.

use crate::flags::{Flags, high_byte, join_bytes, low_byte};
use crate::{Reader, Result, Wire, Writer};

const VIEW_HEIGHT: u32 = 1 << 0;
const IDEAL_PITCH: u32 = 1 << 1;
const PUNCH: [u32; 3] = [1 << 2, 1 << 3, 1 << 4];
const VELOCITY: [u32; 3] = [1 << 5, 1 << 6, 1 << 7];
/// Clients read the items whether or not this is set.
const ITEMS: u32 = 1 << 9;
const ON_GROUND: u32 = 1 << 10;
const IN_WATER: u32 = 1 << 11;
const WEAPON_FRAME: u32 = 1 << 12;
const ARMOR: u32 = 1 << 13;
const WEAPON_MODEL: u32 = 1 << 14;
/// The flags of the bytes that protocol 666 adds, in the order of [`ClientData::extension`].
const EXTENSION: [u32; 9] =
    [1 << 16, 1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 21, 1 << 22, 1 << 24, 1 << 25];

/// A player's own state. What is `None` is zero, unless it says otherwise. Protocol 15 leaves out
/// `weapon_alpha`, and the high bytes of all but `items` and `health`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClientData {
    /// The eye above the origin; `None` is 22.
    pub view_height: Option<i8>,
    /// The pitch to drift to on a slope, for players without a mouse.
    pub ideal_pitch: Option<i8>,
    /// A weapon's kick, in degrees.
    pub punch: [Option<i8>; 3],
    /// In sixteens of units a second.
    pub velocity: [Option<i8>; 3],
    /// QuakeC's `IT_` bits, with the runes or `.items2` above them.
    pub items: u32,
    /// Whether it stands on something.
    pub on_ground: bool,
    /// Whether it is in water to the waist.
    pub in_water: bool,
    /// The frame of the weapon in its hand.
    pub weapon_frame: Option<u16>,
    /// Its armour.
    pub armor: Option<u16>,
    /// The place of the weapon's model in the precache.
    pub weapon_model: Option<u16>,
    /// Its health.
    pub health: i16,
    /// The current weapon's ammunition, then shells, nails, rockets and cells.
    pub ammo: [u16; 5],
    /// Which weapon the status bar marks.
    pub weapon: u8,
    /// As [`EntityState::alpha`](crate::EntityState::alpha).
    pub weapon_alpha: Option<u8>,
}

impl ClientData {
    /// The bytes that protocol 666 adds at the end.
    fn extension(&self) -> [Option<u8>; 9] {
        let [current, shells, nails, rockets, cells] =
            self.ammo.map(|count| high_byte(Some(count)));
        let [model, armor, frame] =
            [self.weapon_model, self.armor, self.weapon_frame].map(high_byte);
        [model, armor, current, shells, nails, rockets, cells, frame, self.weapon_alpha]
    }

    fn flags(&self) -> Flags {
        let classic = Flags::of([
            (VIEW_HEIGHT, self.view_height.is_some()),
            (IDEAL_PITCH, self.ideal_pitch.is_some()),
            (PUNCH[0], self.punch[0].is_some()),
            (PUNCH[1], self.punch[1].is_some()),
            (PUNCH[2], self.punch[2].is_some()),
            (VELOCITY[0], self.velocity[0].is_some()),
            (VELOCITY[1], self.velocity[1].is_some()),
            (VELOCITY[2], self.velocity[2].is_some()),
            (ITEMS, true),
            (ON_GROUND, self.on_ground),
            (IN_WATER, self.in_water),
            (WEAPON_FRAME, self.weapon_frame.is_some()),
            (ARMOR, self.armor.is_some()),
            (WEAPON_MODEL, self.weapon_model.is_some()),
        ]);
        let added = EXTENSION.into_iter().zip(self.extension()).filter(|(_, byte)| byte.is_some());
        Flags(added.fold(classic.0, |flags, (flag, _)| flags | flag))
    }
}

impl Wire for ClientData {
    fn write(&self, out: &mut Writer<'_>) {
        let flags = self.flags().fitted_to(out.protocol);
        out.put(&(flags.0 as u16));
        flags.write_extension(out);
        out.put_some(self.view_height);
        out.put_some(self.ideal_pitch);
        for axis in 0..3 {
            out.put_some(self.punch[axis]);
            out.put_some(self.velocity[axis]);
        }
        out.put(&self.items);
        for number in [self.weapon_frame, self.armor, self.weapon_model] {
            out.put_some(low_byte(number));
        }
        out.put(&self.health);
        out.bytes(&self.ammo.map(|count| count as u8));
        out.put(&self.weapon);
        if out.protocol.is_extended() {
            self.extension().into_iter().for_each(|byte| out.put_some(byte));
        }
    }

    #[doc(alias = "CL_ParseClientdata")]
    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let flags = Flags(from.get::<u16>()?.into()).read_extension(from)?;
        let mut data = Self {
            view_height: from.get_if(flags.has(VIEW_HEIGHT))?,
            ideal_pitch: from.get_if(flags.has(IDEAL_PITCH))?,
            on_ground: flags.has(ON_GROUND),
            in_water: flags.has(IN_WATER),
            ..Self::default()
        };
        for axis in 0..3 {
            data.punch[axis] = from.get_if(flags.has(PUNCH[axis]))?;
            data.velocity[axis] = from.get_if(flags.has(VELOCITY[axis]))?;
        }
        data.items = from.get()?;
        let frame = from.get_if(flags.has(WEAPON_FRAME))?;
        let armor = from.get_if(flags.has(ARMOR))?;
        let model = from.get_if(flags.has(WEAPON_MODEL))?;
        data.health = from.get()?;
        let ammo = from.bytes(data.ammo.len())?;
        data.weapon = from.get()?;

        let mut added = [None; EXTENSION.len()];
        for (byte, flag) in added.iter_mut().zip(EXTENSION) {
            *byte = from.get_if(flags.has(flag))?;
        }
        let [high_model, high_armor, high_ammo @ .., high_frame, alpha] = added;
        data.weapon_model = join_bytes(model, high_model);
        data.armor = join_bytes(armor, high_armor);
        data.ammo =
            std::array::from_fn(|at| u16::from_le_bytes([ammo[at], high_ammo[at].unwrap_or(0)]));
        (data.weapon_frame, data.weapon_alpha) = (join_bytes(frame, high_frame), alpha);
        Ok(data)
    }
}
