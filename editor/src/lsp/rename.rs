//! Renames a symbol, if the compiler agrees that every name then means what it did.

use super::project::{Cursor, Project};
use super::text::is_word;
use super::workspace::Workspace;
use lsp_types::{TextEdit, WorkspaceEdit};
use pegasus_qcc::index::{Extent, Role};
use std::path::Path;

/// The symbol at the cursor and its name's extent, if it is the user's to rename.
pub(super) fn target(cursor: Cursor) -> Result<(usize, Extent), String> {
    let (number, extent) = cursor.symbol().ok_or("there is no name here to rename")?;
    let (project, symbol) = (cursor.project, &cursor.project.index.symbols[number]);
    let mut files =
        project.occurrences(number).into_iter().map(|(at, _)| &project.files[at.file as usize]);
    match files.find(|file| file.is_built_in) {
        Some(file) => {
            Err(format!("`{}` is in {}, which is part of pegasus", symbol.name, file.name))
        }
        None => Ok((number, extent)),
    }
}

pub(super) fn rename(
    workspace: &Workspace,
    entry: &Path,
    cursor: Cursor,
    new: &str,
) -> Result<WorkspaceEdit, String> {
    let (project, (number, _)) = (cursor.project, target(cursor)?);
    let is_frame = project.index.symbols[number].role == Role::Frame;
    let new = if is_frame { new.trim_start_matches('$') } else { new };
    let starts_well = new.starts_with(|first: char| is_frame || !first.is_ascii_digit());
    if !starts_well || !new.bytes().all(is_word) {
        return Err(format!("`{new}` is not a name"));
    }
    let places: Vec<_> =
        project.occurrences(number).into_iter().map(|(extent, _)| extent).collect();
    let edited = |name: &str| {
        let mut text = project.files.iter().find(|file| file.name == name)?.text.bytes().to_vec();
        for place in places.iter().rev().filter(|at| project.files[at.file as usize].name == name) {
            text.splice(place.range(), new.bytes());
        }
        Some(text)
    };
    let renamed = workspace.compile(entry, &edited)?;
    if renamed.errors().count() > project.errors().count()
        || !meanings(&renamed).eq(meanings(project))
    {
        let is_new = |error: &&pegasus_qcc::Diagnostic| {
            project.errors().all(|old| old.message != error.message)
        };
        let cause =
            renamed.errors().find(is_new).map_or("the name is taken", |error| &error.message);
        return Err(format!("renaming to `{new}` would change the program: {cause}"));
    }
    let mut edit = WorkspaceEdit::default();
    for location in places.into_iter().map(|place| project.location(place)) {
        let edits = edit.changes.get_or_insert_default().entry(location.uri).or_default();
        edits.push(TextEdit::new(location.range, new.into()));
    }
    Ok(edit)
}

/// Symbols are numbered in the order of their declarations, so a rename keeps their numbers.
fn meanings(project: &Project) -> impl Iterator<Item = usize> {
    project.index.mentions.iter().map(|mention| mention.symbol)
}
