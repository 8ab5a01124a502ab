//! The one-word values that are not floats, and the conversion of a float to an integer.

use bytemuck::{Pod, Zeroable};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $(#[$zero_doc:meta])* $zero:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            $(#[$zero_doc])*
            pub const $zero: Self = Self(0);
        }
    };
}

handle! {
    /// An entity, by its index.
    Entity,
    /// Entity 0, which always exists and stands for "none".
    WORLD
}
handle! {
    /// A string: a constant's offset in the program, or the handle of one that the host made.
    Str,
    /// The null string, which reads as empty.
    NULL
}
handle! {
    /// A function or a builtin, by its index in the program.
    Func,
    /// No function.
    NULL
}

/// C's `(int)value` on x86-64, where NaN and all that is out of range give `i32::MIN`.
#[inline(always)]
#[allow(unsafe_code)]
pub fn truncate(value: f32) -> i32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_cvttss_si32(std::arch::x86_64::_mm_set1_ps(value))
    }
    #[cfg(not(target_arch = "x86_64"))]
    if value < 2_147_483_648.0 { value as i32 } else { i32::MIN }
}
