//! How an entity looks: in full once a level, and then in each frame as it differs from that.

use crate::flags::{Flags, high_byte, join_bytes, low_byte};
use crate::{Reader, Result, Writer};
use glam::Vec3;

/// The whole look of a static entity, or an entity's baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "entity_state_t")]
pub struct EntityState {
    /// The model's place in the precache.
    pub model: u16,
    /// The model's frame.
    pub frame: u16,
    /// The client whose colours it wears, or 0.
    pub colormap: u8,
    /// The model's skin.
    pub skin: u8,
    /// Where it is.
    pub origin: Vec3,
    /// Pitch, yaw and roll.
    pub angles: Vec3,
    /// From 1, invisible, to 255, opaque; 0 leaves it to the client.
    pub alpha: u8,
    /// In sixteenths.
    pub scale: u8,
}

impl Default for EntityState {
    fn default() -> Self {
        let (origin, angles, scale) = (Vec3::ZERO, Vec3::ZERO, Self::NATURAL_SCALE);
        Self { model: 0, frame: 0, colormap: 0, skin: 0, origin, angles, alpha: 0, scale }
    }
}

impl EntityState {
    /// The `scale` of a model at its own size.
    pub const NATURAL_SCALE: u8 = 16;

    const LARGE_MODEL: u32 = 1 << 0;
    const LARGE_FRAME: u32 = 1 << 1;
    const ALPHA: u32 = 1 << 2;
    const SCALE: u32 = 1 << 3;

    /// Whether it holds anything that protocol 15 cannot.
    pub fn is_extended(&self) -> bool {
        self.flags().0 != 0
    }

    fn flags(&self) -> Flags {
        Flags::of([
            (Self::LARGE_MODEL, self.model > 255),
            (Self::LARGE_FRAME, self.frame > 255),
            (Self::ALPHA, self.alpha != 0),
            (Self::SCALE, self.scale != Self::NATURAL_SCALE),
        ])
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        let flags = self.flags();
        out.put_some(self.is_extended().then_some(flags.0 as u8));
        out.index(self.model, flags.has(Self::LARGE_MODEL));
        out.index(self.frame, flags.has(Self::LARGE_FRAME));
        out.bytes(&[self.colormap, self.skin]);
        for axis in 0..3 {
            out.coord(self.origin[axis]);
            out.angle(self.angles[axis]);
        }
        out.put_some(flags.has(Self::ALPHA).then_some(self.alpha));
        out.put_some(flags.has(Self::SCALE).then_some(self.scale));
    }

    pub(crate) fn read(from: &mut Reader<'_>, extended: bool) -> Result<Self> {
        let flags = Flags(from.get_if::<u8>(extended)?.unwrap_or(0).into());
        let mut state = Self {
            model: from.index(flags.has(Self::LARGE_MODEL))?,
            frame: from.index(flags.has(Self::LARGE_FRAME))?,
            colormap: from.get()?,
            skin: from.get()?,
            ..Self::default()
        };
        for axis in 0..3 {
            (state.origin[axis], state.angles[axis]) = (from.coord()?, from.angle()?);
        }
        state.alpha = from.get_if(flags.has(Self::ALPHA))?.unwrap_or(state.alpha);
        state.scale = from.get_if(flags.has(Self::SCALE))?.unwrap_or(state.scale);
        Ok(state)
    }
}

const SECOND_BYTE: u32 = 1 << 0;
const ORIGIN: [u32; 3] = [1 << 1, 1 << 2, 1 << 3];
const ANGLES: [u32; 3] = [1 << 8, 1 << 4, 1 << 9];
const STEP: u32 = 1 << 5;
const FRAME: u32 = 1 << 6;
/// Set in an update's first byte, and in no other message's.
pub(crate) const UPDATE: u8 = 1 << 7;
const MODEL: u32 = 1 << 10;
const COLORMAP: u32 = 1 << 11;
const SKIN: u32 = 1 << 12;
const EFFECTS: u32 = 1 << 13;
const LARGE_ENTITY: u32 = 1 << 14;
const ALPHA: u32 = 1 << 16;
const HIGH_FRAME: u32 = 1 << 17;
const HIGH_MODEL: u32 = 1 << 18;
const LERP_FINISH: u32 = 1 << 19;
const SCALE: u32 = 1 << 20;

/// An entity that is in view in this frame. What is `None` is as in its baseline. Protocol 15
/// leaves out `alpha`, `scale`, `lerp_finish` and the high bytes.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the rest are as in `EntityState`")]
pub struct Update {
    pub entity: u16,
    pub model: Option<u16>,
    pub frame: Option<u16>,
    pub colormap: Option<u8>,
    pub skin: Option<u8>,
    /// QuakeC's `EF_` bits.
    pub effects: Option<u8>,
    pub origin: [Option<f32>; 3],
    pub angles: [Option<f32>; 3],
    pub alpha: Option<u8>,
    pub scale: Option<u8>,
    /// Whether it moves in steps, as monsters do.
    pub steps: bool,
    /// How long until its next think, in 255ths of a second; `None` is 0.1 s.
    pub lerp_finish: Option<u8>,
}

impl Update {
    fn flags(&self) -> Flags {
        Flags::of([
            (ORIGIN[0], self.origin[0].is_some()),
            (ORIGIN[1], self.origin[1].is_some()),
            (ORIGIN[2], self.origin[2].is_some()),
            (ANGLES[0], self.angles[0].is_some()),
            (ANGLES[1], self.angles[1].is_some()),
            (ANGLES[2], self.angles[2].is_some()),
            (STEP, self.steps),
            (FRAME, self.frame.is_some()),
            (MODEL, self.model.is_some()),
            (COLORMAP, self.colormap.is_some()),
            (SKIN, self.skin.is_some()),
            (EFFECTS, self.effects.is_some()),
            (LARGE_ENTITY, self.entity > 255),
            (ALPHA, self.alpha.is_some()),
            (HIGH_FRAME, high_byte(self.frame).is_some()),
            (HIGH_MODEL, high_byte(self.model).is_some()),
            (LERP_FINISH, self.lerp_finish.is_some()),
            (SCALE, self.scale.is_some()),
        ])
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        let flags = self.flags().fitted_to(out.protocol);
        let is_long = flags.0 > 255;
        out.put(&(flags.0 as u8 | UPDATE | Flags::of([(SECOND_BYTE, is_long)]).0 as u8));
        out.put_some(is_long.then_some((flags.0 >> 8) as u8));
        flags.write_extension(out);
        out.index(self.entity, flags.has(LARGE_ENTITY));
        let (model, frame) = (self.model, self.frame);
        for byte in [low_byte(model), low_byte(frame), self.colormap, self.skin, self.effects] {
            out.put_some(byte);
        }
        for axis in 0..3 {
            self.origin[axis].inspect(|&part| out.coord(part));
            self.angles[axis].inspect(|&part| out.angle(part));
        }
        if out.protocol.is_extended() {
            [self.alpha, self.scale, high_byte(frame), high_byte(model), self.lerp_finish]
                .into_iter()
                .for_each(|byte| out.put_some(byte));
        }
    }

    #[doc(alias = "CL_ParseUpdate")]
    pub(crate) fn read(from: &mut Reader<'_>, first: u8) -> Result<Self> {
        let second = from.get_if(Flags(first.into()).has(SECOND_BYTE))?.unwrap_or(0);
        let flags = Flags(u16::from_le_bytes([first, second]).into()).read_extension(from)?;
        let entity = from.index(flags.has(LARGE_ENTITY))?;
        let mut update = Self { entity, steps: flags.has(STEP), ..Self::default() };
        let (model, frame) = (from.get_if(flags.has(MODEL))?, from.get_if(flags.has(FRAME))?);
        update.colormap = from.get_if(flags.has(COLORMAP))?;
        update.skin = from.get_if(flags.has(SKIN))?;
        update.effects = from.get_if(flags.has(EFFECTS))?;
        for axis in 0..3 {
            update.origin[axis] = flags.has(ORIGIN[axis]).then(|| from.coord()).transpose()?;
            update.angles[axis] = flags.has(ANGLES[axis]).then(|| from.angle()).transpose()?;
        }
        update.alpha = from.get_if(flags.has(ALPHA))?;
        update.scale = from.get_if(flags.has(SCALE))?;
        update.frame = join_bytes(frame, from.get_if(flags.has(HIGH_FRAME))?);
        update.model = join_bytes(model, from.get_if(flags.has(HIGH_MODEL))?);
        update.lerp_finish = from.get_if(flags.has(LERP_FINISH))?;
        Ok(update)
    }
}
