//! The extensions by which a mod reads and writes a client's record through its fields. Each works
//! only once the mod has asked `checkextension` for it, as old mods use these names for other things.

use super::client_commands::set_colours;
use super::physics::client_think::client_think;
use crate::{Phase, Result, Server};
use glam::Vec3;
use pegasus_progs::Kind;
use pegasus_vm::{Entity, truncate};

/// Turns on the extension of this name, in capitals, if it is one of these.
pub(crate) fn enable(server: &mut Server, extension: &[u8]) {
    let (program, fields) = (server.vm.program(), &mut server.state.client_fields);
    let offset = |name: &[u8], kind| {
        program.field(name).filter(|def| def.kind == kind).map(|def| def.offset)
    };
    match extension {
        b"DP_SV_CLIENTNAME" => fields.follows_netname = true,
        b"DP_SV_CLIENTCOLORS" => fields.colours = offset(b"clientcolors", Kind::Float),
        b"DP_SV_BOTCLIENT" => fields.movement = offset(b"movement", Kind::Vector),
        b"DP_SV_PLAYERPHYSICS" => {
            fields.movement = offset(b"movement", Kind::Vector);
            fields.physics = program.function(b"SV_PlayerPhysics");
        }
        _ => {}
    }
}

/// Turns the movement keys into a velocity, by the mod's physics or the engine's. A bot has no
/// `keys`, and moves by its `.movement`.
pub(super) fn steer(server: &mut Server, client: Entity, keys: Option<Vec3>) -> Result {
    if server.state.paused {
        return Ok(());
    }
    let fields = server.state.client_fields;
    let wish = match (keys, fields.movement) {
        (Some(keys), Some(movement)) => {
            server.vm.set_field(client, movement, keys);
            keys
        }
        (None, Some(movement)) => server.vm.field(client, movement),
        (keys, None) => keys.unwrap_or_default(),
    };
    server.phase(Phase::Steering, client, |server| match fields.physics {
        Some(physics) => server.enter(physics, client),
        None => client_think(server, client, wish),
    })
}

/// Copies the record's colours to `.clientcolors`.
pub(super) fn show_colours(server: &mut Server, client: Entity) {
    if let Some(field) = server.state.client_fields.colours {
        server.vm.set_field(client, field, f32::from(server.client(client).colours));
    }
}

/// Takes into a client's record what the mod has written to its fields in this frame.
pub(super) fn read_back(server: &mut Server, client: Entity) -> Result {
    let fields = server.state.client_fields;
    let colours = fields.colours.map(|field| truncate(server.vm.field(client, field)) as u8);
    if let Some(colours) = colours.filter(|&colours| colours != server.client(client).colours) {
        set_colours(server, client, colours);
    }
    let netname = server.entity(client).netname;
    if fields.follows_netname && netname != server.client(client).name {
        let name = server.vm.string(netname)?.to_vec();
        server.rename(client, &name)?;
        server.entity_mut(client).netname = server.client(client).name;
    }
    Ok(())
}
