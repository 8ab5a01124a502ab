//! A call tree with names on it, and summed by function, builtin, class and phase.

use super::recorder::Class;
use super::tree::{Scope, Spent, Tree};
use pegasus_server::Phase;
use pegasus_text::readable;
use pegasus_vm::{Func, Program};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// What a tree's numbers stand for.
pub(super) struct Legend<'a> {
    pub(super) program: &'a Program,
    pub(super) classes: &'a [String],
    pub(super) microseconds_per_tick: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Label {
    Root,
    Deep,
    Phase(Phase),
    Class(Class),
    Function(Func),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Phase,
    Class,
    Function,
    Builtin,
}

/// What something cost over all the frames in question. `self` leaves out what it called; a class
/// or a phase has as its own all that is not in another class or phase within it.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Row {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// In a table, where a function begins. In a tree, the line whose calls of it cost the most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) place: Option<String>,
    /// In a tree, how many rows it is within.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) depth: Option<usize>,
    pub(super) calls: u64,
    pub(super) self_us: f64,
    pub(super) total_us: f64,
    pub(super) self_statements: u64,
    pub(super) total_statements: u64,
}

/// A node of the tree in which calls from different lines are one.
struct Branch {
    label: Label,
    parent: usize,
    children: Vec<usize>,
    own: Spent,
    total: Spent,
    /// The cost of its dearest call site, and that statement.
    site: ((u64, u64), u32),
}

pub(super) struct Breakdown<'a> {
    legend: &'a Legend<'a>,
    /// Parents come first.
    branches: Vec<Branch>,
}

impl Legend<'_> {
    pub(super) fn place(&self, statement: u32) -> Option<String> {
        let (file, line) = self.program.source().locate(statement as usize)?;
        Some(format!("{}:{line}", readable(file.name.as_bytes())))
    }

    pub(super) fn function_name(&self, function: Func) -> String {
        match self.program.function_name(function) {
            b"" => format!("function {}", function.0),
            name => readable(&name[..name.len().min(200)]),
        }
    }

    /// `None` for a builtin.
    pub(super) fn first_statement(&self, function: Func) -> Option<u32> {
        let row = self.program.progs().functions.get(function.0 as usize)?;
        row.builtin().is_none().then_some(row.first_statement as u32)
    }

    fn row(&self, label: Label, own: Spent, total: Spent) -> Row {
        let (name, kind) = match label {
            Label::Root => ("all".into(), Kind::Phase),
            Label::Deep => ("(too deep or too many to follow)".into(), Kind::Phase),
            Label::Phase(phase) => (phase.name().into(), Kind::Phase),
            Label::Class(class) => (self.classes[usize::from(class)].clone(), Kind::Class),
            Label::Function(function) => {
                let kind = self.first_statement(function).map_or(Kind::Builtin, |_| Kind::Function);
                (self.function_name(function), kind)
            }
        };
        Row {
            name,
            kind,
            place: None,
            depth: None,
            calls: own.calls,
            self_us: own.ticks as f64 * self.microseconds_per_tick,
            total_us: total.ticks as f64 * self.microseconds_per_tick,
            self_statements: own.statements,
            total_statements: total.statements,
        }
    }
}

impl<'a> Breakdown<'a> {
    pub(super) fn new(tree: &Tree, legend: &'a Legend<'a>) -> Self {
        let mut totals: Vec<_> = tree.nodes.iter().map(|node| node.spent).collect();
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let total = totals[index];
            totals[node.parent] += total;
        }
        let mut this = Self { legend, branches: Vec::new() };
        this.add_branch(0, Label::Root);
        (this.branches[0].own, this.branches[0].total) = (tree.nodes[0].spent, totals[0]);
        let (mut known, mut branch_of) = (FxHashMap::default(), vec![0]);
        for (node, &total) in tree.nodes.iter().zip(&totals).skip(1) {
            let (labels, site) = match node.scope {
                Scope::Root | Scope::Deep => (vec![Label::Deep], 0),
                Scope::Phase(phase, 0) => (vec![Label::Phase(phase)], 0),
                Scope::Phase(phase, class) => (vec![Label::Phase(phase), Label::Class(class)], 0),
                Scope::Call(function, site) => (vec![Label::Function(function)], site),
            };
            let mut at = branch_of[node.parent];
            for label in labels {
                at = *known.entry((at, label)).or_insert_with(|| this.add_branch(at, label));
                let branch = &mut this.branches[at];
                branch.total += total;
                branch.own.calls += node.spent.calls;
                branch.site = branch.site.max(((total.statements, total.ticks), site));
            }
            this.branches[at].own += Spent { calls: 0, ..node.spent };
            branch_of.push(at);
        }
        this
    }

    fn add_branch(&mut self, parent: usize, label: Label) -> usize {
        let (own, total, site, index) =
            (Spent::default(), Spent::default(), ((0, 0), 0), self.branches.len());
        self.branches.get_mut(parent).into_iter().for_each(|parent| parent.children.push(index));
        self.branches.push(Branch { label, parent, children: Vec::new(), own, total, site });
        index
    }

    /// Each row is followed by those within it, the dearest first.
    pub(super) fn tree(&self) -> Vec<Row> {
        // Unless calls went too deep, the root holds nothing but the frames.
        let top = if let [only] = self.branches[0].children[..] { only } else { 0 };
        let (mut rows, mut waiting) = (Vec::new(), vec![(top, 0)]);
        while let Some((index, depth)) = waiting.pop() {
            let Branch { label, own, total, site, ref children, .. } = self.branches[index];
            let place = self.legend.place(site.1);
            rows.push(Row { place, depth: Some(depth), ..self.legend.row(label, own, total) });
            let mut children = children.clone();
            children.sort_by_key(|&child| self.branches[child].total.ticks);
            waiting.extend(children.into_iter().map(|child| (child, depth + 1)));
        }
        rows
    }

    /// A row for each thing of one kind, by falling self time.
    pub(super) fn table(&self, kind: Kind) -> Vec<Row> {
        let mut sums = FxHashMap::<Label, (Spent, Spent)>::default();
        for (index, branch) in self.branches.iter().enumerate() {
            let mut path = self.path(index);
            let owner = match kind {
                Kind::Function | Kind::Builtin => branch.label,
                Kind::Class => {
                    path.find(|at| matches!(at, Label::Class(_))).unwrap_or(Label::Class(0))
                }
                Kind::Phase => path.find(|at| matches!(at, Label::Phase(_))).unwrap_or(Label::Deep),
            };
            let (own, total) = sums.entry(owner).or_default();
            let calls = if owner == branch.label { branch.own.calls } else { 0 };
            *own += Spent { calls, ..branch.own };
            // Recursion must not count a call both by itself and within its caller.
            if owner == branch.label && self.path(branch.parent).all(|outer| outer != owner) {
                *total += branch.total;
            } else if owner == Label::Class(0) {
                *total += branch.own;
            }
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.retain(|(_, (own, _))| own.ticks + own.calls + own.statements > 0);
        sums.sort_by_key(|&(label, (own, _))| (std::cmp::Reverse(own.ticks), label));
        let rows = sums.into_iter().map(|(label, (own, total))| {
            let first =
                if let Label::Function(f) = label { self.legend.first_statement(f) } else { None };
            let place = first.and_then(|first| self.legend.place(first));
            Row { place, ..self.legend.row(label, own, total) }
        });
        rows.filter(|row| row.kind == kind).collect()
    }

    /// The labels from a branch up to the root.
    fn path(&self, index: usize) -> impl Iterator<Item = Label> {
        let up = |&index: &usize| (index > 0).then(|| self.branches[index].parent);
        std::iter::successors(Some(index), up).map(|index| self.branches[index].label)
    }
}
