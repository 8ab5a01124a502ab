//! The 2021 re-release's table of translated text.

use pegasus_text::decode;
use rustc_hash::FxHashMap;

/// The most that one message holds.
pub(crate) const MAX_MESSAGE: usize = 1023;

/// The re-release has about 1,500.
const MAX_TRANSLATIONS: usize = 1 << 16;

/// The text for each `$key`.
#[derive(Debug, Default)]
pub(crate) struct Translations(FxHashMap<Vec<u8>, Vec<u8>>);

impl Translations {
    /// Reads lines of `key = "text"`, and passes over all others.
    pub(crate) fn parse(file: &[u8]) -> Self {
        let (text, mut table) = (decode(file), FxHashMap::default());
        let lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        for line in lines.filter(|line| !line.starts_with(b"/")) {
            if let Some(equals) = line.iter().position(|&byte| byte == b'=')
                && table.len() < MAX_TRANSLATIONS
            {
                let (key, value) = (line[..equals].trim_ascii(), line[equals + 1..].trim_ascii());
                table.entry(key.to_vec()).or_insert_with(|| unquote(value));
            }
        }
        Self(table)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The translation of `text`, or else itself.
    pub(crate) fn get<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        text.strip_prefix(b"$").and_then(|key| self.0.get(key)).map_or(text, Vec::as_slice)
    }
}

fn unquote(value: &[u8]) -> Vec<u8> {
    let mut bytes = value.strip_prefix(b"\"").unwrap_or(value).iter().copied();
    let next = || match bytes.next()? {
        b'"' => None,
        b'\\' => bytes.next().map(|escaped| match escaped {
            b'n' => b'\n',
            b't' => b'\t',
            other => other,
        }),
        byte => Some(byte),
    };
    std::iter::from_fn(next).take(MAX_MESSAGE).collect()
}
