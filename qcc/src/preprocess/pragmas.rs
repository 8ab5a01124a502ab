//! `#pragma`, and what a source says with it about its own compilation.

use super::literals::leading_number;
use super::{Tokens, list};
use crate::Warning;
use crate::limits::MAX_NESTING;
use crate::report::{Checked, excerpt};
use crate::sources::Span;
use crate::syntax::Flags;

#[derive(Default)]
pub(crate) struct Pragmas {
    /// Globals may be used ahead of their declarations.
    pub(crate) autoproto: bool,
    pub(crate) output: String,
    /// The source lists of further programs.
    pub(crate) other_sources: Vec<String>,
    /// The checksum to write, in place of that of the system definitions.
    pub(crate) crc: Option<u32>,
}

/// These change nothing here. The output is version 6 whatever the `target`, and no word is reserved.
const IGNORED: &str = "compress copyright file line message opcode optimise optimize progs_src target wrasm compile_this_file";

/// Each flag of fteqcc's that we follow, what stands for it here, and whether that is its opposite.
const FLAGS: [(&str, Flags, bool); 9] = [
    ("lo", Flags::SHORT_CIRCUIT, false),
    ("subscope", Flags::BLOCK_SCOPE, false),
    ("lax", Flags::LAX, false),
    ("ifstring", Flags::EMPTY_STRING_IS_FALSE, false),
    ("iffloat", Flags::MINUS_ZERO_IS_FALSE, false),
    ("ifvector", Flags::IF_TESTS_X, true),
    ("vectorlogic", Flags::LOGIC_TESTS_X, true),
    ("nullemptystr", Flags::EMPTY_STRING_IS_NULL, false),
    ("hashonly", Flags::HASH_ONLY, false),
];

/// Flags that would change a program's meaning in ways that we do not follow.
const UNSUPPORTED_FLAGS: [&str; 5] = ["qccx", "assumeint", "brokenarray", "macroinstrings", "utf8"];

impl Tokens<'_, '_> {
    pub(super) fn pragma(&mut self, directive: Span) -> Checked {
        let (word, span) = self.directive_argument(directive)?;
        let word = excerpt(&word).to_ascii_lowercase();
        self.obey_pragma(word.split('(').next().unwrap_or_default(), span)
    }

    pub(super) fn obey_pragma(&mut self, word: &str, span: Span) -> Checked {
        match word {
            "autoproto" => self.pragmas.autoproto = self.pragma_number() != Some(0.0),
            "noref" => self.set_default(Flags::DEFAULT_NOREF),
            "nosave" => self.set_default(Flags::DEFAULT_NOSAVE),
            "defaultstatic" => self.set_default(Flags::DEFAULT_STATIC),
            "forcecrc" => {
                self.pragmas.crc =
                    self.pragma_number().map(|crc| crc as u32).filter(|&crc| crc != 0);
            }
            "framerate" => {
                if self.pragma_number().is_some_and(|rate| rate > 0.0 && rate != 10.0) {
                    self.session.report.unsupported(span, "a `#pragma framerate` other than 10");
                }
            }
            "progs_dat" => {
                let (name, span) = self.directive_argument(span)?;
                self.set_output(&name, span);
            }
            "sourcefile" => {
                while let Some(name) = self.pragma_path(span)? {
                    self.pragmas.other_sources.push(name);
                }
            }
            "includedir" => {
                let folder = self.pragma_path(span)?;
                self.include_folders.extend(folder);
            }
            "once" => _ = self.included_once.insert(self.file_name().to_owned()),
            "dont_compile_this_file" => self.skip_file(),
            "flag" | "keyword" | "warning" => {
                let action = self.directive_argument(span)?.0.to_ascii_lowercase();
                let is_on = !matches!(&action[..], b"disable" | b"off" | b"ignore");
                while let Some((name, span)) = self.lexer().word_on_line() {
                    let name = excerpt(name).to_ascii_lowercase();
                    match word {
                        "warning" => self.set_warning(&name, is_on),
                        _ => self.set_flag(&name, is_on, span),
                    }
                }
            }
            word if IGNORED.split(' ').any(|ignored| ignored == word) => {}
            word => {
                let message = format!("`#pragma {word}` is unknown, and is ignored");
                self.session.report.warn(Warning::Directive, span, message);
            }
        }
        Ok(())
    }

    fn pragma_number(&mut self) -> Option<f64> {
        self.lexer().word_on_line().map(|(word, _)| leading_number(word))
    }

    /// The next word on the line, as a path from the current file's folder.
    fn pragma_path(&mut self, pragma: Span) -> Checked<Option<String>> {
        if self.pragmas.other_sources.len() + self.include_folders.len() > MAX_NESTING {
            let message = format!("pragmas name more than {MAX_NESTING} source lists and folders");
            self.session.report.fatal(pragma, message);
            return Err(crate::report::Failed);
        }
        let word = self.lexer().word_on_line().map(|(word, _)| word.to_vec());
        Ok(word.map(|word| list::join(self.file_name(), &String::from_utf8_lossy(&word))))
    }

    fn set_default(&mut self, flag: Flags) {
        let is_on = self.pragma_number().is_some_and(|number| number != 0.0);
        self.switch(flag, is_on);
    }

    fn switch(&mut self, flag: Flags, is_on: bool) {
        self.flags = if is_on { self.flags.with(flag) } else { self.flags.without(flag) };
    }

    fn set_flag(&mut self, name: &str, is_on: bool, span: Span) {
        if let Some(&(_, flag, is_opposite)) = FLAGS.iter().find(|flag| flag.0 == name) {
            self.switch(flag, is_on != is_opposite);
        } else if is_on && UNSUPPORTED_FLAGS.contains(&name) {
            self.session.report.unsupported(span, &format!("the flag `{name}`"));
        }
    }

    /// fteqcc's numbered warnings are not ours, and pass in silence.
    fn set_warning(&mut self, name: &str, is_on: bool) {
        let report = &mut self.session.report;
        let list = if is_on { &mut report.enabled } else { &mut report.allowed };
        list.extend(Warning::from_name(name).filter(|new| !list.contains(new)));
    }
}
