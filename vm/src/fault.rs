//! What stops a call, and where it happened.

use crate::{Frame, Func, Program, Vm};
use pegasus_text::readable;
use std::fmt;

/// An error in a running program. It gains the QuakeC stack as it leaves [`call`](crate::call).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: FaultKind,
    message: String,
    trace: Vec<Location>,
    globals: Vec<String>,
    /// The first calls of the trace, with their arguments. Each is added as its frame is unwound,
    /// since until then a deeper call may be using the globals that hold them.
    calls: Vec<String>,
}

/// How many calls at each end of a long stack are shown.
const SHOWN_AT_EACH_END: usize = 10;

/// What sort of thing went wrong, for programs that sort faults or recover from some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// A call of a null function, or of one that does not exist.
    NullFunction,
    /// A use of an entity that does not exist.
    BadEntity,
    /// A field or a pointer that lies outside an entity.
    BadField,
    /// A use of a string that does not exist.
    BadString,
    /// An assignment to a field of the world while it is protected.
    WorldAssignment,
    /// One call ran too many statements, or did too much work.
    Runaway,
    /// Calls went too deep.
    StackOverflow,
    /// A call of a builtin that the host does not have.
    MissingBuiltin,
    /// There are too many of something, such as entities or strings.
    Limit,
    /// The program's own `error` or `objerror`.
    Error,
    /// An observer or the host ended the run. The program did nothing wrong.
    Stopped,
    /// Anything else.
    Other,
}

/// One line of a stack trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The function and the statement.
    pub frame: Frame,
    /// The function's name.
    pub function: String,
    /// The source file's name, which is empty if the compiler left it out.
    pub file: String,
    /// The line's number and text, if the source is at hand.
    pub line: Option<(u32, String)>,
}

impl Fault {
    /// A fault of the kind [`Other`](FaultKind::Other), with no stack yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(FaultKind::Other, message)
    }

    /// A fault with no stack yet.
    #[cold]
    pub fn of_kind(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            trace: Vec::new(),
            globals: Vec::new(),
            calls: Vec::new(),
        }))
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The calls that were running, innermost first.
    pub fn trace(&self) -> &[Location] {
        &self.0.trace
    }

    /// Lines that show `self` and `other`, and then the innermost ten calls with their parameters
    /// as they were at the fault, such as `T_Damage(entity 5 (monster_army), world, world, 20)`.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        let calls = self.0.calls.iter().filter(|call| !call.ends_with("()"));
        self.0.globals.iter().chain(calls).map(String::as_str)
    }

    /// The depth and the function of the next call whose arguments are wanted.
    pub(crate) fn undescribed_call(&self) -> Option<(usize, Func)> {
        let Details { trace, calls, .. } = &*self.0;
        let location = trace.get(calls.len()).filter(|_| calls.len() < SHOWN_AT_EACH_END)?;
        Some((trace.len() - 1 - calls.len(), location.frame.function))
    }

    pub(crate) fn add_call(&mut self, description: String) {
        self.0.calls.push(description);
    }

    /// Records the stack, unless a deeper call already has.
    #[cold]
    pub(crate) fn traced(mut self, vm: &Vm) -> Self {
        if self.0.trace.is_empty() {
            let frames = vm.stack().iter().rev();
            self.0.trace = frames.map(|&frame| vm.program().locate(frame)).collect();
            let names = ["self", "other"].into_iter().filter(|_| !vm.stack().is_empty());
            self.0.globals = names.filter_map(|name| vm.describe_global(name)).collect();
        }
        self
    }
}

impl Program {
    /// The function that holds a statement.
    pub fn function_at(&self, statement: u32) -> Func {
        let starts = self.progs().functions.iter().map(|row| row.first_statement).zip(0..);
        let before = starts.filter(|(start, _)| (1..=statement as i32).contains(start));
        before.max().map_or(Func::NULL, |(_, number)| Func(number))
    }

    /// Says in words where a frame is.
    pub fn locate(&self, frame: Frame) -> Location {
        const SHOWN_BYTES: usize = 200;
        let shown = |text: &[u8]| readable(&text[..text.len().min(SHOWN_BYTES)]);
        let source = self.source().locate(frame.statement as usize);
        let function = self.progs().functions.get(frame.function.0 as usize);
        Location {
            frame,
            function: shown(self.function_name(frame.function)),
            file: match source {
                Some((file, _)) => file.name.clone(),
                None => shown(function.map_or(b"", |row| self.progs().string(row.file))),
            },
            line: source.map(|(file, number)| {
                let line = file.text.split(|&byte| byte == b'\n').nth(number as usize - 1);
                let words = line.unwrap_or_default().split(u8::is_ascii_whitespace);
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                (number, shown(&words.join(&b' ')))
            }),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { frame: Frame { statement, .. }, function, file, line } = self;
        match line {
            Some((number, text)) => write!(out, "{function} ({file}:{number}): {text}"),
            None if file.is_empty() => write!(out, "{function} (statement {statement})"),
            None => write!(out, "{function} ({file}, statement {statement})"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message())?;
        let hidden = SHOWN_AT_EACH_END..self.trace().len().saturating_sub(SHOWN_AT_EACH_END);
        for (index, location) in self.trace().iter().enumerate() {
            if hidden.len() < 2 || !hidden.contains(&index) {
                write!(out, "\n  in {location}")?;
            } else if index == hidden.start {
                write!(out, "\n  ... {} more calls", hidden.len())?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// A failed check, small enough for the engines to raise without making a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Trap {
    Entity,
    Field,
    Pointer,
    World,
    String,
    Function,
    State,
    Runaway,
}

impl Trap {
    /// Puts the trap in words, given the `value` that failed the check.
    #[cold]
    pub(crate) fn fault(self, value: u32, vm: &Vm) -> Fault {
        let kind = match self {
            Self::Entity => FaultKind::BadEntity,
            Self::Field | Self::Pointer => FaultKind::BadField,
            Self::World => FaultKind::WorldAssignment,
            Self::String => FaultKind::BadString,
            Self::Function => FaultKind::NullFunction,
            Self::State => FaultKind::Other,
            Self::Runaway => FaultKind::Runaway,
        };
        let message = match self {
            Self::Entity => format!("there is no entity {value}"),
            Self::Field => format!("field {value} lies outside an entity"),
            Self::Pointer => format!("pointer {value} is not the address of a field"),
            Self::World => "assignment to a field of the world entity".into(),
            Self::String => format!("there is no string {}", value as i32),
            Self::Function if value == 0 => "call of a null function".into(),
            Self::Function => format!("there is no function {value}"),
            Self::State => {
                "a state function needs self, time, .frame, .think and .nextthink".into()
            }
            Self::Runaway => {
                let budget = vm.options.statement_budget;
                format!("runaway loop: more than {budget} statements in one call")
            }
        };
        Fault::of_kind(kind, message)
    }
}
