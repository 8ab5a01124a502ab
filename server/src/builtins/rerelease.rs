//! What the games of the 2021 re-release expect: builtins bound by name, and translated text.

use super::effects::Argument::*;
use super::effects::show;
use super::messages::{bprint, tell};
use crate::host::translations::MAX_MESSAGE;
use crate::{Builtin, Message, Result, Server};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(0, "ex_bprint", |server| bprint(server, filled(server, 0)?)),
    Builtin::new(0, "ex_sprint", |server| tell(server, Message::Print(filled(server, 1)?))),
    Builtin::new(0, "ex_centerprint", |server| {
        tell(server, Message::CenterPrint(filled(server, 1)?))
    }),
    Builtin::new(0, "ex_localsound", |server| {
        tell(server, Message::LocalSound(server.text_argument(1)?.to_vec()))
    }),
    Builtin::new(0, "ex_prompt", |server| {
        show(server, "prompt", &[Client, Text("text"), Float("choices")])
    }),
    Builtin::new(0, "ex_promptchoice", |server| {
        show(server, "promptchoice", &[Client, Text("text"), Float("impulse")])
    }),
    Builtin::new(0, "ex_clearprompt", |server| show(server, "clearprompt", &[Client])),
    // As in QuakeSpasm, 0 says: the finale goes on, the player has no preferences, and there is
    // no path, so the monster had better use `movetogoal`.
    Builtin::new(0, "ex_finaleFinished", |server| server.answer(0f32)),
    Builtin::new(0, "ex_CheckPlayerEXFlags", |server| server.answer(0f32)),
    Builtin::new(0, "ex_walkpathtogoal", |server| server.answer(0f32)),
];

/// The first re-release games took numbers that mean something else in other engines, so their
/// names must agree too.
pub(crate) fn rerelease_name(number: u32, name: &[u8]) -> Option<&'static [u8]> {
    Some(match (number, name) {
        (79, b"finaleFinished") => b"ex_finaleFinished",
        (80, b"localsound") => b"ex_localsound",
        (90, b"centerprint") => b"ex_centerprint",
        (91, b"bprint") => b"ex_bprint",
        (92, b"sprint") => b"ex_sprint",
        _ => return None,
    })
}

/// The message that a classic print makes of its arguments from `first` on. Braces mean nothing
/// to an old mod, so they are placeholders only in a game that has translations.
pub(crate) fn message_arguments(server: &Server, first: usize) -> Result<Vec<u8>> {
    if !server.translations.is_empty() {
        return filled(server, first);
    }
    let mut text = server.joined_arguments(first)?;
    text.truncate(MAX_MESSAGE);
    Ok(text)
}

/// The arguments from `first` on, translated. If the first has placeholders, the others fill them;
/// if not, they follow it.
fn filled(server: &Server, first: usize) -> Result<Vec<u8>> {
    let translated = |index| Ok(server.translations.get(server.text_argument(index)?));
    let parts = (first..server.vm.argument_count()).map(translated).collect::<Result<Vec<_>>>()?;
    let Some((&(mut rest), values)) = parts.split_first() else { return Ok(Vec::new()) };
    let mut text = Vec::new();
    if (0..rest.len()).all(|at| placeholder(&rest[at..]).is_none()) {
        (text, rest) = (parts.concat(), &[]);
    }
    while !rest.is_empty() && text.len() < MAX_MESSAGE {
        let (piece, after) = match placeholder(rest) {
            Some((index, after)) => (values.get(index).copied().unwrap_or_default(), after),
            None => rest.split_at(1),
        };
        text.extend(piece);
        rest = after;
    }
    text.truncate(MAX_MESSAGE);
    Ok(text)
}

/// The number in the `{0}` that `text` starts with, and the text after it. `{}` is `{0}`.
fn placeholder(text: &[u8]) -> Option<(usize, &[u8])> {
    let mut rest = text.strip_prefix(b"{")?;
    let index = super::format::digits(&mut rest).unwrap_or(0);
    Some((index, rest.strip_prefix(b"}")?))
}
