//! The packets that need no connection: asking for one, and what a server browser asks.

use crate::channel::{framed, unframed};
use crate::{Cause, Error, Protocol, Reader, Result, Writer};

const CONTROL: u16 = 1 << 15;
const GAME: &[u8] = b"QUAKE\0";
/// The version of the datagram channel, which all three protocols share.
pub const VERSION: u8 = 3;
/// ProQuake's mark, its version 3.40 and no flags. Each end that knows it adds it to the handshake.
const PROQUAKE: [u8; 3] = [1, 34, 0];

/// What anybody may ask a server, named as its `CCREQ_` constant is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// A seat in the game.
    Connect {
        /// The client's [`VERSION`].
        version: u8,
        /// Whether it offers ProQuake's 16-bit aim in protocol 15.
        fine_aim: bool,
    },
    /// The server's name, map and number of players.
    ServerInfo,
    /// One of the players, counted from 0.
    PlayerInfo(u8),
    /// The public cvar after this one, or the first after an empty name.
    RuleInfo(Vec<u8>),
}

/// A server's answer, named as its `CCREP_` constant is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants explain their fields")]
#[non_exhaustive]
pub enum Reply {
    /// The client has a seat, and goes on at this port. `fine_aim` takes up its offer.
    Accept { port: u16, fine_aim: bool },
    /// It has none, for this reason.
    Reject(Vec<u8>),
    /// The server as a browser lists it.
    ServerInfo { address: Vec<u8>, name: Vec<u8>, map: Vec<u8>, players: u8, slots: u8 },
    /// A player, who has been there for so many seconds.
    PlayerInfo {
        index: u8,
        name: Vec<u8>,
        colours: i32,
        frags: i32,
        seconds: i32,
        address: Vec<u8>,
    },
    /// A cvar's name and value, or `None` after the last.
    RuleInfo(Option<(Vec<u8>, Vec<u8>)>),
}

impl Request {
    /// Its packet.
    pub fn encode(&self) -> Vec<u8> {
        packet(|out| match self {
            &Self::Connect { version, fine_aim } => {
                out.bytes(&[&[1], GAME, &[version]].concat());
                out.bytes(if fine_aim { &PROQUAKE } else { &[] });
            }
            Self::ServerInfo => out.bytes(&[&[2], GAME, &[VERSION]].concat()),
            &Self::PlayerInfo(index) => out.bytes(&[3, index]),
            Self::RuleInfo(previous) => {
                out.put(&4u8);
                out.put(previous);
            }
        })
    }

    /// Reads a packet. What other engines add to its end is passed over.
    pub fn decode(packet: &[u8]) -> Result<Self> {
        let mut from = open(packet)?;
        Ok(match from.get::<u8>()? {
            1 if from.bytes(GAME.len())? == GAME => {
                Self::Connect { version: from.get()?, fine_aim: from.get() == Ok(PROQUAKE[0]) }
            }
            2 if from.bytes(GAME.len())? == GAME => Self::ServerInfo,
            3 => Self::PlayerInfo(from.get()?),
            4 => Self::RuleInfo(from.get()?),
            kind => return Err(from.error(Cause::Unknown("Quake request", kind.into()))),
        })
    }
}

impl Reply {
    /// Its packet. Panics if its texts are too long for any packet.
    pub fn encode(&self) -> Vec<u8> {
        packet(|out| match self {
            &Self::Accept { port, fine_aim } => {
                out.put(&0x81u8);
                out.put(&u32::from(port));
                out.bytes(if fine_aim { &PROQUAKE } else { &[] });
            }
            Self::Reject(reason) => {
                out.put(&0x82u8);
                out.put(reason);
            }
            Self::ServerInfo { address, name, map, players, slots } => {
                out.put(&0x83u8);
                [address, name, map].into_iter().for_each(|text| out.put(text));
                out.put(&[*players, *slots, VERSION]);
            }
            Self::PlayerInfo { index, name, colours, frags, seconds, address } => {
                out.bytes(&[0x84, *index]);
                out.put(name);
                out.put(&[*colours, *frags, *seconds]);
                out.put(address);
            }
            Self::RuleInfo(rule) => {
                out.put(&0x85u8);
                rule.iter().flat_map(|(name, value)| [name, value]).for_each(|text| out.put(text));
            }
        })
    }

    /// Reads a packet. What other engines add to its end is passed over.
    pub fn decode(packet: &[u8]) -> Result<Self> {
        let mut from = open(packet)?;
        Ok(match from.get::<u8>()? {
            0x81 => Self::Accept {
                port: from.get::<u32>()? as u16,
                fine_aim: from.get() == Ok(PROQUAKE[0]),
            },
            0x82 => Self::Reject(from.get()?),
            0x83 => {
                let [address, name, map] = from.get()?;
                Self::ServerInfo { address, name, map, players: from.get()?, slots: from.get()? }
            }
            0x84 => {
                let (index, name, [colours, frags, seconds]) =
                    (from.get()?, from.get()?, from.get()?);
                Self::PlayerInfo { index, name, colours, frags, seconds, address: from.get()? }
            }
            0x85 if from.is_empty() => Self::RuleInfo(None),
            0x85 => Self::RuleInfo(Some((from.get()?, from.get()?))),
            kind => return Err(from.error(Cause::Unknown("reply", kind.into()))),
        })
    }
}

fn packet(write: impl FnOnce(&mut Writer<'_>)) -> Vec<u8> {
    let mut body = Vec::new();
    write(&mut Writer::new(&mut body, Protocol::NETQUAKE));
    framed(CONTROL, &[&body])
}

fn open(packet: &[u8]) -> Result<Reader<'_>> {
    match unframed(packet)? {
        (CONTROL, _) => {
            let mut from = Reader::new(packet, Protocol::NETQUAKE);
            from.bytes(4).map(|_| from)
        }
        (flags, _) => Err(Error { at: 0, cause: Cause::Unknown("control packet", flags.into()) }),
    }
}
