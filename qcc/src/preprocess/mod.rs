//! From files to one stream of tokens: source lists, directives, macros and frame names.

mod conditions;
mod directives;
mod expansion;
mod frames;
mod indexing;
mod lexer;
mod list;
mod literals;
mod macros;
mod pragmas;

use crate::limits::{MAX_NESTING, MAX_TOKENS};
use crate::names::Name;
use crate::report::excerpt;
use crate::sources::Span;
use crate::syntax::{Flags, Token};
use crate::{Options, Read, Session, Warning};
use expansion::{Origin, Pending};
use lexer::Lexer;
pub(crate) use pragmas::Pragmas;
use rustc_hash::FxHashSet;

/// How the words of a file are read: as QuakeC, or as the names in a source list.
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
}

pub(crate) struct Tokens<'a, 'r> {
    pub(crate) session: &'a mut Session,
    pub(crate) pragmas: Pragmas,
    pub(crate) flags: Flags,
    /// Names that were seen in text that could not be parsed. It may have declared them, so their
    /// use is no further error.
    pub(crate) maybe_declared: FxHashSet<Name>,
    read: &'a mut Read<'r>,
    cursor: Cursor,
    /// The files to go back to, the next one last.
    suspended: Vec<Cursor>,
    /// Where to look for a file that is not beside the one that names it.
    include_folders: Vec<String>,
    /// The files that have said `#pragma once`.
    included_once: FxHashSet<String>,
    /// Each `#if` that is open.
    conditions: Vec<Span>,
    macros: macros::Macros,
    /// Tokens to read ahead of the file, the next one last.
    pending: Vec<Pending>,
    /// Each macro that was expanded, and where its name came from.
    expansions: Vec<(Name, Origin)>,
    frames: frames::Frames,
    /// The work so far, counted in tokens.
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
            macros: macros::Macros::new(&mut session.names),
            session,
            pragmas: Pragmas { output: list::DEFAULT_OUTPUT.into(), ..Pragmas::default() },
            flags: Flags::NONE,
            maybe_declared: FxHashSet::default(),
            read,
            // A placeholder, which the first file replaces.
            cursor: Cursor { file: usize::MAX, at: 0, mode: Mode::Code },
            suspended: Vec::new(),
            include_folders: vec![list::join(entry, "")],
            included_once: FxHashSet::default(),
            conditions: Vec::new(),
            pending: Vec::new(),
            expansions: Vec::new(),
            frames: frames::Frames::default(),
            spent: 0,
        };
        if !tokens.open(entry.into(), Span::NOWHERE) {
            tokens.session.report.stopped = true;
        } else if list::has_extension(entry, "src") {
            tokens.cursor.mode = Mode::ListStart;
        }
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
            let Pending { token, span, origin, .. } = self.next_unexpanded();
            match token {
                Token::Name(name)
                    if self.macros.is_defined(name)
                        && !self.flags.has(Flags::HASH_ONLY)
                        && self.expand(name, span, origin) => {}
                Token::Hash if self.at_macro() => self.expand_marked(),
                Token::Frame(name) => {
                    if let Some(token) = self.frame_word(name, span) {
                        return (token, span);
                    }
                }
                _ => return (token, span),
            }
        }
    }

    /// Expands the macro that follows a `#`.
    #[cold]
    fn expand_marked(&mut self) {
        let next = self.next_unexpanded();
        if !matches!(next.token, Token::Name(name) if self.expand(name, next.span, next.origin)) {
            self.pending.push(next);
        }
    }

    #[inline(always)]
    fn next_unexpanded(&mut self) -> Pending {
        while !self.session.report.stopped {
            if let Some(pending) = self.pending.pop() {
                return pending;
            }
            if self.cursor.mode != Mode::Code {
                self.list_entry();
                continue;
            }
            match self.lexer().token() {
                (Token::Hash, span) if self.directive(span) => {}
                (Token::End, span) => {
                    if let Some(end) = self.close() {
                        return Pending::from_file(end, span);
                    }
                }
                (token, span) => {
                    self.spend(1, span);
                    return Pending::from_file(token, span);
                }
            }
        }
        Pending::from_file(Token::End, Span::NOWHERE)
    }

    #[inline]
    pub(crate) fn spend(&mut self, tokens: usize, span: Span) {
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
        Lexer {
            text: &file.text,
            start: file.start,
            at: &mut self.cursor.at,
            names,
            report,
            in_macro: false,
        }
    }

    fn file_name(&self) -> &str {
        &self.session.sources.files[self.cursor.file].name
    }

    /// Goes on in the file that the current one calls `name`.
    fn include(&mut self, name: &[u8], span: Span) {
        if self.suspended.len() >= MAX_NESTING {
            let message = format!("files include each other more than {MAX_NESTING} deep");
            return self.session.report.fatal(span, message);
        }
        let name = String::from_utf8_lossy(name);
        let beside = list::join(self.file_name(), &name);
        let elsewhere = self.include_folders.iter().map(|folder| match &**folder {
            "" => list::join("", &name),
            folder => list::join(&format!("{folder}/"), &name),
        });
        let elsewhere: Vec<_> = elsewhere.filter(|path| *path != beside).collect();
        let mut first_failure = None;
        for path in [beside].into_iter().chain(elsewhere) {
            if self.included_once.contains(&path) {
                return;
            }
            match (self.read)(&path) {
                Ok(saved) => {
                    self.enter(path, Ok(saved), span);
                    return;
                }
                failure => _ = first_failure.get_or_insert((path, failure)),
            }
        }
        if let Some((path, failure)) = first_failure {
            self.enter(path, failure, span);
        }
    }

    fn open(&mut self, name: String, span: Span) -> bool {
        let saved = (self.read)(&name);
        self.enter(name, saved, span)
    }

    fn enter(&mut self, name: String, saved: Result<Vec<u8>, String>, span: Span) -> bool {
        let Session { sources, report, .. } = self.session;
        match saved.and_then(|saved| sources.add(name.clone(), saved)) {
            Ok(file) => {
                let cursor = Cursor { file, at: 0, mode: Mode::Code };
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

    /// Leaves the current file, and gives the token, if any, that marks its end.
    #[inline(never)]
    fn close(&mut self) -> Option<Token> {
        self.frames.next = 0.0;
        if let Some(cursor) = self.suspended.pop() {
            self.cursor = cursor;
            return (self.cursor.mode != Mode::Code).then_some(Token::FileEnd);
        }
        for span in self.conditions.drain(..) {
            self.session.report.warn(
                Warning::Malformed,
                span,
                "this condition has no `#endif`".into(),
            );
        }
        Some(Token::End)
    }
}
