//! Reading compiled maps and entity text. Everything is checked here, once.

mod brush_list;
mod entities;
mod lumps;
mod trees;

pub use entities::{EntityText, parse_entities};
pub(crate) use entities::{parse_blocks, parse_flat, unexpected};
use lumps::{File, Format, Lump, Record};
use trees::TreeReader;

use crate::hull::PackedHulls;
use crate::map::Shape;
use crate::visibility::Visibility;
use crate::{Bounds, Error, HullSize, Map};

impl Map {
    /// Loads a compiled map: BSP29, BSP2 or 2PSB. Textures, light and faces are not read.
    #[doc(alias = "Mod_LoadBrushModel")]
    pub fn from_bsp(bytes: &[u8]) -> Result<Self, Error> {
        let file = File::new(bytes)?;
        let mut reader = TreeReader::new(&file)?;
        let models = file.table(Lump::Models)?.iter().map(|model| read_model(model, &mut reader));
        let models = models.collect::<Result<Vec<_>, _>>()?;
        if models.is_empty() {
            return Err(Error::Damaged("it has no world model".into()));
        }
        let entities = file.lump(Lump::Entities)?.split(|&byte| byte == 0).next();
        Ok(Self {
            entities: entities.unwrap_or_default().to_vec(),
            is_from_source: false,
            is_bsp2: file.format != Format::Bsp29,
            brushes: brush_list::read(&file, models.len()),
            packed: PackedHulls::new(&reader.trees, &models).into(),
            models,
            visibility: Visibility {
                packed: file.lump(Lump::Visibility)?.to_vec(),
                rows: file.table(Lump::Leaves)?.iter().map(|leaf| leaf.u32(4)).collect(),
            },
            has_clip_hulls: reader.has_clipnodes(),
            trees: reader.trees,
            solids: Default::default(),
        })
    }
}

pub(crate) fn is_compiled(bytes: &[u8]) -> bool {
    File::new(bytes).is_ok()
}

fn read_model(record: Record, reader: &mut TreeReader) -> Result<Shape, Error> {
    let mut roots = [reader.read(HullSize::Point, record.i32(36))?; 3];
    if reader.has_clipnodes() {
        roots[1] = reader.read(HullSize::Player, record.i32(40))?;
        roots[2] = reader.read(HullSize::Large, record.i32(44))?;
    }
    Ok(Shape { bounds: Bounds { mins: record.vec3(0) - 1.0, maxs: record.vec3(12) + 1.0 }, roots })
}
