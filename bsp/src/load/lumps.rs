//! The layout of a BSP file: a header, and tables ("lumps") of fixed-size records.

use glam::Vec3;
use pegasus_text::readable;

use crate::{Error, limits};

/// The lumps that collision needs, by their place in the header.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lump {
    Entities = 0,
    Planes = 1,
    Visibility = 4,
    Nodes = 5,
    Clipnodes = 9,
    Leaves = 10,
    Models = 14,
}

const LUMP_COUNT: usize = 15;
const HEADER_BYTES: usize = 4 + 8 * LUMP_COUNT;

/// The formats differ only in how wide their indices and their bounds are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Bsp29,
    /// "2PSB": wide indices and narrow bounds.
    EarlyBsp2,
    Bsp2,
}

/// Little-endian numbers by byte offset. The caller has checked the length.
#[derive(Clone, Copy)]
pub(super) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub(super) fn u16(self, at: usize) -> u16 {
        u16::from_le_bytes([self.0[at], self.0[at + 1]])
    }

    pub(super) fn u32(self, at: usize) -> u32 {
        bytemuck::pod_read_unaligned::<u32>(&self.0[at..at + 4]).to_le()
    }

    pub(super) fn i32(self, at: usize) -> i32 {
        self.u32(at).cast_signed()
    }

    pub(super) fn f32(self, at: usize) -> f32 {
        f32::from_bits(self.u32(at))
    }

    pub(super) fn vec3(self, at: usize) -> Vec3 {
        Vec3::new(self.f32(at), self.f32(at + 4), self.f32(at + 8))
    }

    /// The normal and distance at the start, if they make a plane.
    pub(super) fn plane(self) -> Option<(Vec3, f32)> {
        let (normal, distance) = (self.vec3(0), self.f32(12));
        ((normal.length_squared() - 1.0).abs() < 0.1 && distance.is_finite())
            .then_some((normal, distance))
    }
}

/// A lump that holds a whole number of records.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    bytes: &'a [u8],
    stride: usize,
    name: &'static str,
}

impl<'a> Table<'a> {
    pub(super) fn len(self) -> usize {
        self.bytes.len() / self.stride
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Record<'a>> {
        self.bytes.chunks_exact(self.stride).map(Record)
    }

    pub(super) fn get(self, index: u32) -> Result<Record<'a>, Error> {
        let start = (index as usize).saturating_mul(self.stride);
        let record = self.bytes.get(start..).and_then(|rest| rest.get(..self.stride));
        record.map(Record).ok_or_else(|| {
            let (count, name) = (self.len(), self.name);
            Error::Damaged(format!("it refers to number {index} of its {count} {name}"))
        })
    }
}

/// A file with a header of a known format.
pub(super) struct File<'a> {
    bytes: &'a [u8],
    pub format: Format,
}

impl<'a> File<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        limits::check(bytes.len(), limits::BSP_BYTES, "bytes")?;
        let foreign = |what: &str| Err(Error::Foreign(what.into()));
        let format = match bytes.get(..4).unwrap_or(bytes) {
            [29, 0, 0, 0] => Format::Bsp29,
            b"2PSB" => Format::EarlyBsp2,
            b"BSP2" => Format::Bsp2,
            [] => return foreign("the file is empty"),
            [30, 0, 0, 0] => return foreign("this is BSP30, Half-Life's format"),
            b"IBSP" | b"QBSP" => return foreign("this is the format of Quake II or Quake III"),
            b"VBSP" => return foreign("this is the Source engine's format"),
            other => {
                let start = readable(other);
                return foreign(&format!("it starts with `{start}`, not as BSP29, BSP2 or 2PSB"));
            }
        };
        if bytes.len() < HEADER_BYTES {
            return Err(Error::Damaged("the file ends inside its header".into()));
        }
        Ok(Self { bytes, format })
    }

    /// The start and end that the header gives for a lump.
    fn extent(&self, index: usize) -> (usize, usize) {
        let [start, length] = [4, 8].map(|at| Record(self.bytes).u32(at + 8 * index) as usize);
        (start, start.saturating_add(length))
    }

    pub(super) fn lump(&self, lump: Lump) -> Result<&'a [u8], Error> {
        let (start, end) = self.extent(lump as usize);
        self.bytes.get(start..end).or((start == end).then_some(&[])).ok_or_else(|| {
            let size = self.bytes.len();
            Error::Damaged(format!("its {lump:?} lump ends at byte {end}, but the file at {size}"))
        })
    }

    /// A lump of the BSPX extension, whose directory follows the last ordinary lump.
    pub(super) fn extra_lump(&self, name: &[u8]) -> Result<Option<&'a [u8]>, Error> {
        let end = (0..LUMP_COUNT).map(|index| self.extent(index).1).fold(HEADER_BYTES, usize::max);
        let after = end.checked_next_multiple_of(4).and_then(|start| self.bytes.get(start..));
        let Some((header @ [b'B', b'S', b'P', b'X', ..], entries)) =
            after.and_then(|after| after.split_at_checked(8))
        else {
            return Ok(None);
        };
        let mut entries = entries.chunks_exact(32).take(Record(header).u32(4) as usize);
        let is_named = |entry: &&[u8]| entry[..24].split(|&byte| byte == 0).next() == Some(name);
        let Some(entry) = entries.find(is_named).map(Record) else { return Ok(None) };
        let lump = self
            .bytes
            .get(entry.u32(24) as usize..)
            .and_then(|rest| rest.get(..entry.u32(28) as usize));
        lump.map(Some)
            .ok_or_else(|| Error::Damaged(format!("its {} ends past the file", readable(name))))
    }

    pub(super) fn table(&self, lump: Lump) -> Result<Table<'a>, Error> {
        let (name, strides) = match lump {
            Lump::Entities | Lump::Visibility => ("bytes", [1; 3]),
            Lump::Planes => ("planes", [20; 3]),
            Lump::Nodes => ("nodes", [24, 32, 44]),
            Lump::Clipnodes => ("clipnodes", [8, 12, 12]),
            Lump::Leaves => ("leaves", [28, 32, 44]),
            Lump::Models => ("models", [64; 3]),
        };
        let table = Table { bytes: self.lump(lump)?, stride: strides[self.format as usize], name };
        if !table.bytes.len().is_multiple_of(table.stride) {
            return Err(Error::Damaged(format!("its {lump:?} lump ends inside a record")));
        }
        let limit = if matches!(lump, Lump::Models) { limits::ENTITIES } else { limits::NODES };
        limits::check(table.len(), limit, name)?;
        Ok(table)
    }
}

#[test]
#[ignore = "reads ../shared"]
fn real_files_have_the_known_numbers_of_records() {
    for (name, counts) in [
        ("lq_e0m1", [1895, 1979, 5123, 1094]),
        ("lqdm14_a1", [373, 355, 787, 174]),
        ("lqdm14-bsp29", [372, 338, 698, 167]),
        ("lqdm14-bsp2", [372, 338, 698, 167]),
        ("lqdm14-2psb", [372, 338, 698, 167]),
        ("b_bh25", [34, 60, 12, 46]),
        ("example-hulls-brushlist", [185, 163, 1032, 73]),
        ("example-bsp2", [163, 267, 0, 140]),
        ("q1_cube", [6, 6, 0, 7]),
    ] {
        let bytes = std::fs::read(format!("../../shared/formats/bsp/{name}.bsp")).unwrap();
        let file = File::new(&bytes).unwrap();
        let lumps = [Lump::Planes, Lump::Nodes, Lump::Clipnodes, Lump::Leaves];
        assert_eq!(lumps.map(|lump| file.table(lump).unwrap().len()), counts, "{name}");
    }
}
