//! Finds files in any letter case, since mods and games come from systems that ignore it.

use std::path::{Path, PathBuf};

/// Finds `relative` under `folder` in any letter case, with either kind of slash.
/// An exact match wins, and then the first in byte order.
pub fn find_any_case(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut parts = relative.split(['/', '\\']).filter(|part| !part.is_empty());
    parts.try_fold(folder.to_owned(), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let entries = Path::new(".").join(&folder).read_dir().ok()?;
        let names = entries.flatten().map(|entry| entry.file_name());
        Some(folder.join(names.filter(|name| name.eq_ignore_ascii_case(part)).min()?))
    })
}

#[test]
fn finds_any_case_and_slash() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("ID1")).unwrap();
    std::fs::write(root.path().join("ID1/PAK0.PAK"), "pak").unwrap();
    let found = find_any_case(root.path(), "id1\\pak0.pak").unwrap();
    assert_eq!(std::fs::read(found).unwrap(), b"pak");
    assert_eq!(find_any_case(root.path(), "id1/pak1.pak"), None);
}
