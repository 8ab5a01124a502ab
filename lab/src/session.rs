//! Plays a server frame by frame with its script and bots, and times each frame.

use crate::bots::Bots;
use crate::{Cost, Tally};
use pegasus_server::{Action, Event, Result, Save, Script, Server, Snapshot};
use pegasus_vm::{Entity, Fault};
use std::time::{Duration, Instant};

/// Timing each call into QuakeC slows a frame, so one frame in this many is split that way. It is
/// prime so as not to beat with thinks that come every 0.1 s.
const SPLIT_EVERY: u64 = 13;

/// What one frame did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// Counted from 1; frame 0 is the start of the level.
    pub number: u64,
    /// How long the server took.
    pub duration: Duration,
    /// How many QuakeC statements it ran.
    pub statements: u64,
    /// What clients saw and heard, if the server records events.
    pub events: Vec<Event>,
    /// What the mod printed.
    pub console: Vec<u8>,
}

/// A server and what its players do.
pub struct Session {
    /// The server.
    pub server: Server,
    script: Script,
    bots: Option<Bots>,
    /// The game to resume, and its file's name.
    save: Option<(Save, String)>,
    cost: Cost,
}

/// A session between two frames: its game, its bots, and how far its script has come.
#[derive(Clone)]
pub struct Checkpoint {
    game: Snapshot,
    bots: Option<Bots>,
    cost: Cost,
}

impl Session {
    /// Plays `script` on a server, which must start before the first step.
    pub fn new(server: Server, script: Script) -> Self {
        Self { server, script, bots: None, save: None, cost: Cost::default() }
    }

    /// Has bots play in the server's last `count` slots.
    #[must_use]
    pub fn with_bots(self, count: u32) -> Self {
        Self { bots: (count > 0).then(|| Bots::new(&self.server, count)), ..self }
    }

    /// Has the level start from a saved game, which messages call by `name`.
    #[must_use]
    pub fn with_save(self, save: Save, name: String) -> Self {
        Self { save: Some((save, name)), ..self }
    }

    /// Starts the level, which is frame 0.
    pub fn start(&mut self) -> Result<Frame> {
        match &self.save {
            Some((save, name)) => self
                .server
                .resume(save)
                .map_err(|cause| Fault::new(format!("{name}, {cause}")))??,
            None => self.server.start()?,
        }
        Ok(self.take_output())
    }

    /// How the fighting has gone, if there are bots.
    pub fn tally(&self) -> Option<&Tally> {
        self.bots.as_ref().map(|bots| &bots.tally)
    }

    /// What the server has put out since the last frame: at first, that of the level's start.
    pub fn take_output(&mut self) -> Frame {
        let output = &mut self.server.output;
        let (events, console) =
            (std::mem::take(&mut output.events), std::mem::take(&mut output.console));
        Frame { number: self.cost.frames(), events, console, ..Frame::default() }
    }

    /// Runs the next frame.
    pub fn step(&mut self) -> Result<Frame> {
        self.step_with(&[])
    }

    /// The same, with `more` actions after the script's and before the bots'.
    pub fn step_with(&mut self, more: &[(Entity, Action)]) -> Result<Frame> {
        self.server.run_console()?;
        let number = self.cost.frames() + 1;
        let mut actions = [self.script.actions(number), more].concat();
        if let Some(bots) = &mut self.bots {
            bots.play(&self.server, &mut actions)?;
        }
        let actions = &actions;
        let (statements, started) = (self.server.vm.statements(), Instant::now());
        let (result, in_quakec) = if number % SPLIT_EVERY == 1 {
            let (result, in_quakec) = self.server.time_quakec(|server| server.frame(actions));
            (result, Some(in_quakec))
        } else {
            (self.server.frame(actions), None)
        };
        let duration = started.elapsed();
        result?;
        let statements = self.server.vm.statements() - statements;
        self.cost.add(duration, in_quakec, statements);
        Ok(Frame { duration, statements, ..self.take_output() })
    }

    /// Copies the session, as [`Server::snapshot`] does a game.
    pub fn snapshot(&mut self) -> Result<Checkpoint> {
        Ok(Checkpoint {
            game: self.server.snapshot()?,
            bots: self.bots.clone(),
            cost: self.cost.clone(),
        })
    }

    /// Goes back, or forward, to a checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result {
        self.server.restore(&checkpoint.game)?;
        (self.bots, self.cost) = (checkpoint.bots.clone(), checkpoint.cost.clone());
        Ok(())
    }

    /// What the frames so far have cost.
    pub fn cost(&self) -> &Cost {
        &self.cost
    }
}
