//! Collects errors and warnings while the compiler runs.

use crate::limits::{MAX_ERRORS, MAX_TREE_DEPTH, MAX_WARNINGS};
use crate::sources::{Sources, Span};
use crate::{Diagnostic, Label, Warning};
use pegasus_text::readable;

/// How much of a long line is shown on each side of a label, and within it.
const CONTEXT_BYTES: u32 = 160;

/// An error has been reported, and the declaration or statement that holds it is given up.
#[derive(Debug)]
pub(crate) struct Failed;

pub(crate) type Checked<T = ()> = Result<T, Failed>;

#[derive(Default)]
pub(crate) struct Problem {
    warning: Option<Warning>,
    span: Span,
    message: String,
    related: Option<(Span, &'static str)>,
    help: Option<String>,
}

impl Problem {
    pub(crate) fn see(&mut self, span: Span, message: &'static str) -> &mut Self {
        self.related = Some((span, message));
        self
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn suggest(&mut self, spelling: Option<String>) -> &mut Self {
        match spelling {
            Some(spelling) => self.help(format!("did you mean `{spelling}`?")),
            None => self,
        }
    }

    pub(crate) fn fail<T>(&mut self) -> Checked<T> {
        Err(Failed)
    }
}

#[derive(Default)]
pub(crate) struct Report {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    /// Stands in for a problem that is not kept, so that callers need not ask.
    discarded: Problem,
    pub(crate) allowed: Vec<Warning>,
    /// Those to raise although they are off by default.
    pub(crate) enabled: Vec<Warning>,
    /// A limit was passed, and every stage should end as soon as it can.
    pub(crate) stopped: bool,
    /// A file or a branch could not be read, so unknown names are not reported: it may declare them.
    pub(crate) incomplete: bool,
    /// A vector of two numbers has been warned of. Code that draws has hundreds, so once is enough.
    pub(crate) saw_flat_vector: bool,
}

impl Report {
    pub(crate) fn new(allowed: &[Warning], enabled: &[Warning]) -> Self {
        Self { allowed: allowed.to_vec(), enabled: enabled.to_vec(), ..Self::default() }
    }

    pub(crate) fn wants(&self, warning: Warning) -> bool {
        (warning.is_on_by_default() || self.enabled.contains(&warning))
            && !self.allowed.contains(&warning)
    }

    pub(crate) fn failed(&self) -> bool {
        !self.errors.is_empty()
    }

    #[cold]
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        if self.stopped {
            return &mut self.discarded;
        }
        let mut problem = Problem { span, message: message.into(), ..Problem::default() };
        if self.errors.len() + 1 == MAX_ERRORS {
            problem.message += &format!(" (giving up after {MAX_ERRORS} errors)");
            self.stopped = true;
        }
        self.errors.push_mut(problem)
    }

    /// An error after which there is no going on.
    pub(crate) fn fatal(&mut self, span: Span, message: impl Into<String>) {
        self.error(span, message);
        self.stopped = true;
    }

    #[cold]
    pub(crate) fn too_deep<T>(&mut self, span: Span) -> Checked<T> {
        self.fatal(span, format!("this is nested more than {MAX_TREE_DEPTH} deep"));
        Err(Failed)
    }

    pub(crate) fn unsupported(&mut self, span: Span, feature: &str) -> &mut Problem {
        self.error(span, format!("unsupported feature: {feature}"))
    }

    #[cold]
    pub(crate) fn warn(&mut self, warning: Warning, span: Span, message: String) -> &mut Problem {
        if self.stopped || !self.wants(warning) || self.warnings.len() == MAX_WARNINGS {
            return &mut self.discarded;
        }
        let problem = Problem { warning: Some(warning), span, message, ..Problem::default() };
        self.warnings.push_mut(problem)
    }

    pub(crate) fn into_diagnostics(self, sources: &Sources) -> Vec<Diagnostic> {
        let kept = |problem: &Problem| problem.warning.is_none_or(|w| !self.allowed.contains(&w));
        let mut problems: Vec<_> =
            self.errors.into_iter().chain(self.warnings).filter(kept).collect();
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        let finish = |Problem { warning, span, message, related, help }| {
            let places = [(span, "")].into_iter().chain(related);
            let labels = places.filter_map(|(span, note)| label(sources, span, note)).collect();
            // Whatever they quote from the source must not steer a terminal.
            let shown = |text: String| readable(text.as_bytes());
            Diagnostic { warning, message: shown(message), labels, help: help.map(shown) }
        };
        problems.into_iter().map(finish).collect()
    }
}

fn label(sources: &Sources, span: Span, message: &str) -> Option<Label> {
    let (line, positions) =
        Some(sources.line_at(span.start)).filter(|(line, _)| line.number > 0)?;
    let show = |start, end| readable(sources.text(Span::new(start, end)));
    let end = span.end.clamp(span.start, (positions.end - 1).min(span.start + CONTEXT_BYTES));
    let before = show(positions.start.max(span.start.saturating_sub(CONTEXT_BYTES)), span.start);
    let marked = show(span.start, end).trim_end().to_owned();
    let after = show(end, positions.end.min(end + CONTEXT_BYTES));
    Some(Label {
        file: readable(sources.files[line.file as usize].name.as_bytes()),
        line: line.number,
        column: span.start - positions.start + 1,
        length: end - span.start,
        message: message.to_owned(),
        marked: before.len()..before.len() + marked.len(),
        text: before + &marked + after.trim_end(),
    })
}

/// Source text that is fit to quote in a message, however long it is.
pub(crate) fn excerpt(text: &[u8]) -> String {
    match text.get(..CONTEXT_BYTES as usize) {
        Some(start) => readable(start) + "...",
        None => readable(text),
    }
}
