//! One function's statements as a graph, with the small functions that it calls copied in.

use super::facts::Facts;
use crate::stack::Target;
use crate::{Frame, Func, Intrinsic, Vm};
use pegasus_progs::{Function, Op, Operand, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// A larger function is left to the interpreter.
pub(super) const MAX_NODES: usize = 2000;
/// The most statements that one inlined call may add, and that all may add to one function.
const MAX_INLINED: usize = 40;
const MAX_ALL_INLINED: usize = 400;
const MAX_INLINED_DEPTH: usize = 3;
const MAX_INLINED_FRAME: u32 = 64;

/// A global, or in a scope other than 0 an inlined function's own copy of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub(super) scope: usize,
    pub(super) offset: u32,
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
    pub(super) vm: &'a Vm,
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
        vm: &'a Vm,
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

    pub(super) fn inlined(vm: &'a Vm, facts: &'a Facts, function: Func) -> Option<Self> {
        let mut graph = Self { vm, nodes: Vec::new(), facts, scopes: Vec::new() };
        graph.add(Scope { function, caller: None }, 0, MAX_NODES)?;
        Some(graph.link())
    }

    fn push(&mut self, work: Work, scope: usize, statement: usize) {
        self.nodes.push(Node { work, scope, statement, successors: [None; 2] });
    }

    /// Appends a function of at most `most` statements. Only one that makes no real call is inlined,
    /// so nothing can look for its locals in memory.
    fn add(&mut self, scope: Scope, depth: usize, most: usize) -> Option<()> {
        let (this, first) = (self.scopes.len(), self.nodes.len());
        self.scopes.push(scope);
        let function = self.function(this);
        let body = reachable(self.statements(), function, most)?;
        self.push(Work::Enter, this, function.first_statement as usize);
        let mut inlined = 0;
        for at in body {
            let Statement { op, operands: [callee, ..] } = self.statements()[at];
            if op.arguments().is_none() {
                self.push(Work::Plain, this, at);
                continue;
            }
            let (nodes, scopes) = (self.nodes.len(), self.scopes.len());
            let callee = Func(self.constant(self.word(this, callee.into())).unwrap_or(0));
            let work = match self.vm.target(callee) {
                Target::Pure(intrinsic) => Work::Intrinsic(intrinsic),
                Target::Interpreted | Target::Compiled
                    if depth < MAX_INLINED_DEPTH && inlined < MAX_ALL_INLINED =>
                {
                    self.push(Work::Inlined, this, at);
                    let scope = Scope { function: callee, caller: Some((this, at)) };
                    if self.add(scope, depth + 1, MAX_INLINED).is_some() {
                        inlined += self.nodes.len() - nodes;
                        continue;
                    }
                    self.nodes.truncate(nodes);
                    self.scopes.truncate(scopes);
                    Work::Call
                }
                _ => Work::Call,
            };
            if work == Work::Call && depth > 0 {
                return None;
            }
            self.push(work, this, at);
        }
        let is_small =
            self.nodes.len() - first <= most && function.frame_words <= MAX_INLINED_FRAME;
        (depth == 0 || is_small).then_some(())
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
        let is_constant = !self.facts[Word { scope: 0, offset }].is_variable;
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
            let is_shared = |&offset: &u32| self.facts[Word { scope: 0, offset }].is_shared;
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
