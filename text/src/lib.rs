//! Quake's text conventions: encodings, words, numbers and file names.
//!
//! Quake text is bytes, not UTF-8: its coloured letters are the bytes above 127. Every reader in
//! pegasus starts here, so that they all take the same files.
//!
//! ```
//! let saved = b"\xef\xbb\xbf\"speed\" 2.5fast // a comment\r\n";
//! let text = pegasus_text::decode(saved);
//! let words: Vec<_> = pegasus_text::Words::new(&text).map(|word| word.text).collect();
//! assert_eq!(words, [&b"speed"[..], b"2.5fast"]);
//! assert_eq!(pegasus_text::leading_number(words[1]), 2.5);
//! ```

mod checksum;
mod encoding;
mod number;
mod path;
mod words;

pub use checksum::crc16;
pub use encoding::{decode, readable, readable_lines, utf8_or_latin1, utf8_or_windows_1252};
pub use number::{cvar_number, leading_integer, leading_number};
pub use path::find_any_case;
pub use words::{Word, Words};
