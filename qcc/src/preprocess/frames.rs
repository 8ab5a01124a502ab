//! `$frame` and the other lines that id's model tool read from the same files.

use super::Tokens;
use crate::Warning;
use crate::index::Key;
use crate::names::{Name, closest};
use crate::report::excerpt;
use crate::sources::Span;
use crate::syntax::Token;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Frames {
    /// A name outlasts its file, until a later file defines it again.
    defined: FxHashMap<Name, (f32, Span)>,
    /// The number that the next name takes.
    pub(super) next: f32,
}

impl Tokens<'_, '_> {
    /// The number that `$name` stands for, or nothing if it is a command.
    pub(super) fn frame_word(&mut self, name: Name, span: Span) -> Option<Token> {
        match self.session.names.text(name) {
            b"frame" => self.define_frames(),
            b"framevalue" => match self.lexer().token_on_line() {
                Some((Token::Number(number), _)) => self.frames.next = number.get(),
                _ => _ = self.session.report.error(span, "`$framevalue` needs a number"),
            },
            b"flush" => self.frames.next = 0.0,
            b"cd" | b"origin" | b"base" | b"flags" | b"scale" | b"skin" => {
                self.lexer().skip_line();
            }
            command @ (b"modelname" | b"framesave" | b"framerestore") => {
                self.session.report.unsupported(span, &format!("`${}`", excerpt(command)));
                self.lexer().skip_line();
            }
            _ => return Some(Token::number(self.frame_number(name, span))),
        }
        None
    }

    fn define_frames(&mut self) {
        loop {
            let mut lexer = self.lexer();
            let Some((word, span)) = lexer.word_on_line() else { return };
            let (name, file_start) = (lexer.names.intern(word), lexer.start);
            match self.frames.defined.get(&name) {
                Some(&(_, first)) if first.start >= file_start => {
                    let message =
                        format!("frame `{}` is defined twice", self.session.names.show(name));
                    let warning = self.session.report.warn(Warning::DuplicateFrame, span, message);
                    warning.see(first, "this one counts");
                }
                _ => {
                    self.frames.defined.insert(name, (self.frames.next, span));
                    self.index_frame(name, span);
                }
            }
            self.frames.next += 1.0;
            self.spend(1, span);
            if self.session.report.stopped {
                return;
            }
        }
    }

    fn frame_number(&mut self, name: Name, span: Span) -> f32 {
        if let Some(&(number, _)) = self.frames.defined.get(&name) {
            self.index_use(Key::Frame, name, span);
            return number;
        }
        if !self.doubtful.contains(&name) {
            let names = &self.session.names;
            let known = self.frames.defined.keys().map(|&known| names.text(known));
            let spelling = closest(names.text(name), known).map(|known| format!("${known}"));
            let message = format!("unknown frame `${}`", names.show(name));
            self.session.report.error(span, message).suggest(spelling);
        }
        0.0
    }
}
