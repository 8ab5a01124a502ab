//! A program with its names indexed.

use crate::Func;
use pegasus_progs::{Def, SourceMap, Verified};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

/// A verified program and its source. It never changes, so levels and threads share one.
pub struct Program {
    progs: Verified,
    source: SourceMap,
    functions: Names,
    globals: Names,
    fields: Names,
}

/// A hash table from a name to its first row in one of the program's tables, built at first use.
/// It chains row numbers, since a map would need its own copy of every name.
#[derive(Default)]
struct Names(OnceLock<Chains>);

struct Chains {
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Names {
    /// Names can share their bytes in a file, so hashing all of each could take quadratic time.
    const HASHED_BYTES: usize = 64;

    fn find<T>(
        &self,
        progs: &Verified,
        rows: &[T],
        name_of: impl Fn(&T) -> u32,
        name: &[u8],
    ) -> Option<usize> {
        let buckets = rows.len().next_power_of_two();
        let bucket = |text: &[u8]| {
            let start = &text[..text.len().min(Self::HASHED_BYTES)];
            let end = start.iter().position(|&byte| byte == 0).unwrap_or(start.len());
            FxBuildHasher.hash_one(&start[..end]) as usize & (buckets - 1)
        };
        let text = |row: &T| progs.strings.get(name_of(row) as usize..).unwrap_or_default();
        let chains = self.0.get_or_init(|| {
            let (mut first, mut next) = (vec![u32::MAX; buckets], vec![0; rows.len()]);
            for (index, row) in rows.iter().enumerate().rev() {
                next[index] = std::mem::replace(&mut first[bucket(text(row))], index as u32);
            }
            Chains { first, next }
        });
        let mut index = chains.first[bucket(name)] as usize;
        loop {
            let rest = text(rows.get(index)?).strip_prefix(name);
            if matches!(rest, Some([] | [0, ..])) {
                return Some(index);
            }
            index = chains.next[index] as usize;
        }
    }
}

impl Program {
    /// Wraps a program. Pass an empty `source` when there is none; faults then name no lines.
    pub fn new(progs: Verified, source: SourceMap) -> Arc<Self> {
        let [functions, globals, fields] = Default::default();
        Arc::new(Self { progs, source, functions, globals, fields })
    }

    /// The program's tables.
    #[inline]
    pub fn progs(&self) -> &Verified {
        &self.progs
    }

    /// Where its statements came from.
    pub fn source(&self) -> &SourceMap {
        &self.source
    }

    /// The first function with this name.
    pub fn function(&self, name: &[u8]) -> Option<Func> {
        let rows = self.progs.functions.get(1..)?;
        let index = self.functions.find(&self.progs, rows, |row| row.name, name)?;
        Some(Func(index as u32 + 1))
    }

    /// The first global with this name.
    pub fn global(&self, name: &[u8]) -> Option<Def> {
        let rows = &self.progs.global_defs;
        Some(rows[self.globals.find(&self.progs, rows, |row| row.name, name)?])
    }

    /// The first field with this name.
    pub fn field(&self, name: &[u8]) -> Option<Def> {
        let rows = &self.progs.field_defs;
        Some(rows[self.fields.find(&self.progs, rows, |row| row.name, name)?])
    }

    /// A function's name, which is empty if there is no such function.
    pub fn function_name(&self, function: Func) -> &[u8] {
        let row = self.progs.functions.get(function.0 as usize);
        row.map_or(b"", |row| self.progs.string(row.name))
    }
}
