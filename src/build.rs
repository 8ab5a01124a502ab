//! `pegasus build`: source in, `progs.dat` out.

use crate::io::{self, OutputFile};
use crate::mod_source::{self, CompileArguments, Entry};
use crate::wording::counted;
use anyhow::{Result, bail, ensure};
use pegasus_qcc::{Diagnostic, Output, Program};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus build mymod
  pegasus build mymod/src/progs.src -o progs.dat -D DEBUG --allow precedence
  pegasus build hello.qc --message-format json")]
pub(crate) struct Arguments {
    /// A folder with a progs.src, a source list, or one .qc file
    #[arg(value_name = "MOD", default_value = ".")]
    source: PathBuf,
    /// Write the main program here, and no other [default: each where its source list says]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to show errors and warnings
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text")]
    message_format: MessageFormat,
    /// Fail, and write nothing, if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    compile: CompileArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MessageFormat {
    /// With the source, on stderr
    Text,
    /// One object a line, on stdout
    Json,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let entry = match mod_source::find(&arguments.source)? {
        Entry::Source(entry) => entry,
        Entry::Compiled(file) => {
            bail!("{} is no source list (.src) or QuakeC file (.qc)", file.display())
        }
    };
    let program = build(&entry, arguments.compile.compile(&entry)?, arguments)?;
    if arguments.output.is_none() {
        for list in mod_source::other_lists(&program, &entry)? {
            build_other(&list, arguments, !mod_source::only_names_lists(&program))?;
        }
    } else if mod_source::only_names_lists(&program) {
        let list = mod_source::server_list(&program, &entry, &arguments.compile)?;
        build(&list, arguments.compile.compile(&list)?, arguments)?;
    }
    Ok(())
}

/// A program that `#pragma sourcefile` names. An extra one, beside the main program, is passed
/// over if it needs more than version 6, as a client's often does.
fn build_other(list: &Path, arguments: &Arguments, is_extra: bool) -> Result<()> {
    let output = arguments.compile.compile(list)?;
    let is_unsupported = |error: &&Diagnostic| error.message.starts_with("unsupported feature");
    match output.diagnostics.iter().find(is_unsupported) {
        Some(error) if is_extra && !arguments.deny_warnings => {
            io::report(&format!("note: {} is not built: {}\n", list.display(), error.message));
            Ok(())
        }
        _ => build(list, output, arguments).map(drop),
    }
}

/// Shows what the compiler said of `entry`, and writes the program if it has any code.
fn build(entry: &Path, mut output: Output, arguments: &Arguments) -> Result<Program> {
    if arguments.output.is_some() {
        output
            .diagnostics
            .retain(|diagnostic| diagnostic.warning != Some(pegasus_qcc::Warning::OutputName));
    }
    let (diagnostics, warnings) = (&output.diagnostics, output.diagnostics.len());
    match arguments.message_format {
        MessageFormat::Text => mod_source::show(diagnostics),
        MessageFormat::Json => {
            let lines: String =
                diagnostics.iter().map(|diagnostic| diagnostic.to_json() + "\n").collect();
            io::print(lines)?;
        }
    }
    let program = mod_source::program_of(output, entry)?;
    ensure!(
        !arguments.deny_warnings || warnings == 0,
        "{}: {}, which --deny-warnings forbids",
        entry.display(),
        counted(warnings, "warning")
    );
    if mod_source::only_names_lists(&program) {
        return Ok(program);
    }
    let target = match &arguments.output {
        Some(target) => target.clone(),
        None => listed_output(entry.parent().unwrap_or(Path::new("")), &program.output_name)?,
    };
    let progs = &program.progs;
    OutputFile::write_unsynced(&target, &progs.to_bytes())?;
    io::report(&format!(
        "wrote {} from {}: {}, {}, {} of globals, {}\n",
        target.display(),
        entry.display(),
        counted(progs.functions.len() - 1, "function"),
        counted(progs.statements.len(), "statement"),
        counted(progs.globals.len(), "word"),
        counted(warnings, "warning"),
    ));
    Ok(program)
}

/// The compiler has vetted the name, but a link in the mod could still send the file elsewhere.
fn listed_output(folder: &Path, name: &str) -> Result<PathBuf> {
    let target = folder.join(name);
    let real = target
        .canonicalize()
        .ok()
        .or_else(|| Some(target.parent()?.canonicalize().ok()?.join("new.dat")));
    if let Some(real) = real {
        let is_safe =
            real.starts_with(mod_source::reach(folder)?) && io::has_extension(&real, "dat");
        ensure!(
            is_safe,
            "{} is a link that leads out of the mod; name the output with -o",
            target.display()
        );
    }
    Ok(target)
}
