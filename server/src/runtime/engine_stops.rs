//! Recording where a real engine would have stopped.

use crate::host::engine_limits::{Limit, STATEMENTS};
use crate::{Builtin, EngineStop, Engines, Server};
use pegasus_vm::{Frame, Func};

/// More would tell a modder nothing new.
const MAX_STOPS: usize = 256;

impl Server {
    /// Records that these engines would stop here, unless that is known for this `cause` already.
    pub fn would_stop(&mut self, engines: Engines, cause: &str) {
        self.would_stop_at(self.vm.stack().last().copied(), engines, cause);
    }

    fn would_stop_at(&mut self, at: Option<Frame>, engines: Engines, cause: &str) {
        let known = &self.output.engine_stops;
        if known.len() == MAX_STOPS || known.iter().any(|stop| stop.cause == cause) {
            return;
        }
        let place = at.map(|frame| self.vm.program().locate(frame));
        let stop = EngineStop { engines, cause: cause.into(), frame: self.state.frame, place };
        self.output.note(engines.topic(), &stop.to_string());
        self.output.engine_stops.push(stop);
    }

    /// Records it if `count` is more than an engine holds.
    pub(crate) fn check_limit(&mut self, limit: Limit, count: usize) {
        if let Some((engines, cause)) = limit.exceeded_by(count) {
            self.would_stop(engines, &cause);
        }
    }

    /// The engines take a long call for a runaway loop. It has returned, so its place is its start.
    #[cold]
    pub(super) fn ran_long(&mut self, function: Func, statements: usize) {
        let called = self.vm.program().progs().functions.get(function.0 as usize);
        let start =
            called.map(|called| Frame { function, statement: called.first_statement as u32 });
        if let Some((engines, cause)) = STATEMENTS.exceeded_by(statements) {
            self.would_stop_at(start, engines, &cause);
        }
    }

    /// A mod that has read `pr_checkextension` would have been told no by those engines, and is
    /// trusted to keep to their builtins there. With the cvar at 0, a run shows whether it does.
    #[cold]
    pub(super) fn call_of_lacking_builtin(&mut self, engines: Engines, builtin: Builtin) {
        if !self.state.extensions_offered {
            let number =
                if builtin.number == 0 { String::new() } else { format!(" #{}", builtin.number) };
            self.would_stop(engines, &format!("no builtin{number} {}", builtin.name));
        }
    }
}
