//! The numbers, strings, coordinates and angles that messages are made of.

use crate::version::{AngleFormat, CoordFormat};
use crate::{Cause, Error, Protocol, Result};
use glam::Vec3;

/// A value with one form on the wire. Numbers are little-endian, a `Vec<u8>` is a string that ends
/// with a zero, and a `Vec3` is three coordinates.
pub trait Wire: Sized {
    /// Appends it.
    fn write(&self, out: &mut Writer<'_>);
    /// Reads one.
    fn read(from: &mut Reader<'_>) -> Result<Self>;
}

/// Appends values to a buffer.
pub struct Writer<'a> {
    /// `None` while only the size is wanted.
    buffer: Option<&'a mut Vec<u8>>,
    written: usize,
    /// Which protocol it writes.
    pub protocol: Protocol,
}

impl<'a> Writer<'a> {
    /// Appends to `buffer`.
    pub fn new(buffer: &'a mut Vec<u8>, protocol: Protocol) -> Self {
        Self { buffer: Some(buffer), written: 0, protocol }
    }

    /// How many bytes `write` would append.
    #[inline]
    pub(crate) fn measure(protocol: Protocol, write: impl FnOnce(&mut Self)) -> usize {
        let mut counter = Self { buffer: None, written: 0, protocol };
        write(&mut counter);
        counter.written
    }

    /// Appends bytes as they are.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.written += bytes.len();
        if let Some(buffer) = &mut self.buffer {
            buffer.extend_from_slice(bytes);
        }
    }

    /// Appends a value.
    #[inline]
    pub fn put(&mut self, value: &impl Wire) {
        value.write(self);
    }

    /// Appends a value if there is one. Flags that came before tell the reader.
    #[inline]
    pub(crate) fn put_some(&mut self, value: Option<impl Wire>) {
        value.inspect(|value| value.write(self));
    }

    /// Appends a number as a short if it is `wide`, and otherwise its low byte.
    pub(crate) fn index(&mut self, index: u16, wide: bool) {
        if wide { self.put(&index) } else { self.put(&(index as u8)) }
    }

    /// Appends a coordinate. One that is out of range wraps round.
    #[doc(alias = "MSG_WriteCoord")]
    pub fn coord(&mut self, value: f32) {
        match self.protocol.coords() {
            CoordFormat::Eighths => self.put(&(round((value * 8.0).into()) as i16)),
            CoordFormat::Sixteenths => self.put(&round((value * 16.0).into())),
            CoordFormat::Float => self.put(&value),
            CoordFormat::WithFraction => {
                self.put(&(value.floor() as i16));
                self.put(&(round(f64::from(value - value.floor()) * 255.0) as u8));
            }
        }
    }

    /// Appends an angle in degrees.
    #[doc(alias = "MSG_WriteAngle")]
    pub fn angle(&mut self, degrees: f32) {
        match self.protocol.angles() {
            AngleFormat::Byte => self.put(&(round(f64::from(degrees) * 256.0 / 360.0) as u8)),
            _ => self.angle16(degrees),
        }
    }

    /// Appends an angle in at least 16 bits, as clients send their aim.
    #[doc(alias = "MSG_WriteAngle16")]
    pub fn angle16(&mut self, degrees: f32) {
        match self.protocol.angles() {
            AngleFormat::Float => self.put(&degrees),
            _ => self.put(&(round(f64::from(degrees) * 65536.0 / 360.0) as u16)),
        }
    }
}

/// Rounds halves away from zero. What does not fit, NaN included, is `i32::MIN`, as on x86-64.
#[doc(alias = "Q_rint")]
fn round(value: f64) -> i32 {
    let away = value + 0.5f64.copysign(value);
    if away.abs() < 2f64.powi(31) { away as i32 } else { i32::MIN }
}

/// Takes values from the front of some bytes.
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Which protocol it reads. Reading a [`ServerInfo`](crate::ServerInfo) changes it.
    pub protocol: Protocol,
}

impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    pub fn new(bytes: &'a [u8], protocol: Protocol) -> Self {
        Self { bytes, position: 0, protocol }
    }

    /// How many bytes it has read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether it has read them all.
    pub fn is_empty(&self) -> bool {
        self.position == self.bytes.len()
    }

    /// An error at the place that it has reached.
    pub fn error(&self, cause: Cause) -> Error {
        Error { at: self.position, cause }
    }

    /// Takes bytes as they are.
    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..count);
        let taken = taken.ok_or_else(|| self.error(Cause::CutShort))?;
        self.position += count;
        Ok(taken)
    }

    /// Takes the bytes before the next `end`, and passes over that.
    pub(crate) fn until(&mut self, end: u8) -> Result<&'a [u8]> {
        let rest = &self.bytes[self.position..];
        let length = rest.iter().position(|&byte| byte == end).unwrap_or(rest.len());
        Ok(&self.bytes(length + 1)?[..length])
    }

    /// Takes a value.
    #[inline]
    pub fn get<T: Wire>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// Takes a value if flags that came before say that it is `present`.
    pub(crate) fn get_if<T: Wire>(&mut self, present: bool) -> Result<Option<T>> {
        present.then(|| self.get()).transpose()
    }

    /// Takes a short if the number is `wide`, and otherwise a byte.
    pub(crate) fn index(&mut self, wide: bool) -> Result<u16> {
        if wide { self.get() } else { self.get::<u8>().map(u16::from) }
    }

    /// Takes a coordinate.
    #[doc(alias = "MSG_ReadCoord")]
    pub fn coord(&mut self) -> Result<f32> {
        Ok(match self.protocol.coords() {
            CoordFormat::Eighths => f32::from(self.get::<i16>()?) / 8.0,
            CoordFormat::Sixteenths => self.get::<i32>()? as f32 / 16.0,
            CoordFormat::Float => self.get()?,
            CoordFormat::WithFraction => {
                f32::from(self.get::<i16>()?) + f32::from(self.get::<u8>()?) / 255.0
            }
        })
    }

    /// Takes an angle, in degrees from -180 to 180.
    #[doc(alias = "MSG_ReadAngle")]
    pub fn angle(&mut self) -> Result<f32> {
        match self.protocol.angles() {
            AngleFormat::Byte => Ok(f32::from(self.get::<i8>()?) * (360.0 / 256.0)),
            _ => self.angle16(),
        }
    }

    /// Takes an angle of at least 16 bits.
    #[doc(alias = "MSG_ReadAngle16")]
    pub fn angle16(&mut self) -> Result<f32> {
        match self.protocol.angles() {
            AngleFormat::Float => self.get(),
            _ => Ok(f32::from(self.get::<i16>()?) * (360.0 / 65536.0)),
        }
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Wire for $number {
            #[inline]
            fn write(&self, out: &mut Writer<'_>) {
                out.bytes(&self.to_le_bytes());
            }

            #[inline]
            fn read(from: &mut Reader<'_>) -> Result<Self> {
                let mut bytes = [0; size_of::<Self>()];
                bytes.copy_from_slice(from.bytes(size_of::<Self>())?);
                Ok(Self::from_le_bytes(bytes))
            }
        }
    )*};
}

numbers!(u8 i8 u16 i16 u32 i32 f32);

impl Wire for bool {
    fn write(&self, out: &mut Writer<'_>) {
        out.put(&u8::from(*self));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok(from.get::<u8>()? != 0)
    }
}

impl Wire for Vec<u8> {
    /// Stops at a zero, so that no text can be read as further messages.
    fn write(&self, out: &mut Writer<'_>) {
        out.bytes(self.split(|&byte| byte == 0).next().unwrap_or_default());
        out.put(&0u8);
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        from.until(0).map(<[u8]>::to_vec)
    }
}

impl<T: Wire> Wire for [T; 3] {
    fn write(&self, out: &mut Writer<'_>) {
        self.iter().for_each(|part| out.put(part));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok([from.get()?, from.get()?, from.get()?])
    }
}

impl Wire for Vec3 {
    fn write(&self, out: &mut Writer<'_>) {
        self.to_array().into_iter().for_each(|part| out.coord(part));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok(Self::new(from.coord()?, from.coord()?, from.coord()?))
    }
}

/// Pitch, yaw and roll, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angles(pub Vec3);

impl Wire for Angles {
    fn write(&self, out: &mut Writer<'_>) {
        self.0.to_array().into_iter().for_each(|part| out.angle(part));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok(Self(Vec3::new(from.angle()?, from.angle()?, from.angle()?)))
    }
}
