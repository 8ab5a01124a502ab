//! A small brush compiler: from `.map` text to hulls, with no faces, light or visibility.

mod entity;
mod external;
mod hulls;
mod level;
mod lexer;
mod outside;
mod partition;
mod sketch;
mod source;

use level::Level;
use lexer::Lexer;
pub use sketch::{Brush, Sketch};

use crate::convex::Budget;
use crate::hull::{PackedHulls, Trees};
use crate::load::parse_flat;
use crate::visibility::Visibility;
use crate::{EntityText, Error, Geometry, Map, parse_entities};

impl Map {
    /// Compiles the text of a `.map` file, standard or Valve 220, as qbsp would for collision.
    /// A level that leaks is not an error: the void around it just stays empty.
    #[doc(alias = "qbsp")]
    pub fn from_source(text: &[u8]) -> Result<Self, Error> {
        Self::from_source_with(text, no_files)
    }

    /// [`from_source`](Self::from_source) for a level that may have a `misc_external_map`. `read`
    /// gives the bytes of a file that one names, or says why it cannot.
    pub fn from_source_with(
        text: &[u8],
        mut read: impl FnMut(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self, Error> {
        let budget = &mut Budget::new();
        let level = Level::read(text, &mut read, budget)?;
        let mut trees = Trees::default();
        let mut models = Vec::new();
        for model in &level.models {
            let occupants = if models.is_empty() { &level.occupants[..] } else { &[] };
            models.push(hulls::build_model(model, occupants, &mut trees, budget)?);
        }
        let mut packed = PackedHulls::new(&trees, &models);
        packed.joins_solid_leaves = true;
        Ok(Self {
            entities: level.text,
            is_from_source: true,
            is_bsp2: false,
            packed: packed.into(),
            trees,
            models,
            visibility: Visibility::default(),
            has_clip_hulls: true,
            brushes: Ok(level.models.into_iter().map(|model| model.brushes).collect()),
            solids: Default::default(),
        })
    }

    /// Gives a compiled map the brushes of its `.map` source, for [`Geometry::Brushes`].
    pub fn add_brushes(&mut self, source: &[u8]) -> Result<(), Error> {
        self.add_brushes_with(source, no_files)
    }

    /// [`add_brushes`](Self::add_brushes), with `read` as in [`Map::from_source_with`].
    pub fn add_brushes_with(
        &mut self,
        source: &[u8],
        mut read: impl FnMut(&str) -> Result<Vec<u8>, String>,
    ) -> Result<(), Error> {
        let models = Level::read(source, &mut read, &mut Budget::new())?.models;
        let (theirs, ours) = (models.len(), self.models.len());
        if theirs != ours {
            let problem = format!("it has {theirs} brush models, and the map has {ours}");
            return Err(Error::at(1, problem));
        }
        self.brushes = Ok(models.into_iter().map(|model| model.brushes).collect());
        self.solids[Geometry::Brushes as usize].take();
        Ok(())
    }

    /// The entities of [`Map::entities`]. Those of a `.bsp` are read as the engine reads them. Those
    /// of a `.map` are read as qbsp does, so a value may hold `\"`.
    pub fn parse_entities(&self) -> Result<Vec<EntityText<'_>>, Error> {
        match self.is_from_source {
            true => parse_flat(Lexer::new(&self.entities)),
            false => parse_entities(&self.entities),
        }
    }
}

fn no_files(_: &str) -> Result<Vec<u8>, String> {
    Err("this map was not loaded from a folder, so it can name no other".into())
}
