//! The game's files: folders and paks, searched in Quake's order.

mod level;
mod model;
mod name;
mod pak;

pub use level::Level;
pub(crate) use model::Shape;
pub(crate) use name::Name;

use pak::Pak;
use pegasus_text::{find_any_case, readable};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// Over all paks. Quake allows 2,048 in each.
const MAX_PAK_ENTRIES: usize = 1 << 19;

/// Why a file could not be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It is in none of the game's folders and paks.
    #[error("there is no {name} in {}", list(.tried))]
    Missing {
        /// What was asked for.
        name: String,
        /// The folders and paks, in the order of the search.
        tried: Vec<PathBuf>,
    },
    /// It is unreadable, damaged, too large or out of bounds.
    #[error("{place}: {cause}")]
    Refused {
        /// The file, and the pak that holds it if one does.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
}

fn list(places: &[PathBuf]) -> String {
    let shown: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
    if shown.is_empty() { "any game folder, as none was given".into() } else { shown.join(", ") }
}

impl FileError {
    pub(crate) fn refused(place: impl ToString, cause: impl ToString) -> Self {
        Self::Refused { place: place.to_string(), cause: cause.to_string() }
    }
}

/// Where maps, models and configs are found. What was added last is searched first, and nothing
/// outside the added folders can be reached. The default has no files.
#[derive(Debug, Default)]
pub struct Files {
    sources: Vec<Source>,
    /// The real path of each folder. A link must lead to somewhere under one of the games'.
    games: Vec<PathBuf>,
    has_base_game: bool,
}

#[derive(Debug)]
struct Source {
    path: PathBuf,
    /// A folder and its paks share a rank, and later ones have higher ranks.
    rank: usize,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Folder,
    /// Stands in for `maps/`, and gives out only levels and their entities.
    Maps,
    Pak(Pak),
    /// One file, named by the source's path.
    Embedded(&'static [u8]),
}

/// A file, and where it was.
pub(crate) struct Found {
    pub(crate) bytes: Vec<u8>,
    pub(crate) place: String,
    pub(crate) rank: usize,
}

impl Files {
    /// Adds a mod's folder, with its `pak0.pak`, `pak1.pak` and so on, which come before its loose
    /// files. A folder that is there already keeps its place.
    pub fn add_game(&mut self, folder: &Path) -> Result<(), FileError> {
        self.add(folder, Self::confine)
    }

    /// Adds `id1`. Unlike a mod's, its paks may be links to wherever the game is installed.
    pub fn add_base_game(&mut self, folder: &Path) -> Result<(), FileError> {
        self.has_base_game = true;
        self.add(folder, |_, _| Ok(()))
    }

    /// Whether id's game data was given, so that a missing file would be missing in a real engine.
    pub(crate) fn has_base_game(&self) -> bool {
        self.has_base_game
    }

    /// Whether the game is part of the calling program, so that no user could supply a file to it.
    pub(crate) fn are_all_embedded(&self) -> bool {
        let is_embedded = |source: &Source| matches!(source.kind, Kind::Embedded(_));
        !self.sources.is_empty() && self.sources.iter().all(is_embedded)
    }

    /// Whether there is such a file, without reading it.
    pub(crate) fn contains(&self, name: &str) -> bool {
        let Ok(name) = Name::new(name) else { return false };
        self.sources.iter().any(|Source { path, kind, .. }| match kind {
            Kind::Pak(pak) => pak.entry(name.as_str()).is_some(),
            Kind::Embedded(_) => path == Path::new(name.as_str()),
            Kind::Folder => find_any_case(path, name.as_str()).is_some(),
            Kind::Maps => name.within_maps().and_then(|file| find_any_case(path, file)).is_some(),
        })
    }

    /// Adds the `.bsp`, `.map` and `.ent` files of any folder, as if they were in `maps/`.
    pub fn add_maps(&mut self, folder: &Path) {
        let (path, rank) = (or_current(folder), self.sources.len());
        self.sources.push(Source { path, rank, kind: Kind::Maps });
    }

    /// Whether one of the games is a mission pack, for which the engine tells weapons apart otherwise.
    pub(crate) fn has_mission_pack(&self) -> bool {
        let mut names = self.games.iter().filter_map(|folder| folder.file_name());
        names.any(|name| {
            ["hipnotic", "rogue", "quoth"].iter().any(|it| name.eq_ignore_ascii_case(it))
        })
    }

    /// Adds a file that is part of the calling program.
    pub fn add_embedded(&mut self, name: &str, content: &'static [u8]) {
        let (path, rank) = (name.into(), self.sources.len());
        self.sources.push(Source { path, rank, kind: Kind::Embedded(content) });
    }

    fn add(
        &mut self,
        folder: &Path,
        check_pak: fn(&Self, &Path) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let (folder, rank) = (or_current(folder), self.sources.len());
        let real =
            folder.canonicalize().map_err(|cause| FileError::refused(folder.display(), cause))?;
        if self.games.contains(&real) {
            return Ok(());
        }
        self.games.push(real);
        self.sources.push(Source { path: folder.clone(), rank, kind: Kind::Folder });
        let pak = |number| find_any_case(&folder, &format!("pak{number}.pak"));
        for path in (0..).map_while(pak).filter(|path| path.is_file()) {
            check_pak(self, &path)?;
            let pak = Pak::open(&path, MAX_PAK_ENTRIES - self.pak_entries())
                .map_err(|cause| FileError::refused(path.display(), cause))?;
            self.sources.push(Source { path, rank, kind: Kind::Pak(pak) });
        }
        Ok(())
    }

    fn pak_entries(&self) -> usize {
        let entries = |source: &Source| match &source.kind {
            Kind::Pak(pak) => pak.len(),
            _ => 0,
        };
        self.sources.iter().map(entries).sum()
    }

    /// The file of this name, such as `maps/e1m1.bsp`. A loose file is found in any letter case.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, FileError> {
        self.require(&[name]).map(|(_, found)| found.bytes)
    }

    /// The level of this name, such as `e1m1`: its `.bsp`, or else its `.map`.
    pub fn level(&self, name: &str) -> Result<Level, FileError> {
        let files = ["bsp", "map"].map(|extension| format!("maps/{name}.{extension}"));
        let (file, Found { bytes, place, rank }) = self.require(&[&files[0], &files[1]])?;
        let external = |name: &str| {
            let beside = format!("{}/{name}", file.rsplit_once('/').unwrap_or_default().0);
            let beside = beside.strip_prefix("maps/../").unwrap_or(&beside);
            let found = self.require(&[beside, name]).map_err(|error| error.to_string())?;
            Ok(found.1.bytes)
        };
        let level = Level::load(Path::new(file), &bytes, external)
            .map_err(|cause| FileError::refused(place, cause))?;
        Ok(Level { name: name.into(), rank, ..level })
    }

    /// The first of `names` that there is.
    fn require<'a>(&self, names: &[&'a str]) -> Result<(&'a str, Found), FileError> {
        for name in names {
            if let Some(found) = self.find(name)? {
                return Ok((name, found));
            }
        }
        let tried = self.sources.iter().rev().filter(|source| match source.kind {
            Kind::Maps => Name::new(names[0]).is_ok_and(|name| name.within_maps().is_some()),
            Kind::Embedded(_) => false,
            _ => true,
        });
        let tried = tried.map(|source| source.path.clone()).collect();
        Err(FileError::Missing { name: readable(names.join(" or ").as_bytes()), tried })
    }

    /// A file that may well be missing.
    pub(crate) fn find(&self, name: &str) -> Result<Option<Found>, FileError> {
        let name = Name::new(name)?;
        for &Source { ref path, rank, ref kind } in self.sources.iter().rev() {
            let loose = |name: &str| find_any_case(path, name).filter(|file| file.is_file());
            let (place, bytes) = match kind {
                Kind::Pak(pak) => {
                    let Some(entry) = pak.entry(name.as_str()) else { continue };
                    (format!("{} in {}", name.as_str(), path.display()), entry.read(path))
                }
                Kind::Embedded(_) if path != Path::new(name.as_str()) => continue,
                Kind::Embedded(content) => (name.as_str().into(), Ok(content.to_vec())),
                Kind::Folder => {
                    let Some(file) = loose(name.as_str()) else { continue };
                    self.confine(&file)?;
                    (file.display().to_string(), read_loose(&file))
                }
                Kind::Maps => {
                    let file = name.within_maps().and_then(loose);
                    // The user named this folder for one map, and not for where its links lead.
                    let Some(file) = file.filter(|file| !file.is_symlink()) else { continue };
                    (file.display().to_string(), read_loose(&file))
                }
            };
            let bytes = bytes.map_err(|cause| FileError::refused(&place, cause))?;
            return Ok(Some(Found { bytes, place, rank }));
        }
        Ok(None)
    }

    fn confine(&self, file: &Path) -> Result<(), FileError> {
        match file.canonicalize() {
            Ok(real) if self.games.iter().any(|game| real.starts_with(game)) => Ok(()),
            Ok(_) => {
                Err(FileError::refused(file.display(), "a link leads out of the game's folders"))
            }
            Err(cause) => Err(FileError::refused(file.display(), cause)),
        }
    }
}

/// The parent of a bare file name is the empty path, which no system call takes.
fn or_current(folder: &Path) -> PathBuf {
    if folder.as_os_str().is_empty() { ".".into() } else { folder.to_owned() }
}

pub(crate) fn read_loose(path: &Path) -> std::io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_exactly(file, size)
}

fn read_exactly(mut file: File, size: u64) -> std::io::Result<Vec<u8>> {
    if size > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(std::io::Error::other(format!("it is larger than the limit of {limit} MiB")));
    }
    let mut bytes = vec![0; size as usize];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
