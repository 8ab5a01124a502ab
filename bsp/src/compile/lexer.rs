//! The words of a `.map` file, as qbsp splits them. The engine's rules differ.

use pegasus_text::Word;

/// Skips `//`, `;` and `/* */` comments. Brackets need no space around them.
pub(super) struct Lexer<'a> {
    rest: &'a [u8],
    line: u32,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next word as a texture's name, which may hold brackets, as `{grate` does.
    pub(super) fn texture(&mut self) -> Option<Word<'a>> {
        self.word(b"")
    }

    fn word(&mut self, marks: &[u8]) -> Option<Word<'a>> {
        self.skip_blanks();
        let line = self.line;
        let length = match self.rest {
            [] => return None,
            [b'"', inside @ ..] => {
                let text = &inside[..quoted_length(inside)];
                self.take(text.len() + 2);
                return Some(Word { text, quoted: true, line });
            }
            [first, ..] if marks.contains(first) => 1,
            bare => bare.iter().take_while(|&byte| *byte > b' ' && !marks.contains(byte)).count(),
        };
        Some(Word { text: self.take(length), quoted: false, line })
    }

    fn skip_blanks(&mut self) {
        loop {
            let length = match self.rest {
                [..=b' ', ..] => 1,
                [b'/', b'/', ..] | [b';', ..] => {
                    self.rest.iter().take_while(|&&byte| byte != b'\n').count()
                }
                [b'/', b'*', inside @ ..] => {
                    4 + inside.windows(2).take_while(|pair| pair != b"*/").count()
                }
                _ => return,
            };
            self.take(length);
        }
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.line += taken.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        self.word(b"{}()")
    }
}

/// How far it is to the closing quote. `\"` does not close, unless it ends its line, as it does in
/// `"wad" "C:\quake\"`.
pub(super) fn quoted_length(inside: &[u8]) -> usize {
    let ends_line = |after: &[u8]| {
        after.iter().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| b"\r\n".contains(byte))
    };
    let mut at = 0;
    loop {
        at += match &inside[at..] {
            [] | [b'"', ..] => return at,
            [b'\\', b'\\', ..] => 2,
            [b'\\', b'"', after @ ..] if !ends_line(after) => 2,
            _ => 1,
        };
    }
}
