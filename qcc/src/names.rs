//! Identifiers, strings and vectors, each stored once and known by number.

use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

macro_rules! known_names {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant,)* }
        impl Name { $(pub(crate) const $constant: Self = Self(Known::$constant as u32);)* }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_names! {
    FOR "for" SWITCH "switch" CASE "case" DEFAULT "default" BREAK "break" CONTINUE "continue"
    TYPEDEF "typedef" STRUCT "struct" ENUM "enum" INT "int" VARIANT "__variant"
    CONST "const" VAR "var" STATIC "static" NOSAVE "nosave" OPTIONAL "optional" WRAP "__wrap"
    INLINE "inline" NOREF "noref" USED "__used" UNUSED "__unused"
    CLASS "class" ACCESSOR "accessor" UNION "union" ENUMFLAGS "enumflags" GOTO "goto"
    SIZEOF "sizeof" INOUT "__inout" OUT "__out" NULL "__NULL__"
    AUTOCVAR "autocvar" PRIOR "prior" LENGTH "length" BITSHIFT "bitshift" X "x" Y "y" Z "z"
    END_SYS_GLOBALS "end_sys_globals"
}

impl Name {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is a keyword in some places.
    pub(crate) fn is_reserved(self) -> bool {
        self.0 <= Self::NULL.0
    }
}

/// The endings that name the parts of a vector.
pub(crate) const PARTS: [&str; 3] = ["_x", "_y", "_z"];

pub(crate) struct Names {
    numbers: FxHashMap<Rc<[u8]>, Name>,
    texts: Vec<Rc<[u8]>>,
}

impl Names {
    pub(crate) fn new() -> Self {
        let mut names = Self { numbers: FxHashMap::default(), texts: Vec::new() };
        names.numbers.reserve(7000);
        for text in KNOWN {
            names.intern(text.as_bytes());
        }
        names
    }

    pub(crate) fn intern(&mut self, text: &[u8]) -> Name {
        self.find(text).unwrap_or_else(|| {
            let (name, text) = (Name(self.texts.len() as u32), Rc::<[u8]>::from(text));
            self.numbers.insert(text.clone(), name);
            self.texts.push(text);
            name
        })
    }

    pub(crate) fn intern_vector(&mut self, parts: [f32; 3]) -> Name {
        self.intern(parts.map(f32::to_le_bytes).as_flattened())
    }

    /// The bits of a vector's parts.
    pub(crate) fn vector(&self, name: Name) -> [u32; 3] {
        std::array::from_fn(|part| u32::from_le_bytes(self.text(name).as_chunks().0[part]))
    }

    pub(crate) fn find(&self, text: &[u8]) -> Option<Name> {
        self.numbers.get(text).copied()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Name> {
        (0..self.texts.len() as u32).map(Name)
    }

    pub(crate) fn len(&self) -> usize {
        self.texts.len()
    }

    pub(crate) fn text(&self, name: Name) -> &[u8] {
        &self.texts[name.index()]
    }

    pub(crate) fn show(&self, name: Name) -> String {
        crate::report::excerpt(self.text(name))
    }

    /// For `v_y`, the name `v` and 1.
    pub(crate) fn vector_part(&self, name: Name) -> Option<(Name, u8)> {
        let [whole @ .., b'_', part @ b'x'..=b'z'] = self.text(name) else { return None };
        Some((self.find(whole)?, part - b'x'))
    }
}

/// The candidate of which `word` is most likely a misspelling.
pub(crate) fn closest<'a>(
    word: &[u8],
    candidates: impl IntoIterator<Item = &'a [u8]>,
) -> Option<String> {
    let word = str::from_utf8(word).ok().filter(|word| word.len() <= 64)?.to_ascii_lowercase();
    let tolerance = word.len().div_ceil(4).min(3);
    let near = candidates.into_iter().filter(|text| text.len().abs_diff(word.len()) <= tolerance);
    let scored = near
        .filter_map(|text| str::from_utf8(text).ok())
        .map(|text| (strsim::osa_distance(&word, &text.to_ascii_lowercase()), text));
    let (distance, text) = scored.min()?;
    (distance <= tolerance && distance < word.len()).then(|| text.to_owned())
}
