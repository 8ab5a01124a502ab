//! `pegasus lsp` and `pegasus dap`: the editor's servers, on standard input and output.

use crate::mod_source::{self, CompileArguments, Entry};
use crate::run::Setup;
use crate::test;
use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use pegasus_editor::dap::{self, Launch, Plan};
use pegasus_editor::lsp::{self, Unsaved};
use pegasus_qcc::{Output, index::Index};
use std::ffi::OsString;
use std::io::{stdin, stdout};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct LspArguments {
    /// Some clients pass this; it is the only way that the server speaks
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    compile: CompileArguments,
}

fn analyse(
    compile: &CompileArguments,
    entry: &Path,
    unsaved: &mut Unsaved,
) -> Result<(Output, Index)> {
    compile.translate(entry, unsaved, |name, read, options| {
        pegasus_qcc::analyse(name, read, options, &compile.warn)
    })
}

/// Parses a command line as `main` does, with the settings of the mod that it names.
fn parse(line: impl Iterator<Item = OsString>) -> Result<(String, ArgMatches)> {
    let words = crate::expand(["pegasus".into()].into_iter().chain(line))?;
    let mut matches = crate::Arguments::command().try_get_matches_from(words)?;
    matches.remove_subcommand().context("there is no command")
}

/// The server's own flags, and those in the mod's `pegasus.toml`. If that names a file of tests,
/// the mod is compiled as for its tests, so that the file is part of it.
fn settings(own: &CompileArguments, entry: &Path) -> Result<CompileArguments> {
    let allowed = own.allow.iter().map(|warning| format!("-A{}", warning.name()));
    let enabled = own.warn.iter().map(|warning| format!("-W{}", warning.name()));
    let flags = own.words().into_iter().chain(allowed).chain(enabled).map(OsString::from);
    let (_, matches) = parse(["test".into(), entry.into()].into_iter().chain(flags))?;
    let is_list = crate::io::has_extension(entry, "src");
    Ok(if is_list && matches.contains_id("include") {
        test::Arguments::from_arg_matches(&matches)?.for_testing()
    } else {
        CompileArguments::from_arg_matches(&matches)?
    })
}

pub(crate) fn lsp(LspArguments { compile, .. }: &LspArguments) -> Result<()> {
    let is_orderly = lsp::serve(stdin(), &mut stdout(), &|entry, unsaved| {
        let analysed = settings(compile, entry).and_then(|all| analyse(&all, entry, unsaved));
        analysed.map_err(|error| format!("{error:#}"))
    })?;
    ensure!(is_orderly, "the client sent `exit` before `shutdown`");
    Ok(())
}

pub(crate) fn dap() -> Result<()> {
    let launcher = |line: &[String], folder: Option<&Path>| {
        launch(line, folder).map_err(|error| format!("{error:#}"))
    };
    Ok(dap::serve(stdin(), &mut stdout(), &launcher)?)
}

fn launch(line: &[String], folder: Option<&Path>) -> Result<Launch> {
    if let Some(folder) = folder {
        std::env::set_current_dir(folder)
            .with_context(|| format!("cannot enter {}", folder.display()))?;
    }
    let (command, ref matches) = parse(line.iter().map(OsString::from))?;
    let tests =
        (command == "test").then(|| test::Arguments::from_arg_matches(matches)).transpose()?;
    let compile = match &tests {
        Some(tests) => tests.for_testing(),
        None => CompileArguments::from_arg_matches(matches)?,
    };
    let source = match matches.get_one::<PathBuf>("source").map(|path| mod_source::find(path)) {
        Some(Ok(Entry::Source(mut entry))) => {
            let (output, mut index) = analyse(&compile, &entry, &mut |_, _| None)?;
            let program = output.into_result().map_err(anyhow::Error::msg)?;
            if mod_source::only_names_lists(&program) {
                entry = mod_source::server_list(&program, &entry, &compile)?;
                index = analyse(&compile, &entry, &mut |_, _| None)?.1;
            }
            Some((std::path::absolute(entry)?.with_file_name(""), index))
        }
        _ => None,
    };
    let (session, plan) = if let Some(tests) = &tests {
        let (session, tests) = test::session(tests)?;
        (session, Plan::Tests(tests))
    } else {
        let setup = Setup::from_arg_matches(matches)?;
        (setup.session(false)?.0, Plan::Frames(setup.frames))
    };
    Ok(Launch { session, plan, source })
}
