//! The extensions' records in a save. They are in hexadecimal, since id's engine takes a brace for
//! the end of a block even in a comment.

use super::read::shown;
use super::{OURS, Save};
use crate::Server;

#[derive(Clone, Debug)]
pub(super) struct Record {
    line: usize,
    extension: String,
    bytes: Vec<u8>,
}

impl Record {
    pub(super) fn parse(line: usize, extension: &[u8], hex: &[u8]) -> Option<Self> {
        let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes = hex.chunks(2).map(byte).collect::<Option<_>>()?;
        hex.len().is_multiple_of(2).then(|| Self { line, extension: shown(extension), bytes })
    }
}

pub(super) fn write(server: &Server) -> String {
    let mut lines = String::new();
    for saver in server.extensions.savers() {
        for record in (saver.save)(server).iter().filter(|record| !record.is_empty()) {
            let hex: String = record.iter().map(|byte| format!("{byte:02x}")).collect();
            lines += &format!("{OURS} extension {} {hex}\n", saver.name);
        }
    }
    lines
}

/// `entities` is how many the save has.
pub(super) fn load(server: &mut Server, save: &Save, entities: u32) -> Result<(), String> {
    let slots = server.options.clients;
    let renumber = |number| (number < entities).then(|| save.renumber(number, slots));
    for Record { line, extension, bytes } in &save.records {
        let saver = server.extensions.savers().find(|saver| saver.name == extension);
        match saver {
            Some(saver) => (saver.load)(server, bytes, &renumber)
                .map_err(|fault| format!("line {line}: {}", fault.message()))?,
            None => server.note_once("saved extensions that are not installed", extension.clone()),
        }
    }
    Ok(())
}
