//! What an input script may do to set up a scene, and a player cannot.

use crate::host::budget::VISIT;
use crate::{Fields, Flags, Result, Server, fault};
use glam::Vec3;
use pegasus_progs::Kind;
use pegasus_text::readable;
use pegasus_vm::{Entity, Func};

impl Server {
    /// Makes an entity as a map does, from a classname, an origin and an angle. It may precache as
    /// if the level were starting.
    pub fn spawn_class(&mut self, class: &[u8], origin: Vec3, yaw: f32) -> Result<Entity> {
        let Some(function) = self.vm.program().function(class) else {
            fault!("the mod has no spawn function `{}`", readable(class));
        };
        let (entity, classname) = (self.spawn()?, self.vm.new_string(class)?);
        let fields = self.entity_mut(entity);
        (fields.classname, fields.origin, fields.angles.y) = (classname, origin, yaw);
        let outer = std::mem::replace(&mut self.state.may_precache, true);
        let spawned = self.enter(function, entity);
        self.state.may_precache = outer;
        spawned.map(|()| entity)
    }
}

/// Sets the idle monsters around a client on it, as a trigger that targets them would.
pub(crate) fn wake_monsters(server: &mut Server, client: Entity, radius: f32) -> Result {
    let activator = server.vm.program().global(b"activator");
    server.charge(server.state.edicts.len() * VISIT);
    for monster in server.state.edicts.all() {
        let fields = server.entity(monster);
        if !(server.is_live(monster)
            && fields.flags.any(Flags::MONSTER)
            && fields.health > 0.0
            && fields.enemy == Entity::WORLD
            && fields.origin.distance(server.entity(client).origin) <= radius)
        {
            continue;
        }
        match fields.on_use {
            Func::NULL => server.entity_mut(monster).enemy = client,
            function => {
                if let Some(def) = activator.filter(|def| def.kind == Kind::Entity) {
                    server.vm.set_global(def.offset, client);
                }
                server.globals_mut().other = client;
                server.enter(function, monster)?;
            }
        }
    }
    Ok(())
}

/// Tops each kind up to what id's game lets a player carry.
pub(crate) fn fill_ammo(player: &mut Fields) {
    let Fields { ammo_shells, ammo_nails, ammo_rockets, ammo_cells, .. } = player;
    for (ammo, most) in
        [(ammo_shells, 100.0), (ammo_nails, 200.0), (ammo_rockets, 100.0), (ammo_cells, 100.0)]
    {
        *ammo = ammo.max(most);
    }
    // id's game changes weapon when this is 0, and sets it right at the next shot.
    player.currentammo = player.currentammo.max(1.0);
}
