//! The extensions that turn numbers and names into entities and functions, and back.

use crate::{Builtin, Result, Server, fault};
use pegasus_text::readable;
use pegasus_vm::{Entity, truncate};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(353, "wasfreed", |server| {
        server.answer(f32::from(!server.is_live(server.entity_argument(0)?)))
    }),
    Builtin::new(459, "edict_num", |server| {
        let entity = Entity(truncate(server.float_argument(0)) as u32);
        server.answer(server.vm.check_entity(entity).unwrap_or(Entity::WORLD))
    }),
    Builtin::new(512, "num_for_edict", |server| server.answer(server.entity_argument(0)?.0 as f32)),
    Builtin::new(605, "callfunction", callfunction),
    Builtin::new(607, "isfunction", |server| {
        server.answer(f32::from(server.vm.program().function(server.string_argument(0)?).is_some()))
    }),
];

/// The last argument is the function's name, and those before it are passed on.
fn callfunction(server: &mut Server) -> Result {
    let name = server.string_argument(server.vm.argument_count().saturating_sub(1))?;
    match server.vm.program().function(name) {
        Some(function) => server.call(function),
        None => fault!("callfunction: the mod has no function `{}`", readable(name)),
    }
}
