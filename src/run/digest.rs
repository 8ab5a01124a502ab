//! Tells one script or save from another, so that a baseline of another scene is refused.

use pegasus_text::{crc16, decode};

/// Stands for a script or a save, whatever its name, its line ends and its comments.
pub(super) fn digest(file: &[u8]) -> String {
    let text = decode(file);
    let is_comment = |word: &[u8]| word.starts_with(b"#") || word.starts_with(b"//");
    let words = text.split(|&byte| byte == b'\n').flat_map(|line| {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.take_while(|word| !is_comment(word))
    });
    let words: Vec<_> = words.collect();
    format!("({} words, checksum {:04x})", words.len(), crc16(&words.join(&b' ')))
}
