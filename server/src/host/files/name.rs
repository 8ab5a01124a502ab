//! File names that come from a mod.

use crate::FileError;
use pegasus_text::readable;

/// Quake's own limit is 63.
const MAX_BYTES: usize = 255;
/// Names that Windows gives to devices, in any folder and with any extension.
const DEVICES: &[&str] = &["con", "prn", "aux", "nul", "conin$", "conout$"];

/// A path with forward slashes that stays under whatever folder it is joined to, on any system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name(String);

impl Name {
    pub(crate) fn new(text: &str) -> Result<Self, FileError> {
        let parts = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let cause = if text.len() > MAX_BYTES {
            "the name is too long"
        } else if text.starts_with(['/', '\\']) || text.contains(':') {
            "a mod may not name an absolute path"
        } else if parts.clone().any(|part| part == "..") {
            "a mod may not leave its folders"
        } else if parts.clone().any(is_special) || parts.clone().next().is_none() {
            "the name is empty, hidden, or special on Windows"
        } else {
            return Ok(Self(parts.collect::<Vec<_>>().join("/")));
        };
        Err(FileError::refused(readable(&text.as_bytes()[..text.len().min(MAX_BYTES)]), cause))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The file's own name, if it is a level or its entities, right under `maps/`.
    pub(super) fn within_maps(&self) -> Option<&str> {
        let file = self.0.strip_prefix("maps/").filter(|file| !file.contains('/'))?;
        matches!(file.rsplit_once('.'), Some((_, "bsp" | "map" | "ent"))).then_some(file)
    }
}

fn is_special(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    stem.is_empty()
        || DEVICES.contains(&stem.as_str())
        || port.is_some_and(|number| matches!(number.as_bytes(), [b'0'..=b'9']))
        || part.ends_with(['.', ' '])
        || part.contains(char::is_control)
}

#[test]
fn only_plain_relative_names_pass() {
    assert_eq!(Name::new(r".\maps//e1m1.bsp").unwrap().as_str(), "maps/e1m1.bsp");
    assert_eq!(Name::new("command.cfg").unwrap().as_str(), "command.cfg");
    let bad =
        ["", "/a", r"\a", "c:a", "../a", r"a\..\..\b", ".. /a", ".git/x", "NUL.txt", "a/com1"];
    for name in bad.into_iter().chain(["a\0b", "a.", &"a".repeat(256)]) {
        assert!(Name::new(name).is_err(), "{name}");
    }
}
