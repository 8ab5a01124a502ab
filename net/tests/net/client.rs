//! A client as strict as Quake's, with no screen.

use pegasus_protocol::control::{Reply, Request, VERSION};
use pegasus_protocol::{Channel, ClientMessage, Move, Protocol, Received, ServerMessage, decode};
use std::net::SocketAddr;
use std::time::Duration;

pub(crate) struct Client {
    pub(crate) address: SocketAddr,
    name: String,
    pub(crate) channel: Channel,
    protocol: Protocol,
    /// The answers to its control packets.
    pub(crate) replies: Vec<Reply>,
    ask_at: Duration,
    is_accepted: bool,
    signon: u8,
    /// Quake runs stuffed text only after it has read all packets.
    must_reconnect: bool,
    pub(crate) levels: u32,
    pub(crate) is_mute: bool,
    pub(crate) is_dropped: bool,
    pub(crate) keys: Move,
    commands: Vec<ClientMessage>,
    pub(crate) prints: Vec<String>,
    pub(crate) centre_prints: Vec<String>,
    /// The other reliable messages.
    pub(crate) heard: Vec<ServerMessage>,
    /// The newest datagram's messages.
    pub(crate) datagram: Vec<ServerMessage>,
    pub(crate) outbox: Vec<Vec<u8>>,
}

impl Client {
    pub(crate) fn new(name: &str, address: SocketAddr) -> Self {
        Self {
            address,
            name: name.into(),
            channel: Channel::new(1024, 8192),
            protocol: Protocol::default(),
            replies: Vec::new(),
            ask_at: Duration::ZERO,
            is_accepted: false,
            signon: 0,
            must_reconnect: false,
            levels: 0,
            is_mute: false,
            is_dropped: false,
            keys: Move::default(),
            commands: Vec::new(),
            prints: Vec::new(),
            centre_prints: Vec::new(),
            heard: Vec::new(),
            datagram: Vec::new(),
            outbox: Vec::new(),
        }
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.signon == 4 && !self.is_dropped
    }

    pub(crate) fn command(&mut self, text: impl AsRef<[u8]>) {
        self.commands.push(ClientMessage::StringCmd(text.as_ref().to_vec()));
    }

    pub(crate) fn send_datagram(&mut self, message: ClientMessage) {
        let packet = self.channel.datagram(&ClientMessage::encode(&[message], self.protocol));
        self.outbox.push(packet);
    }

    pub(crate) fn has_read(&self, text: &str) -> bool {
        self.prints.iter().any(|line| line.contains(text))
    }

    pub(crate) fn receive(&mut self, packet: &[u8], now: Duration) {
        assert!(packet.len() <= 8 + if self.protocol.is_extended() { 1400 } else { 1024 });
        if let Ok(reply) = Reply::decode(packet) {
            self.is_accepted |= matches!(reply, Reply::Accept { .. });
            return self.replies.push(reply);
        }
        if !self.is_accepted {
            return;
        }
        match self.channel.receive(packet, now).unwrap() {
            Received::Nothing => {}
            Received::Unreliable(bytes) => {
                self.datagram = decode(&bytes, &mut self.protocol).unwrap();
                self.is_dropped |= self.datagram.contains(&ServerMessage::Disconnect);
                self.signon += u8::from(self.signon == 3);
            }
            Received::Reliable(bytes) => {
                decode(&bytes, &mut self.protocol)
                    .unwrap()
                    .into_iter()
                    .for_each(|it| self.hear(it));
            }
        }
        self.outbox.extend(self.channel.poll(now));
    }

    fn hear(&mut self, message: ServerMessage) {
        let plain = |text: Vec<u8>| text.iter().map(|byte| char::from(byte & 127)).collect();
        match message {
            ServerMessage::Print(text) => self.prints.push(plain(text)),
            ServerMessage::CenterPrint(text) => self.centre_prints.push(plain(text)),
            ServerMessage::StuffText(text) if text == b"reconnect\n" => self.must_reconnect = true,
            ServerMessage::ServerInfo(_) => self.levels += 1,
            ServerMessage::Disconnect => self.is_dropped = true,
            ServerMessage::SignonNum(stage) => {
                assert!(stage > self.signon, "signon {stage} when at {}", self.signon);
                self.signon = stage;
                if stage == 2 {
                    self.command(format!("name \"{}\"\n", self.name));
                    self.command("color 4 11\n");
                }
                self.command(["prespawn", "spawn ", "begin"][usize::from(stage) - 1]);
            }
            other => self.heard.push(other),
        }
    }

    pub(crate) fn frame(&mut self, now: Duration) {
        if std::mem::take(&mut self.must_reconnect) {
            self.signon = 0;
        }
        if !self.is_accepted && now >= self.ask_at {
            self.ask_at = now + Duration::from_secs(1);
            self.outbox.push(Request::Connect { version: VERSION, fine_aim: false }.encode());
        }
        if self.is_playing() {
            self.send_datagram(ClientMessage::Move(self.keys));
            self.keys.impulse = 0;
        }
        if self.channel.can_send() {
            let commands: Vec<_> = self.commands.drain(..self.commands.len().min(20)).collect();
            self.channel.send(ClientMessage::encode(&commands, self.protocol));
        }
        self.outbox.extend(self.channel.poll(now));
        if self.is_mute {
            self.outbox.clear();
        }
    }
}
