//! As much of a model as a server needs: its bounds, and a brush model's hulls.

use glam::Vec3;
use pegasus_bsp::{Bounds, Map};

/// What a model file gives an entity.
pub(crate) enum Shape {
    /// A mesh or a sprite.
    Box(Bounds),
    /// A map, of which the world is used.
    Brushes(Box<Map>),
    /// A format of later engines, such as MD3 or IQM.
    Unknown,
}

type Result<T> = std::result::Result<T, String>;

impl Shape {
    /// Goes by the content first, as the engine does.
    pub(crate) fn read(name: &[u8], file: &[u8]) -> Result<Self> {
        match file.split_first_chunk() {
            Some((b"IDPO", rest)) => mesh_bounds(Reader(rest)).map(Self::Box),
            Some((b"IDSP", rest)) => sprite_bounds(Reader(rest)).map(Self::Box),
            _ => match Map::from_bsp(file) {
                Ok(map) => Ok(Self::Brushes(map.into())),
                Err(error) if name.to_ascii_lowercase().ends_with(b".bsp") => {
                    Err(error.to_string())
                }
                Err(_) => Ok(Self::Unknown),
            },
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        let taken = self.0.split_off(..count.saturating_mul(size));
        taken.ok_or_else(|| "damaged model: it is cut short".into())
    }

    fn words<const N: usize>(&mut self) -> Result<[i32; N]> {
        let words = self.take(N, 4)?.as_chunks().0;
        Ok(std::array::from_fn(|index| i32::from_le_bytes(words[index])))
    }

    fn vector(&mut self) -> Result<Vec3> {
        Ok(self.words()?.map(|word| f32::from_bits(word as u32)).into())
    }

    fn count(&mut self, what: &str, least: i32) -> Result<usize> {
        let [count] = self.words()?;
        if count < least {
            return Err(format!("damaged model: it has {count} {what}"));
        }
        Ok(count as usize)
    }

    fn version(&mut self, expected: i32) -> Result<()> {
        match self.words()? {
            [version] if version == expected => Ok(()),
            [version] => Err(format!("the model has version {version}; Quake's have {expected}")),
        }
    }

    /// Skins and frames come singly or in groups, and a group has a `header` and a time for each.
    fn group(&mut self, header: usize) -> Result<usize> {
        if self.words()? == [0] {
            return Ok(1);
        }
        let members = self.count("members in a group", 1)?;
        self.take(1, header)?;
        self.take(members, 4)?;
        Ok(members)
    }
}

/// The box around every vertex of every pose.
fn mesh_bounds(mut file: Reader<'_>) -> Result<Bounds> {
    file.version(6)?;
    let (scale, offset) = (file.vector()?, file.vector()?);
    let _radius_and_eye: [_; 4] = file.words()?;
    let skins = file.count("skins", 0)?;
    let texels = file.count("texels across", 0)?.saturating_mul(file.count("texels down", 0)?);
    let (vertices, triangles) = (file.count("vertices", 1)?, file.count("triangles", 0)?);
    let frames = file.count("frames", 1)?;
    let _sync_flags_and_size: [_; 3] = file.words()?;
    for _ in 0..skins {
        let pictures = file.group(0)?;
        file.take(pictures, texels)?;
    }
    file.take(vertices, 12)?;
    file.take(triangles, 16)?;

    let (mut low, mut high) = ([u8::MAX; 3], [0; 3]);
    for _ in 0..frames {
        for _ in 0..file.group(8)? {
            let _box_and_name = file.take(1, 24)?;
            for vertex in file.take(vertices, 4)?.as_chunks::<4>().0 {
                low = std::array::from_fn(|axis| low[axis].min(vertex[axis]));
                high = std::array::from_fn(|axis| high[axis].max(vertex[axis]));
            }
        }
    }
    // Rounding keeps the order of values, so the extremes of the bytes give those of the floats.
    let [a, b] = [low, high].map(|corner| Vec3::from(corner.map(f32::from)) * scale + offset);
    if !(a.is_finite() && b.is_finite()) {
        return Err("damaged model: its scale or offset is not a number".into());
    }
    Ok(Bounds { mins: a.min(b), maxs: a.max(b) })
}

/// A sprite turns, so it is as deep as it is wide.
fn sprite_bounds(mut file: Reader<'_>) -> Result<Bounds> {
    file.version(1)?;
    let _type_and_radius: [_; 2] = file.words()?;
    let (width, height) = (file.count("texels across", 0)?, file.count("texels down", 0)?);
    let half = glam::IVec3::from([width, width, height].map(|size| size as i32 / 2));
    Ok(Bounds { mins: (-half).as_vec3(), maxs: half.as_vec3() })
}
