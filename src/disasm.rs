//! `pegasus disasm`: a program's statements as text.

use crate::io;
use crate::mod_source::{self, CompileArguments};
use anyhow::{Result, ensure};
use pegasus_progs::Disassembler;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus disasm progs.dat
  pegasus disasm mymod --function T_Damage -O0")]
pub(crate) struct Arguments {
    /// A mod's folder, a source list, one .qc file or a progs.dat
    #[arg(value_name = "MOD", default_value = ".")]
    source: PathBuf,
    /// List only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    compile: CompileArguments,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let loaded = mod_source::load(&arguments.source, &arguments.compile)?;
    let progs = loaded.program.progs();
    let wanted = |&number: &usize| {
        let name = progs.string(progs.functions[number].name);
        arguments.function.as_ref().is_none_or(|wanted| wanted.as_bytes() == name)
    };
    let numbers: Vec<_> = (1..progs.functions.len()).filter(wanted).collect();
    if let Some(name) = &arguments.function {
        ensure!(!numbers.is_empty(), "{} has no function `{name}`", loaded.name);
    }
    let disassembler = Disassembler::new(progs, loaded.program.source());
    numbers.into_iter().try_for_each(|number| io::print(disassembler.function(number)))
}
