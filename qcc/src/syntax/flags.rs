//! Two sets of switches: the qualifiers of a declaration, and the flags that pragmas set.

use crate::names::Name;

macro_rules! bit_set {
    ($(#[$doc:meta])* $set:ident { $($(#[$member_doc:meta])* $member:ident = $bit:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct $set(u16);

        impl $set {
            pub(crate) const NONE: Self = Self(0);
            $($(#[$member_doc])* pub(crate) const $member: Self = Self(1 << $bit);)*

            pub(crate) fn with(self, more: Self) -> Self {
                Self(self.0 | more.0)
            }

            pub(crate) fn without(self, others: Self) -> Self {
                Self(self.0 & !others.0)
            }

            pub(crate) fn has(self, any: Self) -> bool {
                self.0 & any.0 != 0
            }
        }
    };
}

bit_set! {
    /// The words that may stand before a type.
    Qualifiers {
        CONST = 0
        VAR = 1
        STATIC = 2
        NONSTATIC = 3
        NOSAVE = 4
        /// It may go unused, as a header's declarations do, so a later one may replace it.
        NOREF = 5
        TYPEDEF = 6
        WRAP = 7
        WEAK = 8
        ACCUMULATE = 9
        /// Its initialiser or body is left out.
        STRIP = 10
        OPTIONAL = 11
        /// A parameter that is copied back to the caller, and one that is not copied in either.
        INOUT = 12
        OUT = 13
    }
}

bit_set! {
    /// Where the language differs from the default, by `#pragma flag` and the like.
    Flags {
        SHORT_CIRCUIT = 0
        /// A local lasts only to the end of its block.
        BLOCK_SCOPE = 1
        /// A value of the wrong type is a warning, and its bits are used.
        LAX = 2
        EMPTY_STRING_IS_FALSE = 3
        MINUS_ZERO_IS_FALSE = 4
        /// `if` tests only the first part of a vector.
        IF_TESTS_X = 5
        /// So do `&&` and `||`.
        LOGIC_TESTS_X = 6
        EMPTY_STRING_IS_NULL = 7
        /// A macro is expanded only after a `#`.
        HASH_ONLY = 8
        DEFAULT_NOREF = 9
        DEFAULT_NOSAVE = 10
        DEFAULT_STATIC = 11
    }
}

impl Qualifiers {
    /// What a word means before the type of a declaration.
    pub(super) fn of_word(word: Name) -> Option<Self> {
        Some(match word {
            Name::CONST => Self::CONST,
            Name::VAR => Self::VAR,
            Name::STATIC => Self::STATIC,
            Name::NONSTATIC => Self::NONSTATIC,
            Name::NOSAVE => Self::NOSAVE,
            Name::NOREF | Name::UNUSED => Self::NOREF,
            Name::TYPEDEF => Self::TYPEDEF,
            Name::WRAP => Self::WRAP,
            Name::WEAK => Self::WEAK,
            Name::ACCUMULATE => Self::ACCUMULATE,
            Name::STRIP | Name::IGNORE => Self::STRIP,
            Name::OPTIONAL => Self::OPTIONAL,
            Name::INOUT => Self::INOUT,
            Name::OUT => Self::OUT,
            Name::LOCAL | Name::INLINE | Name::USED | Name::IN => Self::NONE,
            Name::EXTERN | Name::SHARED | Name::DEPRECATED => Self::NONE,
            _ => return None,
        })
    }

    /// With those that pragmas give to every global.
    pub(super) fn with_defaults(self, flags: Flags) -> Self {
        let defaults = [
            (Flags::DEFAULT_NOREF, Self::NOREF),
            (Flags::DEFAULT_NOSAVE, Self::NOSAVE),
            (Flags::DEFAULT_STATIC, Self::STATIC),
        ];
        let given = defaults.into_iter().filter(|&(flag, _)| flags.has(flag));
        let all = given.fold(self, |all, (_, qualifier)| all.with(qualifier));
        if self.has(Self::NONSTATIC) { all.without(Self::STATIC) } else { all }
    }
}
