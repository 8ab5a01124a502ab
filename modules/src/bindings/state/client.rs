//! What belongs to one client, and goes when it leaves.

use std::collections::VecDeque;

use serde_json::{Map, Value};

use crate::status_bar::{self, Line, MAX_INDEX};
use crate::{Slot, doors, loot, players};

const CHAT_LINES: usize = 32;

/// One client's half of each module.
#[derive(Clone)]
pub(crate) struct Client {
    /// `None` until the mod uses it.
    pub(crate) bar: Option<Bar>,
    pub(crate) loot: loot::Client,
    /// Loot's notices, newest first.
    pub(crate) chat: VecDeque<Vec<u8>>,
    /// How many there have been.
    pub(crate) chat_count: usize,
    pub(crate) doors: doors::Client,
    pub(crate) players: players::Client,
    pub(crate) view: View,
}

impl Client {
    pub(super) fn new(slot: Slot) -> Self {
        Self {
            bar: None,
            loot: loot::Client::new(slot),
            chat: VecDeque::new(),
            chat_count: 0,
            doors: doors::Client::new(slot),
            players: players::Client::new(slot),
            view: View::default(),
        }
    }

    pub(crate) fn add_to_chat(&mut self, line: Vec<u8>) {
        self.chat.truncate(CHAT_LINES - 1);
        self.chat.push_front(line);
        self.chat_count += 1;
    }
}

/// Both halves of one client's status bar.
#[derive(Clone, Default)]
pub(crate) struct Bar {
    pub(crate) server: status_bar::Server,
    pub(crate) client: status_bar::Client,
}

impl Bar {
    pub(crate) const LINES: [Line; 2] = [Line::First, Line::Second];

    pub(super) fn clear(&mut self) {
        self.server.set_auto_id(false);
        Self::LINES.into_iter().for_each(|line| self.server.set_text(line, b""));
        (1..=MAX_INDEX).for_each(|index| self.server.set_value(index, 0));
    }
}

/// What the last `module_view` event said of a client's screen.
#[derive(Clone, Default)]
pub(crate) struct View {
    /// Whether a message or a name may have changed the screen since.
    pub(crate) stale: bool,
    /// The doors' bits and the length of the feed, which change with time alone.
    pub(crate) timed: (u8, usize),
    pub(crate) parts: Map<String, Value>,
}
