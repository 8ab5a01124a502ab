//! Errors and warnings as data, and how they are drawn.

use codespan_reporting::{diagnostic as drawn, files, term};
use serde_json::json;
use std::ops::Range;

macro_rules! warnings {
    ($($(#[$doc:meta])* $warning:ident $name:literal)*) => {
        /// The kinds of warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Warning {
            $($(#[$doc])* $warning,)*
        }

        impl Warning {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$warning),*];

            /// The name by which users turn it off.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

warnings! {
    /// A local is read before it is set.
    UnsetLocal "unset-local"
    /// A call is short of an argument that its callee reads.
    MissingArgument "missing-argument"
    /// A call has more arguments than its callee has parameters.
    ExtraArgument "extra-argument"
    /// An expression does not group as it would in C.
    Precedence "precedence"
    /// A global that looks like a constant is assigned to.
    AssignedConstant "assigned-constant"
    /// A value is used as one of another type.
    ImplicitCast "implicit-cast"
    /// A function with a result can end without one.
    MissingReturn "missing-return"
    /// A statement does nothing.
    NoEffect "no-effect"
    /// A function is used, but has no body and is never set.
    UndefinedFunction "undefined-function"
    /// A number, a vector or a declaration is miswritten in a way that fteqcc lets pass.
    Malformed "malformed"
    /// A `$frame` name is defined twice in a file.
    DuplicateFrame "duplicate-frame"
    /// A `#pragma` is ignored, or a `#warning` is reached.
    Directive "directive"
    /// The source list names an output that is not allowed.
    OutputName "output-name"
    /// A statement follows a `return`, a `break` or a `continue`.
    Unreachable "unreachable"
    /// An `if` tests an assignment, as in `if (a = b)`.
    AssignedCondition "assigned-condition"
    /// An `else if` tests what an earlier branch has tested.
    RepeatedCondition "repeated-condition"
    /// A local or a parameter has the name of a global.
    HiddenGlobal "hidden-global"
    /// A local is never read.
    UnusedLocal "unused-local"
    /// A name is declared again as something else.
    Redeclared "redeclared"
    /// A global string is tested for null, which a saved game does not keep.
    NullString "null-string"
    /// A builtin that only pegasus has is called, and its extension is never asked for.
    UnguardedBuiltin "unguarded-builtin"
    /// A `continue` is in a `do` loop, where fteqcc skips the test.
    DoContinue "do-continue"
}

impl Warning {
    /// Whether it is raised without being asked for. Those that would flood real mods are not.
    pub fn is_on_by_default(self) -> bool {
        !matches!(self, Self::UnusedLocal)
    }

    /// The kind with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|warning| warning.name() == name)
    }
}

/// An error or a warning. It holds all that is needed to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Which warning this is; none for an error.
    pub warning: Option<Warning>,
    /// What is wrong.
    pub message: String,
    /// Where, and then any related place. There are none if the entry cannot be read.
    pub labels: Vec<Label>,
    /// What might mend it.
    pub help: Option<String>,
}

/// A place in the source, within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    /// In bytes.
    pub length: u32,
    /// What is there; empty for the main label.
    pub message: String,
    /// The line, fit for a terminal, and the part of it to underline.
    pub(crate) text: String,
    pub(crate) marked: Range<usize>,
}

impl Diagnostic {
    /// Several lines for people: the message, and the source with carets under it.
    pub fn to_text(&self, colour: bool) -> String {
        let heading = match self.warning {
            Some(warning) => drawn::Diagnostic::warning().with_code(warning.name()),
            None => drawn::Diagnostic::error(),
        };
        let labels = self.labels.iter().enumerate().map(|(index, label)| {
            let style = [drawn::LabelStyle::Primary, drawn::LabelStyle::Secondary][index.min(1)];
            drawn::Label::new(style, index, label.marked.clone()).with_message(&label.message)
        });
        let drawn = heading
            .with_message(&self.message)
            .with_labels_iter(labels)
            .with_notes_iter(self.help.iter().map(|help| format!("help: {help}")));
        let mut text = if colour {
            term::termcolor::Buffer::ansi()
        } else {
            term::termcolor::Buffer::no_color()
        };
        term::emit_to_write_style(
            &mut text,
            &term::Config::default(),
            &Lines(&self.labels),
            &drawn,
        )
        .expect("each label lies within its own line");
        String::from_utf8_lossy(text.as_slice()).into_owned()
    }

    /// One line of JSON, for editors.
    pub fn to_json(&self) -> String {
        let label = |Label { file, line, column, length, message, .. }: &Label| {
            json!({
                "file": file, "line": line, "column": column, "length": length, "message": message,
            })
        };
        let object = json!({
            "severity": if self.warning.is_some() { "warning" } else { "error" },
            "name": self.warning.map(Warning::name),
            "message": self.message,
            "labels": self.labels.iter().map(label).collect::<Vec<_>>(),
            "help": self.help,
        });
        object.to_string()
    }
}

/// Shows each label to the renderer as a file of one line.
struct Lines<'a>(&'a [Label]);

impl<'a> files::Files<'a> for Lines<'a> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, label: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[label].file)
    }

    fn source(&'a self, label: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[label].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, label: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[label].line as usize)
    }

    fn column_number(&'a self, label: usize, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[label].column as usize)
    }

    fn line_range(&'a self, label: usize, _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.0[label].text.len())
    }
}
