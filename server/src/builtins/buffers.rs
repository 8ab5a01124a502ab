//! DP_QC_STRINGBUFFERS: numbered lists of strings, which last as long as the level.

use crate::host::budget::{BYTE, CALL};
use crate::state::strings::MAX_TEXT;
use crate::{Builtin, Result, Server, fault};
use pegasus_vm::{Str, truncate};
use std::sync::Arc;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(460, "buf_create", buf_create),
    Builtin::new(461, "buf_del", |server| on_buffer(server, buf_del)),
    Builtin::new(462, "buf_getsize", |server| {
        let number = buffer_argument(server, 0);
        server.answer(number.map_or(-1.0, |number| strings(server, number).len() as f32))
    }),
    Builtin::new(463, "buf_copy", |server| on_buffer(server, buf_copy)),
    Builtin::new(464, "buf_sort", |server| on_buffer(server, buf_sort)),
    Builtin::new(465, "buf_implode", |server| on_buffer(server, buf_implode)),
    Builtin::new(466, "bufstr_get", |server| on_buffer(server, bufstr_get)),
    Builtin::new(467, "bufstr_set", |server| on_buffer(server, bufstr_set)),
    Builtin::new(468, "bufstr_add", bufstr_add),
    Builtin::new(469, "bufstr_free", |server| {
        on_buffer(server, |server, number| put(server, number, index_argument(server), None))
    }),
];

const MAX_BUFFERS: usize = 1024;
const MAX_STRINGS: usize = 65536;
/// DarkPlaces only warns of an index past these, or below 0.
const DARKPLACES_INDICES: usize = 1_000_000;

fn buf_create(server: &mut Server) -> Result {
    let buffers = &mut server.state.strings.buffers;
    let number = buffers.iter().position(Option::is_none).unwrap_or(buffers.len());
    if number == MAX_BUFFERS {
        return server.answer(-1f32);
    }
    buffers.resize(buffers.len().max(number + 1), None);
    buffers[number] = Some(Arc::default());
    server.charge(number);
    server.answer(number as f32)
}

fn buffer_argument(server: &mut Server, index: usize) -> Option<usize> {
    let number = truncate(server.float_argument(index)) as usize;
    let exists = server.state.strings.buffers.get(number).is_some_and(Option::is_some);
    if !exists {
        server.note("uses of a string buffer that does not exist, in", server.caller());
    }
    exists.then_some(number)
}

/// Runs a builtin on the buffer in the first argument. With no such buffer, the result is zero.
fn on_buffer(server: &mut Server, builtin: fn(&mut Server, usize) -> Result) -> Result {
    match buffer_argument(server, 0) {
        Some(number) => builtin(server, number),
        None => server.answer(Str::NULL),
    }
}

/// Gaps are null, and the last is never one.
fn strings(server: &Server, number: usize) -> &[Str] {
    server.state.strings.buffers[number].as_deref().map_or(&[], Vec::as_slice)
}

fn strings_mut(server: &mut Server, number: usize) -> &mut Vec<Str> {
    Arc::make_mut(server.state.strings.buffers[number].get_or_insert_default())
}

fn index_argument(server: &Server) -> usize {
    truncate(server.float_argument(1)) as usize
}

/// Sets or frees one string.
fn put(server: &mut Server, number: usize, index: usize, text: Option<&[u8]>) -> Result {
    let length = strings(server, number).len();
    let new = match text {
        None if index >= length => return Ok(()),
        None => Str::NULL,
        Some(_) if index >= MAX_STRINGS => fault!("a string buffer holds {MAX_STRINGS} strings"),
        Some(text) => server.vm.new_string(text)?,
    };
    let list = strings_mut(server, number);
    list.resize(length.max(index + 1), Str::NULL);
    let old = std::mem::replace(&mut list[index], new);
    list.truncate(list.iter().rposition(|&string| string != Str::NULL).map_or(0, |last| last + 1));
    server.charge(4 * CALL + strings(server, number).len().abs_diff(length));
    server.vm.free_string(old);
    Ok(())
}

fn clear(server: &mut Server, number: usize) {
    server.charge(strings(server, number).len() * CALL);
    std::mem::take(strings_mut(server, number))
        .into_iter()
        .for_each(|old| server.vm.free_string(old));
}

fn buf_del(server: &mut Server, number: usize) -> Result {
    clear(server, number);
    server.state.strings.buffers[number] = None;
    Ok(())
}

fn buf_copy(server: &mut Server, from: usize) -> Result {
    let Some(to) = buffer_argument(server, 1).filter(|&to| to != from) else { return Ok(()) };
    clear(server, to);
    for (index, string) in strings(server, from).to_vec().into_iter().enumerate() {
        let text = server.vm.string(string)?.to_vec();
        server.spend(CALL + text.len() * BYTE)?;
        put(server, to, index, (string != Str::NULL).then_some(&text))?;
    }
    Ok(())
}

/// By so many first bytes, or all of them, and perhaps backwards. Gaps close, and empty strings go last.
fn buf_sort(server: &mut Server, number: usize) -> Result {
    let length = Some(truncate(server.float_argument(1))).filter(|&length| length > 0);
    let (length, backwards) =
        (length.map_or(MAX_TEXT, |n| n as usize), server.float_argument(2) != 0.0);
    let mut list = strings(server, number).to_vec();
    list.retain(|&string| string != Str::NULL);
    let key = |string: &Str| {
        let text = server.vm.string(*string).unwrap_or_default();
        server.charge(CALL + text.len().min(length) / 8);
        &text[..text.len().min(length)]
    };
    list.sort_by(|a, b| match (key(a), key(b)) {
        (a, b) if backwards || a.is_empty() || b.is_empty() => b.cmp(a),
        (a, b) => a.cmp(b),
    });
    *strings_mut(server, number) = list;
    Ok(())
}

fn buf_implode(server: &mut Server, number: usize) -> Result {
    let (glue, mut text) = (server.text_argument(1)?, Vec::new());
    server.charge(strings(server, number).len() * CALL);
    let present = strings(server, number).iter().filter(|&&string| string != Str::NULL);
    for (index, &string) in present.enumerate() {
        if text.len() < MAX_TEXT {
            text.extend(if index > 0 { glue } else { &[] }.iter().chain(server.vm.string(string)?));
        }
    }
    server.answer_text(&text)
}

fn bufstr_get(server: &mut Server, number: usize) -> Result {
    match strings(server, number).get(index_argument(server)) {
        None | Some(&Str::NULL) => server.answer(Str::NULL),
        Some(&string) => {
            let text = server.vm.string(string)?.to_vec();
            server.answer_text(&text)
        }
    }
}

fn bufstr_set(server: &mut Server, number: usize) -> Result {
    if index_argument(server) >= DARKPLACES_INDICES {
        server.note("indices that no string buffer has, ignored in", server.caller());
        return Ok(());
    }
    let text = server.text_argument(2)?.to_vec();
    put(server, number, index_argument(server), Some(&text))
}

/// At the end if the third argument is set, and otherwise in the first gap. The null string is refused.
fn bufstr_add(server: &mut Server) -> Result {
    let is_null = server.vm.argument::<Str>(1) == Str::NULL;
    let Some(number) = buffer_argument(server, 0).filter(|_| !is_null) else {
        return server.answer(-1f32);
    };
    let (text, list) = (server.text_argument(1)?.to_vec(), strings(server, number));
    let gaps = if server.float_argument(2) == 0.0 { list } else { &[] };
    server.charge(gaps.len());
    let index = gaps.iter().position(|&string| string == Str::NULL).unwrap_or(list.len());
    put(server, number, index, Some(&text))?;
    server.answer(index as f32)
}
