//! The builtins that are pure arithmetic, in QuakeSpasm's mix of float and double.

use crate::truncate;

/// A builtin that the machine provides, so that both engines can inline it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `float(float) floor`
    Floor,
    /// `float(float) ceil`
    Ceil,
    /// `float(float) rint`, which rounds halves away from zero.
    Rint,
    /// `float(float) fabs`
    Fabs,
    /// `float(vector) vlen`
    Vlen,
    /// `vector(vector) normalize`
    Normalize,
}

impl Intrinsic {
    /// How many words its argument has.
    pub(crate) const fn reads(self) -> usize {
        if matches!(self, Self::Vlen | Self::Normalize) { 3 } else { 1 }
    }

    /// How many words its result has. The rest of the result slot is left alone.
    pub(crate) const fn writes(self) -> usize {
        if matches!(self, Self::Normalize) { 3 } else { 1 }
    }

    #[inline(always)]
    pub(crate) fn apply(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let length = || {
            let (x, y, z) = (f64::from(x), f64::from(y), f64::from(z));
            (x * x + y * y + z * z).sqrt()
        };
        let scalar = match self {
            Self::Floor => floor(x),
            Self::Ceil => -floor(-x),
            Self::Rint => {
                let rounded = f64::from(x) + if x > 0.0 { 0.5 } else { -0.5 };
                (if rounded < 2_147_483_648.0 { rounded as i32 } else { i32::MIN }) as f32
            }
            Self::Fabs => x.abs(),
            Self::Vlen => length() as f32,
            Self::Normalize => {
                let length = length();
                let scaled = |part| (f64::from(part) * (1.0 / length)) as f32;
                return if length == 0.0 { [0.0; 3] } else { [scaled(x), scaled(y), scaled(z)] };
            }
        };
        [scalar, 0.0, 0.0]
    }
}

/// `f32::floor` is a library call on baseline x86-64.
#[inline(always)]
fn floor(x: f32) -> f32 {
    const FIRST_WITHOUT_FRACTION: f32 = 8_388_608.0;
    if x.abs() < FIRST_WITHOUT_FRACTION {
        let whole = truncate(x) as f32;
        (if whole > x { whole - 1.0 } else { whole }).copysign(x)
    } else if x.is_nan() {
        f32::from_bits(x.to_bits() | 1 << 22)
    } else {
        x
    }
}
