//! An entity's box in the level, from `.absmin` to `.absmax`, held in SIMD registers.

use crate::Fields;
use glam::{Vec3A, Vec4};
use pegasus_bsp::Bounds;
use std::mem::offset_of;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct AbsBox {
    pub(crate) low: Vec3A,
    pub(crate) high: Vec3A,
}

impl From<Bounds> for AbsBox {
    #[inline]
    fn from(Bounds { mins, maxs }: Bounds) -> Self {
        Self { low: mins.into(), high: maxs.into() }
    }
}

impl AbsBox {
    #[inline]
    pub(crate) fn of(fields: &Fields) -> Self {
        // One load each; it also reads the word after the vector, which is ignored.
        let words: &[f32] = bytemuck::cast_slice(std::slice::from_ref(fields));
        let load = |offset: usize| Vec3A::from_vec4(Vec4::from_slice(&words[offset / 4..]));
        Self { low: load(offset_of!(Fields, absmin)), high: load(offset_of!(Fields, absmax)) }
    }

    /// Boxes that only touch meet, and so does one with a NaN.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        !(self.low.cmpgt(other.high) | self.high.cmplt(other.low)).any()
    }

    /// The same, but touching is not enough.
    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        !(self.low.cmpge(other.high) | self.high.cmple(other.low)).any()
    }
}
