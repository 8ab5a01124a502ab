//! Precaching: announcing models and sounds, and loading what the server needs of a model.

use crate::host::engine_limits::{MODEL_NAME, MODELS, SOUND_NAME, SOUNDS};
use crate::host::files::{Found, Shape};
use crate::state::precache::{Asset, GUESSED_BOUNDS, MAX_PRECACHED, Precached};
use crate::{Engines, Result, Server, fault};
use pegasus_text::readable;
use pegasus_vm::{Fault, Str};
use std::sync::Arc;

/// Far above the longest that Quake's protocol can send.
const MAX_NAME_BYTES: usize = 1024;
const MAX_MODEL_BYTES: usize = 1 << 30;
/// Brush models stay in memory, where meshes leave only their bounds.
const MAX_BRUSH_BYTES: usize = 128 << 20;

pub(crate) fn precache_model(server: &mut Server, mut name: Str) -> Result {
    let text = server.vm.string(name)?.to_vec();
    server.charge(text.len());
    if !text.is_empty() && server.state.precache.model_indices.contains_key(&text) {
        return Ok(());
    }
    admit(server, Asset::Model, &text, server.state.precache.models.len())?;
    // Only a constant is sure to keep its text.
    if name.0 as usize >= server.vm.program().progs().strings.len() {
        name = server.vm.new_string(&text)?;
    }
    let (bounds, brushes) = match load_model(server, &text)? {
        Shape::Box(bounds) => (bounds, None),
        Shape::Brushes(map) => (map.world().bounds(), Some((map.into(), 0))),
        Shape::Unknown => {
            server.note("models of an unknown format, given the bounds ±16", readable(&text));
            (GUESSED_BOUNDS, None)
        }
    };
    Arc::make_mut(&mut server.state.precache).add_model(text, Precached { name, bounds, brushes });
    Ok(())
}

fn load_model(server: &mut Server, name: &[u8]) -> Result<Shape> {
    let Some(Found { bytes, place, .. }) = server.find_file(name) else {
        if !server.options.files.are_all_embedded() {
            server.note_once("models with no file, given the bounds ±16", readable(name));
        }
        if server.options.files.has_base_game() {
            server.would_stop(Engines::IdAndQuakeSpasm, &format!("no file {}", readable(name)));
        }
        let precache = Arc::make_mut(&mut server.state.precache);
        precache.absent.insert(precache.models.len());
        return Ok(Shape::Box(GUESSED_BOUNDS));
    };
    let shape =
        Shape::read(name, &bytes).map_err(|cause| Fault::new(format!("{place}: {cause}")))?;
    let precache = Arc::make_mut(&mut server.state.precache);
    precache.model_bytes += bytes.len();
    if matches!(shape, Shape::Brushes(_)) {
        precache.brush_bytes += bytes.len();
    }
    if precache.model_bytes > MAX_MODEL_BYTES || precache.brush_bytes > MAX_BRUSH_BYTES {
        let (all, brushes) = (MAX_MODEL_BYTES >> 20, MAX_BRUSH_BYTES >> 20);
        fault!("{place}: a level may load {all} MiB of models, {brushes} MiB of them .bsp");
    }
    Ok(shape)
}

pub(crate) fn precache_sound(server: &mut Server, name: Str) -> Result {
    let text = server.vm.string(name)?;
    server.charge(text.len());
    if !server.state.precache.sounds.contains_key(text) {
        let text = text.to_vec();
        admit(server, Asset::Sound, &text, server.state.precache.sounds.len())?;
        let files = &server.options.files;
        if files.has_base_game()
            && !files.contains(&format!("sound/{}", String::from_utf8_lossy(&text)))
        {
            server.note_once("sounds with no file", readable(&text));
        }
        let sounds = &mut Arc::make_mut(&mut server.state.precache).sounds;
        sounds.insert(text, sounds.len() + 1);
    }
    Ok(())
}

fn admit(server: &mut Server, asset: Asset, name: &[u8], count: usize) -> Result {
    if name.first().is_none_or(|&first| first <= b' ') {
        fault!("cannot precache \"{}\": the name is empty or starts with a space", readable(name));
    }
    if name.len() > MAX_NAME_BYTES {
        fault!("cannot precache a name of {} bytes: the limit is {MAX_NAME_BYTES}", name.len());
    }
    if count >= MAX_PRECACHED {
        fault!("cannot precache \"{}\": the limit is {MAX_PRECACHED} of a kind", readable(name));
    }
    let (of_count, count, of_name) = match asset {
        Asset::Model => (MODELS, count + 1, MODEL_NAME),
        // The engines count the null sound.
        Asset::Sound => (SOUNDS, count + 2, SOUND_NAME),
    };
    server.check_limit(of_count, count);
    server.check_limit(of_name, name.len());
    if server.state.running {
        Arc::make_mut(&mut server.state.precache).late.push((asset, name.to_vec()));
        if !server.state.may_precache {
            server
                .note("precached after the level began, which stops most engines", readable(name));
        }
    }
    Ok(())
}
