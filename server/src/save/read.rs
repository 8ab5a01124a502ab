//! Reading a save's header, and checking the form of the rest.

use super::extensions::Record;
use super::{LIGHT_STYLES, OURS, RERELEASE_VERSION, Save, VERSION};
use crate::host::options::MAX_CLIENTS;
use crate::state::precache::{Asset, MAX_PRECACHED};
use pegasus_bsp::{EntityText, parse_entities};
use pegasus_text::{decode, leading_number, readable};
use std::collections::BTreeMap;
use std::str::FromStr;

impl Save {
    /// Reads a save from Quake, its 2021 re-release, QuakeSpasm, DarkPlaces or pegasus. An error
    /// names the line and the cause.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let mut blocks = normalise(&decode(file));
        let mut header = Header { rest: &blocks, line: 0 };
        let version: u32 = header.number("the version of a saved game")?;
        match version {
            VERSION => {}
            RERELEASE_VERSION => _ = header.value("the game's name")?,
            _ => {
                return Err(header.error(format!("it is version {version}; only 5 and 6 are read")));
            }
        }
        header.value("the description")?;
        let mut parms = [0.0; 16];
        for parm in &mut parms {
            *parm = header.number("one of 16 spawn parameters")?;
        }
        // Old saves have it as a float, a little short of the whole number.
        let skill = (header.number::<f32>("the skill")? + 0.1).trunc();
        let (map, map_line) = (readable(header.value("the map's name")?), header.line);
        if map.split(['/', '\\']).any(|part| part.is_empty() || part == ".." || part.contains(':'))
        {
            return Err(header.error(format!("`{}` is not a map's name", shown(map.as_bytes()))));
        }
        let time: f64 = header.number("the time")?;
        if !(0.0..1e9).contains(&time) {
            return Err(header.error(format!("{time} is not a time in a game")));
        }
        let (mut light_styles, mut ours) = (Vec::new(), Comments::default());
        while !header.rest.trim_ascii_start().starts_with(b"{") {
            match header.next_line().ok_or_else(|| header.ends_before("the globals"))? {
                [] => {}
                line @ [b'/', b'/', ..] => {
                    ours.add(header.line, line).map_err(|cause| header.error(cause))?
                }
                line if line.contains(&b'"') => {
                    return Err(header.error("expected a light style or `{`, found a key"));
                }
                style if light_styles.len() < LIGHT_STYLES => light_styles.push(style.to_vec()),
                _ => {}
            }
        }
        let header_bytes = blocks.len() - header.rest.len();
        blocks[..header_bytes].iter_mut().filter(|byte| **byte != b'\n').for_each(|b| *b = b' ');

        let parsed = parse_entities(&blocks).map_err(|error| error.to_string())?;
        let entities = parsed.get(1..).unwrap_or_default();
        let slots = ours.slots.unwrap_or_else(|| count_slots(entities));
        let (found, wanted) = (entities.len(), ours.entities.max(slots as usize + 1));
        if found < wanted {
            let line = parsed.last().map_or(0, |last| last.line);
            return Err(format!(
                "line {line}: the file is cut short at {found} of {wanted} entities"
            ));
        }
        let Comments { mut clients, precaches, records, .. } = ours;
        if ours.slots.is_none() {
            let name = |slot: u32| entities[slot as usize].get("netname").unwrap_or_default();
            clients.extend((1..=slots).filter(|&slot| !name(slot).is_empty()).map(|s| (s, parms)));
        }
        Ok(Self {
            blocks,
            map,
            map_line,
            skill,
            time,
            light_styles,
            slots,
            clients,
            precaches,
            records,
        })
    }
}

/// Other engines do not say how many slots there are, but give each its number as its colormap.
fn count_slots(entities: &[EntityText<'_>]) -> u32 {
    let is_slot = |&number: &u32| {
        let colormap = entities.get(number as usize).and_then(|entity| entity.get("colormap"));
        colormap.map(leading_number) == Some(number.into())
    };
    (2..=MAX_CLIENTS).take_while(is_slot).last().unwrap_or(1)
}

/// Makes every line end `\n`, and DarkPlaces's `\"`, which would end a word here, our `\'`.
fn normalise(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 1);
    for line in text.split(|&byte| byte == b'\n') {
        let start = out.len();
        out.extend(line.strip_suffix(b"\r").unwrap_or(line));
        // Quake escapes nothing, so the quote that ends a line always ends its value.
        for at in start + 1..(start + line.trim_ascii_end().len()).saturating_sub(1) {
            if out[at - 1..=at] == *b"\\\"" {
                out[at] = b'\'';
            }
        }
        out.push(b'\n');
    }
    out
}

/// A number as C's `printf` writes it on any system.
pub(super) fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    let text = str::from_utf8(text).ok()?.trim();
    let text = match text.split_once("1.#") {
        Some(("", rest)) if rest.starts_with("INF") => "inf",
        Some(("-", rest)) if rest.starts_with("INF") => "-inf",
        Some(("" | "-", _)) => "nan",
        _ => text.trim_end_matches("(ind)"),
    };
    text.parse().ok()
}

/// Text for a message, which a damaged file may make very long.
pub(super) fn shown(text: &[u8]) -> String {
    readable(&text[..text.len().min(60)])
}

struct Header<'a> {
    rest: &'a [u8],
    /// The line last read.
    line: usize,
}

impl<'a> Header<'a> {
    fn next_line(&mut self) -> Option<&'a [u8]> {
        let (line, rest) = self.rest.split_at(self.rest.iter().position(|&byte| byte == b'\n')?);
        (self.rest, self.line) = (&rest[1..], self.line + 1);
        Some(line.trim_ascii())
    }

    fn value(&mut self, what: &str) -> Result<&'a [u8], String> {
        let found = std::iter::from_fn(|| self.next_line()).find(|line| !line.is_empty());
        found.ok_or_else(|| self.ends_before(what))
    }

    fn number<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        let text = self.value(what)?;
        number(text).ok_or_else(|| self.error(format!("expected {what}, found `{}`", shown(text))))
    }

    fn ends_before(&self, what: &str) -> String {
        self.error(format!("the file ends before {what}"))
    }

    fn error(&self, cause: impl AsRef<str>) -> String {
        format!("line {}: {}", self.line, cause.as_ref())
    }
}

/// What our own comments say.
#[derive(Default)]
struct Comments {
    slots: Option<u32>,
    entities: usize,
    clients: BTreeMap<u32, [f32; 16]>,
    precaches: Vec<(usize, Asset, Vec<u8>)>,
    records: Vec<Record>,
}

impl Comments {
    fn add(&mut self, number: usize, line: &[u8]) -> Result<(), String> {
        let words = |text| <[u8]>::split(text, u8::is_ascii_whitespace).filter(|w| !w.is_empty());
        let mut rest = words(line);
        if !words(OURS.as_bytes()).eq(rest.by_ref().take(2)) {
            return Ok(());
        }
        let damaged = || format!("`{}` is damaged", shown(line));
        self.add_words(number, &rest.take(20).collect::<Vec<_>>()).ok_or_else(damaged)
    }

    fn add_words(&mut self, line: usize, words: &[&[u8]]) -> Option<()> {
        let slot = |word, most| number(word).filter(|slot| (1..=most).contains(slot));
        match words {
            [b"slots", count] if self.slots.is_none() => {
                self.slots = Some(slot(count, MAX_CLIENTS)?)
            }
            [b"entities", count] => self.entities = number(count)?,
            [b"client", client, parms @ ..] => {
                let parms: Vec<f32> =
                    parms.iter().map(|parm| number(parm)).collect::<Option<_>>()?;
                self.clients.insert(slot(client, self.slots?)?, parms.try_into().ok()?);
            }
            [b"extension", name, hex] => self.records.push(Record::parse(line, name, hex)?),
            [kind @ (b"model" | b"sound"), name @ ..]
                if self.precaches.len() < 2 * MAX_PRECACHED =>
            {
                let asset = if *kind == b"model" { Asset::Model } else { Asset::Sound };
                self.precaches.push((line, asset, name.join(&b' ')));
            }
            _ => return None,
        }
        Some(())
    }
}
