//! The `pegasus` command: arguments in, reports out.

mod build;
mod check;
mod compare;
mod coverage;
mod diff;
mod disasm;
mod editor;
mod embedded;
mod game;
mod init;
mod io;
mod loot;
mod mod_source;
mod new;
mod profile;
mod project;
mod run;
mod serve;
mod test;
mod trace;
mod trace_inputs;
mod wording;

use clap::{CommandFactory, Parser, Subcommand};
use pegasus_vm::Fault;
use std::ffi::OsString;
use std::process::ExitCode;

/// Runs Quake mods without Quake.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  pegasus run                     play the demo
  pegasus new mymod               start a mod
  pegasus test mymod              run its tests
  pegasus profile mymod --bots 2  see what its frames cost
  pegasus compare                 see where traces disagree"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a small mod, with a map and a test
    New(new::Arguments),
    /// Add a first test, a pegasus.toml and a GitHub workflow to a mod; it overwrites nothing
    Init(init::Arguments),
    /// Compile a mod to a progs.dat
    Build(build::Arguments),
    /// List a mod's compiled code, with its source where that is at hand
    Disasm(disasm::Arguments),
    /// Compile a mod and run it on a map; with no mod, the built-in demo
    Run(Box<run::Arguments>),
    /// Let Quake clients play a mod, in real time
    Serve(Box<serve::Arguments>),
    /// Run each of a mod's tests in a fresh server
    Test(Box<test::Arguments>),
    /// Play each level to its exit, and report the faults and flaws found on the way
    Check(Box<check::Arguments>),
    /// Play two versions of a mod in lockstep, and show where they first differ
    Diff(Box<diff::Arguments>),
    /// Run a mod, and show what each frame costs and where
    Profile(Box<profile::Arguments>),
    /// Ask whether a box can go from one place to another, by each kind of trace
    Trace(trace::Arguments),
    /// Find where and why the emulated, hull and exact traces disagree
    Compare(compare::Arguments),
    /// Check a spreadsheet of loot tables, and give each item's odds
    Loot(loot::Arguments),
    /// Serve an editor as a language server, over standard input and output
    Lsp(editor::LspArguments),
    /// Serve an editor as a debugger that also runs backwards, over standard input and output
    Dap,
    /// Print the script that completes pegasus's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// An error in the flags that only shows after parsing them. Its exit status is 2.
fn misuse(message: &str) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}

/// Joins the numbers after `--from`, `--to` and `--box` into one argument, so that they need no
/// quotes. The parser cannot: it would take a negative number for a flag, or a flag for a number.
fn join_numbers(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let is_number =
            argument.to_str().is_some_and(|text| text.trim_end_matches(',').parse::<f32>().is_ok());
        match &mut joined[..] {
            [.., flag, value]
                if is_number && ["--from", "--to", "--box"].iter().any(|name| flag == name) =>
            {
                value.push(" ");
                value.push(argument);
            }
            _ => joined.push(argument),
        }
    }
    joined
}

/// A command line with the flags that a recording and the mod's settings add to it.
fn expand(line: impl Iterator<Item = OsString>) -> anyhow::Result<Vec<OsString>> {
    project::with_settings(Arguments::command(), serve::add_recorded_flags(join_numbers(line)))
}

fn execute() -> anyhow::Result<()> {
    match Arguments::parse_from(expand(std::env::args_os())?).command {
        Command::New(arguments) => new::main(&arguments),
        Command::Init(arguments) => init::main(&arguments),
        Command::Build(arguments) => build::main(&arguments),
        Command::Disasm(arguments) => disasm::main(&arguments),
        Command::Run(arguments) => run::main(&arguments),
        Command::Serve(arguments) => serve::main(*arguments),
        Command::Test(arguments) => test::main(&arguments),
        Command::Check(arguments) => check::main(&arguments),
        Command::Diff(arguments) => diff::main(*arguments),
        Command::Profile(arguments) => profile::main(&arguments),
        Command::Trace(arguments) => trace::main(&arguments),
        Command::Compare(arguments) => compare::main(&arguments),
        Command::Loot(arguments) => loot::main(&arguments),
        Command::Lsp(arguments) => editor::lsp(&arguments),
        Command::Dap => editor::dap(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pegasus", &mut script);
            io::print(script)
        }
    }
}

fn main() -> ExitCode {
    match execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(stopped) = error.downcast_ref::<io::interrupt::Stopped>() {
                return stopped.exit();
            }
            if let Some(misuse) = error.downcast_ref::<clap::Error>() {
                misuse.exit();
            }
            io::report(&format!("error: {error:#}\n"));
            let values = error.downcast_ref::<Fault>().into_iter().flat_map(Fault::values);
            values.for_each(|line| io::report(&format!("  with {line}\n")));
            ExitCode::FAILURE
        }
    }
}
