//! Entity text: blocks of keys and values in braces.

use glam::Vec3;
use pegasus_text::{Word, Words, leading_number, readable};

use crate::{Error, limits};

/// One entity as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntityText<'a> {
    /// The line of its opening brace, from 1.
    pub line: u32,
    /// Keys and values in file order, with duplicates kept and no escapes undone.
    pub pairs: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> EntityText<'a> {
    /// The value that holds for `key`, which is the last one given.
    pub fn get(&self, key: &str) -> Option<&'a [u8]> {
        self.pairs.iter().rfind(|pair| pair.0 == key.as_bytes()).map(|pair| pair.1)
    }

    /// The entity's `origin`. Numbers that are missing count as 0, as in the engine.
    pub fn origin(&self) -> Vec3 {
        let mut words = Words::new(self.get("origin").unwrap_or_default());
        Vec3::from(
            [(); 3].map(|()| words.next().map_or(0.0, |word| leading_number(word.text) as f32)),
        )
    }
}

/// Reads the entities of a map, an `.ent` file or a saved game. Text from a file should go through
/// [`pegasus_text::decode`] first.
#[doc(alias = "ED_ParseEdict")]
pub fn parse_entities(text: &[u8]) -> Result<Vec<EntityText<'_>>, Error> {
    limits::check(text.len(), limits::TEXT_BYTES, "bytes of text")?;
    parse_flat(Words::new(text))
}

/// Reads entities that have no brushes.
pub(crate) fn parse_flat<'a>(
    words: impl Iterator<Item = Word<'a>>,
) -> Result<Vec<EntityText<'a>>, Error> {
    parse_blocks(words, |_, line, _| {
        Err(Error::at(line, "an entity starts inside another: is a `}` missing?"))
    })
}

/// Reads entities, and leaves each block nested in one to `nested`, which gets the entity's index,
/// the line of the opening brace and the words after it.
pub(crate) fn parse_blocks<'a, W: Iterator<Item = Word<'a>>>(
    mut words: W,
    mut nested: impl FnMut(usize, u32, &mut W) -> Result<(), Error>,
) -> Result<Vec<EntityText<'a>>, Error> {
    let (mut entities, mut keys) = (Vec::new(), 0);
    while let Some(open) = words.next() {
        if !open.is(b'{') {
            return Err(unexpected(open, "`{` to start an entity"));
        }
        let unclosed = || Error::at(open.line, "the entity that starts here has no closing `}`");
        let mut pairs = Vec::new();
        loop {
            let key = words.next().ok_or_else(unclosed)?;
            if key.is(b'}') {
                break;
            } else if key.is(b'{') {
                nested(entities.len(), key.line, &mut words)?;
                continue;
            }
            let value = words.next().ok_or_else(unclosed)?;
            if value.is(b'}') || value.is(b'{') {
                return Err(Error::at(key.line, format!("the key {} has no value", quoted(key))));
            }
            pairs.push((key.text, value.text));
            keys += 1;
            limits::check(keys, limits::KEYS, "entity keys")?;
        }
        entities.push(EntityText { line: open.line, pairs });
        limits::check(entities.len(), limits::ENTITIES, "entities")?;
    }
    Ok(entities)
}

pub(crate) fn unexpected(word: Word, wanted: &str) -> Error {
    Error::at(word.line, format!("expected {wanted}, found {}", quoted(word)))
}

fn quoted(word: Word) -> String {
    format!("`{}`", readable(&word.text[..word.text.len().min(40)]))
}
