//! The two forms of a tracebox that is written in QuakeC, and how each gives its answer.

use pegasus_bsp::Trace;
use pegasus_progs::Function;
use pegasus_server::Server;
use pegasus_vm::Program;

/// Both forms start with `vector start, vector mins, vector maxs, vector end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signature {
    /// It returns whether the way is clear.
    YesOrNo,
    /// As builtin #90, it also takes `float nomonsters, entity ignore`, and sets the `trace_` globals.
    Full,
}

/// Whether `function` is this builtin, bound by its number or by its name.
pub(super) fn is_builtin(program: &Program, function: &Function, number: u32, name: &str) -> bool {
    match function.builtin() {
        Some(0) => program.progs().string(function.name) == name.as_bytes(),
        declared => declared == Some(number),
    }
}

/// What a tracebox said.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub(super) clear: bool,
    /// Only from a [`Signature::Full`].
    pub(super) trace: Option<Trace>,
}

impl Signature {
    pub(super) fn of(function: &Function) -> Option<Self> {
        match function.copied_parameters() {
            _ if function.builtin().is_some() => None,
            [3, 3, 3, 3] => Some(Self::YesOrNo),
            [3, 3, 3, 3, 1, 1] => Some(Self::Full),
            _ => None,
        }
    }

    /// The answer of a call that has just returned.
    pub(super) fn answer(self, server: &Server) -> Answer {
        if self == Self::YesOrNo {
            return Answer { clear: server.vm.result::<f32>() != 0.0, trace: None };
        }
        let globals = server.globals();
        let trace = Trace {
            fraction: globals.trace_fraction,
            normal: globals.trace_plane_normal,
            start_solid: globals.trace_startsolid != 0.0,
            all_solid: globals.trace_allsolid != 0.0,
            ..Trace::clear(globals.trace_endpos)
        };
        Answer { clear: super::is_clear(&trace), trace: Some(trace) }
    }
}
