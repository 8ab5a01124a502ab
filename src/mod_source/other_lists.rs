//! The further programs of a mod, such as its client's, which `#pragma sourcefile` names.

use super::{CompileArguments, reach};
use anyhow::{Context, Result, ensure};
use pegasus_qcc::Program;
use pegasus_text::find_any_case;
use std::path::{Path, PathBuf};

/// The other source lists that `program`, which was compiled from `entry`, names.
pub(crate) fn other_lists(program: &Program, entry: &Path) -> Result<Vec<PathBuf>> {
    let folder = entry.parent().unwrap_or(Path::new(""));
    let find = |name: &String| {
        let shown = format!("{} names the source list {name}", entry.display());
        let list = find_any_case(folder, name).context(format!("{shown}: no such file"))?;
        let is_near = list.canonicalize()?.starts_with(reach(folder)?);
        ensure!(is_near, "{shown}, which lies beyond its folder's parent");
        Ok(list)
    };
    program.other_sources.iter().map(find).collect()
}

/// Whether the source has no code of its own, and only names other lists.
pub(crate) fn only_names_lists(program: &Program) -> bool {
    program.progs.functions.len() <= 1 && !program.other_sources.is_empty()
}

/// Of the lists that `program` names, the server's; or else the first that does not compile, or the first.
pub(crate) fn server_list(
    program: &Program,
    entry: &Path,
    arguments: &CompileArguments,
) -> Result<PathBuf> {
    let (mut broken, lists) = (None, other_lists(program, entry)?);
    for list in lists.iter().cloned() {
        match arguments.compile(&list)?.program.map(|program| program.progs) {
            Some(progs)
                if progs.functions.iter().any(|it| progs.string(it.name) == b"worldspawn") =>
            {
                return Ok(list);
            }
            Some(_) => {}
            None => _ = broken.get_or_insert(list),
        }
    }
    broken.or(lists.into_iter().next()).context("no other source list is named")
}
