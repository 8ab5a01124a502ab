//! All that a game is, beside the machine's memory. A snapshot is a copy of [`State`], so what is
//! large and seldom changes is behind an `Arc`. Nothing here runs QuakeC or opens a file.

pub(crate) mod cache;
pub(crate) mod clients;
pub(crate) mod command_buffer;
pub(crate) mod cvars;
pub(crate) mod edicts;
pub(crate) mod index;
pub(crate) mod mod_files;
pub(crate) mod precache;
pub(crate) mod strings;
pub(crate) mod transmitter;
mod write_check;

use crate::defs::math::Random;
use crate::{Level, Options, Result};
use clients::{CheckClient, Client, ClientFields};
use command_buffer::CommandBuffer;
use cvars::Cvars;
use edicts::Edicts;
use mod_files::ModFiles;
use pegasus_vm::{Entity, Vm};
use precache::Precache;
use std::cell::Cell;
use std::sync::Arc;
use strings::Strings;
use transmitter::Transmitter;
use write_check::WriteCheck;

/// As many as the protocol and a saved game hold.
pub(crate) const LIGHT_STYLES: usize = 64;

/// The engine's side of a game.
#[doc(alias = "sv", alias = "svs")]
#[derive(Clone)]
pub(crate) struct State {
    // These last as long as the level.
    pub(crate) level: Level,
    pub(crate) time: f64,
    pub(crate) frame_time: f64,
    /// False while spawn functions run.
    pub(crate) running: bool,
    /// Whether a player's `pause` has stopped the physics and the time.
    pub(crate) paused: bool,
    /// Whether a precache is allowed though the level is running, as under a script's `spawn`.
    pub(crate) may_precache: bool,
    /// The skill at the start, which a later `cvar_set` does not change.
    pub(crate) skill: i32,
    /// The same of the cvar that says how many entities QuakeSpasm holds.
    pub(crate) max_edicts: usize,
    /// The patterns that `lightstyle` has set.
    pub(crate) light_styles: Arc<Vec<Vec<u8>>>,
    pub(crate) edicts: Edicts,
    pub(crate) precache: Arc<Precache>,
    /// How many entities `makestatic` has taken.
    pub(crate) statics: usize,
    pub(crate) client_fields: ClientFields,
    pub(crate) check_client: CheckClient,
    pub(crate) strings: Strings,
    /// The map for which the mod has called `changelevel`, which works once on a level.
    pub(crate) next_map: Option<Vec<u8>>,
    /// The client whose `ClientConnect` or `PutClientInServer` is running.
    pub(crate) signing_on: Option<Entity>,
    pub(crate) write_check: WriteCheck,
    pub(crate) buffered: Buffered,

    // These go on from level to level.
    /// The running or the last frame, counted from 1.
    pub(crate) frame: u64,
    pub(crate) clients: Vec<Client>,
    pub(crate) cvars: Cvars,
    pub(crate) commands: CommandBuffer,
    pub(crate) mod_files: ModFiles,
    /// `serverflags` as the level found it.
    pub(crate) serverflags: f32,
    /// Whether the mod has read `pr_checkextension` and found it set.
    pub(crate) extensions_offered: bool,
    pub(crate) random: Random,
    pub(crate) counters: Counters,
    /// `None` while nobody listens to what clients are sent.
    pub(crate) transmitter: Option<Box<Transmitter>>,
}

/// How many bytes of protocol 15 the engine's shared buffers would hold.
#[derive(Clone, Default)]
pub(crate) struct Buffered {
    pub(crate) signon: usize,
    pub(crate) broadcast: usize,
    pub(crate) to_all: usize,
}

/// Running totals, over all levels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) traces: Cell<u64>,
    pub(crate) entity_clips: Cell<u64>,
    pub(crate) searched: u64,
    pub(crate) broadcast_bytes: u64,
}

impl State {
    /// A game whose level is yet to spawn, for a machine that holds only the world.
    pub(crate) fn new(level: Level, vm: &mut Vm, options: &Options) -> Result<Self> {
        for _ in 0..options.clients {
            vm.add_entity()?;
        }
        Ok(Self {
            time: 1.0,
            frame_time: 0.1,
            running: false,
            paused: false,
            may_precache: false,
            skill: 1,
            max_edicts: usize::MAX,
            light_styles: Arc::default(),
            edicts: Edicts::new(options.clients),
            precache: Precache::new(&level.name, &level.map, vm)?.into(),
            client_fields: ClientFields::default(),
            check_client: CheckClient::default(),
            strings: Strings::default(),
            next_map: None,
            signing_on: None,
            write_check: WriteCheck::default(),
            buffered: Buffered::default(),
            level,
            frame: 0,
            clients: vec![Client::default(); options.clients as usize],
            cvars: Cvars::new(),
            commands: CommandBuffer::default(),
            mod_files: ModFiles::default(),
            serverflags: 0.0,
            extensions_offered: false,
            statics: 0,
            random: Random(options.seed),
            counters: Counters::default(),
            transmitter: None,
        })
    }

    /// Throws away all that lasts as long as a level, for a machine that has been reset.
    pub(crate) fn enter_level(&mut self, level: Level, vm: &mut Vm, options: &Options) -> Result {
        let old = std::mem::replace(self, Self::new(level, vm, options)?);
        (self.frame, self.clients, self.cvars) = (old.frame, old.clients, old.cvars);
        (self.commands, self.mod_files) = (old.commands, old.mod_files);
        (self.serverflags, self.random, self.counters) =
            (old.serverflags, old.random, old.counters);
        self.extensions_offered = old.extensions_offered;
        self.transmitter = old.transmitter;
        self.mod_files.close_all();
        Ok(())
    }
}
