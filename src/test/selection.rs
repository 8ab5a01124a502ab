//! Which of a mod's `test_*` functions are tests. Real mods have some that are part of the game.

use crate::io;
use crate::mod_source::{CompileArguments, Mod};
use anyhow::{Result, ensure};
use pegasus_lab::Test;
use std::collections::BTreeSet;
use std::path::Path;

pub(super) struct Selection {
    /// At least one.
    pub(super) tests: Vec<Test>,
    /// How many tests the filter left out.
    pub(super) filtered_out: usize,
    /// The names of the functions that are not tests.
    pub(super) passed_over: Vec<String>,
}

impl Selection {
    /// `shipped` compiles the mod as `build` would.
    pub(super) fn new(
        loaded: &Mod,
        shipped: &CompileArguments,
        filter: Option<&str>,
    ) -> Result<Self> {
        let mut tests = Test::all(&loaded.program);
        let in_game = game_functions(loaded, shipped, &tests)?;
        let is_named =
            |test: &Test| [Some(test.name()), test.name().strip_prefix("test_")].contains(&filter);
        let is_passed_over = |test: &mut Test| in_game.contains(test.name()) && !is_named(test);
        let passed_over: Vec<_> =
            tests.extract_if(.., is_passed_over).map(|test| test.name().to_owned()).collect();
        if !passed_over.is_empty() && filter.is_none() {
            io::report(&format!(
                "note: passed over as part of the game, and run only by name: {}\n",
                passed_over.join(", ")
            ));
        }
        let (all, name) = (tests.len(), &loaded.name);
        ensure!(
            all > 0,
            "{name} has no test, a function whose name starts with test_; `pegasus init` adds a first one"
        );
        let filter = filter.unwrap_or_default();
        let is_exact = tests.iter().any(|test| test.name() == filter);
        tests.retain(
            |test| if is_exact { test.name() == filter } else { test.name().contains(filter) },
        );
        ensure!(!tests.is_empty(), "no test of {name} has `{filter}` in its name");
        Ok(Self { filtered_out: all - tests.len(), tests, passed_over })
    }
}

/// Those that come before the declarations of `testing.qc`, and exist without `TESTING` too.
fn game_functions(
    loaded: &Mod,
    shipped: &CompileArguments,
    tests: &[Test],
) -> Result<BTreeSet<String>> {
    let early = tests.iter().filter(|test| !test.follows_header(&loaded.program));
    let mut names: BTreeSet<_> = early.map(|test| test.name().to_owned()).collect();
    let has_source = !loaded.program.source().lines.is_empty();
    if has_source && !names.is_empty() {
        let progs = shipped.compile(Path::new(&loaded.name))?.program.map(|program| program.progs);
        let progs = progs.unwrap_or_default();
        names.retain(|name| {
            progs.functions.iter().any(|row| progs.string(row.name) == name.as_bytes())
        });
    }
    Ok(names)
}
