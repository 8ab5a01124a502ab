//! The call tree, folded from a log of events.

use super::recorder::Class;
use pegasus_server::Phase;
use pegasus_vm::Func;
use rustc_hash::FxHashMap;

/// The time of an event that happened together with the one before.
pub(super) const NO_TIME: u64 = 0;
/// Recursion can make any number of paths. Past these limits, calls hang from [`Scope::Deep`].
const MAX_NODES: usize = 1 << 17;
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub(super) enum Event {
    Begin(Phase, Class, u64),
    Call(Func, u64),
    /// The innermost phase or call ends.
    Leave(u64),
    /// The statements from the first up to the second.
    Ran(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Root,
    Deep,
    Phase(Phase, Class),
    /// A function or a builtin, and the statement that called it; 0 if the engine did.
    Call(Func, u32),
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

#[derive(Clone)]
pub(super) struct Node {
    /// Always an earlier node, but for the root's.
    pub(super) parent: usize,
    pub(super) scope: Scope,
    pub(super) spent: Spent,
}

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// Ticks and statements of all nodes, and calls of functions and builtins.
    pub(super) total: Spent,
    children: FxHashMap<(u32, Scope), u32>,
    /// How much more often each statement has run than the one before it.
    count_changes: Vec<i64>,
    /// The nodes that the log is inside, without the root.
    open: Vec<usize>,
    now: u64,
    /// The statement that has just run, or 0 after any other event.
    site: u32,
}

impl Tree {
    pub(super) fn new() -> Self {
        Self {
            nodes: vec![Node { parent: 0, scope: Scope::Root, spent: Spent::default() }],
            total: Spent::default(),
            children: FxHashMap::default(),
            count_changes: Vec::new(),
            open: Vec::new(),
            now: 0,
            site: 0,
        }
    }

    /// Adds a log, which may go on from the last.
    pub(super) fn fold(&mut self, log: &[Event]) {
        for &event in log {
            let site = std::mem::take(&mut self.site);
            match event {
                Event::Begin(phase, class, time) => self.open(Scope::Phase(phase, class), time),
                Event::Call(function, time) => {
                    self.total.calls += 1;
                    self.open(Scope::Call(function, site), time);
                }
                Event::Leave(time) => {
                    self.advance(time);
                    self.open.pop();
                }
                Event::Ran(start, end) => {
                    let (current, count) = (self.current(), u64::from(end - start));
                    self.nodes[current].spent.statements += count;
                    self.total.statements += count;
                    self.make_room_for(end as usize);
                    self.count_changes[start as usize] += 1;
                    self.count_changes[end as usize] -= 1;
                    self.site = end.saturating_sub(1);
                }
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

    /// Time at the root is between frames, and is nobody's.
    #[inline]
    fn advance(&mut self, time: u64) {
        if time != NO_TIME {
            let ticks = time.saturating_sub(std::mem::replace(&mut self.now, time));
            if let Some(&current) = self.open.last() {
                self.nodes[current].spent.ticks += ticks;
                self.total.ticks += ticks;
            }
        }
    }

    #[inline]
    fn open(&mut self, scope: Scope, time: u64) {
        self.advance(time);
        let parent =
            if self.open.len() < MAX_DEPTH { self.current() } else { self.child(0, Scope::Deep) };
        let child = self.child(parent, scope);
        self.nodes[child].spent.calls += 1;
        self.open.push(child);
    }

    #[inline]
    fn child(&mut self, parent: usize, scope: Scope) -> usize {
        match self.children.get(&(parent as u32, scope)) {
            Some(&child) => child as usize,
            None => self.add_child(parent, scope),
        }
    }

    #[cold]
    fn add_child(&mut self, mut parent: usize, scope: Scope) -> usize {
        if self.nodes.len() >= MAX_NODES && scope != Scope::Deep {
            parent = self.child(0, Scope::Deep);
        }
        *self.children.entry((parent as u32, scope)).or_insert_with(|| {
            self.nodes.push(Node { parent, scope, spent: Spent::default() });
            self.nodes.len() as u32 - 1
        }) as usize
    }
}
