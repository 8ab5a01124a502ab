//! What the engine keeps about the players.

use glam::Vec3;
use pegasus_bsp::LeafSet;
use pegasus_vm::{Entity, Func, Str};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A slot, which may be empty.
#[doc(alias = "client_t")]
#[derive(Clone, Debug, Default)]
pub(crate) struct Client {
    pub(crate) connected: bool,
    /// One string for the slot's whole life, so copies of `.netname` follow a change of name.
    pub(crate) name: Str,
    /// What it carries from level to level.
    pub(crate) parms: [f32; 16],
    /// Its shirt in the high four bits, and in the low four its trousers, which decide its team.
    pub(crate) colours: u8,
    /// Whether it came over a network, and so may not cheat.
    pub(crate) is_remote: bool,
    pub(crate) input: Input,
    /// Whether `spawnclient` made it, so that the mod sets its fields in place of input.
    pub(crate) is_bot: bool,
    /// What `forceinfokey` has set.
    pub(crate) info: Arc<FxHashMap<Vec<u8>, Vec<u8>>>,
    /// The `.weaponmodel` that was last looked up among the precached models.
    pub(crate) checked_weapon: Str,
}

/// What a player holds down.
#[doc(alias = "usercmd_t")]
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Input {
    pub(crate) wish: Vec3,
    pub(crate) look: Vec3,
    pub(crate) attack: bool,
    pub(crate) jump: bool,
    pub(crate) impulse: u8,
}

/// The one client that `checkclient` lets monsters notice at present. Clients take turns of 0.1 s.
#[derive(Clone, Default)]
pub(crate) struct CheckClient {
    /// With the leaves that it could see when its turn began.
    pub(crate) client: Option<(Entity, LeafSet)>,
    pub(crate) since: f64,
}

/// What the extensions that a mod has asked for add to a client's entity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClientFields {
    /// The offset of `.movement`, which holds the movement keys.
    pub(crate) movement: Option<u16>,
    /// The offset of `.clientcolors`.
    pub(crate) colours: Option<u16>,
    /// Whether writing `.netname` renames the client.
    pub(crate) follows_netname: bool,
    /// `SV_PlayerPhysics`, which replaces the engine's.
    pub(crate) physics: Option<Func>,
}
