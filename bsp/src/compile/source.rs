//! Reads `.map` text, in the standard and the Valve 220 form.

use pegasus_text::{Word, Words};

use crate::convex::{Material, Plane, Vector};
use crate::load::{parse_blocks, unexpected};
use crate::{EntityText, Error, limits};

pub(super) struct SourceEntity<'a> {
    pub text: EntityText<'a>,
    pub brushes: Vec<SourceBrush>,
}

pub(super) struct SourceBrush {
    pub line: u32,
    pub role: Role,
    pub planes: Vec<Plane>,
}

/// What a brush's textures make of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Filled(Material),
    /// It marks its entity's origin.
    Origin,
    /// It only guides a renderer's visibility.
    Hint,
}

impl Role {
    /// `None` for a texture that leaves the choice to the other faces.
    fn of(texture: &[u8]) -> Option<Self> {
        let name = texture.rsplit(|&byte| byte == b'/').next()?.to_ascii_lowercase();
        Some(match name.as_slice() {
            b"skip" => return None,
            b"origin" => Self::Origin,
            b"hint" | b"hintskip" => Self::Hint,
            b"clip" => Self::Filled(Material::Clip),
            name if name.starts_with(b"*lava") => Self::Filled(Material::Lava),
            name if name.starts_with(b"*slime") => Self::Filled(Material::Slime),
            name if name.starts_with(b"*") => Self::Filled(Material::Water),
            name if name.starts_with(b"sky") => Self::Filled(Material::Sky),
            _ => Self::Filled(Material::Solid),
        })
    }
}

pub(super) fn parse(text: &[u8]) -> Result<Vec<SourceEntity<'_>>, Error> {
    let mut brushes = Vec::new();
    let texts = parse_blocks(text, |entity, line, words| {
        brushes.push((entity, BrushReader { words, line }.brush()?));
        limits::check(brushes.len(), limits::BRUSHES, "brushes")
    })?;
    let bare = |text| SourceEntity { text, brushes: Vec::new() };
    let mut entities: Vec<_> = texts.into_iter().map(bare).collect();
    for (entity, brush) in brushes {
        entities[entity].brushes.push(brush);
    }
    Ok(entities)
}

struct BrushReader<'a, 'w> {
    words: &'w mut Words<'a>,
    line: u32,
}

impl<'a> BrushReader<'a, '_> {
    fn brush(mut self) -> Result<SourceBrush, Error> {
        let (mut planes, mut role) = (Vec::new(), None);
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
            planes.extend(plane_through(first, second, third));
            limits::check(planes.len(), limits::BRUSH_FACES, "faces on one brush")?;
            let texture;
            (texture, word) = self.texture()?;
            let said = Role::of(&texture);
            role = if said == Some(Role::Hint) { said } else { role.or(said) };
        }
        let role = role.unwrap_or(Role::Filled(Material::Solid));
        Ok(SourceBrush { line: self.line, role, planes })
    }

    fn word(&mut self) -> Result<Word<'a>, Error> {
        let unclosed = || Error::at(self.line, "the brush that starts here has no closing `}`");
        self.words.next().ok_or_else(unclosed)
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

    /// A face's texture name and, past its alignment, the word that follows the face.
    fn texture(&mut self) -> Result<(Vec<u8>, Word<'a>), Error> {
        let mut piece = self.word()?;
        let mut name = piece.text.to_vec();
        let mut word = self.word()?;
        // Names such as `{grate` hold marks, at which words are split.
        while piece.text.as_ptr_range().end == word.text.as_ptr() {
            name.extend(word.text);
            (piece, word) = (word, self.word()?);
        }
        while !(word.is(b'(') || word.is(b'}') || word.is(b'{') || word.quoted) {
            word = self.word()?;
        }
        Ok((name, word))
    }
}

/// The points run clockwise from outside. Three in a line give no plane; other compilers pass over
/// such a face too.
fn plane_through(first: Vector, second: Vector, third: Vector) -> Option<Plane> {
    let normal = (first - second).cross(&(third - second)).try_normalize(1e-12)?;
    // An editor's rounding must not turn a wall into a slope.
    let normal = normal.map(|part| if part.abs() < 1e-9 { 0.0 } else { part }).normalize();
    Some(Plane { normal, distance: normal.dot(&second) })
}
