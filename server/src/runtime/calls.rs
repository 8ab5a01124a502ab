//! Calls into QuakeC, and the work budget that bounds them.

use crate::host::budget::CALL;
use crate::host::engine_limits::{CALL_DEPTH, LOCALS, STATEMENTS};
use crate::{Call, Engines, Phase, Result, Server};
use pegasus_vm::{Entity, Fault, FaultKind, Func, Host, Vm};
use std::time::{Duration, Instant};

impl Host for Server {
    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn builtin(&mut self, id: u32) -> Result {
        self.spend(CALL)?;
        let id = id as usize;
        if let Some(engines) = self.extensions.lacking[id] {
            self.call_of_lacking_builtin(engines, self.extensions.builtins[id]);
        }
        (self.extensions.builtins[id].run)(self)
    }

    fn before_call(&mut self, function: Func) -> Result {
        self.report_call(Call::Before(function))
    }

    fn after_call(&mut self, function: Func) -> Result {
        self.report_call(Call::After(function))
    }

    fn deep_stack(&mut self, depth: usize, locals: usize) {
        self.check_limit(CALL_DEPTH, depth);
        self.check_limit(LOCALS, locals);
    }
}

impl Server {
    /// Does `work`, and gives the time of it that was spent in QuakeC and the builtins it called.
    pub fn time_quakec<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Duration) {
        self.stopwatch = Some(Duration::ZERO);
        (work(self), self.stopwatch.take().unwrap_or_default())
    }

    /// Calls a QuakeC function, with the globals and parameter slots as they are.
    #[doc(alias = "PR_ExecuteProgram")]
    pub fn call(&mut self, function: Func) -> Result {
        if !self.work.is_metered() {
            return self.metered(|server| server.call(function));
        }
        self.spend(CALL)?;
        let (start, earlier) = (self.vm.statements(), self.statements_in_ended_calls);
        // Taking the stopwatch keeps calls nested in this one from counting twice.
        let timing = self.stopwatch.take().map(|before| (before, Instant::now()));
        let result = pegasus_vm::call(self, function);
        if let Some((before, started)) = timing {
            self.stopwatch = Some(before + started.elapsed());
        }
        let statements = (self.vm.statements() - start) as usize;
        self.charge(statements);
        // The engines count anew for a call within this one, such as a touch within `walkmove`.
        let own = statements.saturating_sub(self.statements_in_ended_calls - earlier);
        self.statements_in_ended_calls += own;
        if own > STATEMENTS.id {
            self.ran_long(function, own);
        }
        result
    }

    /// Calls an entry point such as `StartFrame` with `this` as `self`. A small mod may leave it out.
    pub(crate) fn enter(&mut self, function: Func, this: Entity) -> Result {
        let time = self.state.time as f32;
        let globals = self.globals_mut();
        (globals.time, globals.this) = (time, this);
        if function == Func::NULL { Ok(()) } else { self.call_in(Phase::Entry, this, function) }
    }

    pub(crate) fn call_if_defined(&mut self, function: Func) -> Result {
        if function == Func::NULL { Ok(()) } else { self.call(function) }
    }

    /// Passes an entry point that the engines are about to call without looking whether it exists.
    pub(crate) fn required(&mut self, name: &str, function: Func) -> Func {
        if function == Func::NULL {
            self.would_stop(Engines::IdAndQuakeSpasm, &format!("no {name}"));
        }
        function
    }

    /// Sets QuakeC's `self` and `other`.
    pub(crate) fn set_actors(&mut self, actors: (Entity, Entity)) {
        let globals = self.globals_mut();
        (globals.this, globals.other) = actors;
    }

    /// Counts about this many nanoseconds of a builtin's work against the frame's budget. Once that
    /// is spent, the next call of a builtin is a fault.
    #[inline(always)]
    pub fn charge(&self, units: usize) {
        self.work.charge(units);
    }

    /// The same, with the fault at once, for a loop that could itself take too long.
    #[inline(always)]
    pub(crate) fn spend(&self, units: usize) -> Result {
        self.charge(units);
        if self.work.left.get() < 0 { Err(self.overworked()) } else { Ok(()) }
    }

    /// Gives `task` a whole budget. A test that lets frames pass keeps what was left of its own.
    pub(crate) fn metered(&mut self, task: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = self.work.left.replace(self.work.budget);
        let result = task(self);
        self.work.left.set(outer);
        result
    }

    #[cold]
    #[inline(never)]
    fn overworked(&self) -> Fault {
        let this = self.this().map(|this| format!("; self is {}", self.describe(this)));
        Fault::of_kind(
            FaultKind::Runaway,
            format!(
                "runaway loop: more than {} units of work (searches, traces, text, files) in one frame{}",
                self.work.budget,
                this.unwrap_or_default()
            ),
        )
    }
}
