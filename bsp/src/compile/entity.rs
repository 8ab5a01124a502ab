//! An entity as qbsp holds it: each key once, and values that the compiler may set.

use std::borrow::Cow;
use std::collections::HashMap;

use pegasus_text::leading_number;

use super::lexer::quoted_length;
use super::source::{SourceBrush, SourceEntity};
use crate::convex::Vector;

pub(super) struct Entity<'a> {
    pub line: u32,
    keys: Vec<(&'a [u8], Cow<'a, [u8]>)>,
    pub brushes: Vec<SourceBrush>,
}

impl<'a> Entity<'a> {
    /// A key that is given twice keeps its first place and its last value.
    pub(super) fn new(SourceEntity { text, brushes }: SourceEntity<'a>) -> Self {
        let (mut keys, mut places) = (Vec::new(), HashMap::new());
        for (key, value) in text.pairs {
            let pair = (key.trim_ascii(), value.into());
            match *places.entry(pair.0).or_insert(keys.len()) {
                place if place < keys.len() => keys[place] = pair,
                _ => keys.push(pair),
            }
        }
        let mut entity = Self { line: text.line, keys, brushes };
        if entity.whole("_omitbrushes") != 0 {
            entity.brushes.clear();
        }
        entity
    }

    pub(super) fn get(&self, key: &str) -> Option<&[u8]> {
        self.keys.iter().find(|pair| pair.0 == key.as_bytes()).map(|pair| &*pair.1)
    }

    pub(super) fn set(&mut self, key: &'static str, value: impl Into<Vec<u8>>) {
        let pair = (key.as_bytes(), value.into().into());
        match self.keys.iter_mut().find(|old| old.0 == pair.0) {
            Some(old) => *old = pair,
            None => self.keys.push(pair),
        }
    }

    /// In lower case, as qbsp matches classes in any.
    pub(super) fn class(&self) -> Vec<u8> {
        self.get("classname").unwrap_or_default().to_ascii_lowercase()
    }

    /// The numbers in a value, in single precision as qbsp reads them.
    pub(super) fn numbers(&self, key: &str) -> impl Iterator<Item = f64> {
        let words = self.get(key).unwrap_or_default().split(u8::is_ascii_whitespace);
        let numbers = words.filter(|word| !word.is_empty()).map(|word| leading_number(word) as f32);
        numbers.map(|number| if number.is_finite() { number.into() } else { 0.0 })
    }

    pub(super) fn whole(&self, key: &str) -> i32 {
        self.numbers(key).next().unwrap_or(0.0) as i32
    }

    pub(super) fn vector(&self, key: &str) -> Vector {
        Vector::from_iterator(self.numbers(key).chain([0.0; 3]))
    }

    pub(super) fn set_origin(&mut self, origin: Vector) {
        let [x, y, z] = [origin.x, origin.y, origin.z].map(|part| part as f32);
        self.set("origin", format!("{x} {y} {z}"));
    }

    /// Adds the entity's text. TrenchBroom's own keys are left out, and so is an entity with none.
    pub(super) fn write(&self, text: &mut Vec<u8>) {
        if self.keys.is_empty() {
            return;
        }
        text.extend(b"{\n");
        for (key, value) in self.keys.iter().filter(|(key, _)| !key.starts_with(b"_tb_")) {
            for (word, after) in [(*key, b" "), (value, b"\n")] {
                // A word with a plain quote in it was bare, and must stay so.
                let is_bare = quoted_length(&[word, b"."].concat()) < word.len();
                let quote: &[u8] = if is_bare { b"" } else { b"\"" };
                text.extend([quote, word, quote, after].into_iter().flatten());
            }
        }
        text.extend(b"}\n");
    }
}
