//! Skeletons, for a game whose models have no bones: `skel_create` always fails, and the others
//! answer as they do in any engine for a skeleton that does not exist.

use crate::{Builtin, Result, Server};
use glam::Vec3;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(263, "skel_create", none),
    Builtin::new(264, "skel_build", none),
    Builtin::new(265, "skel_get_numbones", none),
    Builtin::new(266, "skel_get_bonename", none),
    Builtin::new(267, "skel_get_boneparent", none),
    Builtin::new(268, "skel_find_bone", none),
    Builtin::new(269, "skel_get_bonerel", untransformed),
    Builtin::new(270, "skel_get_boneabs", untransformed),
    Builtin::new(271, "skel_set_bone", none),
    Builtin::new(275, "skel_delete", none),
];

/// Zero, the null string and the zero vector are all the same bits.
fn none(server: &mut Server) -> Result {
    server.answer(Vec3::ZERO)
}

fn untransformed(server: &mut Server) -> Result {
    let globals = server.globals_mut();
    (globals.v_forward, globals.v_right, globals.v_up) = (Vec3::X, Vec3::NEG_Y, Vec3::Z);
    none(server)
}
