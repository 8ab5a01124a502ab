//! DP_TE_STANDARDEFFECTBUILTINS: id's temporary entities, each in one call instead of several `Write*`.

use crate::{Builtin, Destination, Message, Result, Server};
use pegasus_protocol::Write;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(418, "te_gunshot", at_point::<2>),
    Builtin::new(419, "te_spike", at_point::<0>),
    Builtin::new(420, "te_superspike", at_point::<1>),
    Builtin::new(421, "te_explosion", at_point::<3>),
    Builtin::new(422, "te_tarexplosion", at_point::<4>),
    Builtin::new(423, "te_wizspike", at_point::<7>),
    Builtin::new(424, "te_knightspike", at_point::<8>),
    Builtin::new(425, "te_lavasplash", at_point::<10>),
    Builtin::new(426, "te_teleport", at_point::<11>),
    Builtin::new(428, "te_lightning1", beam::<5>),
    Builtin::new(429, "te_lightning2", beam::<6>),
    Builtin::new(430, "te_lightning3", beam::<9>),
    Builtin::new(431, "te_beam", beam::<13>),
    Builtin::new(405, "te_blood", te_blood),
];

const SVC_TEMP_ENTITY: i32 = 23;
/// The particles that id's game bleeds.
const BLOOD_COLOUR: f32 = 73.0;

fn coordinates(server: &Server, argument: usize) -> [Write; 3] {
    server.vector_argument(argument).to_array().map(Write::Coord)
}

fn broadcast(server: &mut Server, kind: i32, rest: impl IntoIterator<Item = Write>) -> Result {
    for write in [Write::Byte(SVC_TEMP_ENTITY), Write::Byte(kind)].into_iter().chain(rest) {
        server.send(Destination::Broadcast, Message::Write(write));
    }
    Ok(())
}

/// `KIND` is the number of the `TE_` constant.
fn at_point<const KIND: i32>(server: &mut Server) -> Result {
    broadcast(server, KIND, coordinates(server, 0))
}

fn beam<const KIND: i32>(server: &mut Server) -> Result {
    let owner = Write::Entity(server.entity_argument(0)?.0);
    let ends = coordinates(server, 1).into_iter().chain(coordinates(server, 2));
    broadcast(server, KIND, std::iter::once(owner).chain(ends))
}

fn te_blood(server: &mut Server) -> Result {
    let (origin, direction) = (server.vector_argument(0), server.vector_argument(1));
    let (colour, count) = (BLOOD_COLOUR, server.float_argument(2));
    server.send(Destination::Broadcast, Message::Particle { origin, direction, colour, count });
    Ok(())
}
