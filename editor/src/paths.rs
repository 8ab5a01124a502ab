//! Between URIs and paths, and from a file to the source lists that may name it.

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Component, Path, PathBuf};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');
/// How many folders above a file are searched for its source list.
const MAX_CLIMB: usize = 5;

pub(crate) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path = uri.as_str().strip_prefix("file://").filter(|path| path.starts_with('/'))?;
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // On Windows, `/C:/...` starts with its drive.
    Some(PathBuf::from(&path[usize::from(cfg!(windows))..]))
}

/// An absolute path without its `..`. Links stay, since editors know files by the user's own paths.
pub(crate) fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

pub(crate) fn uri_of(path: &Path) -> Uri {
    let path = plain(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED);
    format!("file:///{escaped}").parse().expect("all that a URI forbids is escaped")
}

/// The one name of a file, whatever links lead to it, even if it has not been saved yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The `.src` files in the folders above `file`: the nearest first, and a `progs.src` before others.
pub(crate) fn lists_above(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take(MAX_CLIMB).flat_map(|folder| {
        let mut lists = entries(folder);
        lists.retain(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("src")));
        lists
            .sort_by_key(|path| !path.file_stem().is_some_and(|s| s.eq_ignore_ascii_case("progs")));
        lists
    })
}

/// Each `progs.src` in `folder` or one level down.
pub(crate) fn lists_within(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = std::iter::once(folder.to_owned()).chain(entries(folder));
    folders.filter_map(|folder| pegasus_text::find_any_case(&folder, "progs.src"))
}
