//! Checks the messages that a mod builds with `Write*`, by reading them as a client would.
//!
//! A message must be whole by the time that anything else goes to its destination, and by the end
//! of the frame. A client that meets one that is not drops out with "Illegible server message".

use crate::Destination;
use pegasus_protocol::{Cause, Protocol, Reader, ServerMessage, Write, Writer};
use pegasus_vm::Frame;

/// What QuakeSpasm's buffer for each destination holds.
const MAX_RUN_BYTES: usize = 64000;
/// After this many calls in one frame, the rest go unchecked.
const MAX_WRITES: usize = 1 << 20;
/// The sizes of a client's tables.
const STATS: u8 = 32;
const LIGHT_STYLES: u8 = super::LIGHT_STYLES as u8;

/// The writes of this frame that have not been checked yet.
#[derive(Clone, Default)]
pub(crate) struct WriteCheck {
    runs: Vec<Run>,
    count: usize,
}

/// Writes to one destination with nothing between them.
#[derive(Clone)]
struct Run {
    to: Destination,
    bytes: Vec<u8>,
    calls: Vec<Call>,
}

#[derive(Clone, Copy)]
struct Call {
    /// Of its first byte in the run.
    offset: usize,
    /// Whether it wrote one byte, as a message's first call does.
    is_byte: bool,
    place: Option<Frame>,
}

/// A message that a client cannot read.
pub(crate) struct Malformed {
    pub(crate) cause: String,
    /// Where its first byte was written.
    pub(crate) place: Option<Frame>,
}

impl WriteCheck {
    /// How many destinations have unchecked writes.
    #[inline]
    pub(crate) fn open_runs(&self) -> usize {
        self.runs.len()
    }

    pub(crate) fn add(
        &mut self,
        to: Destination,
        write: &Write,
        place: Option<Frame>,
        protocol: Protocol,
    ) {
        let index = self.runs.iter().position(|run| run.to == to).unwrap_or_else(|| {
            let (bytes, calls) = (Vec::with_capacity(32), Vec::with_capacity(16));
            self.runs.push(Run { to, bytes, calls });
            self.runs.len() - 1
        });
        let run = &mut self.runs[index];
        self.count += 1;
        if run.bytes.len() <= MAX_RUN_BYTES && self.count <= MAX_WRITES {
            let is_byte = matches!(write, Write::Byte(_) | Write::Char(_));
            run.calls.push(Call { offset: run.bytes.len(), is_byte, place });
            write.write(&mut Writer::new(&mut run.bytes, protocol));
        }
    }

    /// Checks the runs whose destinations `ends` picks, and forgets them.
    pub(crate) fn close(
        &mut self,
        ends: impl Fn(Destination) -> bool,
        protocol: Protocol,
    ) -> Vec<Malformed> {
        let is_complete = self.count <= MAX_WRITES;
        let ended = self.runs.extract_if(.., |run| ends(run.to));
        let checked = ended.filter(|run| is_complete || run.bytes.len() > MAX_RUN_BYTES);
        let malformed = checked.filter_map(|run| run.check(protocol)).collect();
        if self.runs.is_empty() {
            self.count = 0;
        }
        malformed
    }
}

impl Run {
    fn check(&self, protocol: Protocol) -> Option<Malformed> {
        if self.bytes.len() > MAX_RUN_BYTES {
            let cause = format!("over {MAX_RUN_BYTES} bytes to {} at once", self.name());
            return Some(Malformed { cause, place: self.calls.last()?.place });
        }
        let mut from = Reader::new(&self.bytes, protocol);
        // A message of the wrong length throws the reader off, and it may fail only some way on.
        let mut wrong_length = None;
        while !from.is_empty() {
            let start = from.position();
            let problem = match from.get() {
                Ok(ServerMessage::UpdateStat { stat: stat @ STATS.., .. }) => {
                    format!("sets stat {stat}, and a client has {STATS}")
                }
                Ok(ServerMessage::LightStyle { style: style @ LIGHT_STYLES.., .. }) => {
                    format!("sets light style {style}, and a client has {LIGHT_STYLES}")
                }
                Ok(_) => {
                    let end = from.position();
                    let next = self.call_at(end);
                    if !(from.is_empty() || (next.offset == end && next.is_byte)) {
                        wrong_length.get_or_insert(start);
                    }
                    continue;
                }
                Err(error) if error.cause == Cause::CutShort => "is cut short".into(),
                Err(error) => format!("is illegible: {}", error.cause),
            };
            return Some(match wrong_length {
                Some(start) => self.blame(start, "has too few or too many values"),
                None => self.blame(start, &problem),
            });
        }
        None
    }

    /// The call that wrote the byte at `offset`.
    fn call_at(&self, offset: usize) -> Call {
        self.calls[self.calls.partition_point(|call| call.offset <= offset) - 1]
    }

    fn blame(&self, start: usize, problem: &str) -> Malformed {
        let cause = format!("message {} to {} {problem}", self.bytes[start], self.name());
        Malformed { cause, place: self.call_at(start).place }
    }

    fn name(&self) -> &'static str {
        match self.to {
            Destination::Broadcast => "MSG_BROADCAST",
            Destination::One(_) => "MSG_ONE",
            Destination::All | Destination::Each => "MSG_ALL",
            Destination::Init => "MSG_INIT",
        }
    }
}
