//! `.dem` files: all that one client was sent, with where it was looking.
//!
//! A file is [`HEADER`] and then [`Block`]s, whose payloads are for [`decode`](crate::decode).

use crate::{Cause, Protocol, Reader, Result, Writer};
use glam::Vec3;

/// The first line of a demo that leaves the choice of music to its levels.
pub const HEADER: &[u8] = b"-1\n";

/// One packet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block<'a> {
    /// The client's pitch, yaw and roll as it arrived.
    pub view: Vec3,
    /// The encoded messages.
    pub payload: &'a [u8],
}

impl Block<'_> {
    /// The block as a file holds it.
    #[doc(alias = "CL_WriteDemoMessage")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut out = Writer::new(&mut bytes, Protocol::default());
        out.put(&(self.payload.len() as u32));
        out.put(&self.view.to_array());
        out.bytes(self.payload);
        bytes
    }
}

/// The blocks of a whole file.
pub fn blocks(file: &[u8]) -> Result<Vec<Block<'_>>> {
    let (mut from, mut blocks) = (Reader::new(file, Protocol::default()), Vec::new());
    let not_a_demo = from.error(Cause::NotADemo);
    let track = from.until(b'\n').ok().and_then(|line| str::from_utf8(line).ok());
    track.and_then(|track| track.trim().parse::<i32>().ok()).ok_or(not_a_demo)?;
    while !from.is_empty() {
        let (size, view) = (from.get::<u32>()?, Vec3::from_array(from.get()?));
        blocks.push(Block { view, payload: from.bytes(size as usize)? });
    }
    Ok(blocks)
}
