//! Each frame's own call tree and line costs, packed as text for the page.

use super::breakdown::{Breakdown, Kind, Legend};
use super::lines::line_costs;
use super::tree::Tree;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::hash::Hash;

/// A browser still opens a page with this much at once.
const MAX_BYTES: usize = 40 << 20;
/// Times are kept in units of this many microseconds.
const TIME_UNIT: f64 = 0.01;

#[derive(Debug, Serialize)]
struct Packed {
    frame: u64,
    #[serde(skip)]
    work: f64,
    /// For each row of the call tree: its index in `labels`, depth, calls, own time and own statements.
    tree: String,
    /// For each line: its index in `lines`, time and statements.
    lines: String,
}

/// The busiest frame in each stretch of `one_in` frames. That starts at 1, and doubles whenever
/// they outgrow the page, so every peak of the timeline can be opened however long the run is.
#[derive(Debug, Serialize)]
pub(super) struct Frames {
    one_in: u64,
    time_unit: f64,
    kept: Vec<Packed>,
    /// Name, kind and place.
    labels: Interned<(String, Kind, Option<String>)>,
    /// Function and place.
    lines: Interned<(String, Option<String>)>,
    /// By a line's first statement, its index in `lines`.
    #[serde(skip)]
    line_at: FxHashMap<u32, u64>,
    #[serde(skip)]
    room: isize,
}

impl Frames {
    pub(super) fn new() -> Self {
        Self::with_room(MAX_BYTES)
    }

    fn with_room(bytes: usize) -> Self {
        Self {
            one_in: 1,
            time_unit: TIME_UNIT,
            kept: Vec::new(),
            labels: Interned::new(),
            lines: Interned::new(),
            line_at: FxHashMap::default(),
            room: bytes as isize,
        }
    }

    /// Whether `add` would keep this frame.
    pub(super) fn wants(&self, frame: u64, work: f64) -> bool {
        self.rival(frame).is_none_or(|rival| rival.work < work)
    }

    /// The frame that is kept of the same stretch.
    fn rival(&self, frame: u64) -> Option<&Packed> {
        self.kept.last().filter(|last| last.frame / self.one_in == frame / self.one_in)
    }

    pub(super) fn add(&mut self, frame: u64, work: f64, tree: &Tree, legend: &Legend<'_>) {
        let time = |microseconds: f64| (microseconds / TIME_UNIT).round() as u64;
        let mut packed = Packed { frame, work, tree: String::new(), lines: String::new() };
        for row in Breakdown::new(tree, legend).tree() {
            let (label, depth) =
                (self.labels.index((row.name, row.kind, row.place)), row.depth.unwrap_or(0));
            let numbers = [label, depth as u64, row.calls, time(row.self_us), row.self_statements];
            pack(&numbers, &mut packed.tree);
        }
        for line in line_costs(tree, legend) {
            let index = *self.line_at.entry(line.statement).or_insert_with(|| {
                self.lines
                    .index((legend.function_name(line.function), legend.place(line.statement)))
            });
            pack(&[index, time(line.us), line.statements], &mut packed.lines);
        }
        self.keep(packed);
        while self.room < 0 && self.kept.len() > 1 {
            self.one_in *= 2;
            for packed in std::mem::take(&mut self.kept) {
                self.room += packed.bytes();
                self.keep(packed);
            }
        }
    }

    fn keep(&mut self, packed: Packed) {
        if !self.wants(packed.frame, packed.work) {
            return;
        }
        if let Some(freed) = self.rival(packed.frame).map(Packed::bytes) {
            self.room += freed;
            self.kept.pop();
        }
        self.room -= packed.bytes();
        self.kept.push(packed);
    }
}

impl Packed {
    /// With its keys in the JSON.
    fn bytes(&self) -> isize {
        (self.tree.len() + self.lines.len() + 40) as isize
    }
}

/// Writes numbers in base 30, the lowest digit first. The last digit of each is one of `]` to `z`,
/// and the others of `=` to `Z`: none needs escaping in JSON or HTML. `frames.js` reads them.
fn pack(numbers: &[u64], text: &mut String) {
    for mut number in numbers.iter().copied() {
        while number >= 30 {
            text.push(char::from(b'=' + (number % 30) as u8));
            number /= 30;
        }
        text.push(char::from(b']' + number as u8));
    }
}

/// A list without repeats.
#[derive(Debug, Serialize)]
#[serde(transparent)]
struct Interned<T> {
    list: Vec<T>,
    #[serde(skip)]
    indices: FxHashMap<T, u64>,
}

impl<T: Clone + Eq + Hash> Interned<T> {
    fn new() -> Self {
        Self { list: Vec::new(), indices: FxHashMap::default() }
    }

    fn index(&mut self, value: T) -> u64 {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.list.push(value.clone());
            self.list.len() as u64 - 1
        })
    }
}

#[test]
fn a_run_too_long_for_the_page_keeps_the_busiest_frame_of_each_stretch() {
    let source = [include_str!("../../../qc/defs.qc"), "void() worldspawn = {};"].concat();
    let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result().unwrap();
    let program = pegasus_vm::Program::new(compiled.progs.verify().unwrap(), compiled.source_map);
    let legend = Legend { program: &program, classes: &[], microseconds_per_tick: 1.0 };
    let mut frames = Frames::with_room(500);
    for frame in 1..1000 {
        frames.add(frame, f64::from(frame % 128 == 77), &Tree::new(), &legend);
    }
    let kept: Vec<_> = frames.kept.iter().map(|packed| packed.frame).collect();
    assert_eq!((frames.one_in, kept), (128, (77..1000).step_by(128).collect()));
}
