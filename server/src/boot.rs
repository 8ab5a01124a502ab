//! Making a server: checking the mod, binding its builtins, and running the game's configs.

use crate::defs::layout::STATE_LAYOUT;
use crate::host::options::MAX_CLIENTS;
use crate::host::translations::Translations;
use crate::sim::console::run_configs;
use crate::state::State;
use crate::{Extensions, Fields, Globals, Level, Options, Result, Server, fault};
use pegasus_progs::NETQUAKE_CRC;
use pegasus_vm::{Program, Vm};
use std::sync::Arc;

/// The most that QuakeSpasm can be set to hold.
const MAX_ENTITIES: usize = 32000;

const QUAKEWORLD_CRC: u32 = 54730;

impl Server {
    /// Readies a server without running any QuakeC; [`Server::start`] comes next.
    pub fn new(
        program: Arc<Program>,
        level: Level,
        options: Options,
        extensions: Extensions,
    ) -> Result<Self> {
        if !(1..=MAX_CLIENTS).contains(&options.clients) {
            fault!("a server has 1 to {MAX_CLIENTS} client slots, not {}", options.clients);
        }
        if !(options.fps.is_finite() && options.fps > 0.0) {
            fault!("a server cannot run at {} frames a second", options.fps);
        }
        let mut vm = new_machine(program, &options, &extensions)?;
        let state = State::new(level, &mut vm, &options)?;
        let mut server = Self::assemble(vm, state, options, extensions);
        server.prepare_for_traceon();
        run_configs(&mut server);
        server.bind_autocvars();
        if let Some(found) = server.find_file(b"localization/loc_english.txt") {
            server.translations = Translations::parse(&found.bytes);
        }
        Ok(server)
    }
}

#[doc(alias = "PR_LoadProgs")]
fn new_machine(program: Arc<Program>, options: &Options, extensions: &Extensions) -> Result<Vm> {
    let progs = program.progs();
    match progs.crc {
        NETQUAKE_CRC => {}
        QUAKEWORLD_CRC => {
            fault!("header CRC {QUAKEWORLD_CRC} marks a QuakeWorld mod; only NetQuake mods run")
        }
        crc => fault!(
            "header CRC is {crc}, not {NETQUAKE_CRC}: the globals before `end_sys_globals` and the \
             fields before `end_sys_fields` must be Quake's own, in order"
        ),
    }
    let host_globals = size_of::<Globals>() / 4;
    if progs.globals.len() < host_globals || (progs.entity_words as usize) < size_of::<Fields>() / 4
    {
        fault!("it has fewer globals or fields than its header CRC promises");
    }
    let machine = pegasus_vm::Options {
        engine: options.engine,
        host_globals,
        watched_fields: size_of::<Fields>() / 4,
        max_entities: MAX_ENTITIES,
        statement_budget: options.statement_budget,
        state: Some(STATE_LAYOUT),
    };
    Vm::new(program, machine, |number, name| extensions.bind(number, name))
}
