//! What the server says of itself, to a browser and to `status`.

use crate::Host;
use crate::seat::Seat;
use pegasus_protocol::control::{Reply, Request};
use pegasus_server::Server;
use pegasus_text::readable;
use pegasus_vm::Entity;
use std::time::Duration;

/// The cvars that anybody may read.
const RULES: &str =
    "coop deathmatch fraglimit noexit skill sv_friction sv_gravity sv_maxspeed teamplay timelimit";
/// Keeps an answer small, as its request may bear a victim's address.
const MAX_TEXT_BYTES: usize = 64;

fn cut(text: &[u8]) -> Vec<u8> {
    text[..text.len().min(MAX_TEXT_BYTES)].to_vec()
}

impl Host {
    pub(crate) fn answer(&self, server: &Server, query: &Request, now: Duration) -> Option<Reply> {
        let cvar = |name: &str| cut(server.cvar_text(name).unwrap_or_default());
        Some(match query {
            Request::ServerInfo => Reply::ServerInfo {
                address: self.options.address.to_string().into(),
                name: cvar("hostname"),
                map: cut(server.level().name.as_bytes()),
                players: server.clients().count() as u8,
                slots: server.options().clients as u8,
            },
            &Request::PlayerInfo(index) => {
                let client = server.clients().nth(index.into())?;
                let since = self.seat(client).map(|seat| seat.since);
                Reply::PlayerInfo {
                    index,
                    name: cut(server.client_name(client)),
                    colours: server.client_colours(client).into(),
                    frags: server.entity(client).frags as i32,
                    seconds: now.saturating_sub(since.unwrap_or_default()).as_secs() as i32,
                    address: since.map_or("bot", |_| "private").into(),
                }
            }
            Request::RuleInfo(previous) => {
                let next = RULES.split(' ').find(|rule| rule.as_bytes() > previous);
                Reply::RuleInfo(next.map(|rule| (rule.into(), cvar(rule))))
            }
            _ => return None,
        })
    }

    fn seat(&self, client: Entity) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.client == client)
    }

    /// A line for the server, and one for each player.
    pub(crate) fn status(&self, server: &Server, now: Duration, addresses: bool) -> Vec<String> {
        let (map, slots) = (readable(server.level().name.as_bytes()), server.options().clients);
        let heading = format!("map {map}, {} of {slots} players", server.clients().count());
        let players = server.clients().map(|client| {
            let link = self.seat(client).map_or("bot".into(), |seat| {
                let ping = seat.link.channel.round_trip().unwrap_or_default().as_millis();
                let minutes = now.saturating_sub(seat.since).as_secs() / 60;
                let address = if addresses { format!(" {}", seat.link.address) } else { "".into() };
                format!("{ping} ms {minutes} min{address}")
            });
            let (name, frags) = (readable(server.client_name(client)), server.entity(client).frags);
            format!("#{:<2} {name:<15} {frags:>3} frags {link}", client.0)
        });
        [heading].into_iter().chain(players).collect()
    }
}
