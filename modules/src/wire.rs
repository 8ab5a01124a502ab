//! The encoding that all messages share: one byte for the kind, then each field in order.

/// Why bytes are not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end inside a field.
    #[error("the message is cut short")]
    CutShort,
    /// Bytes follow the last field.
    #[error("the message has bytes after its end")]
    TooLong,
    /// The first byte is not one that this half receives.
    #[error("no message here is of kind {0:#04x}")]
    UnknownKind(u8),
    /// The named field holds a value that it cannot have.
    #[error("the message has an invalid {0}")]
    Invalid(&'static str),
}

/// The owner of a message. All four can share one connection, since their kinds never clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    /// Kinds `0x10` to `0x1f`.
    StatusBar,
    /// Kinds `0x20` to `0x2f`.
    Loot,
    /// Kinds `0x30` to `0x3f`.
    Doors,
    /// Kinds `0x40` to `0x4f`.
    Players,
}

impl Module {
    /// All four.
    pub const ALL: [Self; 4] = [Self::StatusBar, Self::Loot, Self::Doors, Self::Players];

    /// Its name in logs, which is that of its Rust module.
    pub fn name(self) -> &'static str {
        ["status_bar", "loot", "doors", "players"][self as usize]
    }

    /// The module that should receive `message`.
    pub fn of(message: &[u8]) -> Option<Self> {
        Self::ALL.get(usize::from(message.first()? >> 4).checked_sub(1)?).copied()
    }
}

/// A value that can stand in a message.
pub(crate) trait Field: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError>;
}

/// Declares an enum of messages with its `encode` and `decode`, so that the format is listed once.
macro_rules! messages {
    ($(#[$doc:meta])* enum $name:ident {
        $($(#[$note:meta])* $kind:literal => $variant:ident { $($field:ident: $type:ty),* },)*
    }) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub(crate) enum $name {
            $($(#[$note])* $variant { $($field: $type),* },)*
        }

        impl $name {
            pub(crate) fn encode(&self) -> Vec<u8> {
                let mut out = Vec::with_capacity(24);
                match self {
                    $(Self::$variant { $($field),* } => {
                        out.push($kind);
                        $($crate::wire::Field::write($field, &mut out);)*
                    })*
                }
                out
            }

            pub(crate) fn decode(mut rest: &[u8]) -> std::result::Result<Self, $crate::DecodeError> {
                use $crate::wire::Field;
                let message = match u8::read(&mut rest)? {
                    $($kind => Self::$variant { $($field: Field::read(&mut rest)?),* },)*
                    other => return Err($crate::DecodeError::UnknownKind(other)),
                };
                if rest.is_empty() { Ok(message) } else { Err($crate::DecodeError::TooLong) }
            }
        }
    };
}
pub(crate) use messages;

/// Encodes a plain enum as one byte: its place in the list, which is its order of declaration.
macro_rules! byte_enum {
    ($type:ty, $what:literal, [$($variant:ident),*]) => {
        impl $crate::wire::Field for $type {
            fn write(&self, out: &mut Vec<u8>) {
                out.push(*self as u8);
            }

            fn read(rest: &mut &[u8]) -> std::result::Result<Self, $crate::DecodeError> {
                let place = usize::from(u8::read(rest)?);
                [$(Self::$variant),*].get(place).copied().ok_or($crate::DecodeError::Invalid($what))
            }
        }
    };
}
pub(crate) use byte_enum;

impl Field for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        rest.split_off_first().copied().ok_or(DecodeError::CutShort)
    }
}

impl Field for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        u8::read(rest)?.try_into().map_err(|_| DecodeError::Invalid("flag"))
    }
}

impl Field for i16 {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        Ok(Self::from_le_bytes([u8::read(rest)?, u8::read(rest)?]))
    }
}

/// LEB128: seven bits a byte, lowest first, with the top bit set on all but the last.
impl Field for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut number = *self;
        while number >= 0x80 {
            out.push(number as u8 | 0x80);
            number >>= 7;
        }
        out.push(number as u8);
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        let mut number = 0_u128;
        for shift in (0..64).step_by(7) {
            let byte = u8::read(rest)?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number.try_into().map_err(|_| DecodeError::Invalid("number"));
            }
        }
        Err(DecodeError::Invalid("number"))
    }
}

impl Field for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        u64::read(rest)?.try_into().map_err(|_| DecodeError::Invalid("number"))
    }
}

/// Quake text: any bytes but zero, which ends it.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Text(pub(crate) Vec<u8>);

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}

impl Text {
    /// The first `limit` bytes of `text`, less any letter of UTF-8 that the limit would split.
    pub(crate) fn cut(text: &[u8], limit: usize) -> Self {
        let text = before_zero(text);
        let end = str::from_utf8(text).map_or(limit, |text| text.floor_char_boundary(limit));
        Self(text[..end.min(text.len())].to_vec())
    }

    /// Refuses a received text that is longer than a server would send.
    pub(crate) fn within(self, limit: usize) -> Result<Vec<u8>, DecodeError> {
        if self.0.len() <= limit { Ok(self.0) } else { Err(DecodeError::Invalid("text length")) }
    }
}

fn before_zero(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn write_text(text: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(before_zero(text));
    out.push(0);
}

impl Field for Text {
    fn write(&self, out: &mut Vec<u8>) {
        write_text(&self.0, out);
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        let text = before_zero(rest);
        *rest = rest.get(text.len() + 1..).ok_or(DecodeError::CutShort)?;
        Ok(Self(text.to_vec()))
    }
}

impl Field for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_text(self.as_bytes(), out);
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        Self::from_utf8(Text::read(rest)?.0).map_err(|_| DecodeError::Invalid("UTF-8 name"))
    }
}

/// A list has no count: it is the last field, and runs to the end of the message.
impl<T: Field> Field for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|entry| entry.write(out));
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        std::iter::from_fn(|| (!rest.is_empty()).then(|| T::read(rest))).collect()
    }
}

/// An optional field is the last one, and is there if the message goes on.
impl<T: Field> Field for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|entry| entry.write(out));
    }

    fn read(rest: &mut &[u8]) -> Result<Self, DecodeError> {
        (!rest.is_empty()).then(|| T::read(rest)).transpose()
    }
}
