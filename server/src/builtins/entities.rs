//! Making, placing and finding entities.

use crate::host::budget::VISIT;
use crate::host::engine_limits::STATICS;
use crate::sim::engine_checks::check_model_is_precached;
use crate::sim::precache;
use crate::{Builtin, Destination, Engines, Fields, Flags, Message, Result, Server, Solid, fault};
use glam::Vec3;
use pegasus_bsp::Bounds;
use pegasus_text::readable;
use pegasus_vm::{Entity, Str, truncate};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(2, "setorigin", setorigin),
    Builtin::new(3, "setmodel", setmodel),
    Builtin::new(4, "setsize", setsize),
    Builtin::new(14, "spawn", |server| server.spawn().and_then(|entity| server.answer(entity))),
    Builtin::new(15, "remove", |server| server.remove(server.entity_argument(0)?)),
    Builtin::new(18, "find", find),
    Builtin::new(19, "precache_sound", precache_sound),
    Builtin::new(20, "precache_model", precache_model),
    Builtin::new(22, "findradius", findradius),
    Builtin::new(47, "nextent", nextent),
    Builtin::new(68, "precache_file", return_name),
    Builtin::new(69, "makestatic", makestatic),
    Builtin::new(75, "precache_model2", precache_model),
    Builtin::new(76, "precache_sound2", precache_sound),
    Builtin::new(77, "precache_file2", return_name),
    Builtin::new(98, "findfloat", findfloat),
    Builtin::new(400, "copyentity", copyentity),
    Builtin::new(402, "findchain", findchain),
    Builtin::new(403, "findchainfloat", findchainfloat),
    Builtin::new(449, "findflags", |server| {
        let after = server.entity_argument(0)?;
        let found = server.state.edicts.live_after(after).find(has_flags(server, 1)?);
        answer_search(server, after, found)
    }),
    Builtin::new(450, "findchainflags", |server| {
        let found = server.state.edicts.live_after(Entity::WORLD).filter(has_flags(server, 0)?);
        let found = found.collect();
        answer_chain(server, found)
    }),
];

fn return_name(server: &mut Server) -> Result {
    server.answer(server.vm.argument::<Str>(0))
}

/// The engines refuse even a name that they have already.
fn check_not_late(server: &mut Server) {
    if server.state.running && !server.state.may_precache {
        server.would_stop(Engines::IdAndQuakeSpasm, "a precache after the level began");
    }
}

fn precache_sound(server: &mut Server) -> Result {
    check_not_late(server);
    precache::precache_sound(server, server.vm.argument(0))?;
    return_name(server)
}

fn precache_model(server: &mut Server) -> Result {
    check_not_late(server);
    precache::precache_model(server, server.vm.argument(0))?;
    return_name(server)
}

fn setorigin(server: &mut Server) -> Result {
    let entity = server.entity_argument(0)?;
    server.entity_mut(entity).origin = server.vector_argument(1);
    server.link(entity);
    Ok(())
}

fn resize(server: &mut Server, entity: Entity, Bounds { mins, maxs }: Bounds) -> Result {
    if mins.cmpgt(maxs).any() {
        fault!("{} was given mins {mins} above its maxs {maxs}", server.describe(entity));
    }
    let fields = server.entity_mut(entity);
    (fields.mins, fields.maxs, fields.size) = (mins, maxs, maxs - mins);
    server.link(entity);
    Ok(())
}

fn setsize(server: &mut Server) -> Result {
    let bounds = Bounds { mins: server.vector_argument(1), maxs: server.vector_argument(2) };
    resize(server, server.entity_argument(0)?, bounds)
}

fn setmodel(server: &mut Server) -> Result {
    let (entity, name) = (server.entity_argument(0)?, server.string_argument(1)?);
    let Some(&index) = server.state.precache.model_indices.get(name) else {
        fault!("setmodel: \"{}\" was not precached", readable(name));
    };
    let model = &server.state.precache.models[index];
    let (name, bounds) = (model.name, model.bounds);
    let fields = server.entity_mut(entity);
    (fields.model, fields.modelindex) = (name, index as f32);
    resize(server, entity, bounds)
}

fn makestatic(server: &mut Server) -> Result {
    let entity = server.entity_argument(0)?;
    check_model_is_precached(server, server.entity(entity).model);
    server.state.statics += 1;
    server.check_limit(STATICS, server.state.statics);
    let &Fields { model, frame, skin, origin, angles, .. } = server.entity(entity);
    let model = server.vm.string(model).unwrap_or_default().to_vec();
    server.send(Destination::Init, Message::Static { entity, model, frame, skin, origin, angles });
    server.remove(entity)
}

fn nextent(server: &mut Server) -> Result {
    let after = server.entity_argument(0)?;
    let next = server.state.edicts.live_after(after).next();
    server
        .charge(next.map_or(server.state.edicts.len(), |next| next.0 as usize) - after.0 as usize);
    server.answer(next.unwrap_or(Entity::WORLD))
}

/// Tests entities for the string that follows the field at argument `first`.
fn has_string(server: &Server, first: usize) -> Result<impl Fn(&Entity) -> bool> {
    let (field, wanted) = (server.field_argument(first, 1)?, server.string_argument(first + 1)?);
    Ok(move |&entity: &Entity| match server.vm.field(entity, field) {
        Str::NULL => wanted.is_empty(),
        string => server.vm.string(string).is_ok_and(|text| text == wanted),
    })
}

/// The same for a float, or for an entity or a function passed as one.
fn has_float(server: &Server, first: usize) -> Result<impl Fn(&Entity) -> bool> {
    let (field, wanted) = (server.field_argument(first, 1)?, server.float_argument(first + 1));
    Ok(move |&entity: &Entity| server.vm.field::<f32>(entity, field) == wanted)
}

/// The same for any of some bits.
fn has_flags(server: &Server, first: usize) -> Result<impl Fn(&Entity) -> bool> {
    let (field, bits) =
        (server.field_argument(first, 1)?, truncate(server.float_argument(first + 1)));
    Ok(move |&entity: &Entity| server.vm.field::<Flags>(entity, field).any(bits))
}

fn find(server: &mut Server) -> Result {
    let after = server.entity_argument(0)?;
    let found = server.state.edicts.live_after(after).find(has_string(server, 1)?);
    answer_search(server, after, found)
}

fn count_search(server: &mut Server, entities: usize) -> Result {
    server.state.counters.searched += entities as u64;
    server.spend(entities * VISIT)
}

fn answer_search(server: &mut Server, after: Entity, found: Option<Entity>) -> Result {
    let last = found.map_or(server.state.edicts.len() as u32 - 1, |found| found.0);
    count_search(server, (last - after.0) as usize)?;
    server.answer(found.unwrap_or(Entity::WORLD))
}

fn findfloat(server: &mut Server) -> Result {
    let after = server.entity_argument(0)?;
    let found = server.state.edicts.live_after(after).find(has_float(server, 1)?);
    answer_search(server, after, found)
}

fn findchain(server: &mut Server) -> Result {
    let found =
        server.state.edicts.live_after(Entity::WORLD).filter(has_string(server, 0)?).collect();
    answer_chain(server, found)
}

fn findchainfloat(server: &mut Server) -> Result {
    let found =
        server.state.edicts.live_after(Entity::WORLD).filter(has_float(server, 0)?).collect();
    answer_chain(server, found)
}

/// Links entities, the last first, by `.chain` or by the field that a third argument names.
fn answer_chain(server: &mut Server, entities: Vec<Entity>) -> Result {
    let field = match server.vm.argument_count() {
        ..=2 => (std::mem::offset_of!(Fields, chain) / 4) as u16,
        _ => server.field_argument(2, 1)?,
    };
    count_search(server, server.state.edicts.len() - 1)?;
    let mut head = Entity::WORLD;
    for entity in entities {
        server.vm.set_field(entity, field, std::mem::replace(&mut head, entity));
    }
    server.answer(head)
}

/// With one argument, the copy is a new entity.
fn copyentity(server: &mut Server) -> Result {
    let from = server.entity_argument(0)?;
    let to =
        if server.vm.argument_count() > 1 { server.entity_argument(1) } else { server.spawn() }?;
    if from == Entity::WORLD || to == Entity::WORLD || !server.is_live(from) || !server.is_live(to)
    {
        server.note("copies to or from the world or a removed entity, ignored in", server.caller());
        return Ok(());
    }
    let words = server.vm.entity_words(from).to_vec();
    server.charge(words.len());
    server.vm.entity_words_mut(to).copy_from_slice(&words);
    server.link(to);
    server.answer(to)
}

/// The engine subtracts in double precision, and gives up on the first axis that is too far.
fn is_beyond(fields: &Fields, centre: Vec3, radius: f32) -> bool {
    let middle = fields.origin.as_dvec3() + (fields.mins + fields.maxs).as_dvec3() * 0.5;
    let gap = (centre.as_dvec3() - middle).as_vec3();
    let (squares, most) = (gap * gap, radius * radius);
    squares.x > most || squares.x + squares.y > most || squares.x + squares.y + squares.z > most
}

fn findradius(server: &mut Server) -> Result {
    let (centre, radius) = (server.vector_argument(0), server.float_argument(1));
    let mut chain = Entity::WORLD;
    count_search(server, server.state.edicts.len())?;
    for entity in server.state.edicts.all().skip(1) {
        let fields = server.entity(entity);
        if fields.solid == Solid::NOT || !server.is_live(entity) {
            continue;
        }
        if !is_beyond(fields, centre, radius) {
            server.entity_mut(entity).chain = std::mem::replace(&mut chain, entity);
        }
    }
    server.answer(chain)
}
