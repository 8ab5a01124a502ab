//! Gets the modules' state from a server, making it at first use, and looks up their clients.

use pegasus_progs::Kind;
use pegasus_server::Server;
use pegasus_vm::Entity;

use crate::Slot;
use crate::bindings::state::{Bar, Client, ModFields, Modules, State};
use crate::status_bar::Line;

/// The state, made at its first use, with its clock brought up to the server's.
pub(crate) fn state_mut(server: &mut Server) -> &mut State {
    let time = server.time();
    if server.extension::<Modules>().state.is_none() {
        let state = first_state(server);
        server.extension::<Modules>().state = Some(state.into());
    }
    let state = server.extension::<Modules>().state.as_mut().expect("it was just made");
    state.set_time(time);
    state
}

/// Reads the state beside the world.
pub(crate) fn with_state<T>(server: &mut Server, read: impl FnOnce(&State, &Server) -> T) -> T {
    state_mut(server);
    let state = server.extension_ref::<Modules>().state.as_ref().expect("it was just made");
    read(state, server)
}

#[cold]
fn first_state(server: &Server) -> State {
    let conditions = server.extension_ref::<Modules>().conditions;
    let field = |name: &[u8], kind| {
        let field = server.vm.program().field(name);
        field.filter(|field| field.kind == kind).map(|field| field.offset)
    };
    let fields = ModFields {
        loot_table: field(b"loot_table", Kind::String),
        medic: field(b"sbar_medic", Kind::Float),
        max_armor: field(b"maxarmor", Kind::Float),
    };
    let mut state = State::new(conditions, server.options().seed, server.options().events, fields);
    server.clients().for_each(|client| state.connect(client));
    state
}

/// Whether this is a client's slot with nobody in it.
pub(crate) fn is_empty_slot(server: &Server, entity: Entity) -> bool {
    entity.0 <= server.options().clients && !server.is_client(entity)
}

/// A player's name as `viewer` knows it: from its player list, or else from Quake's scoreboard.
pub(crate) fn player_name<'a>(
    server: &'a Server,
    viewer: &'a Client,
    slot: Slot,
) -> Option<&'a [u8]> {
    viewer.players.name(slot).or_else(|| {
        let player = Some(Entity(slot.into())).filter(|&player| server.is_client(player))?;
        server.vm.string(server.entity(player).netname).ok()
    })
}

/// What a line of `viewer`'s status bar shows.
pub(crate) fn render_bar(server: &Server, viewer: &Client, line: Line) -> Vec<u8> {
    let render = |bar: &Bar| bar.client.render(line, |slot| player_name(server, viewer, slot));
    viewer.bar.as_ref().map(render).unwrap_or_default()
}
