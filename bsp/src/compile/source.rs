//! Reads `.map` text, in the standard and the Valve 220 form.

use std::borrow::Cow;

use pegasus_text::{Word, decode};

use super::lexer::Lexer;
use crate::convex::{Material, Plane, Vector};
use crate::load::{is_compiled, parse_blocks, unexpected};
use crate::{EntityText, Error, limits};

pub(super) struct SourceEntity<'a> {
    pub text: EntityText<'a>,
    pub brushes: Vec<SourceBrush>,
}

#[derive(Clone)]
pub(super) struct SourceBrush {
    pub line: u32,
    pub role: Role,
    /// Three points on each face, clockwise from outside.
    pub faces: Vec<[Vector; 3]>,
}

impl SourceBrush {
    /// Three points in a line give no plane; other compilers pass over such a face too.
    pub(super) fn planes(&self) -> impl Iterator<Item = Plane> {
        self.faces.iter().filter_map(|[first, second, third]| {
            let normal = (first - second).cross(&(third - second)).try_normalize(1e-12)?;
            // An editor's rounding must not turn a wall into a slope.
            let normal = normal.map(|part| if part.abs() < 1e-9 { 0.0 } else { part }).normalize();
            Some(Plane { normal, distance: normal.dot(second) })
        })
    }
}

/// What a brush's textures make of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Filled(Material),
    /// It marks its entity's origin.
    Origin,
    /// It only guides a renderer's visibility.
    Hint,
    /// It marks the one part of the level to compile.
    Region,
    /// It is solid, and the point entities inside it are left out.
    Antiregion,
}

impl Role {
    /// `None` for a texture that leaves the choice to the other faces.
    fn of(texture: &[u8]) -> Option<Self> {
        let name = texture.rsplit(|&byte| byte == b'/').next()?.to_ascii_lowercase();
        Some(match name.as_slice() {
            b"hintskip" => return None,
            b"hint" => Self::Hint,
            b"origin" => Self::Origin,
            b"clip" => Self::Filled(Material::Clip),
            _ if texture.ends_with(b"antiregion") => Self::Antiregion,
            _ if texture.ends_with(b"region") => Self::Region,
            name if name.starts_with(b"*lava") => Self::Filled(Material::Lava),
            name if name.starts_with(b"*slime") => Self::Filled(Material::Slime),
            name if name.starts_with(b"*") => Self::Filled(Material::Water),
            name if name.starts_with(b"sky") => Self::Filled(Material::Sky),
            _ => Self::Filled(Material::Solid),
        })
    }

    /// The first face decides, but one hint face makes a hint, and a region needs all its faces.
    fn and(self, later: Self) -> Self {
        match (self, later) {
            (_, Self::Hint) => later,
            (Self::Region | Self::Antiregion, _) if self != later => Self::Filled(Material::Solid),
            _ => self,
        }
    }
}

/// The text of a file as it was saved, unless it cannot be a `.map`.
pub(super) fn text_of(file: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    limits::check(file.len(), limits::TEXT_BYTES, "bytes of text")?;
    if is_compiled(file) {
        return Err(Error::at(1, "this is a compiled map, not `.map` text"));
    }
    let text = decode(file);
    // qbsp stops at a zero byte, which would lose the rest of a level in silence.
    let mut parts = text.split(|&byte| byte == 0);
    let read = parts.next().unwrap_or_default();
    if parts.any(|rest| !rest.trim_ascii().is_empty()) {
        let line = read.split(|&byte| byte == b'\n').count() as u32;
        return Err(Error::at(line, "a zero byte: is this `.map` text?"));
    }
    Ok(text)
}

/// The entities, of which the first is the world.
pub(super) fn parse(text: &[u8]) -> Result<Vec<SourceEntity<'_>>, Error> {
    let mut brushes = Vec::new();
    let texts = parse_blocks(Lexer::new(text), |entity, line, words| {
        brushes.push((entity, BrushReader { words, line }.brush()?));
        limits::check(brushes.len(), limits::BRUSHES, "brushes")
    })?;
    let world = texts.first().ok_or_else(|| Error::Foreign("it has no entities".into()))?;
    if !world.get("classname").is_some_and(|class| class.eq_ignore_ascii_case(b"worldspawn")) {
        return Err(Error::at(world.line, "the first entity must be `worldspawn`"));
    }
    let bare = |text| SourceEntity { text, brushes: Vec::new() };
    let mut entities: Vec<_> = texts.into_iter().map(bare).collect();
    for (entity, brush) in brushes.into_iter().filter(|(_, brush)| !brush.faces.is_empty()) {
        entities[entity].brushes.push(brush);
    }
    Ok(entities)
}

struct BrushReader<'a, 'w> {
    words: &'w mut Lexer<'a>,
    line: u32,
}

impl<'a> BrushReader<'a, '_> {
    fn brush(mut self) -> Result<SourceBrush, Error> {
        let (mut faces, mut role) = (Vec::new(), None);
        let mut word = self.word()?;
        while !word.is(b'}') {
            if word.text.starts_with(b"brushDef") || word.text.starts_with(b"patchDef") {
                return Err(Error::Foreign("it has Quake III's patches or brushes".into()));
            } else if !word.is(b'(') {
                return Err(unexpected(word, "`(` to start a face of a brush, or `}`"));
            }
            let first = self.point()?;
            let second = self.mark(b'(').and_then(|()| self.point())?;
            let third = self.mark(b'(').and_then(|()| self.point())?;
            faces.push([first, second, third]);
            limits::check(faces.len(), limits::BRUSH_FACES, "faces on one brush")?;
            let texture = self.words.texture().ok_or_else(|| self.unclosed())?;
            role = role.into_iter().chain(Role::of(texture.text)).reduce(Role::and);
            word = self.skip_alignment()?;
        }
        Ok(SourceBrush { line: self.line, role: role.unwrap_or(Role::Hint), faces })
    }

    fn unclosed(&self) -> Error {
        Error::at(self.line, "the brush that starts here has no closing `}`")
    }

    fn word(&mut self) -> Result<Word<'a>, Error> {
        self.words.next().ok_or_else(|| self.unclosed())
    }

    fn mark(&mut self, mark: u8) -> Result<(), Error> {
        let word = self.word()?;
        if word.is(mark) {
            Ok(())
        } else {
            Err(unexpected(word, &format!("`{}`", char::from(mark))))
        }
    }

    /// Three numbers and the closing bracket.
    fn point(&mut self) -> Result<Vector, Error> {
        let mut point = Vector::zeros();
        for part in point.iter_mut() {
            let word = self.word()?;
            let number = str::from_utf8(word.text).ok().and_then(|text| text.parse::<f64>().ok());
            *part = number
                .filter(|number| number.abs() < 1e9)
                .ok_or_else(|| unexpected(word, "a coordinate"))?;
        }
        self.mark(b')').map(|()| point)
    }

    /// Passes over the numbers that align a texture, and gives the word that follows the face.
    fn skip_alignment(&mut self) -> Result<Word<'a>, Error> {
        loop {
            let word = self.word()?;
            if word.is(b'(') || word.is(b'}') || word.is(b'{') || word.quoted {
                return Ok(word);
            }
        }
    }
}
