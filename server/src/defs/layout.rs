//! What the engine and a mod agree on: the first globals and fields, as `qc/defs.qc` declares them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_progs::RESERVED_GLOBALS;
use pegasus_vm::{Entity, Func, StateLayout, Str, truncate};
use std::mem::offset_of;

macro_rules! layout {
    ($(#[$doc:meta])* $name:ident { $($kind:ty: $($member:ident)+;)* }) => {
        $(#[$doc])*
        #[allow(missing_docs, reason = "each member has its QuakeC name and meaning")]
        #[derive(Clone, Copy, Debug, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(pub $member: $kind,)+)*
        }
    };
}

layout! {
    /// The globals that the engine reads and writes. QuakeC's `self` is `this`.
    #[doc(alias = "globalvars_t")]
    Globals {
        [u32; RESERVED_GLOBALS as usize]: reserved;
        Entity: this other world;
        f32: time frametime force_retouch;
        Str: mapname;
        f32: deathmatch coop teamplay serverflags;
        f32: total_secrets total_monsters found_secrets killed_monsters;
        [f32; 16]: parms;
        Vec3: v_forward v_up v_right;
        f32: trace_allsolid trace_startsolid trace_fraction;
        Vec3: trace_endpos trace_plane_normal;
        f32: trace_plane_dist;
        Entity: trace_ent;
        f32: trace_inopen trace_inwater;
        Entity: msg_entity;
        Func: main start_frame player_pre_think player_post_think client_kill client_connect;
        Func: put_client_in_server client_disconnect set_new_parms set_change_parms;
    }
}

layout! {
    /// The fields of an entity that the engine reads and writes. QuakeC's `use` is `on_use`.
    #[doc(alias = "entvars_t")]
    Fields {
        f32: modelindex;
        Vec3: absmin absmax;
        f32: ltime;
        MoveType: movetype;
        Solid: solid;
        Vec3: origin oldorigin velocity angles avelocity punchangle;
        Str: classname model;
        f32: frame skin;
        Flags: effects;
        Vec3: mins maxs size;
        Func: touch on_use think blocked;
        f32: nextthink;
        Entity: groundentity;
        f32: health frags weapon;
        Str: weaponmodel;
        f32: weaponframe currentammo ammo_shells ammo_nails ammo_rockets ammo_cells items takedamage;
        Entity: chain;
        f32: deadflag;
        Vec3: view_ofs;
        f32: button0 button1 button2 impulse fixangle;
        Vec3: v_angle;
        f32: idealpitch;
        Str: netname;
        Entity: enemy;
        Flags: flags;
        f32: colormap team max_health teleport_time armortype armorvalue;
        f32: waterlevel watertype ideal_yaw yaw_speed;
        Entity: aiment goalentity;
        Flags: spawnflags;
        Str: target targetname;
        f32: dmg_take dmg_save;
        Entity: dmg_inflictor owner;
        Vec3: movedir;
        Str: message;
        f32: sounds;
        Str: noise noise1 noise2 noise3;
    }
}

pub(crate) const STATE_LAYOUT: StateLayout = StateLayout {
    self_global: offset_of!(Globals, this) as u16 / 4,
    time_global: offset_of!(Globals, time) as u16 / 4,
    frame_field: offset_of!(Fields, frame) as u16 / 4,
    think_field: offset_of!(Fields, think) as u16 / 4,
    nextthink_field: offset_of!(Fields, nextthink) as u16 / 4,
};

impl Fields {
    /// The middle of the entity's box.
    pub fn centre(&self) -> Vec3 {
        self.origin + (self.mins + self.maxs) * 0.5
    }

    /// Where it looks from.
    pub fn eye(&self) -> Vec3 {
        self.origin + self.view_ofs
    }

    /// Its box moving from where it is to `end`.
    pub fn sweep_to(&self, end: Vec3) -> Sweep {
        Sweep { start: self.origin, end, mins: self.mins, maxs: self.maxs }
    }

    pub(crate) fn land_on(&mut self, ground: Entity) {
        self.flags.insert(Flags::ON_GROUND);
        self.groundentity = ground;
    }
}

macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $($code:ident = $value:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub f32);

        #[allow(missing_docs, reason = "each has its QuakeC name and meaning")]
        impl $name {
            $(pub const $code: Self = Self($value as f32);)*
        }
    };
}

codes! {
    /// Which physics move an entity.
    MoveType {
        NONE = 0 WALK = 3 STEP = 4 FLY = 5 TOSS = 6 PUSH = 7 NOCLIP = 8 FLY_MISSILE = 9 BOUNCE = 10
        GIB = 11
    }
}

codes! {
    /// How an entity meets others.
    Solid { NOT = 0 TRIGGER = 1 BBOX = 2 SLIDE_BOX = 3 BSP = 4 }
}

/// Bits that QuakeC keeps in a float. The constants are those of `.flags`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flags(pub f32);

#[allow(missing_docs, reason = "each has its QuakeC name and meaning")]
impl Flags {
    pub const FLY: i32 = 1;
    pub const SWIM: i32 = 2;
    pub const CLIENT: i32 = 8;
    pub const MONSTER: i32 = 32;
    pub const GOD_MODE: i32 = 64;
    pub const NO_TARGET: i32 = 128;
    pub const ITEM: i32 = 256;
    pub const ON_GROUND: i32 = 512;
    pub const PARTIAL_GROUND: i32 = 1024;
    pub const WATER_JUMP: i32 = 2048;
}

impl Flags {
    /// Whether any of `bits` is set.
    pub fn any(self, bits: i32) -> bool {
        truncate(self.0) & bits != 0
    }

    /// Sets `bits`.
    pub fn insert(&mut self, bits: i32) {
        self.0 = (truncate(self.0) | bits) as f32;
    }

    /// Clears `bits`.
    pub fn remove(&mut self, bits: i32) {
        self.0 = (truncate(self.0) & !bits) as f32;
    }
}
