//! The seats of a dedicated server, and who gets one.

use crate::rate::{AddressLimiter, Rate};
use crate::seat::{Exit, Seat};
use pegasus_protocol::Protocol;
use pegasus_protocol::control::{Reply, Request, VERSION};
use pegasus_server::{Action, Server};
use pegasus_vm::Entity;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

/// As many as a stock client's scoreboard has rows.
pub const MAX_SLOTS: u32 = 16;

/// From one address. A browser asks about each player and each rule in turn.
const QUERIES: Rate = Rate { burst: 64, per_second: 16 };
const CONNECTIONS: Rate = Rate { burst: 32, per_second: 2 };
/// A seat this silent goes to whoever asks from its address: the client has started again.
const ABANDONED: Duration = Duration::from_secs(2);

/// How to run a [`Host`]. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What clients must speak.
    pub protocol: Protocol,
    /// Where the caller listens.
    pub address: SocketAddr,
    /// How many of the server's last slots are not for clients.
    pub bots: u32,
    /// The silence that costs a player its seat, unless the mod's player list allows less.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        let (address, timeout) = ((Ipv4Addr::LOCALHOST, 26000).into(), Duration::from_secs(30));
        Self { protocol: Protocol::default(), address, bots: 0, timeout }
    }
}

/// A request for a seat.
struct Applicant {
    address: SocketAddr,
    fine_aim: bool,
}

/// The network side of a server that has the modules installed. Times count from any moment.
pub struct Host {
    /// What the caller should send, and where.
    pub packets: Vec<(SocketAddr, Vec<u8>)>,
    /// Lines for the server's console, which are safe on a terminal.
    pub log: Vec<String>,
    pub(crate) options: Options,
    pub(crate) seats: Vec<Seat>,
    /// What the console has asked of the next frame.
    pub(crate) actions: Vec<(Entity, Action)>,
    /// They wait for the end of the frame, in which those who have left give up their slots.
    applicants: Vec<Applicant>,
    queries: AddressLimiter,
    connections: AddressLimiter,
}

impl Host {
    /// Has a server, whose level has not started yet, send to clients.
    pub fn new(server: &mut Server, options: Options) -> Self {
        server.transmit(options.protocol);
        let (packets, log, seats, actions, applicants) = Default::default();
        let [queries, connections] = [QUERIES, CONNECTIONS].map(AddressLimiter::new);
        Self { packets, log, options, seats, actions, applicants, queries, connections }
    }

    /// Takes a packet, whatever it holds and whoever sent it.
    pub fn receive(&mut self, server: &Server, from: SocketAddr, packet: &[u8], now: Duration) {
        match Request::decode(packet) {
            Ok(Request::Connect { .. }) if !self.connections.allows(from.ip(), now) => {}
            Ok(Request::Connect { version: VERSION, fine_aim }) => {
                let fine_aim = fine_aim && !self.options.protocol.is_extended();
                self.applicants.push(Applicant { address: from, fine_aim });
            }
            Ok(Request::Connect { .. }) => self.reject(from, "Incompatible version.\n"),
            Ok(_) if !self.queries.allows(from.ip(), now) => {}
            Ok(query) => {
                let reply = self.answer(server, &query, now);
                self.packets.extend(reply.map(|reply| (from, reply.encode())));
            }
            Err(_) => {
                // The newest, as one that is leaving may have had the same address.
                if let Some(seat) = self.seats.iter_mut().rfind(|seat| seat.link.address == from) {
                    seat.receive(packet, now);
                    seat.link.flush(now, &mut self.packets);
                }
            }
        }
    }

    /// What the clients and the console do in the frame that must come next.
    #[doc(alias = "SV_RunClients")]
    pub fn before_frame(&mut self, server: &mut Server, now: Duration) -> Vec<(Entity, Action)> {
        for index in 0..self.seats.len() {
            let seat = &mut self.seats[index];
            seat.check_time(&self.options, now);
            if !seat.is_leaving() {
                seat.press_keys(server);
            }
            if seat.run_commands(server, now) {
                let status = self.status(server, now, false).join("\n");
                self.seats[index].link.print(status.as_bytes());
            }
            let seat = &mut self.seats[index];
            self.actions.extend(seat.actions.drain(..).map(|action| (seat.client, action)));
        }
        std::mem::take(&mut self.actions)
    }

    /// Sends what the frame gave, and seats those who have asked.
    #[doc(alias = "SV_SendClientMessages")]
    pub fn after_frame(&mut self, server: &mut Server, now: Duration) {
        for seat in &mut self.seats {
            seat.send_frame(server, &self.options, now);
        }
        self.flush(now);
        for applicant in std::mem::take(&mut self.applicants) {
            self.admit(server, applicant, now);
        }
    }

    /// Tells every client why the server stops. No frame may follow.
    pub fn close(&mut self, reason: &str, now: Duration) {
        for seat in &mut self.seats {
            seat.actions.clear();
            if !seat.is_leaving() {
                seat.say_farewell(reason, now);
            }
        }
    }

    /// Sends what is due, and says whether any client is left. After [`Host::close`], that lasts two
    /// seconds at most.
    pub fn flush(&mut self, now: Duration) -> bool {
        for seat in &mut self.seats {
            seat.link.flush(now, &mut self.packets);
            self.log.append(&mut seat.log);
        }
        self.seats.retain(|seat| !seat.has_gone(now) || !seat.actions.is_empty());
        !self.seats.is_empty()
    }

    #[doc(alias = "SV_CheckForNewClients")]
    fn admit(&mut self, server: &mut Server, applicant: Applicant, now: Duration) {
        let Applicant { address, fine_aim } = applicant;
        let is_theirs = |seat: &&mut Seat| seat.link.address == address && !seat.is_leaving();
        match self.seats.iter_mut().find(is_theirs) {
            // The first answer was lost.
            Some(seat) if seat.last_heard.is_none() => {}
            Some(seat) if seat.silence(now) > ABANDONED => {
                seat.leave(Exit::Quit, now);
                return self.applicants.push(applicant);
            }
            // A late copy, or a forgery.
            Some(_) => return,
            None => {
                let mut slots = (1..=server.options().clients - self.options.bots).map(Entity);
                let is_taken = |slot| self.seats.iter().any(|seat| seat.client == slot);
                let Some(slot) = slots.find(|&slot| !is_taken(slot) && !server.is_client(slot))
                else {
                    return self.reject(address, "Server is full.\n");
                };
                let protocol = self.options.protocol;
                let coding = if fine_aim { Protocol::FITZQUAKE } else { protocol };
                self.seats.push(Seat::new(server, slot, address, [protocol, coding], now));
            }
        }
        let port = self.options.address.port();
        self.packets.push((address, Reply::Accept { port, fine_aim }.encode()));
    }

    fn reject(&mut self, address: SocketAddr, reason: &str) {
        self.packets.push((address, Reply::Reject(reason.into()).encode()));
    }
}
