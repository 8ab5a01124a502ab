//! The console commands that wait to run, and the aliases.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::Arc;

/// How much text may wait, and how much `exec` and aliases may add to it in one frame.
const MAX_TEXT_BYTES: usize = 8 << 20;

/// What an `exec` or an alias counts as at least, so that a loop of them ends soon.
const LEAST_EXPANSION: usize = 4096;

/// As in Quake, the rest of a longer command is dropped.
const MAX_COMMAND_BYTES: usize = 1023;

#[doc(alias = "cmd_text")]
#[derive(Clone, Debug, Default)]
pub(crate) struct CommandBuffer {
    waiting: VecDeque<u8>,
    pub(crate) aliases: Arc<FxHashMap<Vec<u8>, Vec<u8>>>,
    /// What `exec` and aliases have added in this frame.
    expanded: usize,
    overflowed: bool,
    /// Whether the coming frame's commands have run.
    pub(crate) done: bool,
}

impl CommandBuffer {
    /// Adds text, which need not be a whole command, after all that waits.
    #[doc(alias = "Cbuf_AddText")]
    pub(crate) fn append(&mut self, text: &[u8]) {
        self.overflowed |= self.waiting.len() + text.len() > MAX_TEXT_BYTES;
        if !self.overflowed {
            self.waiting.extend(text);
        }
    }

    /// Adds commands in front of all that waits.
    #[doc(alias = "Cbuf_InsertText")]
    pub(crate) fn expand(&mut self, text: &[u8]) {
        self.expanded += text.len().max(LEAST_EXPANSION);
        self.overflowed |= self.expanded.max(self.waiting.len() + text.len()) > MAX_TEXT_BYTES;
        if !self.overflowed {
            text.iter().chain(b"\n").rev().for_each(|&byte| self.waiting.push_front(byte));
        }
    }

    /// A command ends with its line, or at a semicolon outside quotes, even one in a comment.
    #[doc(alias = "Cbuf_Execute")]
    pub(crate) fn next_command(&mut self) -> Option<Vec<u8>> {
        if self.waiting.is_empty() || self.overflowed {
            return None;
        }
        let (mut command, mut quoted) = (Vec::new(), false);
        while let Some(byte) = self.waiting.pop_front() {
            quoted ^= byte == b'"';
            if byte == b'\n' || (byte == b';' && !quoted) {
                break;
            } else if command.len() < MAX_COMMAND_BYTES {
                command.push(byte);
            }
        }
        Some(command)
    }

    /// Ends a frame's commands. Whether they passed a limit, in which case all that waited is dropped.
    pub(crate) fn end_frame(&mut self) -> bool {
        self.expanded = 0;
        if self.overflowed {
            self.waiting.clear();
        }
        std::mem::take(&mut self.overflowed)
    }
}
