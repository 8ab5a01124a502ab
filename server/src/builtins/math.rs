//! Angles, chance and arithmetic.

use crate::defs::math::whole_degrees;
use crate::{Axes, Builtin, Result, Server, angle_vectors};
use glam::Vec3;
use pegasus_vm::truncate;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(1, "makevectors", makevectors),
    Builtin::new(7, "random", random),
    Builtin::new(13, "vectoyaw", |server| server.answer(yaw(server.vector_argument(0)))),
    Builtin::new(51, "vectoangles", vectoangles),
    Builtin::new(60, "sin", |server| in_double(server, |x, _| libm::sin(x))),
    Builtin::new(61, "cos", |server| in_double(server, |x, _| libm::cos(x))),
    Builtin::new(62, "sqrt", |server| in_double(server, |x, _| x.sqrt())),
    Builtin::new(94, "min", |server| extreme(server, |a, b| if b < a { b } else { a })),
    Builtin::new(95, "max", |server| extreme(server, |a, b| if b > a { b } else { a })),
    Builtin::new(96, "bound", bound),
    Builtin::new(97, "pow", |server| in_double(server, libm::pow)),
    Builtin::new(471, "asin", |server| in_double(server, |x, _| libm::asin(x))),
    Builtin::new(472, "acos", |server| in_double(server, |x, _| libm::acos(x))),
    Builtin::new(473, "atan", |server| in_double(server, |x, _| libm::atan(x))),
    Builtin::new(474, "atan2", |server| in_double(server, libm::atan2)),
    Builtin::new(475, "tan", |server| in_double(server, |x, _| libm::tan(x))),
    Builtin::new(91, "randomvec", randomvec),
    Builtin::new(102, "anglemod", |server| {
        server.answer(server.float_argument(0).rem_euclid(360.0))
    }),
    Builtin::new(218, "bitshift", bitshift),
    Builtin::new(245, "mod", modulo),
    Builtin::new(432, "vectorvectors", vectorvectors),
    Builtin::new(532, "log", log),
];

/// Engines call C's functions, which work in double precision. `libm`'s round alike on every system.
fn in_double(server: &mut Server, function: fn(f64, f64) -> f64) -> Result {
    let [x, y] = [0, 1].map(|index| server.float_argument(index).into());
    server.answer(function(x, y) as f32)
}

fn extreme(server: &mut Server, pick: fn(f32, f32) -> f32) -> Result {
    let others = (1..server.vm.argument_count()).map(|index| server.float_argument(index));
    server.answer(others.fold(server.float_argument(0), pick))
}

/// As in DarkPlaces, a NaN becomes the lower bound.
fn bound(server: &mut Server) -> Result {
    let [low, value, high] = [0, 1, 2].map(|index| server.float_argument(index));
    server.answer(match value {
        _ if value >= low && value < high => value,
        _ if value >= low => high,
        _ => low,
    })
}

fn makevectors(server: &mut Server) -> Result {
    let Axes { forward, right, up } = angle_vectors(server.vector_argument(0));
    let globals = server.globals_mut();
    (globals.v_forward, globals.v_right, globals.v_up) = (forward, right, up);
    Ok(())
}

fn random(server: &mut Server) -> Result {
    let draw = server.state.random.draw();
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

/// A point in the unit ball.
fn randomvec(server: &mut Server) -> Result {
    loop {
        let point =
            Vec3::from([(); 3].map(|()| server.state.random.draw() as f32 / 32767.0 * 2.0 - 1.0));
        if point.length_squared() <= 1.0 {
            return server.answer(point);
        }
    }
}

/// To the left, or for a negative count to the right. The sign of the number is dropped.
fn bitshift(server: &mut Server) -> Result {
    let [number, count] = [0, 1].map(|index| truncate(server.float_argument(index)));
    let shift = if count < 0 { i32::wrapping_shr } else { i32::wrapping_shl };
    server.answer(shift(number.wrapping_abs(), count.unsigned_abs()) as f32)
}

/// It has the sign of the first argument, and is 0 for a divisor of 0.
fn modulo(server: &mut Server) -> Result {
    let [number, divisor] = [0, 1].map(|index| server.float_argument(index));
    server.answer(if divisor == 0.0 {
        0.0
    } else {
        number - divisor * truncate(number / divisor) as f32
    })
}

/// The natural logarithm, unless a second argument gives the base.
fn log(server: &mut Server) -> Result {
    match server.vm.argument_count() {
        2.. => in_double(server, |number, base| libm::log(number) / libm::log(base)),
        _ => in_double(server, |number, _| libm::log(number)),
    }
}

/// Like `makevectors`, from a direction and with no roll.
fn vectorvectors(server: &mut Server) -> Result {
    let forward = server.vector_argument(0).normalize_or_zero();
    let right = forward.cross(Vec3::Z).try_normalize().unwrap_or(Vec3::NEG_Y);
    let globals = server.globals_mut();
    (globals.v_forward, globals.v_right, globals.v_up) = (forward, right, right.cross(forward));
    Ok(())
}
