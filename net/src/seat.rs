//! One client's life, from its first packet to its last.

use crate::commands::Profile;
use crate::keys::Keys;
use crate::link::{Link, packet_bytes, starts_level};
use crate::rate::Limiter;
use crate::{Options, Overlay};
use pegasus_protocol::{Channel, ClientMessage, Protocol, Received, ServerMessage};
use pegasus_server::{Action, Connection, Server};
use pegasus_text::readable;
use pegasus_vm::Entity;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

/// A forged request must not hold a seat, or draw packets to its victim, for long.
const FIRST_ANSWER: Duration = Duration::from_secs(5);
/// A client says nothing while it loads a level.
const SIGNON: Duration = Duration::from_secs(120);
const FAREWELL: Duration = Duration::from_secs(2);
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// With this many commands waiting, a client's next are left for it to send again.
const MAX_WAITING_COMMANDS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// It has been loading a level since this time.
    Signon(Duration),
    Playing,
    /// It is out of the game, or will be in the next frame, and may take until this time to hear so.
    Leaving(Duration),
}

/// Why a client loses its seat.
#[derive(Clone, Copy)]
pub(crate) enum Exit<'a> {
    Quit,
    TimedOut,
    Kicked(&'a str),
}

pub(crate) struct Seat {
    pub(crate) client: Entity,
    pub(crate) link: Link,
    pub(crate) stage: Stage,
    pub(crate) since: Duration,
    pub(crate) last_heard: Option<Duration>,
    /// How the client codes its messages.
    coding: Protocol,
    pub(crate) profile: Profile,
    /// Whether the game has been asked to take it in, and has not let it go.
    pub(crate) has_joined: bool,
    pub(crate) commands: VecDeque<Vec<u8>>,
    pub(crate) command_limiter: Limiter,
    keys: Keys,
    pub(crate) overlay: Overlay,
    /// For the next frame.
    pub(crate) actions: Vec<Action>,
    /// For the console.
    pub(crate) log: Vec<String>,
}

impl Seat {
    pub(crate) fn new(
        server: &mut Server,
        client: Entity,
        address: SocketAddr,
        [protocol, coding]: [Protocol; 2],
        now: Duration,
    ) -> Self {
        server.connect(client, Connection::remote(packet_bytes(protocol).into()));
        Self {
            client,
            link: Link::new(address, protocol),
            stage: Stage::Signon(now),
            since: now,
            last_heard: None,
            coding,
            profile: Profile::default(),
            has_joined: false,
            commands: VecDeque::new(),
            command_limiter: Limiter::default(),
            keys: Keys::default(),
            overlay: Overlay::default(),
            actions: Vec::new(),
            log: Vec::new(),
        }
    }

    pub(crate) fn is_leaving(&self) -> bool {
        matches!(self.stage, Stage::Leaving(_))
    }

    pub(crate) fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_heard.unwrap_or(self.since))
    }

    pub(crate) fn receive(&mut self, packet: &[u8], now: Duration) {
        if self.commands.len() >= MAX_WAITING_COMMANDS && Channel::is_fragment(packet) {
            return;
        }
        // What is no packet of a channel's may be anybody's noise.
        let Ok(received) = self.link.channel.receive(packet, now) else { return };
        self.last_heard = Some(now);
        let (bytes, is_reliable) = match received {
            Received::Nothing => return,
            Received::Reliable(bytes) => (bytes, true),
            Received::Unreliable(bytes) => (bytes, false),
        };
        let messages = match ClientMessage::decode(&bytes, self.coding) {
            Ok(messages) => messages,
            Err(error) => return self.leave(Exit::Kicked(&format!("bad message, {error}")), now),
        };
        for message in messages {
            let has_room = is_reliable || self.commands.len() < MAX_WAITING_COMMANDS;
            match message {
                ClientMessage::Disconnect => self.leave(Exit::Quit, now),
                ClientMessage::Move(keys) if self.stage == Stage::Playing => self.keys.report(keys),
                ClientMessage::StringCmd(text) if has_room => self.commands.push_back(text),
                _ => {}
            }
        }
    }

    /// Takes the client out of the game in the next frame.
    pub(crate) fn leave(&mut self, exit: Exit<'_>, now: Duration) {
        if self.is_leaving() {
            return;
        }
        let (action, what) = match exit {
            Exit::Quit if !self.has_joined => (
                Action::Leave,
                "left while signing on; DarkPlaces and id's engines need --protocol 15".into(),
            ),
            Exit::Quit => (Action::Leave, "left".into()),
            Exit::TimedOut => (Action::Verb("timeout", Vec::new()), "timed out".into()),
            Exit::Kicked(why) => (Action::Verb("kick", Vec::new()), format!("was kicked: {why}")),
        };
        self.actions.extend(self.has_joined.then_some(action));
        self.tell_console(&what);
        match exit {
            Exit::Quit => self.stage = Stage::Leaving(now),
            Exit::TimedOut if self.last_heard.is_none() => self.stage = Stage::Leaving(now),
            // It may still hear, but acknowledges nothing.
            Exit::TimedOut => {
                let reason = ServerMessage::Print(b"You timed out\n".into());
                self.link.send_unreliable(&[reason, ServerMessage::Disconnect]);
                self.stage = Stage::Leaving(now);
            }
            Exit::Kicked(why) => self.say_farewell(&format!("You were kicked: {why}"), now),
        }
    }

    pub(crate) fn say_farewell(&mut self, reason: &str, now: Duration) {
        self.link.clear();
        self.link.print(reason.as_bytes());
        self.link.send_reliable(vec![ServerMessage::Disconnect]);
        self.stage = Stage::Leaving(now + FAREWELL);
    }

    pub(crate) fn tell_console(&mut self, what: &str) {
        self.log.push(format!("{} (#{}) {what}", readable(&self.profile.name), self.client.0));
    }

    pub(crate) fn check_time(&mut self, options: &Options, now: Duration) {
        let patience = options.timeout.min(self.overlay.screen.timeout.unwrap_or(Duration::MAX));
        let is_late = match self.stage {
            _ if self.last_heard.is_none() => self.silence(now) > FIRST_ANSWER,
            Stage::Signon(since) => now > since + SIGNON,
            _ => self.silence(now) > patience,
        };
        if is_late {
            self.leave(Exit::TimedOut, now);
        }
    }

    pub(crate) fn press_keys(&mut self, server: &Server) {
        if server.is_client(self.client) {
            let view = server.entity(self.client).v_angle;
            self.actions.extend(self.keys.actions(view, &self.overlay.screen));
        }
    }

    /// Queues what the frame sent.
    pub(crate) fn send_frame(&mut self, server: &mut Server, options: &Options, now: Duration) {
        if self.is_leaving() {
            server.disconnect(self.client);
            server.take_packets(self.client);
            return;
        }
        let mut packets = server.take_packets(self.client);
        self.overlay.draw(server, self.client, options.protocol, &mut packets);
        for packet in packets {
            if starts_level(&packet.messages) {
                self.stage = Stage::Signon(now);
                self.keys.release();
            }
            if packet.messages.last() == Some(&ServerMessage::Disconnect) {
                self.tell_console("was dropped by the game");
                // A mod can write this message by hand, and keep the player.
                self.actions.extend(server.is_client(self.client).then_some(Action::Leave));
                self.stage = Stage::Leaving(now + FAREWELL);
            }
            if packet.reliable {
                self.link.send_reliable(packet.messages);
            } else {
                self.link.send_unreliable(&packet.messages);
            }
        }
        if self.link.has_overflowed() {
            self.leave(Exit::Kicked("too far behind"), now);
        } else if self.link.idle_time(now) > Some(KEEP_ALIVE) {
            self.link.send_reliable(vec![ServerMessage::Nop]);
        }
    }

    /// Whether nothing more is owed to it.
    pub(crate) fn has_gone(&self, now: Duration) -> bool {
        matches!(self.stage, Stage::Leaving(end) if now >= end || self.link.idle_time(now).is_some())
    }
}
