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
    IF "if" ELSE "else" WHILE "while" DO "do" FOR "for" SWITCH "switch" CASE "case" DEFAULT "default"
    BREAK "break" CONTINUE "continue" GOTO "goto" USING "using" ASM "asm" RETURN "return"

    SIZEOF "sizeof" LENGTH_OF "_length" VA_ARG "va_arg" FUNC "__FUNC__" FUNC_LOWER "__func__"

    VOID "void" FLOAT "float" VECTOR "vector" STRING "string" ENTITY "entity" VARIANT "variant"
    INT "int" INTEGER "integer" UNSIGNED "unsigned" UINT "__uint" DOUBLE "__double"
    INT64 "__int64" UINT64 "__uint64" BOOLEAN_FLOAT "__bfloat" BOOLEAN_INT "__bint"
    STRUCT "struct" UNION "union" ENUM "enum" ENUMFLAGS "enumflags" CLASS "class" ACCESSOR "accessor"

    LOCAL "local" CONST "const" VAR "var" STATIC "static" NONSTATIC "nonstatic" NOSAVE "nosave"
    NOREF "noref" USED "used" UNUSED "unused" TYPEDEF "typedef" WRAP "wrap" WEAK "weak"
    ACCUMULATE "accumulate" STRIP "strip" IGNORE "ignore" INLINE "inline" EXTERN "extern"
    SHARED "shared" DEPRECATED "deprecated" OPTIONAL "optional" IN "in" OUT "out" INOUT "inout"

    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_COUNT "__VA_COUNT__"
    FILE "__FILE__" LINE "__LINE__" LINE_STRING "__LINESTR__" NO_FUNCTION "<NO FUNCTION>"

    AUTOCVAR "autocvar" RANDOM "random" TRANSLATE "_"
    USED_MODEL "used_model" USED_SOUND "used_sound"

    NOT "not" NIL "nil" PRIOR "prior" LENGTH "length" X "x" Y "y" Z "z" R "r" G "g" B "b"
    BITSHIFT "bitshift" POW "pow" FLOOR "floor" MOD "mod" ITOF "itof" FTOI "ftoi"
    SELF "self" FRAME "frame" CYCLE_WRAPPED "cycle_wrapped" END_SYS_GLOBALS "end_sys_globals"
}

impl Name {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// Any keyword may be written with `__` in front. Gives it without.
    #[inline]
    pub(crate) fn keyword(self) -> Self {
        let count = KNOWN.len() as u32;
        if (count..2 * count).contains(&self.0) { Self(self.0 - count) } else { self }
    }

    pub(crate) fn starts_statement(self) -> bool {
        self.0 <= Self::RETURN.0
    }

    /// Whether it may start an operand that has a syntax of its own.
    pub(crate) fn is_intrinsic(self) -> bool {
        (Self::SIZEOF.0..=Self::FUNC_LOWER.0).contains(&self.0)
    }

    /// Whether a call of it may be worked out by the compiler.
    pub(crate) fn is_intrinsic_call(self) -> bool {
        (Self::AUTOCVAR.0..=Self::USED_SOUND.0).contains(&self.0)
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
        for prefix in ["", "__"] {
            for text in KNOWN {
                names.intern([prefix, text].concat().as_bytes());
            }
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
