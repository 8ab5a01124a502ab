//! Writes `.map` text, so that a test can describe its level in a few lines.

use std::fmt::{self, Display, Formatter};

use glam::{DVec3, Vec3};

use crate::{Error, Map};

/// A level described in code. It displays as `.map` text.
///
/// ```
/// use glam::Vec3;
/// use pegasus_bsp::{Brush, Contents, Sketch};
///
/// let map = Sketch::new()
///     .room([-256., -256., 0.], [256., 256., 128.])
///     .brush(Brush::wedge([64., -32., 0.], [192., 32., 64.], Vec3::X))
///     .brush(Brush::cuboid([-256., -256., 0.], [0., 0., 32.]).texture("*water"))
///     .entity(&[("classname", "info_player_start"), ("origin", "0 128 24")], [])
///     .entity(&[("classname", "func_door")], [Brush::cuboid([0., 0., 0.], [8., 64., 96.])])
///     .build()?;
/// assert_eq!(map.world().contents(Vec3::new(-9., -9., 9.)), Contents::WATER);
/// assert_eq!(map.model_count(), 2);
/// # Ok::<(), pegasus_bsp::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sketch {
    world: String,
    entities: String,
}

impl Sketch {
    /// A level with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Encloses a space in a floor, a ceiling and four walls, each 16 units thick.
    pub fn room(self, mins: impl Into<Vec3>, maxs: impl Into<Vec3>) -> Self {
        let (mins, maxs) = (mins.into(), maxs.into());
        (0..3).fold(self, |sketch, axis| {
            let (mut low_wall, mut high_wall) = (maxs + 16.0, mins - 16.0);
            (low_wall[axis], high_wall[axis]) = (mins[axis], maxs[axis]);
            sketch.solid(mins - 16.0, low_wall).solid(high_wall, maxs + 16.0)
        })
    }

    /// Adds a solid box to the world.
    pub fn solid(self, mins: impl Into<Vec3>, maxs: impl Into<Vec3>) -> Self {
        self.brush(Brush::cuboid(mins, maxs))
    }

    /// Adds any brush to the world.
    pub fn brush(mut self, brush: Brush) -> Self {
        self.world += &brush.to_string();
        self
    }

    /// Adds an entity. With `brushes`, it gets the next model number.
    pub fn entity(
        mut self,
        keys: &[(&str, &str)],
        brushes: impl IntoIterator<Item = Brush>,
    ) -> Self {
        self.entities += "{\n";
        self.entities.extend(keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")));
        self.entities.extend(brushes.into_iter().map(|brush| brush.to_string()));
        self.entities += "}\n";
        self
    }

    /// Compiles the level.
    pub fn build(&self) -> Result<Map, Error> {
        Map::from_source(self.to_string().as_bytes())
    }
}

impl Display for Sketch {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{{\n\"classname\" \"worldspawn\"\n{}}}\n{}", self.world, self.entities)
    }
}

/// A convex block for a [`Sketch`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Brush {
    /// A point on each face, and the way that it faces.
    faces: Vec<(DVec3, DVec3)>,
    texture: String,
}

impl Brush {
    /// A solid box.
    pub fn cuboid(mins: impl Into<Vec3>, maxs: impl Into<Vec3>) -> Self {
        let (mins, maxs) = (mins.into().as_dvec3(), maxs.into().as_dvec3());
        let faces = DVec3::AXES.iter().flat_map(|&axis| [(mins, -axis), (maxs, axis)]).collect();
        Self { faces, texture: "wall".into() }
    }

    /// A ramp that fills half a box. It rises towards `uphill`: `Vec3::X`, `Vec3::NEG_Y` or the like.
    pub fn wedge(mins: impl Into<Vec3>, maxs: impl Into<Vec3>, uphill: Vec3) -> Self {
        let (mins, maxs) = (mins.into(), maxs.into());
        let size = maxs - mins;
        let normal = Vec3::Z * size.dot(uphill.abs()) - uphill * size.z;
        Self::cuboid(mins, maxs).cut(mins.midpoint(maxs), normal)
    }

    /// Slices off all that lies beyond `point` in the direction of `normal`.
    pub fn cut(mut self, point: impl Into<Vec3>, normal: impl Into<Vec3>) -> Self {
        let normal = normal.into().as_dvec3();
        // Scaling by a power of two keeps the points that are written both near and exact.
        let scale = normal.abs().max_element().log2().floor().exp2();
        self.faces.push((point.into().as_dvec3(), normal / scale));
        self
    }

    /// Sets the texture, which says what the brush is: `*water`, `*slime`, `*lava`, `sky`, `clip`,
    /// `origin`, or anything else for solid.
    pub fn texture(self, name: &str) -> Self {
        Self { texture: name.into(), ..self }
    }
}

impl Display for Brush {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{{")?;
        for &(point, normal) in &self.faces {
            let along = normal.cross(DVec3::AXES[normal.abs().min_position()]);
            for DVec3 { x, y, z } in [point + along, point, point + normal.cross(along)] {
                write!(out, "( {x} {y} {z} ) ")?;
            }
            writeln!(out, "{} 0 0 0 1 1", self.texture)?;
        }
        writeln!(out, "}}")
    }
}
