//! Source lists: the output's name, then the files in order, with directives among them.

use super::{Mode, Tokens};
use crate::Warning;
use crate::report::excerpt;
use crate::sources::Span;

pub(super) const DEFAULT_OUTPUT: &str = "progs.dat";
/// The programs that engines load, which a list may put in the game's folder, above its own.
const GAME_PROGRAMS: [&str; 5] = ["progs", "csprogs", "qwprogs", "menu", "spprogs"];

impl Tokens<'_, '_> {
    /// Acts on the next word or directive of a list.
    pub(super) fn list_entry(&mut self) {
        let first = self.cursor.mode == Mode::ListStart;
        let mut lexer = self.lexer();
        if !lexer.more_in_file() {
            if first
                && self.session.sources.files.len() == 1
                && self.pragmas.other_sources.is_empty()
            {
                let span = self.lexer().span_from(0);
                self.session.report.error(span, "this source list is empty");
            }
            self.cursor.mode = Mode::Code;
            return;
        }
        let from = *lexer.at;
        if from == 0 && lexer.rest().starts_with(b"#!") {
            lexer.skip_line();
            return;
        } else if lexer.rest()[0] == b'#' {
            let (_, span) = lexer.token();
            if !self.directive(span) {
                self.session.report.error(span, "expected a directive at the start of a line");
                self.lexer().skip_line();
            }
            return;
        }
        let Some((word, span)) = lexer.word_on_line() else { return };
        let word = String::from_utf8_lossy(word).into_owned();
        self.cursor.mode = Mode::List;
        let is_path = |letter: char| !letter.is_ascii_punctuation() || "./\\:_-~".contains(letter);
        if !first || ["qc", "qh", "h"].iter().any(|end| has_extension(&word, end)) {
            self.include(word.as_bytes(), span);
        } else if has_extension(&word, "dat")
            || word.chars().all(is_path) && word.rfind('.').is_some_and(|dot| dot > 0)
        {
            self.set_output(word.as_bytes(), span);
        } else {
            // It is no list after all, but code with directives at its head.
            (self.cursor.mode, self.cursor.at) = (Mode::Code, from);
        }
    }

    pub(super) fn set_output(&mut self, word: &[u8], span: Span) {
        let name = join("", &String::from_utf8_lossy(word));
        let leaves = name.starts_with("../") || name.starts_with('/') || name.contains(':');
        let is_named = |program| name.eq_ignore_ascii_case(&format!("../{program}.dat"));
        if GAME_PROGRAMS.into_iter().any(is_named) || !leaves && has_extension(&name, "dat") {
            self.pragmas.output = name;
        } else {
            let message = format!("the output will be `{DEFAULT_OUTPUT}`, not `{}`", excerpt(word));
            let help = "a source list may name `../progs.dat` and its kin, or a `.dat` file inside its folder";
            self.session.report.warn(Warning::OutputName, span, message).help(help);
        }
    }
}

pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(extension))
}

/// The file that `from` calls `name`, with forward slashes and with `..` only at its start.
pub(super) fn join(from: &str, name: &str) -> String {
    let name = name.replace('\\', "/");
    if name.starts_with('/') || name.contains(':') {
        return name;
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in name.split('/') {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if !matches!(*last, "" | "." | "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
