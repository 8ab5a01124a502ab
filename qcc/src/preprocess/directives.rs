//! Lines that start with `#`.

use super::lexer::Lexer;
use super::{Mode, Tokens};
use crate::Warning;
use crate::index::Key;
use crate::names::Name;
use crate::report::{Checked, excerpt};
use crate::sources::Span;
use crate::syntax::Token;

impl<'a> Lexer<'a> {
    /// Just after a `#` that starts a line, reads the letters that follow.
    pub(super) fn directive_word(&mut self) -> Option<&'a [u8]> {
        let blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let before = self.text[..*self.at - 1].iter().rev().find(|byte| !blank(byte));
        let rest = &self.rest()[self.rest().iter().take_while(blank).count()..];
        let word = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        if word.is_empty() || !matches!(before, None | Some(b'\n' | b'/')) {
            return None;
        }
        *self.at = self.text.len() - rest.len() + word.len();
        Some(word)
    }
}

impl Tokens<'_, '_> {
    /// Acts on the directive that `hash` starts, or says that it starts none.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Span) -> bool {
        let after_hash = self.cursor.at;
        let Some(word) = self.lexer().directive_word() else { return false };
        let word = excerpt(word).to_ascii_lowercase();
        let (file, span) = (self.cursor.file, hash.to(self.lexer().span_from(0)));
        if let Ok(false) = self.obey(&word, span) {
            self.cursor.at = after_hash;
            if self.at_macro() {
                return false;
            }
            self.session.report.unsupported(span, &format!("the directive `#{word}`"));
        }
        if self.cursor.file == file {
            self.lexer().skip_line();
        }
        true
    }

    /// Says whether `word` is a directive that is known.
    fn obey(&mut self, word: &str, span: Span) -> Checked<bool> {
        match word {
            "define" | "append" => self.define(span, word == "append")?,
            "undef" => {
                let name = self.directive_name(span)?;
                self.macros.undefine(name);
            }
            "if" | "ifdef" | "ifndef" => self.open_condition(&word[2..], span),
            "else" | "elif" | "elifdef" | "elifndef" | "endif" => self.end_branch(word, span),
            "include" => {
                let (name, span) = self.directive_argument(span)?;
                self.lexer().skip_line();
                let inside = name.strip_prefix(b"<").and_then(|name| name.strip_suffix(b">"));
                self.include(inside.unwrap_or(&name), span);
            }
            "includelist" => self.cursor.mode = Mode::List,
            "endlist" => self.cursor.mode = Mode::Code,
            "eof" | "package" => self.skip_file(),
            "output" => self.obey_pragma("progs_dat", span)?,
            "forcecrc" => self.obey_pragma(word, span)?,
            "pragma" => self.pragma(span)?,
            "error" => {
                let message = excerpt(self.lexer().skip_line());
                self.session.report.error(span, format!("#error {message}"));
            }
            "warning" => {
                let message = excerpt(self.lexer().skip_line());
                self.session.report.warn(Warning::Directive, span, format!("#warning {message}"));
            }
            // The last three choose files for fteqcc to pack.
            "copyright" | "pack" | "packid" | "datafile" => {}
            word => return Ok(word.starts_with("message")),
        }
        Ok(true)
    }

    pub(super) fn skip_file(&mut self) {
        self.cursor.at = self.session.sources.files[self.cursor.file].text.len();
    }

    pub(super) fn directive_name(&mut self, directive: Span) -> Checked<Name> {
        match self.lexer().token_on_line() {
            Some((Token::Name(name), span)) => {
                self.index_use(Key::Macro, name, span);
                Ok(name)
            }
            _ => self.session.report.error(directive, "this directive needs a name").fail(),
        }
    }

    pub(super) fn directive_argument(&mut self, directive: Span) -> Checked<(Vec<u8>, Span)> {
        match self.lexer().word_on_line() {
            Some((word, span)) => Ok((word.to_vec(), span)),
            None => self.session.report.error(directive, "this directive is cut short").fail(),
        }
    }
}
