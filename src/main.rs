//! The `pegasus` command: arguments in, reports out.

mod build;
mod disasm;
mod embedded;
mod game;
mod io;
mod loot;
mod mod_source;
mod run;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Runs Quake mods without Quake.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a mod to a progs.dat
    Build(build::Arguments),
    /// List a mod's compiled code, with its source where that is at hand
    Disasm(disasm::Arguments),
    /// Compile a mod and run it on a map; with no mod, the built-in demo
    Run(Box<run::Arguments>),
    /// Check a spreadsheet of loot tables, and give each item's odds
    Loot(loot::Arguments),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Build(arguments) => build::main(&arguments),
        Command::Disasm(arguments) => disasm::main(&arguments),
        Command::Run(arguments) => run::main(&arguments),
        Command::Loot(arguments) => loot::main(&arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if io::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            io::report(&format!("error: {error:#}\n"));
            ExitCode::FAILURE
        }
    }
}
