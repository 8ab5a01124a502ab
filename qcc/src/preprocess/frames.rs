//! `$frame` and the other lines that id's model tool read from the same files.

use super::Tokens;
use super::literals::leading_number;
use crate::Warning;
use crate::index::Key;
use crate::names::{Name, closest};
use crate::sources::Span;
use crate::syntax::Token;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Frames {
    /// A name outlasts its file, until a later file defines it again.
    defined: FxHashMap<Name, (f32, Span)>,
    /// The number that the next name takes.
    pub(super) next: f32,
    /// The model that `$modelname` named last. Its count of frames is kept as a frame of that name.
    model: Option<Name>,
    /// Each frame by its name in lower case.
    any_case: FxHashMap<Vec<u8>, Name>,
}

impl Tokens<'_, '_> {
    /// The number that `$name` stands for, or nothing if it is a command.
    pub(super) fn frame_word(&mut self, name: Name, span: Span) -> Option<Token> {
        match self.session.names.text(name) {
            b"frame" | b"framesave" => self.define_frames(),
            b"framevalue" => match self.lexer().word_on_line() {
                Some((word, _)) => self.frames.next = leading_number(word).trunc() as f32,
                None => _ = self.session.report.error(span, "`$framevalue` needs a number"),
            },
            b"framerestore" => {
                let (name, span) = self.frame_name()?;
                self.frames.next = self.frame_number(name, span);
            }
            b"modelname" => {
                let (name, _) = self.frame_name()?;
                let Frames { defined, next, model, .. } = &mut self.frames;
                defined.extend(model.replace(name).map(|earlier| (earlier, (*next, span))));
                *next = defined.get(&name).map_or(0.0, |&(count, _)| count);
            }
            b"frame_reset" => self.frames = Frames::default(),
            b"flush" => self.frames.next = 0.0,
            b"cd" | b"origin" | b"base" | b"flags" | b"scale" | b"skin" => {
                self.lexer().skip_line();
            }
            _ => return Some(Token::number(self.frame_number(name, span))),
        }
        None
    }

    /// The next word of a command.
    fn frame_name(&mut self) -> Option<(Name, Span)> {
        let mut lexer = self.lexer();
        let (word, span) = lexer.word_on_line()?;
        let word = word.strip_suffix(b",").or(word.strip_suffix(b";")).unwrap_or(word);
        Some((lexer.names.intern(word), span))
    }

    fn define_frames(&mut self) {
        while let Some((name, span)) = self.frame_name() {
            let file_start = self.lexer().start;
            match self.frames.defined.get(&name) {
                Some(&(_, first)) if first.start >= file_start => {
                    let message =
                        format!("frame `{}` is defined twice", self.session.names.show(name));
                    let warning = self.session.report.warn(Warning::DuplicateFrame, span, message);
                    warning.see(first, "this one counts");
                }
                _ => {
                    self.frames.defined.insert(name, (self.frames.next, span));
                    self.frames
                        .any_case
                        .insert(self.session.names.text(name).to_ascii_lowercase(), name);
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

    /// The frame that is meant by a name in another case, or by one that goes on, as `$run-1` does.
    fn other_spelling(&mut self, name: Name) -> Option<Name> {
        let start = self.session.names.text(name).to_ascii_lowercase();
        let rest = if self.pending.is_empty() { self.lexer().rest() } else { &[] };
        let more =
            rest.iter().take(64).take_while(|&&byte| byte > b' ' && !b",;&|()]".contains(&byte));
        let whole: Vec<_> = start.iter().copied().chain(more.map(u8::to_ascii_lowercase)).collect();
        if let Some(&known) = self.frames.any_case.get(&whole) {
            self.cursor.at += whole.len() - start.len();
            return Some(known);
        }
        self.frames.any_case.get(&start).copied()
    }

    fn frame_number(&mut self, name: Name, span: Span) -> f32 {
        if let Some(&(number, _)) = self.frames.defined.get(&name) {
            self.index_use(Key::Frame, name, span);
            return number;
        }
        if let Some(known) = self.other_spelling(name) {
            return self.frames.defined[&known].0;
        }
        if !self.maybe_declared.contains(&name) {
            let names = &self.session.names;
            let known = self.frames.defined.keys().map(|&known| names.text(known));
            let spelling = closest(names.text(name), known).map(|known| format!("${known}"));
            let message = format!("unknown frame `${}`", names.show(name));
            self.session.report.error(span, message).suggest(spelling);
        }
        0.0
    }
}
