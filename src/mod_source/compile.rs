//! Compiles source that lies on disk, and shows what the compiler has to say.

use crate::io::{self, has_extension};
use crate::wording::counted;
use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pegasus_qcc::{Diagnostic, Optimisation, Options, Output, Program, Warning};
use pegasus_text::find_any_case;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

/// What a lone `.qc` file gets in front of it, unless it declares the engine's globals itself.
pub(super) const DEFINITIONS: (&str, &str) = ("pegasus:defs.qc", include_str!("../../qc/defs.qc"));

const TOO_FAR: &str =
    "it lies beyond the parent of the source's folder; --read-anywhere allows that";

/// Files that any source can name, wherever it lies.
const BUILT_IN: &[(&str, &str)] = &[
    DEFINITIONS,
    ("pegasus:tracebox.qc", crate::embedded::TRACEBOX),
    ("pegasus:status_bar.qc", include_str!("../../qc/status_bar.qc")),
    ("pegasus:loot.qc", include_str!("../../qc/loot.qc")),
    ("pegasus:doors.qc", include_str!("../../qc/doors.qc")),
    ("pegasus:player_list.qc", include_str!("../../qc/player_list.qc")),
    ("pegasus:extensions.qc", include_str!("../../qc/extensions.qc")),
    ("pegasus:darkplaces.qc", include_str!("../../qc/darkplaces.qc")),
    ("pegasus:testing.qc", include_str!("../../qc/testing.qc")),
];

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Compiling")]
pub(crate) struct CompileArguments {
    /// How much to optimise; no level changes a result [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=2))]
    optimisation: Option<u8>,
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Turn a warning off
    #[arg(short = 'A', long, value_name = "WARNING", value_delimiter = ',', value_parser = warning_names())]
    pub(crate) allow: Vec<Warning>,
    /// Turn on a warning that is off by default
    #[arg(short = 'W', long, value_name = "WARNING", value_delimiter = ',', value_parser = warning_names())]
    pub(crate) warn: Vec<Warning>,
    /// Let the source name files beyond its folder's parent
    #[arg(long)]
    read_anywhere: bool,
    /// A file to compile after the mod's own.
    #[arg(skip)]
    last_file: Option<String>,
}

fn warning_names() -> impl TypedValueParser<Value = Warning> {
    let names = PossibleValuesParser::new(Warning::ALL.iter().map(|warning| warning.name()));
    names.try_map(|name| Warning::from_name(&name).ok_or("no such warning"))
}

impl CompileArguments {
    /// The flags that decide what the program is, for a command that compiles it again.
    pub(crate) fn words(&self) -> Vec<String> {
        let level = self.optimisation.map(|level| format!("-O{level}"));
        let defines = self.defines.iter().map(|define| format!("-D{define}"));
        let reach = self.read_anywhere.then(|| "--read-anywhere".into());
        level.into_iter().chain(defines).chain(reach).collect()
    }

    pub(crate) fn defining(mut self, name: &str) -> Self {
        self.defines.push(name.into());
        self
    }

    pub(crate) fn ending_with(self, last_file: Option<String>) -> Self {
        Self { last_file, ..self }
    }

    /// Diagnostics name their files from the current folder, so that editors can follow them.
    pub(crate) fn compile(&self, entry: &Path) -> Result<Output> {
        let mut output =
            self.translate(entry, &mut |_, _| None, |name, read, options| match &self.warn[..] {
                [] => pegasus_qcc::compile(name, read, options),
                enabled => pegasus_qcc::analyse(name, read, options, enabled).0,
            })?;
        for label in output.diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.labels) {
            if !label.file.contains([':', '<']) {
                label.file = entry.with_file_name(&label.file).display().to_string();
            }
        }
        Ok(output)
    }

    /// Gives `compiler` the entry's name, a way to read files, and the options. Each file on disk
    /// is first asked of `unsaved`, by its name in the source and its path.
    pub(crate) fn translate<T>(
        &self,
        entry: &Path,
        unsaved: &mut dyn FnMut(&str, &Path) -> Option<Vec<u8>>,
        compiler: impl FnOnce(&str, &mut pegasus_qcc::Read, &Options) -> T,
    ) -> Result<T> {
        let folder = entry.parent().unwrap_or(Path::new(""));
        let reach = (!self.read_anywhere).then(|| reach(folder)).transpose()?;
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let text = unsaved(&name, entry)
            .map_or_else(|| read_source(entry, reach.as_deref()), Ok)
            .with_context(|| format!("cannot read {}", entry.display()))?;
        let text = match &self.last_file {
            Some(file) => {
                [&pegasus_text::decode(&text), format!("\n#include \"{file}\"\n").as_bytes()]
                    .concat()
            }
            None => text,
        };
        let is_whole = !has_extension(entry, "qc") || declares_engine_globals(&text);
        let options = Options {
            optimisation: match self.optimisation {
                Some(0) => Optimisation::O0,
                Some(1) => Optimisation::O1,
                _ => Optimisation::O2,
            },
            defines: self.defines.clone(),
            allowed: self.allow.clone(),
            prelude: if is_whole { Vec::new() } else { vec![DEFINITIONS.0.into()] },
        };
        let mut read = |wanted: &str| match BUILT_IN.iter().find(|(name, _)| *name == wanted) {
            Some((_, text)) => Ok(text.as_bytes().to_vec()),
            None if wanted == name => Ok(text.clone()),
            None => {
                let path = locate(folder, wanted);
                let read = || read_named(&path, wanted, reach.as_deref());
                unsaved(wanted, &path).map_or_else(read, Ok).map_err(|error| error.to_string())
            }
        };
        Ok(compiler(&name, &mut read, &options))
    }

    /// Shows the errors, and only says how many warnings there are.
    pub(super) fn compile_quietly(&self, entry: &Path) -> Result<Program> {
        let mut output = self.compile(entry)?;
        let all = output.diagnostics.len();
        output.diagnostics.retain(|diagnostic| diagnostic.warning.is_none());
        if output.program.is_some() && all > 0 {
            let count = counted(all, "warning");
            io::report(&format!("{}: {count}, which `pegasus build` shows\n", entry.display()));
        }
        show(&output.diagnostics);
        program_of(output, entry)
    }
}

pub(crate) fn show(diagnostics: &[Diagnostic]) {
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    io::report_coloured(
        &diagnostics.iter().map(|diagnostic| diagnostic.to_text(colour)).collect::<String>(),
    );
}

pub(crate) fn program_of(output: Output, entry: &Path) -> Result<Program> {
    let errors =
        output.diagnostics.iter().filter(|diagnostic| diagnostic.warning.is_none()).count();
    output.program.with_context(|| {
        format!("cannot compile {}: {}", entry.display(), counted(errors, "error"))
    })
}

/// The folder under which source that lies in `folder` may name files: its parent.
pub(crate) fn reach(folder: &Path) -> Result<PathBuf> {
    let real = Path::new(".").join(folder).canonicalize();
    let real = real.with_context(|| format!("cannot read {}", folder.display()))?;
    Ok(real.parent().unwrap_or(&real).to_owned())
}

fn declares_engine_globals(saved: &[u8]) -> bool {
    let text = pegasus_text::decode(saved);
    pegasus_text::Words::new(&text)
        .any(|word| !word.quoted && word.text.starts_with(b"end_sys_globals"))
}

fn is_absolute(name: &str) -> bool {
    name.starts_with('/') || name.contains(':')
}

/// Where the file of this name is, or would be.
fn locate(folder: &Path, name: &str) -> PathBuf {
    let found = if is_absolute(name) { Some(name.into()) } else { find_any_case(folder, name) };
    found.unwrap_or_else(|| folder.join(name))
}

fn read_named(path: &Path, name: &str, reach: Option<&Path>) -> Result<Vec<u8>> {
    ensure!(reach.is_none() || !name.starts_with("../../"), TOO_FAR);
    match path.exists() {
        true => read_source(path, reach),
        false if is_absolute(name) && reach.is_some() => bail!(TOO_FAR),
        false => bail!("no such file"),
    }
}

/// Stops just past the compiler's limit, which it then reports.
fn read_source(path: &Path, reach: Option<&Path>) -> Result<Vec<u8>> {
    // It is the real path that counts, as a link can lead anywhere.
    let real = path.canonicalize()?;
    ensure!(reach.is_none_or(|reach| real.starts_with(reach)), TOO_FAR);
    let (metadata, limit) = (path.metadata()?, pegasus_qcc::MAX_FILE_BYTES as u64 + 1);
    ensure!(metadata.is_file(), "it is not a plain file");
    let mut text = Vec::with_capacity(metadata.len().min(limit) as usize);
    io::open(path)?.take(limit).read_to_end(&mut text)?;
    Ok(text)
}
