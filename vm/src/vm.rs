//! The state of one running program.

use crate::interpreter::Code;
use crate::memory::Entities;
use crate::observer::Observers;
use crate::stack::{Routine, Stack, Target};
use crate::strings::{Strings, until_zero};
use crate::{Binding, Fault, Frame, Options, Program, Snapshot, StateLayout};
use pegasus_progs::{Function, Progs, RESERVED_GLOBALS};
use std::sync::Arc;

/// `RETURN` copies three words, even from the last global.
const GLOBALS_PADDING: usize = 2;

/// A program's globals, entities, strings and stack. [`call`](crate::call) runs it.
pub struct Vm {
    pub(crate) program: Arc<Program>,
    /// Its `state` is resolved, and lies within the globals and an entity.
    pub(crate) options: Options,
    /// Never resized, so the engines keep a pointer to it, and its address identifies the machine.
    pub(crate) globals: Vec<u32>,
    pub(crate) is_constant: Vec<bool>,
    pub(crate) entities: Entities,
    pub(crate) strings: Strings,
    /// One for each function of the program.
    pub(crate) routines: Vec<Routine>,
    pub(crate) stack: Stack,
    pub(crate) code: Code,
    #[cfg(feature = "jit")]
    pub(crate) jit: crate::jit::Jit,
    pub(crate) argument_count: usize,
    /// How many calls from the host are running.
    pub(crate) nesting: usize,
    pub(crate) statements: u64,
    /// The highest statement count that the running outermost call may reach.
    pub(crate) deadline: u64,
    pub(crate) observers: Observers,
    /// The snapshot last taken or restored, with which the next one shares its unchanged pages.
    pub(crate) last_snapshot: Option<Snapshot>,
}

impl Vm {
    /// Loads a program. `bind` is asked about each builtin, with its number (0 for one that is known
    /// only by name) and its name. One that it leaves unbound faults when called.
    pub fn new(
        program: Arc<Program>,
        mut options: Options,
        mut bind: impl FnMut(u32, &[u8]) -> Option<Binding>,
    ) -> Result<Self, Fault> {
        let progs = program.progs();
        let (words, stride) = (progs.globals.len(), progs.entity_words as usize);
        if options.host_globals > words {
            let wanted = options.host_globals;
            return Err(Fault::new(format!(
                "it has {words} words of globals; {wanted} are needed"
            )));
        }
        options.state = options.state.or_else(|| StateLayout::named_in(&program));
        if options.state.is_some_and(|state| !state.fits(words, stride)) {
            return Err(Fault::new("it lacks the globals and fields that state functions use"));
        }
        let mut globals = progs.globals.clone();
        globals.resize(words.max(RESERVED_GLOBALS.into()) + GLOBALS_PADDING, 0);
        let routines =
            progs.functions.iter().enumerate().map(|(index, function)| match function.builtin() {
                _ if index == 0 => Routine::foreign(Target::Null),
                None => Routine::of(function, options.engine),
                Some(number) => {
                    Routine::foreign(match bind(number, builtin_name(progs, function)) {
                        Some(Binding::Host(id)) => Target::Host(id),
                        Some(Binding::Pure(intrinsic)) => Target::Pure(intrinsic),
                        None => Target::Unbound(number),
                    })
                }
            });
        let routines: Vec<_> = routines.collect();
        Ok(Self {
            is_constant: crate::constants::find(progs, globals.len(), options.host_globals),
            options,
            globals,
            entities: Entities::new(stride),
            strings: Strings::new(&progs.strings),
            stack: Stack::new(&routines),
            routines,
            code: Code::new(&progs.statements),
            #[cfg(feature = "jit")]
            jit: Default::default(),
            argument_count: 0,
            nesting: 0,
            statements: 0,
            deadline: 0,
            observers: Observers::new(),
            last_snapshot: None,
            program,
        })
    }

    /// Puts the globals, entities and strings back as [`Vm::new`] left them. The observers, the
    /// statement count and all compiled code stay. It is a fault while QuakeC is running.
    pub fn reset(&mut self) -> Result<(), Fault> {
        if self.nesting > 0 {
            return Err(Fault::new("the machine cannot be reset while it runs"));
        }
        let progs = self.program.progs();
        self.globals.fill(0);
        self.globals[..progs.globals.len()].copy_from_slice(&progs.globals);
        self.entities.clear();
        self.strings.forget_made();
        self.stack.reported = Default::default();
        Ok(())
    }

    /// The program that it runs.
    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// How many of the program's statements have run.
    #[inline]
    pub fn statements(&self) -> u64 {
        self.statements
    }

    /// How many functions have machine code. Those that have only been inlined do not count.
    pub fn compiled_functions(&self) -> usize {
        #[cfg(feature = "jit")]
        return self.count_compiled();
        #[cfg(not(feature = "jit"))]
        0
    }

    /// The QuakeC functions that are running, outermost first. In a builtin, the last is its caller.
    #[inline]
    pub fn stack(&self) -> &[Frame] {
        self.stack.frames()
    }
}

/// Names can share their bytes in a file, so reading all of each could take quadratic time.
fn builtin_name<'a>(progs: &'a Progs, function: &Function) -> &'a [u8] {
    const LONGEST: usize = 256;
    let rest = progs.strings.get(function.name as usize..).unwrap_or_default();
    until_zero(&rest[..rest.len().min(LONGEST)])
}

impl Drop for Vm {
    /// If a builtin drops the machine that called it, the call is still on the native stack. It must
    /// not mistake a new machine at the same address for its own, and its code must stay mapped.
    fn drop(&mut self) {
        if self.nesting > 0 {
            std::mem::forget(std::mem::take(&mut self.globals));
            #[cfg(feature = "jit")]
            std::mem::forget(std::mem::take(&mut self.jit));
        }
    }
}

impl StateLayout {
    fn named_in(program: &Program) -> Option<Self> {
        Some(Self {
            self_global: program.global(b"self")?.offset,
            time_global: program.global(b"time")?.offset,
            frame_field: program.field(b"frame")?.offset,
            think_field: program.field(b"think")?.offset,
            nextthink_field: program.field(b"nextthink")?.offset,
        })
    }

    fn fits(self, globals: usize, fields: usize) -> bool {
        usize::from(self.self_global.max(self.time_global)) < globals
            && usize::from(self.frame_field.max(self.think_field).max(self.nextthink_field))
                < fields
    }
}
