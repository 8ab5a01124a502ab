//! Splits entity text, saves and console commands into words, as the engine does.

/// One word, with the quotes of a quoted one taken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// The bytes as written: Quake has no escapes at this level.
    pub text: &'a [u8],
    /// Whether it stood in quotes, which tells a value `"}"` from a closing brace.
    pub quoted: bool,
    /// The line on which it starts, from 1.
    pub line: u32,
}

impl Word<'_> {
    /// Whether this is the bare punctuation `mark`.
    pub fn is(&self, mark: u8) -> bool {
        !self.quoted && self.text == [mark]
    }
}

/// Splits text as the engine does: at white space and around `{`, `}`, `(`, `)` and `'`, skipping
/// `//` and `/* */` comments. A `:` that starts a word stands alone, a byte above 127 is white space
/// unless quoted, and a zero byte ends the text.
#[doc(alias = "COM_Parse")]
#[derive(Clone, Debug)]
pub struct Words<'a> {
    rest: &'a [u8],
    line: u32,
}

impl<'a> Words<'a> {
    /// Starts at line 1 of `text`.
    pub fn new(text: &'a [u8]) -> Self {
        let rest = text.split(|&byte| byte == 0).next().unwrap_or_default();
        Self { rest, line: 1 }
    }

    /// The line reached so far, for an error at the end of the text.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The text after the last word, with the white space before it.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.line += taken.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(&[u8]) -> bool) -> &'a [u8] {
        let end = (0..self.rest.len()).find(|&at| stop(&self.rest[at..]));
        self.take(end.unwrap_or(usize::MAX))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        let is_mark = |byte: u8| b"{}()'".contains(&byte);
        // The engine compares a signed `char`.
        let is_space = |byte: u8| byte as i8 <= b' ' as i8;
        loop {
            self.take_until(|rest| !is_space(rest[0]));
            let line = self.line;
            let word = |text, quoted| Some(Word { text, quoted, line });
            match self.rest {
                [] => return None,
                [b'/', b'/', ..] => self.take_until(|rest| rest[0] == b'\n'),
                [b'/', b'*', ..] => {
                    self.take(2);
                    self.take_until(|rest| rest.starts_with(b"*/"));
                    self.take(2)
                }
                [b'"', ..] => {
                    self.take(1);
                    let text = self.take_until(|rest| rest[0] == b'"');
                    self.take(1);
                    return word(text, true);
                }
                &[first, ..] if is_mark(first) || first == b':' => {
                    return word(self.take(1), false);
                }
                _ => {
                    return word(
                        self.take_until(|rest| is_space(rest[0]) || is_mark(rest[0])),
                        false,
                    );
                }
            };
        }
    }
}

#[test]
fn splits_words_and_counts_lines() {
    let text = b"{key\"s // no\r\n/* a\nb */ \"}\nx\"}\0junk";
    let words: Vec<_> = Words::new(text).map(|w| (w.text, w.is(b'}'), w.line)).collect();
    let expected: [(&[u8], _, _); 4] =
        [(b"{", false, 1), (b"key\"s", false, 1), (b"}\nx", false, 3), (b"}", true, 4)];
    assert_eq!(words, expected);
}

#[test]
fn colons_and_high_bytes_split_as_in_the_engine() {
    let words: Vec<_> = Words::new(b":a host:1 b\xe1c \"\xe1\"").map(|word| word.text).collect();
    assert_eq!(words, [&b":"[..], b"a", b"host:1", b"b", b"c", b"\xe1"]);
}
