//! One function's statements as a graph, with the small functions that it calls copied in.

use super::compiler::VmInfo;
use super::facts::Facts;
use crate::stack::{SMALL_FRAME_WORDS, Target};
use crate::{Frame, Func, Intrinsic};
use pegasus_progs::{Function, Op, Operand, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// A larger function is left to the interpreter.
pub(super) const MAX_NODES: usize = 2000;
/// The most statements that one inlined call may add, and that all may add to one function.
const MAX_INLINED: usize = 40;
const MAX_ALL_INLINED: usize = 400;
pub(super) const MAX_INLINED_DEPTH: usize = 3;
const MAX_SPILLED_WORDS: usize = 4;

/// A global, or in a scope other than 0 an inlined function's own copy of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub(super) scope: usize,
    pub(super) offset: u32,
}

impl Word {
    pub(super) fn global(offset: u32) -> Self {
        Self { scope: 0, offset }
    }
}

/// The function being compiled (scope 0), or one inlined call.
struct Scope {
    function: Func,
    /// The scope and the statement of the call.
    caller: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    /// Sets up the scope's frame. It is no statement.
    Enter,
    /// Any statement but those below.
    Plain,
    Call,
    Intrinsic(Intrinsic),
    /// A call whose callee follows in the graph.
    Inlined,
}

pub(super) struct Node {
    pub(super) work: Work,
    pub(super) scope: usize,
    pub(super) statement: usize,
    /// The nodes that follow when the statement runs on (or returns inline), and when it jumps.
    pub(super) successors: [Option<usize>; 2],
}

/// Node 0 enters the function.
pub(super) struct Graph<'a> {
    pub(super) vm: &'a VmInfo,
    pub(super) nodes: Vec<Node>,
    facts: &'a Facts,
    scopes: Vec<Scope>,
}

/// The statements to which this one runs on, and jumps.
fn successors(statements: &[Statement], at: usize) -> [Option<usize>; 2] {
    let Statement { op, operands: [a, b, _] } = statements[at];
    let target = |distance: u16| at.checked_add_signed((distance as i16).into());
    match op {
        Op::Done | Op::Return => [None, None],
        Op::Goto => [None, target(a)],
        Op::If | Op::IfNot => [Some(at + 1), target(b)],
        _ => [Some(at + 1), None],
    }
}

/// The statements that a function can reach, in order, unless there are more than `most`.
pub(super) fn reachable(all: &[Statement], function: &Function, most: usize) -> Option<Vec<usize>> {
    let (mut body, mut pending) = (Vec::new(), vec![function.first_statement as usize]);
    let mut seen = FxHashSet::default();
    while let Some(at) = pending.pop() {
        if seen.insert(at) {
            if body.len() == most {
                return None;
            }
            body.push(at);
            pending.extend(successors(all, at).into_iter().rev().flatten());
        }
    }
    body.sort_unstable();
    Some(body)
}

/// The globals that a statement names in some roles.
pub(super) fn operand_words(
    statement: Statement,
    wanted: impl Fn(Operand) -> bool,
) -> impl Iterator<Item = u32> {
    statement.op.operands().into_iter().zip(statement.operands).flat_map(move |(role, offset)| {
        let words = match role {
            Operand::Read(words) | Operand::Write(words) if wanted(role) => words.into(),
            Operand::Returned if wanted(role) => 3,
            _ => 0,
        };
        u32::from(offset)..u32::from(offset) + words
    })
}

impl<'a> Graph<'a> {
    /// A function in which every call is opaque.
    pub(super) fn plain(
        vm: &'a VmInfo,
        facts: &'a Facts,
        function: Func,
        body: &[usize],
    ) -> Option<Self> {
        let scopes = vec![Scope { function, caller: None }];
        let mut graph = Self { vm, nodes: Vec::new(), facts, scopes };
        (body.len() <= MAX_NODES).then(|| {
            graph.push(Work::Enter, 0, graph.function(0).first_statement as usize);
            for &at in body {
                let is_call = graph.statements()[at].op.arguments().is_some();
                graph.push(if is_call { Work::Call } else { Work::Plain }, 0, at);
            }
            graph.link()
        })
    }

    pub(super) fn inlined(vm: &'a VmInfo, facts: &'a Facts, function: Func) -> Option<Self> {
        let mut graph = Self { vm, nodes: Vec::new(), facts, scopes: Vec::new() };
        graph.add(Scope { function, caller: None }, 0, MAX_NODES)?;
        Some(graph.link())
    }

    fn push(&mut self, work: Work, scope: usize, statement: usize) {
        self.nodes.push(Node { work, scope, statement, successors: [None; 2] });
    }

    /// Appends a function of at most `most` statements, those of its own inlined calls included.
    fn add(&mut self, scope: Scope, depth: usize, most: usize) -> Option<()> {
        let this = self.scopes.len();
        self.scopes.push(scope);
        let function = self.function(this);
        let body = reachable(self.statements(), function, most)?;
        let mut room = if depth == 0 { MAX_ALL_INLINED } else { most - body.len() };
        self.push(Work::Enter, this, function.first_statement as usize);
        for at in body {
            let Statement { op, operands: [callee, ..] } = self.statements()[at];
            if op.arguments().is_none() {
                self.push(Work::Plain, this, at);
                continue;
            }
            let callee = Func(self.constant(self.word(this, callee.into())).unwrap_or(0));
            if let Target::Pure(intrinsic) = self.vm.target(callee) {
                self.push(Work::Intrinsic(intrinsic), this, at);
                continue;
            }
            let (nodes, scopes) = (self.nodes.len(), self.scopes.len());
            if depth < MAX_INLINED_DEPTH && self.is_worth_inlining(callee) {
                self.push(Work::Inlined, this, at);
                let scope = Scope { function: callee, caller: Some((this, at)) };
                if self.add(scope, depth + 1, room.min(MAX_INLINED)).is_some() {
                    room = room.saturating_sub(self.nodes.len() - nodes);
                    continue;
                }
                self.nodes.truncate(nodes);
                self.scopes.truncate(scopes);
            }
            let spilled = self.spilled_words(this);
            let is_volatile = |word: &Word| self.facts[Word::global(word.offset)].is_volatile;
            if spilled.len() > MAX_SPILLED_WORDS || spilled.iter().any(is_volatile) {
                return None;
            }
            self.push(Work::Call, this, at);
        }
        Some(())
    }

    fn is_worth_inlining(&self, callee: Func) -> bool {
        let vm = self.vm;
        matches!(vm.target(callee), Target::Interpreted | Target::Compiled)
            && vm.program.progs().functions[callee.0 as usize].frame_words as usize
                <= SMALL_FRAME_WORDS
            && vm.may_inline[callee.0 as usize]
    }

    /// The locals of inlined functions that a real call from this scope might read. They are put in
    /// their globals for as long as it lasts.
    pub(super) fn spilled_words(&self, scope: usize) -> Vec<Word> {
        let scopes =
            std::iter::successors(Some(scope), |&scope| Some(self.scopes[scope].caller?.0));
        let locals =
            scopes.filter(|&scope| scope != 0).flat_map(|scope| self.function(scope).frame());
        let shared = locals.filter(|&offset| self.facts[Word::global(offset)].is_shared);
        let mut words: Vec<_> =
            shared.map(|offset| self.word(scope, offset)).filter(|word| word.scope != 0).collect();
        words.sort_unstable_by_key(|word| word.offset);
        words.dedup();
        words
    }

    fn link(mut self) -> Self {
        let statements = self.nodes.iter().enumerate().filter(|(_, node)| node.work != Work::Enter);
        let index: FxHashMap<_, _> =
            statements.map(|(index, node)| ((node.scope, node.statement), index)).collect();
        for at in 0..self.nodes.len() {
            let Node { work, scope, statement, .. } = self.nodes[at];
            self.nodes[at].successors = match (work, successors(self.statements(), statement)) {
                (Work::Enter, _) => [Some(index[&(scope, statement)]), None],
                (Work::Inlined, _) => [Some(at + 1), None],
                (_, [None, None]) => {
                    [self.scopes[scope].caller.map(|(scope, call)| index[&(scope, call + 1)]), None]
                }
                (_, targets) => targets.map(|target| Some(index[&(scope, target?)])),
            };
        }
        self
    }

    pub(super) fn statements(&self) -> &'a [Statement] {
        &self.vm.program.progs().statements
    }

    pub(super) fn function(&self, scope: usize) -> &'a Function {
        &self.vm.program.progs().functions[self.scopes[scope].function.0 as usize]
    }

    /// What a global's offset means in a scope.
    pub(super) fn word(&self, mut scope: usize, offset: u32) -> Word {
        let is_constant = !self.facts[Word::global(offset)].is_variable;
        while let Some((caller, _)) = self.scopes[scope].caller
            && (is_constant || !self.function(scope).frame().contains(&offset))
        {
            scope = caller;
        }
        Word { scope, offset }
    }

    pub(super) fn constant(&self, word: Word) -> Option<u32> {
        (!self.facts[word].is_variable).then(|| self.vm.globals[word.offset as usize])
    }

    /// The copies that entering a scope makes, in order, each from one word to another: the locals
    /// that an inlined function might read before it sets them, then the parameters.
    pub(super) fn entry_copies(&self, scope: usize) -> Vec<(Word, Word)> {
        let Scope { function, caller } = self.scopes[scope];
        let frame = self.function(scope).frame();
        let mut copies = Vec::new();
        if let Some((caller, _)) = caller {
            let is_shared = |&offset: &u32| self.facts[Word::global(offset)].is_shared;
            let locals = frame
                .clone()
                .filter(is_shared)
                .map(|at| (self.word(caller, at), self.word(scope, at)));
            copies.extend(locals.filter(|(from, to)| from != to));
        }
        let sources = self.vm.routines[function.0 as usize].parameter_sources();
        let parameters: Vec<_> = sources
            .zip(frame.start..)
            .map(|(from, to)| (self.word(scope, from), self.word(scope, to)))
            .collect();
        let is_read = |word: &Word| parameters.iter().any(|(from, _)| from == word);
        copies.retain(|(_, local)| is_read(local) || parameters.iter().all(|(_, to)| to != local));
        copies.extend(parameters);
        copies
    }

    /// If a word is among the parameters of its scope: how many scopes lie around that one, and
    /// which word of the parameters it is.
    pub(super) fn parameter(&self, word: Word) -> Option<(usize, usize)> {
        let function = self.function(word.scope);
        let words = function.copied_parameters().iter().copied().map(u32::from).sum();
        let index = word.offset.checked_sub(function.frame_start).filter(|&index| index < words)?;
        let scopes = std::iter::successors(Some(word.scope), |&at| Some(self.scopes[at].caller?.0));
        Some((scopes.count() - 1, index as usize))
    }

    /// The QuakeC frames that a node stands for, outermost first.
    pub(super) fn frames(&self, node: &Node) -> Vec<Frame> {
        let here = Some((node.scope, node.statement));
        let places = std::iter::successors(here, |&(scope, _)| self.scopes[scope].caller);
        let frame = |(scope, at): (usize, usize)| Frame {
            function: self.scopes[scope].function,
            statement: at as u32,
        };
        let mut frames: Vec<_> = places.map(frame).collect();
        frames.reverse();
        frames
    }
}
