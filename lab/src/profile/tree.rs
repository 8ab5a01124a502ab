//! The call tree, built from the recorder's events and the machine's execution log.
//!
//! Reading the clock takes as long as a small function does. So the time between two readings is
//! shared among the functions that ran then, by their statements.

use super::recorder::Class;
use pegasus_server::Phase;
use pegasus_vm::{Func, Run, Then};
use rustc_hash::FxHashMap;

/// The time of an event that happened together with the one before.
pub(super) const NO_TIME: u64 = 0;
/// Recursion can make any number of paths. Past these limits, calls hang from [`Scope::Deep`].
const MAX_NODES: usize = 1 << 17;
const MAX_DEPTH: usize = 128;
/// Entering and leaving a function takes about as long as this many statements, and a brief builtin.
const CALL_STATEMENTS: u64 = 4;
const BRIEF_STATEMENTS: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) edge: Edge,
    /// How many runs of statements the execution log held.
    pub(super) runs: u32,
    pub(super) time: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Edge {
    Begin(Phase, Class),
    Call(Func),
    /// The whole call of a builtin that is not timed.
    Brief(Func),
    /// The innermost phase or call ends.
    Leave,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Root,
    Deep,
    Phase(Phase, Class),
    /// A function or a builtin, and the statement that called it; 0 if the engine did.
    Call(Func, u32),
}

impl Scope {
    /// What tells it from its siblings, in a form that is quick to hash.
    #[inline]
    fn key(self, parent: usize) -> (u64, u64) {
        let (kind, first, second) = match self {
            Self::Root | Self::Deep => (0, 0, 0),
            Self::Phase(phase, class) => (1, phase as u32, class.into()),
            Self::Call(function, site) => (2, function.0, site),
        };
        ((parent as u64) << 2 | kind, u64::from(first) << 32 | u64::from(second))
    }
}

/// What was spent in one scope, without the scopes within it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spent {
    pub(super) ticks: u64,
    pub(super) statements: u64,
    pub(super) calls: u64,
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.ticks += more.ticks;
        self.statements += more.statements;
        self.calls += more.calls;
    }
}

#[derive(Clone, Default)]
pub(super) struct Node {
    /// Always an earlier node, but for the root's.
    pub(super) parent: usize,
    pub(super) scope: Scope,
    pub(super) spent: Spent,
    /// Its statements since the clock was last read.
    share: u64,
}

#[derive(Clone, Default)]
pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// Ticks and statements of all nodes, and calls of functions and builtins.
    pub(super) total: Spent,
    children: FxHashMap<(u64, u64), u32>,
    /// How much more often each statement has run than the one before it.
    count_changes: Vec<i64>,
    /// The nodes that the log is inside, without the root.
    open: Vec<usize>,
    now: u64,
    /// The nodes that have a share, and the sum of those.
    owed: Vec<usize>,
    shares: u64,
    /// The statement that has just run, or 0 after any other event.
    site: u32,
}

impl Tree {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::default()], ..Self::default() }
    }

    /// Adds events and the runs of statements between them. They may go on from the last call.
    pub(super) fn fold(&mut self, log: &[Event], runs: &[Run]) {
        let mut done = 0;
        for &Event { edge, runs: logged, time } in log {
            self.follow(&runs[done..logged as usize]);
            done = logged as usize;
            if time != NO_TIME {
                self.advance(time);
            }
            match edge {
                Edge::Begin(phase, class) => self.open(Scope::Phase(phase, class)),
                Edge::Call(function) => self.call(function),
                Edge::Brief(function) => {
                    self.call(function);
                    self.owe(BRIEF_STATEMENTS);
                    self.open.pop();
                }
                Edge::Leave => _ = self.open.pop(),
            }
            self.site = 0;
        }
        self.follow(&runs[done..]);
    }

    #[inline]
    fn follow(&mut self, runs: &[Run]) {
        for &Run { start, end, then } in runs {
            let (current, count) = (self.current(), u64::from(end - start));
            self.nodes[current].spent.statements += count;
            self.total.statements += count;
            self.owe(count);
            self.make_room_for(end as usize);
            self.count_changes[start as usize] += 1;
            self.count_changes[end as usize] -= 1;
            self.site = end - 1;
            match then {
                Then::Other => {}
                Then::Call(function) => {
                    self.call(function);
                    self.owe(CALL_STATEMENTS);
                }
                Then::Return => _ = self.open.pop(),
            }
        }
    }

    /// Adds all of another tree.
    pub(super) fn merge(&mut self, other: &Self) {
        let mut ours = vec![0];
        for node in &other.nodes[1..] {
            let child = self.child(ours[node.parent], node.scope);
            self.nodes[child].spent += node.spent;
            ours.push(child);
        }
        self.total += other.total;
        self.make_room_for(other.count_changes.len());
        self.count_changes.iter_mut().zip(&other.count_changes).for_each(|(a, b)| *a += b);
    }

    /// Each statement that has run, and how often.
    pub(super) fn statement_counts(&self) -> impl Iterator<Item = (usize, u64)> {
        let counts = self.count_changes.iter().scan(0, |count, change| {
            *count += change;
            Some(*count as u64)
        });
        counts.enumerate().filter(|&(_, count)| count > 0)
    }

    fn make_room_for(&mut self, statement: usize) {
        if statement >= self.count_changes.len() {
            self.count_changes.resize(statement + 1, 0);
        }
    }

    fn current(&self) -> usize {
        self.open.last().copied().unwrap_or(0)
    }

    /// Gives the current node a share in the time up to the next reading.
    #[inline]
    fn owe(&mut self, statements: u64) {
        let current = self.current();
        let share = &mut self.nodes[current].share;
        if *share == 0 {
            self.owed.push(current);
        }
        *share += statements;
        self.shares += statements;
    }

    /// Shares out the time since the last reading. At the root it is between frames, and is dropped.
    #[inline]
    fn advance(&mut self, time: u64) {
        let mut ticks = time.saturating_sub(std::mem::replace(&mut self.now, time));
        let Some(&current) = self.open.last() else { return };
        self.total.ticks += ticks;
        let each = ticks as f64 / std::mem::take(&mut self.shares) as f64;
        for index in self.owed.drain(..) {
            let node = &mut self.nodes[index];
            let part = ticks.min((each * std::mem::take(&mut node.share) as f64) as u64);
            node.spent.ticks += part;
            ticks -= part;
        }
        self.nodes[current].spent.ticks += ticks;
    }

    #[inline]
    fn call(&mut self, function: Func) {
        self.total.calls += 1;
        self.open(Scope::Call(function, self.site));
    }

    #[inline]
    fn open(&mut self, scope: Scope) {
        let parent =
            if self.open.len() < MAX_DEPTH { self.current() } else { self.child(0, Scope::Deep) };
        let child = self.child(parent, scope);
        self.nodes[child].spent.calls += 1;
        self.open.push(child);
    }

    #[inline]
    fn child(&mut self, parent: usize, scope: Scope) -> usize {
        match self.children.get(&scope.key(parent)) {
            Some(&child) => child as usize,
            None => self.add_child(parent, scope),
        }
    }

    #[cold]
    fn add_child(&mut self, mut parent: usize, scope: Scope) -> usize {
        if self.nodes.len() >= MAX_NODES && scope != Scope::Deep {
            parent = self.child(0, Scope::Deep);
        }
        *self.children.entry(scope.key(parent)).or_insert_with(|| {
            self.nodes.push(Node { parent, scope, ..Node::default() });
            self.nodes.len() as u32 - 1
        }) as usize
    }
}
