//! Setting up a fight from an input script.

use crate::work::VISIT;
use crate::{Flags, Result, Server, fault};
use glam::Vec3;
use pegasus_progs::Kind;
use pegasus_text::readable;
use pegasus_vm::{Entity, Func};

impl Server {
    /// Makes an entity as a map does, from a classname, an origin and an angle.
    pub(crate) fn spawn_class(&mut self, class: &[u8], origin: Vec3, yaw: f32) -> Result {
        let Some(function) = self.vm.program().function(class) else {
            fault!("the mod has no spawn function `{}`", readable(class));
        };
        let (entity, classname) = (self.spawn()?, self.vm.new_string(class)?);
        let fields = self.entity_mut(entity);
        (fields.classname, fields.origin, fields.angles.y) = (classname, origin, yaw);
        self.enter(function, entity)
    }

    /// Sets the idle monsters around a client on it, as a trigger that targets them would.
    pub(crate) fn wake_monsters(&mut self, client: Entity, radius: f32) -> Result {
        let activator = self.vm.program().global(b"activator");
        self.charge(self.world.slots.len() * VISIT);
        for monster in self.all_slots() {
            let fields = self.entity(monster);
            if !(self.is_live(monster)
                && fields.flags.any(Flags::MONSTER)
                && fields.health > 0.0
                && fields.enemy == Entity::WORLD
                && fields.origin.distance(self.entity(client).origin) <= radius)
            {
                continue;
            }
            match fields.on_use {
                Func::NULL => self.entity_mut(monster).enemy = client,
                function => {
                    if let Some(def) = activator.filter(|def| def.kind == Kind::Entity) {
                        self.vm.set_global(def.offset, client);
                    }
                    self.globals_mut().other = client;
                    self.enter(function, monster)?;
                }
            }
        }
        Ok(())
    }
}
