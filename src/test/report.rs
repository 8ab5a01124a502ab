//! The results of a mod's tests, as text, JSON and JUnit's XML.

use super::selection::Selection;
use crate::{coverage, run};
use pegasus_lab::Test;
use pegasus_server::{Engines, Server};
use pegasus_text::readable_lines;
use pegasus_vm::Fault;
use quick_xml::Writer;
use quick_xml::events::BytesText;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

/// A report keeps this much of the end of what a test printed.
const MAX_OUTPUT: usize = 4096;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    Skipped,
}

/// One test, on one map with one seed.
#[derive(Serialize)]
pub(super) struct Outcome {
    name: String,
    map: String,
    seed: u32,
    status: Status,
    /// The fault with its stack, or the reason to skip.
    message: String,
    /// Where the fault was.
    file: Option<String>,
    line: Option<u32>,
    /// What it printed, and the server's notes.
    output: String,
    seconds: f64,
}

impl Outcome {
    /// `is_watched` keeps all that it printed.
    pub(super) fn new(
        server: &Server,
        result: &Result<(), Fault>,
        duration: Duration,
        is_watched: bool,
    ) -> Self {
        let test = server.extension_ref::<Test>();
        let (status, message) = match (result, test.skipped()) {
            (Err(fault), _) => (Status::Failed, readable_lines(fault.to_string().as_bytes())),
            (_, Some(reason)) => (Status::Skipped, reason.into()),
            _ => (Status::Passed, String::new()),
        };
        let place = result.as_ref().err().and_then(|fault| fault.trace().first());
        let (file, line) =
            place.and_then(|at| Some((at.file.clone(), at.line.as_ref()?.0))).unzip();
        let console = &server.output.console;
        let kept = if is_watched { console.len() } else { console.len().min(MAX_OUTPUT) };
        let mut output = readable_lines(&console[console.len() - kept..]);
        if !output.is_empty() && !output.ends_with('\n') {
            output.push('\n');
        }
        // No real engine ever runs a test.
        let stops = [Engines::Id, Engines::IdAndQuakeSpasm].map(Engines::topic);
        let mut notes = server.output.notes.clone();
        notes.retain(|note, _| !stops.contains(&note.topic));
        output += &run::notes_text("", &notes);
        let (name, map, seed) =
            (test.name().into(), server.level().name.clone(), server.options().seed);
        Self {
            name,
            map,
            seed,
            status,
            message,
            file,
            line,
            output,
            seconds: duration.as_secs_f64(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Report {
    tests: Vec<Outcome>,
    passed: usize,
    pub(super) failed: usize,
    skipped: usize,
    filtered_out: usize,
    passed_over: Vec<String>,
    #[serde(flatten)]
    pub(super) coverage: Option<coverage::Summary>,
    /// Whether the text shows the output of the tests that passed too.
    #[serde(skip)]
    pub(super) shows_passes: bool,
    #[serde(skip)]
    has_many_scenes: bool,
}

impl Report {
    pub(super) fn new(tests: Vec<Outcome>, selection: &Selection, has_many_scenes: bool) -> Self {
        let [passed, failed, skipped] = [Status::Passed, Status::Failed, Status::Skipped]
            .map(|status| tests.iter().filter(|test| test.status == status).count());
        let (filtered_out, passed_over) = (selection.filtered_out, selection.passed_over.clone());
        let (coverage, shows_passes) = (None, false);
        Self {
            tests,
            passed,
            failed,
            skipped,
            filtered_out,
            passed_over,
            coverage,
            shows_passes,
            has_many_scenes,
        }
    }

    fn title(&self, Outcome { name, map, seed, .. }: &Outcome) -> String {
        if self.has_many_scenes { format!("{name} ({map}, seed {seed})") } else { name.clone() }
    }

    pub(super) fn to_junit(&self, suite: &str) -> std::io::Result<Vec<u8>> {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        let counts =
            [("tests", self.tests.len()), ("failures", self.failed), ("skipped", self.skipped)]
                .map(|(name, count)| (name, count.to_string()));
        xml.create_element("testsuite")
            .with_attribute(("name", suite))
            .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
            .write_inner_content(|xml| {
                self.tests.iter().try_for_each(|test| self.write_case(xml, suite, test))
            })?;
        Ok([xml.into_inner(), b"\n".into()].concat())
    }

    fn write_case(
        &self,
        xml: &mut Writer<Vec<u8>>,
        suite: &str,
        test: &Outcome,
    ) -> std::io::Result<()> {
        let (name, time) = (self.title(test), format!("{:.3}", test.seconds));
        let case = xml.create_element("testcase");
        case.with_attributes([("name", &*name), ("classname", suite), ("time", &time)])
            .write_inner_content(|xml| {
                if test.status != Status::Passed {
                    let kind = if test.status == Status::Failed { "failure" } else { "skipped" };
                    xml.create_element(kind)
                        .with_attribute((
                            "message",
                            test.message.lines().next().unwrap_or_default(),
                        ))
                        .write_text_content(BytesText::new(&test.message))?;
                }
                xml.create_element("system-out")
                    .write_text_content(BytesText::new(&test.output))
                    .map(drop)
            })?;
        Ok(())
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for test in &self.tests {
            match test.status {
                Status::Passed => writeln!(out, "{} ... ok", self.title(test))?,
                Status::Failed => writeln!(out, "{} ... FAILED", self.title(test))?,
                Status::Skipped => {
                    writeln!(out, "{} ... skipped: {}", self.title(test), test.message)?
                }
            }
        }
        for test in
            self.tests.iter().filter(|test| self.shows_passes || test.status == Status::Failed)
        {
            writeln!(out, "\n---- {} ----\n{}{}", self.title(test), test.output, test.message)?;
        }
        let Self { passed, failed, skipped, filtered_out, .. } = self;
        let skipped = if *skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
        writeln!(out, "\n{passed} passed, {failed} failed, {filtered_out} filtered out{skipped}")?;
        self.coverage.iter().try_for_each(|coverage| coverage.fmt(out))
    }
}
