//! Lines that start with `#`.

use super::lexer::Lexer;
use super::{Mode, Tokens};
use crate::Warning;
use crate::index::Key;
use crate::names::Name;
use crate::report::{Checked, excerpt};
use crate::sources::Span;
use crate::syntax::Token;

/// Pragmas that change nothing here. `sourcefile` names a second program, which is not ours to build.
const IGNORED_PRAGMAS: [&str; 6] =
    ["noref", "sourcefile", "message", "copyright", "optimise", "once"];
/// Pragmas that would change the program's meaning.
const UNSUPPORTED_PRAGMAS: [&str; 8] = [
    "target",
    "flag",
    "includedir",
    "keyword",
    "opcode",
    "forcecrc",
    "dont_compile_this_file",
    "compile_this_file",
];

impl<'a> Lexer<'a> {
    /// Just after a `#`, reads the directive's name, if this is a directive and not a builtin number.
    fn directive_word(&mut self) -> Option<&'a [u8]> {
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
        let Some(word) = self.lexer().directive_word() else { return false };
        let word = excerpt(word).to_ascii_lowercase();
        let (file, span) = (self.cursor.file, hash.to(self.lexer().span_from(0)));
        let _reported = self.obey(&word, span);
        if self.cursor.file == file {
            self.lexer().skip_line();
        }
        true
    }

    fn obey(&mut self, word: &str, span: Span) -> Checked {
        match word {
            "define" => self.define(span)?,
            "undef" => {
                let name = self.directive_name(span)?;
                self.macros.undefine(name);
            }
            "ifdef" | "ifndef" => {
                self.cursor.conditions.push(span);
                let name = self.directive_name(span)?;
                if self.macros.is_defined(name) != (word == "ifdef") {
                    self.skip_branch(true);
                }
            }
            "if" => {
                self.session.report.unsupported(span, "`#if`").help("`#ifdef` and `#ifndef` work");
                self.cursor.conditions.push(span);
                self.session.report.incomplete = true;
                self.skip_branch(false);
            }
            "else" | "elif" | "elifdef" | "elifndef" | "endif"
                if self.cursor.conditions.is_empty() =>
            {
                self.session.report.error(span, format!("this `#{word}` has no `#ifdef`"));
            }
            "else" | "elif" | "elifdef" | "elifndef" => self.skip_branch(false),
            "endif" => _ = self.cursor.conditions.pop(),
            "include" => {
                let (name, span) = self.directive_argument(span)?;
                self.lexer().skip_line();
                self.include(&name, span);
            }
            "includelist" => self.cursor.mode = Mode::List,
            "endlist" => self.cursor.mode = Mode::Code,
            "output" => {
                let (name, span) = self.directive_argument(span)?;
                self.set_output(&name, span);
            }
            "pragma" => self.pragma(span)?,
            "error" => {
                let message = excerpt(self.lexer().skip_line());
                self.session.report.error(span, format!("#error {message}"));
            }
            "warning" => {
                let message = excerpt(self.lexer().skip_line());
                self.session.report.warn(Warning::Directive, span, format!("#warning {message}"));
            }
            "copyright" | "message" => {}
            _ => _ = self.session.report.unsupported(span, &format!("the directive `#{word}`")),
        }
        Ok(())
    }

    fn pragma(&mut self, directive: Span) -> Checked {
        let (word, span) = self.directive_argument(directive)?;
        match excerpt(&word).to_ascii_lowercase().as_str() {
            "autoproto" => self.pragmas.autoproto = true,
            "progs_dat" => self.obey("output", span)?,
            "warning" => {
                let (action, _) = self.directive_argument(span)?;
                let (name, _) = self.directive_argument(span)?;
                // fteqcc's numbered warnings are not ours, and pass in silence.
                let warning = Warning::from_name(&excerpt(&name));
                let list = match &action[..] {
                    b"disable" => &mut self.session.report.allowed,
                    b"enable" => &mut self.session.report.enabled,
                    _ => return Ok(()),
                };
                list.extend(warning.filter(|new| !list.contains(new)));
            }
            word if IGNORED_PRAGMAS.contains(&word) => {}
            word if UNSUPPORTED_PRAGMAS.contains(&word) => {
                self.session.report.unsupported(span, &format!("`#pragma {word}`"));
            }
            word => {
                let message = format!("`#pragma {word}` is unsupported, and is ignored");
                self.session.report.warn(Warning::Directive, span, message);
            }
        }
        Ok(())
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

    fn directive_argument(&mut self, directive: Span) -> Checked<(Vec<u8>, Span)> {
        match self.lexer().word_on_line() {
            Some((word, span)) => Ok((word.to_vec(), span)),
            None => self.session.report.error(directive, "this directive is cut short").fail(),
        }
    }

    /// Passes over text up to the `#endif` of the innermost condition, or else to its `#else`.
    fn skip_branch(&mut self, stop_at_else: bool) {
        let from = self.cursor.at;
        self.find_branch_end(stop_at_else);
        self.index_inactive(from);
    }

    fn find_branch_end(&mut self, stop_at_else: bool) {
        let (mut lexer, mut depth) = (self.lexer(), 0);
        lexer.skip_line();
        while lexer.more_in_file() {
            let from = *lexer.at;
            if lexer.rest()[0] == b'#' {
                *lexer.at += 1;
                let word = excerpt(lexer.directive_word().unwrap_or_default());
                match &*word.to_ascii_lowercase() {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "endif" if depth == 0 => {
                        self.cursor.conditions.pop();
                        return;
                    }
                    "endif" => depth -= 1,
                    "else" if depth == 0 && stop_at_else => return,
                    "elif" | "elifdef" | "elifndef" if depth == 0 && stop_at_else => {
                        let (span, feature) = (lexer.span_from(from), format!("`#{word}`"));
                        lexer.report.unsupported(span, &feature).help("nest it in an `#else`");
                        lexer.report.incomplete = true;
                    }
                    _ => {}
                }
            }
            lexer.skip_inactive_line();
        }
    }
}

impl Lexer<'_> {
    /// Passes over a line that need not be QuakeC. Only strings and comments count, as a comment
    /// can hide a directive and a string can hide a comment.
    fn skip_inactive_line(&mut self) {
        while self.more_on_line() {
            *self.at += 1;
            if self.text[*self.at - 1] == b'"' {
                while let [byte @ (..=9 | 11..), after @ ..] = self.rest() {
                    *self.at += 1 + usize::from(*byte == b'\\' && !after.is_empty());
                    if *byte == b'"' {
                        break;
                    }
                }
            }
        }
    }
}
