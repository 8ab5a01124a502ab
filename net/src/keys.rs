//! From the keys that a client reports to the actions that changed, with those for loot taken out.

use glam::Vec3;
use pegasus_modules::Screen;
use pegasus_protocol::Move;
use pegasus_server::Action;
use pegasus_vm::Entity;

/// "Next weapon", which Quake binds to `/` and later engines also to the mouse wheel.
const LOOT_IMPULSE: u8 = 10;
/// The weapon keys take the panel's first items.
pub(crate) const ITEM_KEYS: usize = 8;

#[derive(Default)]
pub(crate) struct Keys {
    /// What has come since the last frame.
    reported: Option<Move>,
    /// What the game was last told.
    held: Move,
    /// The open corpse, while it is in reach.
    reached: Option<Entity>,
}

impl Keys {
    /// A tap between two frames still counts.
    pub(crate) fn report(&mut self, mut keys: Move) {
        if let Some(earlier) = self.reported {
            keys.attack |= earlier.attack;
            keys.jump |= earlier.jump;
            keys.impulse = if keys.impulse == 0 { earlier.impulse } else { keys.impulse };
        }
        self.reported = Some(keys);
    }

    pub(crate) fn release(&mut self) {
        self.reported = Some(Move { angles: self.held.angles, ..Move::default() });
    }

    /// `view` is where the game has the player look, which is elsewhere after a teleporter.
    pub(crate) fn actions(&mut self, view: Vec3, screen: &Screen) -> Vec<Action> {
        let Some(keys) = self.reported.take() else { return Vec::new() };
        let held = std::mem::replace(&mut self.held, keys);
        let aim = keys.angles.truncate();
        let loot = loot_request(keys.impulse, screen);
        let walked_off = self.has_walked_off(screen);
        let closes = screen.panel.is_some() && (walked_off || keys.jump && !held.jump);
        let actions = [
            (keys.wish != held.wish).then(|| Action::Move(keys.wish.map(f32::from).into())),
            (aim != held.angles.truncate() || aim != view.truncate())
                .then_some(Action::Look(aim.x, aim.y)),
            (keys.attack != held.attack).then_some(Action::Attack(keys.attack)),
            (keys.jump != held.jump).then_some(Action::Jump(keys.jump)),
            loot.or((keys.impulse != 0).then_some(Action::Impulse(keys.impulse))),
            closes.then(|| Action::Verb("close", Vec::new())),
        ];
        actions.into_iter().flatten().collect()
    }

    /// A panel that the mod opened from afar stays open.
    fn has_walked_off(&mut self, screen: &Screen) -> bool {
        let open = screen.panel.as_ref().map(|&(corpse, _)| corpse);
        let reached = open.filter(|&open| screen.in_reach().any(|corpse| corpse == open));
        std::mem::replace(&mut self.reached, reached) == open && reached.is_none()
    }
}

fn loot_request(impulse: u8, screen: &Screen) -> Option<Action> {
    let number = |corpse: Entity| corpse.0.to_string().into_bytes();
    Some(match (&screen.panel, impulse) {
        (None, LOOT_IMPULSE) => Action::Verb("open", vec![number(screen.in_reach().next()?)]),
        (&Some((corpse, _)), LOOT_IMPULSE) => Action::Verb("takeall", vec![number(corpse)]),
        (Some((corpse, items)), key) if (1..=ITEM_KEYS).contains(&key.into()) => {
            let item = items.get(usize::from(key) - 1)?;
            Action::Verb("take", vec![item.clone().into_bytes(), number(*corpse)])
        }
        _ => return None,
    })
}
