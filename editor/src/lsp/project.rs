//! One program as it was last compiled, and what the words in its files mean.

use super::text::Text;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, Uri};
use pegasus_qcc::index::{Extent, Index, Mention, Role, Shape, Symbol, Type};
use pegasus_qcc::{Diagnostic, Label, Warning};
use std::ops::Range;
use std::path::PathBuf;

pub(super) struct File {
    /// As the compiler calls it.
    pub(super) name: String,
    pub(super) identity: PathBuf,
    pub(super) uri: Uri,
    pub(super) text: Text,
    /// It is part of pegasus, and the URI is that of a copy.
    pub(super) is_built_in: bool,
}

#[derive(Default)]
pub(super) struct Project {
    /// In the index's order.
    pub(super) files: Vec<File>,
    pub(super) index: Index,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A place that a request asks about.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) project: &'a Project,
    pub(super) file: u32,
    pub(super) offset: usize,
}

impl Project {
    pub(super) fn text(&self, file: u32) -> &Text {
        &self.files[file as usize].text
    }

    pub(super) fn location(&self, extent: Extent) -> Location {
        let file = &self.files[extent.file as usize];
        Location::new(file.uri.clone(), file.text.range(extent.range()))
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.warning.is_none())
    }

    pub(super) fn extent_of(&self, label: &Label) -> Option<Extent> {
        let file = self.files.iter().position(|file| file.name == label.file)? as u32;
        let start = self.text(file).compiler_line(label.line) as u32 + label.column - 1;
        Some(Extent { file, start, end: start + label.length })
    }

    /// Each diagnostic as editors take it, with its file.
    pub(super) fn editor_diagnostics(&self) -> impl Iterator<Item = (Uri, lsp_types::Diagnostic)> {
        self.diagnostics.iter().filter(|_| !self.files.is_empty()).map(|diagnostic| {
            let Diagnostic { warning, message, labels, help, .. } = diagnostic;
            let main = labels.first().and_then(|label| self.extent_of(label));
            let Location { uri, range } = self.location(main.unwrap_or_default());
            let related = labels.iter().skip(1).filter_map(|label| {
                let location = self.location(self.extent_of(label)?);
                Some(DiagnosticRelatedInformation { location, message: label.message.clone() })
            });
            let is_idle = matches!(warning, Some(Warning::UnusedLocal | Warning::Unreachable));
            let diagnostic = lsp_types::Diagnostic {
                range,
                severity: Some(
                    warning.map_or(DiagnosticSeverity::ERROR, |_| DiagnosticSeverity::WARNING),
                ),
                code: warning
                    .map(|warning| lsp_types::NumberOrString::String(warning.name().into())),
                source: Some("pegasus".into()),
                message: help.as_ref().map_or(message.clone(), |help| format!("{message}\n{help}")),
                related_information: Some(related.collect()),
                tags: is_idle.then(|| vec![DiagnosticTag::UNNECESSARY]),
                ..Default::default()
            };
            (uri, diagnostic)
        })
    }

    /// The type of a symbol's value; for a field, of what it holds.
    pub(super) fn value_type(&self, symbol: &Symbol) -> Option<&Type> {
        symbol.ty.map(|ty| self.through_field(ty))
    }

    pub(super) fn through_field(&self, ty: usize) -> &Type {
        match self.index.types[ty].shape {
            Shape::Field(held) => &self.index.types[held],
            _ => &self.index.types[ty],
        }
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn text(self) -> &'a Text {
        self.project.text(self.file)
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub(super) fn word(self) -> Range<usize> {
        self.text().word_at(self.offset)
    }

    /// What the compiler took the word here for. Only in a macro's body are there several.
    pub(super) fn mentions(self) -> &'a [Mention] {
        let (mentions, word) = (&self.project.index.mentions, self.word());
        let before = |offset: usize| {
            mentions
                .partition_point(|m| (m.extent.file, m.extent.start) < (self.file, offset as u32))
        };
        // A frame's name may have a dot in it, and so start before the word.
        let first = before(word.start);
        match mentions[..first].last() {
            Some(Mention { extent, .. })
                if extent.file == self.file && extent.range().contains(&word.start) =>
            {
                &mentions[first - 1..first]
            }
            _ => &mentions[first..before(word.end)],
        }
    }

    /// The symbol that is named here, and its name's extent.
    pub(super) fn symbol(self) -> Option<(usize, Extent)> {
        let known = self.mentions().first().map(|mention| (mention.symbol, mention.extent));
        known.or_else(|| self.guess())
    }

    /// Goes by spelling, for text that the compiler left out: a half-typed statement, a branch of
    /// an `#ifdef`, or a macro that is never used.
    fn guess(self) -> Option<(usize, Extent)> {
        let (word, symbols) = (self.word(), &self.project.index.symbols);
        let (written, candidates) = (&self.text().code()[word.clone()], self.candidates());
        let find = |name: &[u8]| candidates.iter().find(|&&n| symbols[n].name.as_bytes() == name);
        let whole = || match written {
            [whole @ .., b'_', b'x'..=b'z'] => find(whole).filter(|&&n| self.is_vector(n)),
            _ => None,
        };
        let (&symbol, start) = (find(written).or_else(whole)?, word.start as u32);
        let end = start + symbols[symbol].name.len() as u32;
        Some((symbol, Extent { file: self.file, start, end }))
    }

    pub(super) fn is_vector(self, symbol: usize) -> bool {
        let ty = self.project.value_type(&self.project.index.symbols[symbol]);
        ty.is_some_and(|ty| ty.kind == pegasus_progs::Kind::Vector)
    }

    /// If the word here follows `.` or `->`, where that starts.
    pub(super) fn dot(self) -> Option<usize> {
        let end = self.text().end_of_code(self.word().start);
        let before = &self.text().code()[..end];
        // A dot that ends a line has only just been typed, and the next line is another statement.
        let is_near = !self.text().code()[end..self.word().start].contains(&b'\n');
        let operator = [&b"."[..], b"->"].into_iter().find(|operator| before.ends_with(operator));
        operator.filter(|_| is_near).map(|operator| end - operator.len())
    }

    /// The symbols that could be named here. Of those with one name, the first is the one meant.
    pub(super) fn candidates(self) -> Vec<usize> {
        let Index { symbols, types, .. } = &self.project.index;
        let (start, dot) = (self.word().start, self.dot());
        let before = &self.text().code()[..start];
        match dot.and_then(|dot| self.at(dot).operand_type()) {
            Some(Type { shape: Shape::Struct(members), .. }) => return members.clone(),
            Some(ty) if ty.kind != pegasus_progs::Kind::Entity => return Vec::new(),
            _ => {}
        }
        let fits = |symbol: &Symbol| match symbol.role {
            role if before.ends_with(b"$") => role == Role::Frame,
            Role::Member | Role::Constant if before.ends_with(b"::") => symbol.scope.is_none(),
            Role::Member | Role::Frame => false,
            _ if symbol
                .scope
                .is_some_and(|s| s.file != self.file || !s.range().contains(&start)) =>
            {
                false
            }
            Role::Field => true,
            _ => {
                dot.is_none()
                    || symbol.ty.is_some_and(|ty| matches!(types[ty].shape, Shape::Field(_)))
            }
        };
        let mut found: Vec<_> = (0..symbols.len()).filter(|&n| fits(&symbols[n])).collect();
        found.sort_by_key(|&n| {
            (symbols[n].scope.is_none(), symbols[n].definition.file != self.file)
        });
        found
    }

    /// The type of the operand that ends here, if it is a name and then any calls and indices.
    pub(super) fn operand_type(self) -> Option<&'a Type> {
        /// Following a chain of dots recurses, so it is not done in a longer statement.
        const MAX_STATEMENT_BYTES: usize = 1000;
        let (mut end, mut suffixes) = (self.text().end_of_code(self.offset), 0);
        let statement = self.text().code()[..end].iter().rev().take_while(|b| !b";{}".contains(b));
        if statement.take(MAX_STATEMENT_BYTES).count() == MAX_STATEMENT_BYTES {
            return None;
        }
        while matches!(self.text().code()[..end].last(), Some(b')' | b']')) {
            end = self.text().end_of_code(self.at(end - 1).open_bracket()?.0);
            suffixes += 1;
        }
        let symbol = &self.project.index.symbols[self.at(end).symbol()?.0];
        (0..suffixes).try_fold(self.project.value_type(symbol)?, |ty, _| match ty.shape {
            Shape::Array(inner, _) | Shape::Function { result: inner, .. } => {
                Some(self.project.through_field(inner))
            }
            _ => None,
        })
    }

    /// The innermost bracket that is open here, and how many commas follow it.
    pub(super) fn open_bracket(self) -> Option<(usize, u32)> {
        let (mut depth, mut commas) = (0, 0);
        for (at, byte) in self.text().code()[..self.offset].iter().enumerate().rev() {
            match byte {
                b'(' | b'[' if depth == 0 => return Some((at, commas)),
                b'(' | b'[' => depth -= 1,
                b')' | b']' => depth += 1,
                b',' if depth == 0 => commas += 1,
                b';' | b'{' | b'}' => break,
                _ => {}
            }
        }
        None
    }
}
