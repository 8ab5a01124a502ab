//! Converts between the compiler's byte offsets in a file and an editor's lines and UTF-16 columns.

use lsp_types::{Position, Range as EditorRange};
use std::cell::OnceCell;
use std::ops::Range;

/// Editors count UTF-16 units. A file that is not UTF-8 is taken to have one for each byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Latin1,
}

impl Encoding {
    pub(super) fn of(bytes: &[u8]) -> Self {
        if str::from_utf8(bytes).is_ok() { Self::Utf8 } else { Self::Latin1 }
    }

    /// The bytes for text from an editor. A byte order mark keeps its column, as a space.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let (space, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| (" ", rest));
        match self {
            Self::Utf8 => [space, text].concat().into_bytes(),
            Self::Latin1 => {
                let units = space.encode_utf16().chain(text.encode_utf16());
                units.map(|unit| u8::try_from(unit).unwrap_or(u8::MAX)).collect()
            }
        }
    }

    /// How many UTF-16 units the character that starts with this byte has.
    fn units(self, byte: u8) -> u32 {
        match (self, byte) {
            (Self::Utf8, 0x80..0xc0) => 0,
            (Self::Utf8, 0xf0..) => 2,
            _ => 1,
        }
    }
}

pub(super) struct Text {
    bytes: Vec<u8>,
    pub(super) encoding: Encoding,
    lines: OnceCell<Vec<usize>>,
    code: OnceCell<Vec<u8>>,
}

impl Text {
    pub(super) fn new(bytes: Vec<u8>, encoding: Encoding) -> Self {
        Self { bytes, encoding, lines: OnceCell::new(), code: OnceCell::new() }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where each line starts. For an editor, a bare carriage return ends one too.
    fn lines(&self) -> &[usize] {
        self.lines.get_or_init(|| {
            let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes);
            let ends = ends.filter(|&at| !self.bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.bytes.len());
        let line = self.lines().partition_point(|&start| start <= offset) - 1;
        let before = self.bytes[self.lines()[line]..offset].iter();
        Position::new(line as u32, before.map(|&byte| self.encoding.units(byte)).sum())
    }

    pub(super) fn range(&self, Range { start, end }: Range<usize>) -> EditorRange {
        EditorRange::new(self.position(start), self.position(end))
    }

    /// A position past the end of its line, or of the text, is at that end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.lines().get(position.line as usize) else {
            return self.bytes.len();
        };
        let mut column = 0;
        let before = self.bytes[start..].iter().take_while(|&&byte| {
            let units = self.encoding.units(byte);
            column += units;
            !matches!(byte, b'\n' | b'\r') && (units == 0 || column <= position.character)
        });
        start + before.count()
    }

    /// The offset of a line as the compiler numbers them: from 1, and by line feeds alone.
    pub(super) fn compiler_line(&self, number: u32) -> usize {
        let breaks = (number as usize).checked_sub(2);
        breaks.and_then(|n| memchr::memchr_iter(b'\n', &self.bytes).nth(n)).map_or(0, |at| at + 1)
    }

    pub(super) fn replace(&mut self, range: Range<usize>, new: &[u8]) {
        self.bytes.splice(range.start..range.end.max(range.start), new.iter().copied());
        (self.lines, self.code) = (OnceCell::new(), OnceCell::new());
    }

    pub(super) fn show(&self, range: Range<usize>) -> String {
        let bytes = self.bytes.get(range).unwrap_or_default();
        match self.encoding {
            Encoding::Utf8 => String::from_utf8_lossy(bytes).into_owned(),
            Encoding::Latin1 => bytes.iter().copied().map(char::from).collect(),
        }
    }

    /// The text with [`COMMENT`] over each comment and [`QUOTED`] over each literal in quotes,
    /// but for their line feeds. It serves to look around a cursor, where there may be no tree.
    pub(super) fn code(&self) -> &[u8] {
        self.code.get_or_init(|| {
            let (mut code, mut at) = (self.bytes.clone(), 0);
            while let Some(next) = memchr::memchr3(b'/', b'"', b'\'', &code[at..]) {
                let rest = &mut code[at + next..];
                let (filler, length) = match rest {
                    [b'/', b'/', ..] => (COMMENT, memchr::memchr(b'\n', rest)),
                    [b'/', b'*', inside @ ..] => {
                        (COMMENT, memchr::memmem::find(inside, b"*/").map(|end| end + 4))
                    }
                    [b'/', ..] => (b'/', Some(1)),
                    _ => (QUOTED, quoted_length(rest)),
                };
                let length = length.unwrap_or(rest.len());
                rest[..length].iter_mut().filter(|byte| **byte != b'\n').for_each(|b| *b = filler);
                at += next + length;
            }
            code
        })
    }

    /// The name that touches `offset`, which is empty if there is none.
    pub(super) fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.code().split_at(offset.min(self.bytes.len()));
        let start = before.len() - before.iter().rev().take_while(|&&byte| is_word(byte)).count();
        start..before.len() + after.iter().take_while(|&&byte| is_word(byte)).count()
    }

    /// The offset just past the last code before `offset`.
    pub(super) fn end_of_code(&self, offset: usize) -> usize {
        self.code()[..offset].iter().rposition(|&byte| byte > b' ').map_or(0, |at| at + 1)
    }
}

/// It counts as a blank, as all control characters do.
pub(super) const COMMENT: u8 = 1;
pub(super) const QUOTED: u8 = b'"';

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// One that is never closed ends with its line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut escaped = false;
    let end = text[1..].iter().position(|&byte| {
        let ends = byte == b'\n' || byte == text[0] && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    end.map(|end| end + 2)
}

#[test]
fn positions_count_utf16_units_or_bytes() {
    let utf8 = Text::new("a\r\né😀x\ry".into(), Encoding::Utf8);
    let latin1 = Text::new(b"\xe1\xa0\xf2x".to_vec(), Encoding::Latin1);
    for (text, offset, line, column) in [(&utf8, 9, 1, 3), (&utf8, 11, 2, 0), (&latin1, 3, 0, 3)] {
        assert_eq!(text.position(offset), Position::new(line, column));
        assert_eq!(text.offset(Position::new(line, column)), offset);
    }
    assert_eq!(utf8.offset(Position::new(0, 99)), 1);
    assert_eq!(utf8.offset(Position::new(99, 0)), 12);
}
