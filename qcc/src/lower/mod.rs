//! Checks the tree and turns it into a program.
//!
//! The first pass declares every global, in order, as the engine finds its own by position. The
//! second fills in the tables that may name later functions, and compiles each function's body.

mod arrays;
mod bodies;
mod calls;
mod conversions;
mod expressions;
mod functions;
mod globals;
mod indexing;
mod initialisers;
mod intrinsics;
mod lints;
mod locals;
mod operators;
mod paths;
mod resolve;
mod scope;
mod statement_lints;
mod statements;
mod states;
mod storage;
mod types;
mod values;

use crate::emit::{Code, Image, Label, Slot};
use crate::index::Recorder;
use crate::limits::{MAX_STATEMENTS, MAX_TREE_DEPTH, MAX_WORDS};
use crate::names::{Name, Names};
use crate::report::{Checked, Failed, Problem, Report};
use crate::sources::{Sources, Span};
use crate::syntax::{CaseId, Flags, Ident, Tree};
use crate::{Optimisation, Session};
use rustc_hash::FxHashMap;
use types::{Ty, Types};
use values::Value;

pub(crate) fn lower(
    tree: &Tree,
    session: &mut Session,
    autoproto: bool,
    level: Optimisation,
    splits_vectors: bool,
) -> Image {
    let Session { sources, names, report, index } = session;
    let mut lowerer = Lowerer {
        tree,
        names,
        sources,
        report,
        index: index.as_mut(),
        level,
        splits_vectors,
        flags: Flags::NONE,
        types: Types::new(),
        scope: scope::Scope::new(tree, names, autoproto),
        image: Image::new(names),
        code: Code::default(),
        function: Function::default(),
        accessors: arrays::Accessors::default(),
        short_calls: Vec::new(),
        unguarded: Vec::new(),
        autocvars: FxHashMap::default(),
        extra_arguments: None,
        result_areas: FxHashMap::default(),
        saved_strings: FxHashMap::default(),
        deferred: Vec::new(),
        file_names: vec![0; sources.files.len()],
        constant: false,
        depth: 0,
        statements: 0,
    };
    lowerer.program();
    lowerer.index_types();
    lowerer.image
}

struct Lowerer<'a> {
    tree: &'a Tree,
    names: &'a Names,
    sources: &'a Sources,
    report: &'a mut Report,
    index: Option<&'a mut Recorder>,
    level: Optimisation,
    /// A vector literal is copied as three floats, which takes longer but fewer globals.
    splits_vectors: bool,
    flags: Flags,
    types: Types,
    scope: scope::Scope,
    image: Image,
    code: Code,
    function: Function,
    accessors: arrays::Accessors,
    short_calls: Vec<lints::ShortCall>,
    /// The extensions that have been warned of.
    unguarded: Vec<&'static str>,
    /// The globals that `autocvar` has made, by their names.
    autocvars: FxHashMap<Vec<u8>, Value>,
    /// The globals for arguments past the engine's eight.
    extra_arguments: Option<Slot>,
    /// The globals for a result that is a struct, by its size in words.
    result_areas: FxHashMap<u32, Slot>,
    /// The strings that a saved game holds, until a test of one has been warned of.
    saved_strings: FxHashMap<Slot, Ident>,
    /// What the first pass leaves for the second.
    deferred: Vec<globals::Deferred>,
    /// Each file's name as a string, or 0.
    file_names: Vec<u32>,
    /// The current expression must be constant, and a store sets a global's first value.
    constant: bool,
    depth: u32,
    /// The work so far: earlier functions' statements before optimising, and what was [spent](Self::spend).
    statements: usize,
}

/// What is known of the function that is being compiled.
#[derive(Default)]
struct Function {
    ident: Option<Ident>,
    result: Ty,
    /// What `return = a` sets, and `return;` gives.
    result_variable: Option<Value>,
    /// Each `__inout` or `__out` parameter, and its first slot.
    outputs: Vec<(Value, usize)>,
    /// The arguments past the named ones, as an array of vectors, and their number.
    varargs: Option<Value>,
    vararg_count: Option<Value>,
    /// Each name in a `goto` or a label, and where it is first used if it has yet to be placed.
    labels: FxHashMap<Name, (Label, Option<Span>)>,
    cases: FxHashMap<CaseId, Label>,
    /// The innermost loop is a `do`.
    in_do_loop: bool,
    break_to: Option<Label>,
    continue_to: Option<Label>,
    /// One of its statements has an error, so its flow is unknown.
    failed: bool,
}

impl Lowerer<'_> {
    fn program(&mut self) {
        for (item, declaration) in (0..).zip(&self.tree.items) {
            if self.report.stopped {
                return;
            }
            self.enter_item(item, self.tree[declaration.base].1);
            self.declare_globals(declaration);
        }
        // A function within another adds to the list.
        while !self.deferred.is_empty() {
            for deferred in std::mem::take(&mut self.deferred) {
                if self.report.stopped {
                    return;
                }
                let _reported = self.complete(deferred).and(self.check_size());
            }
        }
        self.warn_of_short_calls();
    }

    fn enter_item(&mut self, item: u32, span: Span) {
        (self.scope.item, self.scope.file) = (item, self.sources.file_at(span.start));
        self.flags = self.tree.items[item as usize].flags;
        self.function = Function::default();
        self.code.clear();
        self.code.span = span;
    }

    /// Reports an error in the current expression or statement.
    #[cold]
    fn error(&mut self, message: impl Into<String>) -> &mut Problem {
        self.report.error(self.code.span, message)
    }

    fn unsupported(&mut self, feature: &str) -> &mut Problem {
        self.report.unsupported(self.code.span, feature)
    }

    fn show(&self, ty: Ty) -> String {
        self.types.show(ty, self.names)
    }

    /// Does the work for one node of the tree. All recursion passes through here.
    #[inline(always)]
    fn within<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == MAX_TREE_DEPTH || self.code.len() > MAX_STATEMENTS || self.report.stopped {
            return self.too_much(span);
        }
        self.depth += 1;
        let outer = std::mem::replace(&mut self.code.span, span);
        let result = work(self);
        self.code.span = outer;
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_much<T>(&mut self, span: Span) -> Checked<T> {
        self.check_size()?;
        self.report.too_deep(span)
    }

    /// Counts work towards the limit on statements. A short line of source can copy a huge array.
    fn spend(&mut self, words: u32) -> Checked {
        self.statements += words as usize;
        self.check_size()
    }

    /// Refuses to go on with a program that has outgrown the format.
    fn check_size(&mut self) -> Checked {
        let (what, limit) = if self.image.is_full() || self.code.local_words > MAX_WORDS {
            ("words of globals", MAX_WORDS as usize)
        } else if self.image.progs.entity_words > MAX_WORDS {
            ("words of entity fields", MAX_WORDS as usize)
        } else if self.statements + self.code.len() > MAX_STATEMENTS {
            ("statements", MAX_STATEMENTS)
        } else {
            return Ok(());
        };
        self.report
            .fatal(self.code.span, format!("here the program passes the limit of {limit} {what}"));
        Err(Failed)
    }
}
