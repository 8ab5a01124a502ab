//! Angles and chance.

use crate::math::whole_degrees;
use crate::{Axes, Builtin, Result, Server, angle_vectors};
use glam::Vec3;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(1, "makevectors", makevectors),
    Builtin::new(7, "random", random),
    Builtin::new(13, "vectoyaw", |server| server.answer(yaw(server.vector_argument(0)))),
    Builtin::new(51, "vectoangles", vectoangles),
];

fn makevectors(server: &mut Server) -> Result {
    let Axes { forward, right, up } = angle_vectors(server.vector_argument(0));
    let globals = server.globals_mut();
    (globals.v_forward, globals.v_right, globals.v_up) = (forward, right, up);
    Ok(())
}

fn random(server: &mut Server) -> Result {
    let draw = server.random.draw();
    server.answer(draw as f32 / 32767.0)
}

fn is_upright(direction: Vec3) -> bool {
    direction.x == 0.0 && direction.y == 0.0
}

fn yaw(direction: Vec3) -> f32 {
    if is_upright(direction) { 0.0 } else { whole_degrees(direction.y, direction.x) }
}

fn vectoangles(server: &mut Server) -> Result {
    let direction = server.vector_argument(0);
    let pitch = match direction.z {
        rise if !is_upright(direction) => whole_degrees(rise, direction.truncate().length()),
        rise if rise > 0.0 => 90.0,
        _ => 270.0,
    };
    server.answer(Vec3::new(pitch, yaw(direction), 0.0))
}
