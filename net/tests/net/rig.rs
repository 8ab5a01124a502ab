//! A server, its host and its clients in virtual time, with a network between them.

use crate::client::Client;
use pegasus_bsp::{Brush, Sketch};
use pegasus_lab::Session;
use pegasus_modules::{Conditions, Modules};
use pegasus_net::Host;
use pegasus_protocol::Protocol;
use pegasus_server::{Extensions, Files, Level, Options, Script, Server};
use pegasus_vm::Program;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

pub(crate) const FPS: u32 = 72;
const LOOT: &[u8] =
    b"table,base_credit,credit_spread,item,rate\nogre,50,0,axe,1\nogre,,,old boot,1\nogre,,,tooth,1";

/// What a test may choose.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup {
    pub(crate) protocol: Protocol,
    pub(crate) bots: u32,
    pub(crate) without_modules: bool,
    /// Of the link between the modules' halves.
    pub(crate) module_latency: Duration,
    /// Each packet is then lost one time in ten, doubled as often, and takes 20 to 120 ms.
    pub(crate) bad_network: bool,
    /// Whether each packet also passes through real sockets.
    pub(crate) on_loopback: bool,
}

pub(crate) fn server(setup: Setup) -> Server {
    let text = concat!(
        include_str!("../../../qc/defs.qc"),
        include_str!("../../../qc/status_bar.qc"),
        include_str!("../../../qc/loot.qc"),
        include_str!("../../../qc/doors.qc"),
        include_str!("../../../qc/player_list.qc"),
        include_str!("game.qc")
    );
    let files = [("progs.src", "#include \"game.qc\"\n"), ("game.qc", text)];
    let built = pegasus_qcc::compile_files(&files, &Default::default()).into_result().unwrap();
    let program = Program::new(built.progs.verify().unwrap(), built.source_map);
    let gate = Brush::cuboid([-400., 0., 0.], [-392., 64., 96.]);
    let room = Sketch::new().room([-512., -512., 0.], [512., 512., 128.]);
    let level =
        Level::new("room", room.entity(&[("classname", "func_gate")], [gate]).build().unwrap());
    let (mut options, mut files) = (Options::default(), Files::default());
    files.add_embedded("loot.csv", LOOT);
    files.add_embedded("maps/room.bsp", b"");
    (options.clients, options.files) = (16, files.into());
    options.cvars.push(("temp1".into(), u8::from(setup.without_modules).to_string()));
    let modules = Modules::new(Conditions { latency: setup.module_latency, ..Default::default() });
    Server::new(program, level, options, Extensions::default().with(modules)).unwrap()
}

struct Flight {
    arrives: Duration,
    client: usize,
    is_for_server: bool,
    packet: Vec<u8>,
}

pub(crate) struct Rig {
    pub(crate) session: Session,
    pub(crate) host: Host,
    pub(crate) clients: Vec<Client>,
    pub(crate) now: Duration,
    /// What the clients did.
    pub(crate) script: String,
    /// What the host sent to addresses that no client has.
    pub(crate) strays: Vec<(SocketAddr, Vec<u8>)>,
    /// The real time that the host and the game have taken.
    pub(crate) busy: Duration,
    setup: Setup,
    air: Vec<Flight>,
    random: fastrand::Rng,
    /// On loopback, the server's and then each client's.
    sockets: Vec<UdpSocket>,
}

impl Rig {
    pub(crate) fn new(setup: Setup) -> Self {
        let mut session = Session::new(server(setup), Script::default()).with_bots(setup.bots);
        let mut options = pegasus_net::Options::default();
        (options.protocol, options.bots) = (setup.protocol, setup.bots);
        let host = Host::new(&mut session.server, options);
        session.start().unwrap();
        let (clients, now, script, strays, busy, air, sockets) = Default::default();
        let random = fastrand::Rng::with_seed(1);
        let mut rig =
            Self { session, host, clients, now, script, strays, busy, setup, air, random, sockets };
        rig.new_address();
        rig
    }

    fn new_address(&mut self) -> SocketAddr {
        if !self.setup.on_loopback {
            return ([127, 0, 0, 1], 1000 + self.clients.len() as u16).into();
        }
        let socket = self.sockets.push_mut(UdpSocket::bind("127.0.0.1:0").unwrap());
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        socket.local_addr().unwrap()
    }

    pub(crate) fn add(&mut self, name: &str) {
        let address = self.new_address();
        self.clients.push(Client::new(name, address));
    }

    /// Adds clients one by one, and waits until each plays.
    #[must_use]
    pub(crate) fn with(mut self, names: &[&str]) -> Self {
        for name in names {
            self.add(name);
            self.until(|rig| rig.clients.last().unwrap().is_playing());
        }
        self
    }

    #[track_caller]
    pub(crate) fn until(&mut self, condition: impl Fn(&Self) -> bool) {
        let end = self.now + Duration::from_secs(60);
        while !condition(self) {
            assert!(self.now < end, "a minute has passed; the console has {:#?}", self.host.log);
            self.frame();
        }
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        (0..(seconds * f64::from(FPS)) as u32).for_each(|_| self.frame());
    }

    pub(crate) fn frame(&mut self) {
        self.now += Duration::from_secs(1) / FPS;
        let now = self.now;
        for flight in self.air.extract_if(.., |it| it.arrives <= now).collect::<Vec<_>>() {
            let (packet, client) = (self.carry(&flight), &mut self.clients[flight.client]);
            if flight.is_for_server {
                let started = Instant::now();
                self.host.receive(&self.session.server, client.address, &packet, now);
                self.busy += started.elapsed();
            } else {
                client.receive(&packet, now);
            }
        }
        let started = Instant::now();
        let actions = self.host.before_frame(&mut self.session.server, now);
        let frame = self.session.step_with(&actions).unwrap().number;
        self.host.after_frame(&mut self.session.server, now);
        self.busy += started.elapsed();
        self.script.extend(actions.iter().map(|(who, action)| Script::line(frame, *who, action)));
        for (to, packet) in std::mem::take(&mut self.host.packets) {
            match self.clients.iter().rposition(|client| client.address == to) {
                Some(client) => self.launch(client, false, &packet),
                None => self.strays.push((to, packet)),
            }
        }
        for client in 0..self.clients.len() {
            self.clients[client].frame(now);
            for packet in std::mem::take(&mut self.clients[client].outbox) {
                self.launch(client, true, &packet);
            }
        }
    }

    fn launch(&mut self, client: usize, is_for_server: bool, packet: &[u8]) {
        let is_bad = self.setup.bad_network;
        let copies = if is_bad { [0, 2, 1][self.random.usize(..10).min(2)] } else { 1 };
        for _ in 0..copies {
            let delay = Duration::from_millis(if is_bad { self.random.u64(20..=120) } else { 0 });
            let (arrives, packet) = (self.now + delay, packet.to_vec());
            self.air.push(Flight { arrives, client, is_for_server, packet });
        }
    }

    fn carry(&self, flight: &Flight) -> Vec<u8> {
        let [server, clients @ ..] = &self.sockets[..] else { return flight.packet.clone() };
        let client = &clients[flight.client];
        let (from, to) = if flight.is_for_server { (client, server) } else { (server, client) };
        from.send_to(&flight.packet, to.local_addr().unwrap()).unwrap();
        let mut buffer = [0; 2048];
        let length = to.recv(&mut buffer).unwrap();
        buffer[..length].to_vec()
    }
}
