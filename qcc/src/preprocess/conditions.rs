//! Conditional compilation: `#if` and its kin.

use super::Tokens;
use super::lexer::Lexer;
use super::literals::leading_number;
use crate::index::Key;
use crate::limits::MAX_NESTING;
use crate::names::Name;
use crate::report::{Checked, excerpt};
use crate::sources::Span;
use crate::syntax::{Level, Operator, Token};

/// The tokens of a condition that have yet to be read, the next one last.
type Line = Vec<(Token, Span)>;

impl Tokens<'_, '_> {
    /// Acts on `#if`, `#ifdef` or `#ifndef`. `form` is the part of that word after `if`.
    pub(super) fn open_condition(&mut self, form: &str, span: Span) {
        self.conditions.push(span);
        if !self.holds(form, span) {
            self.skip_branches(true);
        }
    }

    /// Acts on the `#else`, `#elif` or `#endif` that ends a branch which was taken.
    pub(super) fn end_branch(&mut self, word: &str, span: Span) {
        if self.conditions.is_empty() {
            self.session.report.error(span, format!("this `#{word}` has no `#if`"));
        } else if word == "endif" {
            self.conditions.pop();
        } else {
            self.skip_branches(false);
        }
    }

    fn holds(&mut self, form: &str, span: Span) -> bool {
        let result = match form {
            "" => self.evaluate_line(span),
            _ => self
                .directive_name(span)
                .map(|name| self.macros.is_defined(name) == (form == "def")),
        };
        self.session.report.incomplete |= result.is_err();
        result.unwrap_or(false)
    }

    /// Passes over text up to the innermost `#endif`, or if one is `wanted`, to a branch that holds.
    fn skip_branches(&mut self, wanted: bool) {
        let (from, mut depth) = (self.cursor.at, 0);
        loop {
            let mut lexer = self.lexer();
            lexer.skip_inactive_line();
            if !lexer.more_in_file() {
                let open = self.conditions.pop().unwrap_or_default();
                self.session.report.error(open, "this condition has no `#endif`");
                break;
            } else if lexer.rest()[0] != b'#' {
                continue;
            }
            let hash = *lexer.at;
            *lexer.at += 1;
            let word = excerpt(lexer.directive_word().unwrap_or_default()).to_ascii_lowercase();
            let (span, may_resume) = (lexer.span_from(hash), wanted && depth == 0);
            match &*word {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth == 0 => {
                    self.conditions.pop();
                    break;
                }
                "endif" => depth -= 1,
                "else" if may_resume => break,
                "elif" | "elifdef" | "elifndef" if may_resume && self.holds(&word[4..], span) => {
                    break;
                }
                _ => {}
            }
        }
        self.index_inactive(from);
    }

    fn evaluate_line(&mut self, directive: Span) -> Checked<bool> {
        let mut line = Line::new();
        while !self.session.report.stopped
            && let Some((token, span)) = self.lexer().token_on_line()
        {
            if let Token::Name(name) = token {
                self.index_use(Key::Macro, name, span);
            }
            line.push((token, span));
            self.spend(1, span);
        }
        line.reverse();
        match (self.evaluate(&mut line, Level::Logical, 0), line.last()) {
            (Some(value), None) => Ok(value != 0),
            (_, stuck) => {
                let place = stuck.map_or(directive, |&(_, span)| span);
                let error = self.session.report.error(place, "this condition cannot be worked out");
                let help = format!(
                    "it may hold numbers, macros, `defined`, `!`, comparisons, `&&` and `||`, up to {MAX_NESTING} deep"
                );
                error.help(help).fail()
            }
        }
    }

    /// As in fteqcc, the operators of one level group from the right: `a && b || c` is `a && (b || c)`.
    fn evaluate(&self, line: &mut Line, level: Level, depth: usize) -> Option<i64> {
        let mut waiting = Vec::new();
        let last = loop {
            let right = match level {
                Level::Logical => self.evaluate(line, Level::Comparison, depth)?,
                _ => self.evaluate_operand(line, depth + 1)?,
            };
            match line.last() {
                Some(&(Token::Operator(operator), _)) if operator.level() == level => {
                    waiting.push((right, operator));
                    line.pop();
                }
                _ => break right,
            }
        };
        let apply = |right, (left, operator)| i64::from(compare(left, operator, right));
        Some(waiting.into_iter().rfold(last, apply))
    }

    fn evaluate_operand(&self, line: &mut Line, depth: usize) -> Option<i64> {
        let eat = |line: &mut Line, wanted| line.pop_if(|(token, _)| *token == wanted).is_some();
        Some(match line.pop().filter(|_| depth < MAX_NESTING)?.0 {
            Token::Number(bits) => f32::from_bits(bits) as i64,
            Token::Not => (self.evaluate_operand(line, depth + 1)? == 0).into(),
            Token::Sign => self.evaluate_operand(line, depth + 1)?.saturating_neg(),
            Token::OpenParen => self
                .evaluate(line, Level::Logical, depth)
                .filter(|_| eat(line, Token::CloseParen))?,
            Token::Name(Name::DEFINED) => {
                let has_parentheses = eat(line, Token::OpenParen);
                let (Token::Name(name), _) = line.pop()? else { return None };
                let is_whole = !has_parentheses || eat(line, Token::CloseParen);
                is_whole.then_some(self.macros.is_defined(name))?.into()
            }
            // A macro counts as the whole number that its text starts with.
            Token::Name(name) => {
                leading_number(self.session.sources.text(self.macros.text(name))) as i64
            }
            _ => return None,
        })
    }
}

fn compare(left: i64, operator: Operator, right: i64) -> bool {
    match operator {
        Operator::And => left != 0 && right != 0,
        Operator::Or => left != 0 || right != 0,
        Operator::Less => left < right,
        Operator::LessOrEqual => left <= right,
        Operator::Greater => left > right,
        Operator::GreaterOrEqual => left >= right,
        Operator::Equal => left == right,
        _ => left != right,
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
