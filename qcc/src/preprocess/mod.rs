//! From files to one stream of tokens: source lists, directives, macros and frame names.

mod directives;
mod frames;
mod indexing;
mod lexer;
mod list;
mod literals;
mod macros;

use crate::limits::{MAX_NESTING, MAX_TOKENS};
use crate::names::Name;
use crate::report::excerpt;
use crate::sources::Span;
use crate::syntax::Token;
use crate::{Options, Read, Session};
use lexer::Lexer;
use rustc_hash::FxHashSet;

/// What the source says about its own compilation.
pub(crate) struct Pragmas {
    /// Globals may be used ahead of their declarations.
    pub(crate) autoproto: bool,
    pub(crate) output: String,
}

/// What the words of a file mean, for now.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Code,
    /// The first word of a source list, which is usually the output's name.
    ListStart,
    /// The names of files.
    List,
}

/// A file that is being read.
struct Cursor {
    file: usize,
    at: usize,
    mode: Mode,
    /// Each `#ifdef` that is open.
    conditions: Vec<Span>,
}

pub(crate) struct Tokens<'a, 'r> {
    pub(crate) session: &'a mut Session,
    pub(crate) pragmas: Pragmas,
    /// Names that were seen in text that could not be parsed. It may have declared them, so their
    /// use is no further error.
    pub(crate) doubtful: FxHashSet<Name>,
    read: &'a mut Read<'r>,
    cursor: Cursor,
    /// The files to go back to, the next one last.
    suspended: Vec<Cursor>,
    macros: macros::Macros,
    frames: frames::Frames,
    spent: usize,
}

impl<'a, 'r> Tokens<'a, 'r> {
    pub(crate) fn new(
        entry: &str,
        read: &'a mut Read<'r>,
        options: &Options,
        session: &'a mut Session,
    ) -> Self {
        let mut tokens = Self {
            session,
            pragmas: Pragmas { autoproto: false, output: list::DEFAULT_OUTPUT.into() },
            doubtful: FxHashSet::default(),
            read,
            // No file: `open` drops it.
            cursor: Cursor { file: usize::MAX, at: 0, mode: Mode::Code, conditions: Vec::new() },
            suspended: Vec::new(),
            macros: macros::Macros::default(),
            frames: frames::Frames::default(),
            spent: 0,
        };
        if !tokens.open(entry.into(), Span::NOWHERE) {
            tokens.session.report.stopped = true;
        } else if list::has_extension(entry, "src") {
            tokens.cursor.mode = Mode::ListStart;
        }
        // Fixed, so that the same source always gives the same program.
        for (name, text) in [("__DATE__", "Jan 01 1970"), ("__TIME__", "00:00:00")] {
            let [name, text] =
                [name, text].map(|text| tokens.session.names.intern(text.as_bytes()));
            tokens.macros.predefine(name, Some(Token::String(text)));
        }
        // A breakpoint for fteqcc's debugger.
        tokens.macros.predefine(tokens.session.names.intern(b"__break"), None);
        for name in options.prelude.iter().rev() {
            tokens.open(name.clone(), Span::NOWHERE);
        }
        if !options.defines.is_empty() {
            let text = options.defines.iter().map(|define| {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                format!("#define {name} {value}\n")
            });
            tokens.enter("<defines>".into(), Ok(text.collect::<String>().into()), Span::NOWHERE);
        }
        tokens
    }

    #[inline]
    pub(crate) fn next(&mut self) -> (Token, Span) {
        loop {
            let (token, span, origin) = self.next_unexpanded();
            match token {
                Token::Name(name)
                    if self.macros.is_defined(name) && self.expand(name, span, origin) => {}
                Token::Frame(name) => {
                    if let Some(token) = self.frame_word(name, span) {
                        return (token, span);
                    }
                }
                _ => return (token, span),
            }
        }
    }

    #[inline(always)]
    fn next_unexpanded(&mut self) -> macros::Pending {
        while !self.session.report.stopped {
            if let Some(pending) = self.macros.pending.pop() {
                return pending;
            }
            if self.cursor.mode != Mode::Code {
                self.list_entry();
                continue;
            }
            match self.lexer().token() {
                (Token::Hash, span) if self.directive(span) => {}
                (Token::End, span) if !self.close() => return (Token::End, span, None),
                (Token::End, _) => {}
                (token, span) => {
                    self.spend(1, span);
                    return (token, span, None);
                }
            }
        }
        (Token::End, Span::NOWHERE, None)
    }

    #[inline]
    fn spend(&mut self, tokens: usize, span: Span) {
        self.spent += tokens;
        if self.spent > MAX_TOKENS {
            self.too_many_tokens(span);
        }
    }

    #[cold]
    fn too_many_tokens(&mut self, span: Span) {
        let message =
            format!("the source is over the limit of {MAX_TOKENS} tokens, macros expanded");
        self.session.report.fatal(span, message);
    }

    #[inline]
    fn lexer(&mut self) -> Lexer<'_> {
        let Session { sources, names, report, .. } = self.session;
        let file = &sources.files[self.cursor.file];
        Lexer { text: &file.text, start: file.start, at: &mut self.cursor.at, names, report }
    }

    /// Goes on in the file that the current one calls `name`.
    fn include(&mut self, name: &[u8], span: Span) {
        if self.suspended.len() >= MAX_NESTING {
            let message = format!("files include each other more than {MAX_NESTING} deep");
            return self.session.report.fatal(span, message);
        }
        let current = &self.session.sources.files[self.cursor.file].name;
        self.open(list::join(current, &String::from_utf8_lossy(name)), span);
    }

    fn open(&mut self, name: String, span: Span) -> bool {
        let saved = (self.read)(&name);
        self.enter(name, saved, span)
    }

    fn enter(&mut self, name: String, saved: Result<Vec<u8>, String>, span: Span) -> bool {
        let Session { sources, report, .. } = self.session;
        match saved.and_then(|saved| sources.add(name.clone(), saved)) {
            Ok(file) => {
                let cursor = Cursor { file, at: 0, mode: Mode::Code, conditions: Vec::new() };
                let left = std::mem::replace(&mut self.cursor, cursor);
                self.suspended.extend((left.file != usize::MAX).then_some(left));
                self.frames.next = 0.0;
                true
            }
            Err(cause) => {
                report.error(span, format!("cannot read `{}`: {cause}", excerpt(name.as_bytes())));
                report.incomplete = true;
                false
            }
        }
    }

    /// Leaves the current file, and says whether there is one to go back to.
    fn close(&mut self) -> bool {
        for span in self.cursor.conditions.drain(..) {
            self.session.report.error(span, "this condition has no `#endif`");
        }
        self.frames.next = 0.0;
        self.suspended.pop().map(|cursor| self.cursor = cursor).is_some()
    }
}
