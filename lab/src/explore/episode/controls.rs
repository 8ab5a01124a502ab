//! From what a player means to do to the keys that do it.

use glam::{Vec2, Vec3};
use pegasus_server::{Action, Fields, Flags};

/// The most that a client asks for along one axis.
pub(super) const FULL_SPEED: f32 = 400.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Intent {
    /// The velocity wished for, in the level's space.
    pub(super) wish: Vec3,
    pub(super) jump: bool,
    /// A direction that the player must face, whatever there is to shoot.
    pub(super) facing: Option<Vec3>,
}

impl Intent {
    pub(super) fn along(wish: Vec3) -> Self {
        Self { wish, ..Self::default() }
    }

    /// Heads for a place, against any drift to the side.
    pub(super) fn towards(player: &Fields, place: Vec3) -> Self {
        let gap = place - player.origin;
        if is_swimming(player) {
            return Self::along(gap.normalize_or_zero() * FULL_SPEED);
        }
        let (heading, velocity) = (gap.truncate().normalize_or_zero(), player.velocity.truncate());
        if !is_grounded(player) {
            return Self::in_air(player, heading * FULL_SPEED);
        }
        let drift = velocity - heading * velocity.dot(heading);
        Self::along((heading * FULL_SPEED - drift).normalize_or_zero().extend(0.0) * FULL_SPEED)
    }

    /// Steers a fall or a jump so as to come down on a place.
    pub(super) fn landing_on(player: &Fields, place: Vec3, gravity: f32) -> Self {
        let (gap, rising) = (place - player.origin, player.velocity.z);
        let seconds =
            (rising + (rising * rising - 2.0 * gravity * gap.z).max(0.0).sqrt()) / gravity;
        Self::in_air(player, gap.truncate() / seconds.max(0.05))
    }

    /// In the air a player can turn and brake, but hardly gain speed.
    fn in_air(player: &Fields, wanted: Vec2) -> Self {
        let velocity = player.velocity.truncate();
        let change = wanted.clamp_length_max(velocity.length().max(60.0)) - velocity;
        Self::along((change * 3.0).clamp_length_max(FULL_SPEED).extend(0.0))
    }

    pub(super) fn braking(player: &Fields) -> Self {
        let is_fast = player.velocity.truncate().length() > 80.0;
        Self::along(if is_fast { -player.velocity.with_z(0.0) } else { Vec3::ZERO })
    }
}

/// By libm, whose results are the same on every system.
pub(super) fn heading(degrees: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(degrees.to_radians());
    Vec2::new(cosine, sine)
}

pub(super) fn is_grounded(player: &Fields) -> bool {
    player.flags.any(Flags::ON_GROUND)
}

pub(super) fn is_swimming(player: &Fields) -> bool {
    player.waterlevel >= 2.0
}

pub(super) fn has_footing(player: &Fields) -> bool {
    is_grounded(player) || is_swimming(player)
}

/// What a player holds down. Only changes go into the script, and values are rounded to keep it short.
#[derive(Default)]
pub(super) struct Controls {
    held: [Option<Action>; 3],
}

impl Controls {
    /// Moves as intended while looking along `aim` and firing, if there is one.
    pub(super) fn press(
        &mut self,
        player: &Fields,
        intent: Intent,
        aim: Option<Vec3>,
        mut send: impl FnMut(Action),
    ) {
        let rounded = |value: f32, unit: f32| (value / unit).round() * unit + 0.0;
        let view = intent.facing.or(aim).unwrap_or(intent.wish.with_z(0.0));
        let before = player.v_angle.truncate();
        let mut look = before;
        if view.is_finite() && view != Vec3::ZERO {
            let angles =
                [-libm::atan2f(view.z, view.truncate().length()), libm::atan2f(view.y, view.x)];
            look = Vec2::from(angles.map(|angle| rounded(angle.to_degrees(), 0.5)));
            look.x = look.x.clamp(-89.0, 89.0);
        }
        if look.distance(before) > if aim.is_some() { 0.0 } else { 2.0 } {
            send(Action::Look(look.x, look.y));
        } else {
            look = before;
        }
        let ahead = heading(look.y);
        let flat = intent.wish.truncate();
        let mut wish = Vec3::new(flat.dot(ahead), -flat.dot(ahead.perp()), 0.0);
        if is_swimming(player) {
            // A swimmer's forward is where it looks.
            let Vec2 { x: level, y: down } = heading(look.x);
            wish.x = (wish.x / level.max(0.1)).clamp(-FULL_SPEED, FULL_SPEED);
            wish.z = (intent.wish.z + wish.x * down).clamp(-FULL_SPEED, FULL_SPEED);
        }
        let wish = wish.map(|speed| if speed.is_finite() { rounded(speed, 40.0) } else { 0.0 });
        let fires = aim.is_some() && intent.facing.is_none();
        let actions = [Action::Move(wish), Action::Attack(fires), Action::Jump(intent.jump)];
        for (held, action) in self.held.iter_mut().zip(actions) {
            if held.as_ref() != Some(&action) {
                send(held.insert(action).clone());
            }
        }
    }
}
