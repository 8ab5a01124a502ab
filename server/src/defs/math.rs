//! The engine's arithmetic. Each `f64` here marks a place where it computes in double precision.

use glam::Vec3;
use std::cell::Cell;
use std::f64::consts::PI;

/// [`pegasus_vm::truncate`] for a double: whatever does not fit becomes `i32::MIN`.
pub(crate) fn truncate_double(value: f64) -> i32 {
    if value.abs() < 2147483648.0 { value as i32 } else { i32::MIN }
}

/// An angle brought into 0..360, in steps of 1/65536 of a turn.
#[doc(alias = "anglemod")]
pub(crate) fn wrap_angle(degrees: f32) -> f32 {
    let steps = truncate_double(f64::from(degrees) * (65536.0 / 360.0)) & 0xffff;
    (f64::from(steps) * (360.0 / 65536.0)) as f32
}

/// The direction and the length of a vector.
#[doc(alias = "VectorNormalize")]
pub(crate) fn direction_and_length(vector: Vec3) -> (Vec3, f32) {
    let length = vector.length();
    (if length == 0.0 { vector } else { vector * (1.0 / length) }, length)
}

/// Zeroes the parts that are NaN or infinite.
pub(crate) fn finite(vector: Vec3) -> Vec3 {
    Vec3::select(vector.is_finite_mask(), vector, Vec3::ZERO)
}

/// Players hold their view and monsters their heading for many frames, so answers are remembered.
#[inline]
fn sin_cos(radians: f32) -> (f64, f64) {
    thread_local! {
        /// An angle's bits, with its sine and cosine, at the place that the bits hash to.
        static KNOWN: [Cell<(u32, (f64, f64))>; 256] = const { [const { Cell::new((0, (0.0, 1.0))) }; _] };
    }
    KNOWN.with(|known| {
        let bits = radians.to_bits();
        let entry = &known[(bits.wrapping_mul(0x9e37_79b9) >> 24) as usize];
        if entry.get().0 != bits {
            entry.set((bits, libm::sincos(radians.into())));
        }
        entry.get().1
    })
}

/// A horizontal step of `distance` towards `yaw`.
pub(crate) fn step_towards(yaw: f32, distance: f32) -> Vec3 {
    let radians = (f64::from(yaw) * PI * 2.0 / 360.0) as f32;
    let (sin, cos) = sin_cos(radians);
    Vec3::new((cos * f64::from(distance)) as f32, (sin * f64::from(distance)) as f32, 0.0)
}

/// The angle of a slope, cut to whole degrees in 0..360.
pub(crate) fn whole_degrees(rise: f32, run: f32) -> f32 {
    let degrees = truncate_double(libm::atan2(rise.into(), run.into()) * 180.0 / PI) as f32;
    if degrees < 0.0 { degrees + 360.0 } else { degrees }
}

/// The directions of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// QuakeC's `v_forward`.
    pub forward: Vec3,
    /// QuakeC's `v_right`.
    pub right: Vec3,
    /// QuakeC's `v_up`.
    pub up: Vec3,
}

/// What `makevectors` gives for a pitch, yaw and roll in degrees.
#[doc(alias = "AngleVectors")]
#[inline]
pub fn angle_vectors(angles: Vec3) -> Axes {
    let [(sin_pitch, cos_pitch), (sin_yaw, cos_yaw), (sin_roll, cos_roll)] =
        angles.to_array().map(sin_cos_degrees);
    let tilted = |sideways: f32, upward: f32| {
        let lean = upward * sin_pitch;
        Vec3::new(
            lean * cos_yaw + sideways * sin_yaw,
            lean * sin_yaw - sideways * cos_yaw,
            upward * cos_pitch,
        )
    };
    Axes {
        forward: Vec3::new(cos_pitch * cos_yaw, cos_pitch * sin_yaw, -sin_pitch),
        right: tilted(cos_roll, -sin_roll),
        up: tilted(sin_roll, cos_roll),
    }
}

fn sin_cos_degrees(degrees: f32) -> (f32, f32) {
    if degrees == 0.0 {
        return (degrees, 1.0);
    }
    let radians = (f64::from(degrees) * (PI * 2.0 / 360.0)) as f32;
    let (sin, cos) = sin_cos(radians);
    (sin as f32, cos as f32)
}

/// The one generator behind `random()` and monster movement.
#[derive(Clone, Debug)]
pub(crate) struct Random(pub(crate) u32);

impl Random {
    /// Fifteen random bits.
    pub(crate) fn draw(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(214013).wrapping_add(2531011);
        (self.0 >> 16) & 0x7fff
    }
}
