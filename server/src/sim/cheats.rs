//! Cheats: a player's, such as `god` and `give`, and those by which an input script sets up a scene.

use super::client_commands::reply;
use crate::host::budget::VISIT;
use crate::{Fields, Flags, MoveType, Result, Server, fault};
use glam::Vec3;
use pegasus_progs::Kind;
use pegasus_text::{cvar_number, leading_integer, leading_number, readable};
use pegasus_vm::{Entity, Func, truncate};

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

/// Runs a player's cheat, and says whether the command was one. Without a value, a mode is toggled.
#[doc(alias = "Host_God_f", alias = "Host_Noclip_f", alias = "Host_SetPos_f")]
pub(super) fn cheat(server: &mut Server, client: Entity, verb: &[u8], arguments: &[&[u8]]) -> bool {
    let fields = server.entity_mut(client);
    let turns_on =
        |is_on: bool| arguments.first().map_or(!is_on, |value| cvar_number(value) != 0.0);
    let word = |at: usize| arguments.get(at).copied().unwrap_or_default();
    let vector =
        |at: usize| Vec3::from([0, 1, 2].map(|part| leading_number(word(at + part)) as f32));
    let switched = match (verb, arguments.len()) {
        (b"god" | b"notarget", 0 | 1) => {
            let (name, bit) = if verb == b"god" {
                ("godmode", Flags::GOD_MODE)
            } else {
                ("notarget", Flags::NO_TARGET)
            };
            let is_on = turns_on(fields.flags.any(bit));
            let change = if is_on { Flags::insert } else { Flags::remove };
            change(&mut fields.flags, bit);
            Some((name, is_on))
        }
        (b"noclip" | b"fly", 0 | 1) => {
            let (name, mode) = if verb == b"fly" {
                ("flymode", MoveType::FLY)
            } else {
                ("noclip", MoveType::NOCLIP)
            };
            let is_on = turns_on(fields.movetype == mode);
            fields.movetype = if is_on { mode } else { MoveType::WALK };
            Some((name, is_on))
        }
        (b"setpos", count @ (3 | 6)) => {
            let before = std::mem::replace(&mut fields.movetype, MoveType::NOCLIP);
            (fields.velocity, fields.origin) = (Vec3::ZERO, vector(0));
            if count == 6 {
                (fields.angles, fields.fixangle) = (vector(3), 1.0);
            }
            server.link(client);
            (before != MoveType::NOCLIP).then_some(("noclip", true))
        }
        (b"give", _) => {
            give(fields, word(0), leading_integer(word(1)));
            None
        }
        _ => return false,
    };
    if let Some((name, is_on)) = switched {
        reply(server, client, format!("{name} {}\n", if is_on { "ON" } else { "OFF" }));
    }
    true
}

/// The first letter of `what` is a weapon's key, or that of health, armour or a kind of ammunition.
#[doc(alias = "Host_Give_f")]
fn give(player: &mut Fields, what: &[u8], amount: i32) {
    // Bits of `.items`. The weapons' come first, in the order of their keys.
    const GREEN_ARMOUR: i32 = 1 << 13;
    const ANY_ARMOUR: i32 = 7 * GREEN_ARMOUR;
    let (items, value) = (truncate(player.items), amount as f32);
    match what.first() {
        Some(key @ b'2'..=b'9') => player.items = (items | 1 << (key - b'2')) as f32,
        Some(b's') => player.ammo_shells = value,
        Some(b'n') => player.ammo_nails = value,
        Some(b'r') => player.ammo_rockets = value,
        Some(b'c') => player.ammo_cells = value,
        Some(b'h') => player.health = value,
        Some(b'a') if amount >= 0 => {
            let grade = usize::from(amount > 100) + usize::from(amount > 150);
            (player.armortype, player.armorvalue) = ([0.3, 0.6, 0.8][grade], value);
            player.items = (items & !ANY_ARMOUR | GREEN_ARMOUR << grade) as f32;
        }
        _ => {}
    }
    player.currentammo = match truncate(player.weapon) {
        1 | 2 => player.ammo_shells,
        4 | 8 => player.ammo_nails,
        16 | 32 => player.ammo_rockets,
        64 => player.ammo_cells,
        _ => player.currentammo,
    };
}
