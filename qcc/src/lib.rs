//! A QuakeC compiler: id's language and fteqcc's, to a version 6 `progs.dat`.
//!
//! It opens no files and prints nothing. [`compile`] asks its caller for each file, and
//! [`compile_text`] takes a whole program as one text:
//!
//! ```
//! use pegasus_qcc::{Options, compile_text};
//!
//! let output = compile_text("float twice(float x) { return x * 2; }", &Options::default());
//! let file = output.program.expect("no errors").progs.to_bytes();
//! assert_eq!(file[0], 6);
//!
//! let output = compile_text("float count; void() f = { cuont = 1; };", &Options::default());
//! assert!(output.diagnostics[0].to_text(false).contains("did you mean `count`?"));
//! ```
//!
//! Source passes through four stages, a module each: `preprocess` turns files into tokens,
//! `syntax` turns those into a tree, `lower` checks the tree and turns each function into
//! instructions, and `emit` improves them and lays them out.

mod diagnostic;
mod emit;
pub mod index;
mod limits;
mod lower;
mod names;
mod options;
mod preprocess;
mod report;
mod sources;
mod syntax;

pub use diagnostic::{Diagnostic, Label, Warning};
pub use emit::fold;
pub use limits::MAX_FILE_BYTES;
pub use options::{Optimisation, Options};
use pegasus_progs::{Progs, SourceMap};
use preprocess::Tokens;

/// Gives the bytes of the file with this name, or says why not.
pub type Read<'a> = dyn FnMut(&str) -> Result<Vec<u8>, String> + 'a;

/// What a compilation gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The program, unless there was an error.
    pub program: Option<Program>,
    /// Errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
}

/// A compiled program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// What a `progs.dat` holds.
    pub progs: Progs,
    /// The source, and the line of each statement.
    pub source_map: SourceMap,
    /// Where the source list wants the file, from the list's folder. It is a `.dat` inside that
    /// folder, or `../progs.dat` or one of its kin, such as `../csprogs.dat`.
    pub output_name: String,
    /// The source lists of further programs, which `#pragma sourcefile` names.
    pub other_sources: Vec<String>,
}

impl Output {
    /// The program, or else its errors as text.
    pub fn into_result(self) -> Result<Program, String> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.warning.is_none());
        self.program.ok_or_else(|| errors.map(|error| error.to_text(false)).collect())
    }
}

/// Compiles `entry`, which is a source list if its name ends in `.src` and QuakeC otherwise.
///
/// Names are separated by `/`. Those given to `read` are joined to the folder of the file that
/// names them, and have `..` only at their start. It is for `read` to refuse any that go too far.
/// If the program outgrows the globals, files are asked for again, for a more frugal attempt.
pub fn compile(entry: &str, read: &mut Read, options: &Options) -> Output {
    translate(entry, read, options, None).0
}

/// As [`compile`], but also says what each name is, even if there are errors.
///
/// The warnings in `enabled` are raised as well as those that are
/// [on by default](Warning::is_on_by_default).
pub fn analyse(
    entry: &str,
    read: &mut Read,
    options: &Options,
    enabled: &[Warning],
) -> (Output, index::Index) {
    let (output, index) = translate(entry, read, options, Some(enabled));
    (output, index.unwrap_or_default())
}

/// With `analysis`, which holds the warnings to turn on, it makes an index too.
fn translate(
    entry: &str,
    read: &mut Read,
    options: &Options,
    analysis: Option<&[Warning]>,
) -> (Output, Option<index::Index>) {
    let mut attempt = |splits_vectors| {
        let mut session = Session {
            sources: sources::Sources::default(),
            names: names::Names::new(),
            report: report::Report::new(&options.allowed, analysis.unwrap_or_default()),
            index: analysis.map(|_| index::Recorder::default()),
        };
        let (tree, pragmas) = syntax::parse(Tokens::new(entry, read, options, &mut session));
        let image = lower::lower(
            &tree,
            &mut session,
            pragmas.autoproto,
            options.optimisation,
            splits_vectors,
        );
        (session, image, pragmas)
    };
    let (mut session, mut image, mut pragmas) = attempt(false);
    if image.is_full() {
        (session, image, pragmas) = attempt(true);
    }
    let succeeded = !session.report.failed();
    let diagnostics = session.report.into_diagnostics(&session.sources);
    let index = session.index.map(|recorder| recorder.finish(&session.sources));
    let program = succeeded.then(|| {
        let (mut progs, lines) = image.finish();
        progs.crc = pragmas.crc.unwrap_or(progs.crc);
        let source_map = SourceMap { files: session.sources.into_files(), lines };
        Program {
            progs,
            source_map,
            output_name: pragmas.output,
            other_sources: pragmas.other_sources,
        }
    });
    (Output { program, diagnostics }, index)
}

/// Compiles a program that is all in one text, under the name `main.qc`.
pub fn compile_text(text: impl AsRef<[u8]>, options: &Options) -> Output {
    compile_files(&[("main.qc", text)], options)
}

/// Compiles files that are held in memory, by name. The first is the entry, as in [`compile`].
pub fn compile_files(files: &[(&str, impl AsRef<[u8]>)], options: &Options) -> Output {
    let mut read = |wanted: &str| match files.iter().find(|(name, _)| *name == wanted) {
        Some((_, text)) => Ok(text.as_ref().to_vec()),
        None => Err("no such file".into()),
    };
    compile(files.first().map_or("progs.src", |(name, _)| name), &mut read, options)
}

/// What all stages share.
struct Session {
    sources: sources::Sources,
    names: names::Names,
    report: report::Report,
    /// None unless an index is wanted.
    index: Option<index::Recorder>,
}
