//! The server's half of the bar. It sends what differs from the bar that the client last got.

use std::time::Duration;

use super::{Line, MAX_INDEX, MAX_TEXT, Message, Values};
use crate::wire::Text;
use crate::{Delivery, Slot, Transport};

const UPDATE_INTERVAL: Duration = Duration::from_millis(200);
const ID_HOLD: Duration = Duration::from_secs(1);
const ID_TEXT: &[u8] = b"1 %p1\n2 Health: %i2%%\n3 Armor: %i3%%";

/// The player that a client's ID ray hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// Who it is.
    pub slot: Slot,
    /// Whether the viewer is an ally or a medic, and so sees more than the name.
    pub trusted: bool,
    /// Health as a percentage of its maximum.
    pub health: f32,
    /// Armour as a percentage of its maximum.
    pub armor: f32,
}

#[derive(Clone, Debug, Default)]
struct Bar {
    texts: [Text; 2],
    values: Values,
}

/// The server's half of one client's bar.
#[derive(Clone, Debug, Default)]
pub struct Server {
    wanted: Bar,
    sent: Bar,
    auto_id: bool,
    pub(crate) next_update: Duration,
    hold_until: Duration,
    payload_bytes: u64,
}

impl Server {
    /// Sets a line's format, cut to [`MAX_TEXT`] bytes.
    pub fn set_text(&mut self, line: Line, text: &[u8]) {
        self.wanted.texts[line as usize] = Text::cut(text, MAX_TEXT);
    }

    /// Sets one of the values that both lines share.
    ///
    /// # Panics
    /// If `index` is not from 1 to [`MAX_INDEX`].
    pub fn set_value(&mut self, index: u8, value: i16) {
        assert!((1..=MAX_INDEX).contains(&index), "a status bar has no value {index}");
        self.wanted.values[usize::from(index)] = value;
    }

    /// Gives the second line and the values 1 to 3 to player ID, or takes them back.
    pub fn set_auto_id(&mut self, on: bool) {
        if self.auto_id && !on {
            self.wanted.values[1..=3].fill(0);
        }
        self.auto_id = on;
    }

    /// Whether player ID is on, so that an update needs a ray traced.
    pub fn auto_id(&self) -> bool {
        self.auto_id
    }

    /// Whether 0.2 s have passed since the last update.
    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.next_update
    }

    /// Sends `client` what has changed. Call it whenever the bar [is due](Self::is_due), with the
    /// player, if any, that a ray of [`ID_RANGE`](super::ID_RANGE) from the client's eye hits.
    pub fn update(
        &mut self,
        client: Slot,
        now: Duration,
        target: Option<Target>,
        out: &mut impl Transport,
    ) {
        self.next_update = now + UPDATE_INTERVAL;
        if self.auto_id {
            self.identify(now, target);
        }
        let mut send = |message: Message| {
            let bytes = message.encode();
            self.payload_bytes += bytes.len() as u64 - 1;
            out.send(client, Delivery::Reliable, &bytes);
        };
        let mut new_text = false;
        for line in [Line::First, Line::Second] {
            let (text, sent) =
                (&self.wanted.texts[line as usize], &mut self.sent.texts[line as usize]);
            if text != sent {
                sent.clone_from(text);
                send(Message::Text { line, text: text.clone() });
                new_text = true;
            }
        }
        for index in 1..=MAX_INDEX {
            let value = self.wanted.values[usize::from(index)];
            if new_text || value != self.sent.values[usize::from(index)] {
                send(Message::Value { index, value });
            }
        }
        self.sent.values = self.wanted.values;
    }

    /// The bytes sent so far, without the one that gives each message's kind.
    pub fn payload_bytes(&self) -> u64 {
        self.payload_bytes
    }

    /// The formats, and the values from index 1.
    #[cfg(feature = "server")]
    pub(crate) fn wanted(&self) -> ([Text; 2], Vec<i16>) {
        (self.wanted.texts.clone(), self.wanted.values[1..].to_vec())
    }

    fn identify(&mut self, now: Duration, target: Option<Target>) {
        let shown = match target {
            Some(Target { slot, trusted, health, armor }) => {
                if self.wanted.texts[1].0 != ID_TEXT {
                    self.set_text(Line::Second, ID_TEXT);
                }
                self.hold_until = now + ID_HOLD;
                let percent = |value: f32| if trusted { value as i16 } else { 0 };
                [slot.into(), percent(health), percent(armor)]
            }
            None if now < self.hold_until => return,
            None => [0; 3],
        };
        self.wanted.values[1..=3].copy_from_slice(&shown);
    }
}
