//! `pegasus serve`: a game in real time, with the socket and the clock that its host lacks.

mod recording;
mod terminal;

use crate::io::{self, has_extension, interrupt};
use crate::misuse;
use crate::run::{Logs, Outputs, Setup, Summary, protocol};
use anyhow::{Context, Result, anyhow, bail, ensure};
use pegasus_lab::{Frame, Session};
use pegasus_net::{Host, MAX_SLOTS, Options, check_map};
use pegasus_protocol::Protocol;
use recording::Recording;
pub(crate) use recording::add_recorded_flags;
use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use terminal::Terminal;

/// How long packets wait, at most, between frames.
const NAP: Duration = Duration::from_millis(2);
/// A server that is further behind than this lets the time go, and does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(200);
/// So many are read at a time, so that a flood cannot keep frames from running.
const PACKETS_AT_ONCE: usize = 512;

#[derive(clap::Args)]
#[command(
    mut_arg("clients", |it| it.default_value("8").help("How many slots there are, with the bots'; up to 16")),
    mut_arg("frames", |it| it.default_value("18446744073709551615").hide_default_value(true).help("Stop after this many frames")),
    mut_arg("map", |it| it.help("A .bsp file, or a map's name in the game folders")),
    mut_arg("input", |it| it.hide(true)),
    mut_arg("load", |it| it.hide(true)),
    mut_arg("audit_traces", |it| it.hide(true)),
    after_help = "Examples:
  pegasus serve --basedir ~/Quake --map e1m1 --bots 2
  pegasus serve mymod --basedir ~/Quake --map e1m1 --set coop=1 --record game.txt

In Quake, type `connect 127.0.0.1`. At the server, type `help`."
)]
pub(crate) struct Arguments {
    /// Where to listen; 0.0.0.0:26000 lets in other machines
    #[arg(long, value_name = "ADDRESS:PORT", default_value_t = Options::default().address)]
    listen: SocketAddr,
    /// 15 for DarkPlaces and id's engines; 666 for QuakeSpasm and its heirs; 999 for larger maps
    #[arg(long, value_name = "15|666|999", default_value = "666", value_parser = protocol)]
    protocol: Protocol,
    /// Write what the players do as a script, which `run --input` repeats bit for bit
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Drop a player who has been silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs(), value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    logs: Logs,
}

pub(crate) fn main(arguments: Arguments) -> Result<()> {
    let Arguments { listen, protocol, record, timeout, mut setup, logs } = arguments;
    // At least one slot is for a person.
    setup.clients = setup.clients.max(setup.bots + 1);
    check(&setup)?;
    interrupt::catch();
    let (mut session, title) = setup.session(logs.wants_events())?;
    let outputs = Outputs::open(&logs, &mut session.server, &title)?;
    let recording = record.map(|path| Recording::create(&path, setup.clients)).transpose()?;
    let socket = UdpSocket::bind(listen).with_context(|| format!("cannot listen on {listen}"))?;
    socket.set_nonblocking(true)?;
    let mut options = Options::default();
    (options.protocol, options.address) = (protocol, socket.local_addr()?);
    (options.bots, options.timeout) = (setup.bots, Duration::from_secs(timeout));
    let greeting = format!(
        "Serving {title} at {}, in protocol {}. Type `help` for commands.\n",
        options.address,
        protocol.number()
    );
    let host = Host::new(&mut session.server, options);
    let (terminal, started, map) = (Terminal::open(), Instant::now(), String::new());
    let mut game = Game { session, host, socket, terminal, outputs, recording, started, map };
    let outcome = game.play(&greeting, setup.frames).context(title.clone());
    game.finish(&title, outcome)
}

fn check(setup: &Setup) -> Result<()> {
    if setup.input.is_some() || setup.load.is_some() || setup.audit_traces {
        return Err(misuse(
            "--input, --load and --audit-traces are for `run`; --record a game first",
        ));
    }
    if setup.clients > MAX_SLOTS {
        return Err(misuse("Quake's clients know of 16 players at most, bots included"));
    }
    match &setup.map[..] {
        [] if setup.source.is_some() => {}
        [] => bail!("clients need a .bsp to load; name one, as in --basedir QUAKE --map e1m1"),
        [map] => ensure!(
            !has_extension(map, "map"),
            "clients cannot load {}; compile it with qbsp, and name the .bsp",
            map.display()
        ),
        _ => return Err(misuse("a server starts on one map")),
    }
    Ok(())
}

struct Game<'a> {
    session: Session,
    host: Host,
    socket: UdpSocket,
    terminal: Terminal,
    outputs: Outputs<'a>,
    recording: Option<Recording>,
    started: Instant,
    /// The last map that was found fit for clients.
    map: String,
}

impl Game<'_> {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn play(&mut self, greeting: &str, frames: u64) -> Result<()> {
        let start = self.session.start().context("frame 0")?;
        self.show(&start)?;
        io::report(greeting);
        let interval = Duration::from_secs_f64(1.0 / self.session.server.options().fps);
        let mut due = self.now();
        for number in 1..=frames {
            due = (due + interval).max(self.now().saturating_sub(MAX_LAG));
            self.exchange_until(due);
            let (now, server) = (self.now(), &mut self.session.server);
            let typed = self.terminal.next_line().map(|line| self.host.command(server, &line, now));
            if interrupt::check().is_err() || typed.is_some_and(|flow| flow.is_break()) {
                break;
            }
            let actions = self.host.before_frame(server, now);
            self.recording.iter_mut().try_for_each(|recording| recording.add(&actions))?;
            let frame =
                self.session.step_with(&actions).with_context(|| format!("frame {number}"))?;
            self.show(&frame)?;
            self.host.after_frame(&mut self.session.server, now);
        }
        Ok(())
    }

    fn show(&mut self, frame: &Frame) -> Result<()> {
        let server = &mut self.session.server;
        if server.level().name != self.map {
            self.map.clone_from(&server.level().name);
            check_map(&server.options().files, &self.map).map_err(|refusal| anyhow!(refusal))?;
        }
        self.terminal.report_notes(server);
        self.outputs.record(server, frame)
    }

    /// Gives the host what has come in, and says whether that was all.
    fn receive_packets(&mut self) -> bool {
        let mut buffer = [0; 2048];
        for _ in 0..PACKETS_AT_ONCE {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => {
                    self.host.receive(&self.session.server, from, &buffer[..length], self.now());
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return true,
                // Windows reports a closed port or a long packet here, and more may be waiting.
                Err(_) => {}
            }
        }
        false
    }

    /// Moves packets both ways, at least once. The socket's errors are some client's, or pass.
    fn exchange_until(&mut self, due: Duration) {
        loop {
            let is_drained = self.receive_packets();
            for (to, packet) in self.host.packets.drain(..) {
                _ = self.socket.send_to(&packet, to);
            }
            for line in self.host.log.drain(..) {
                _ = io::print(line + "\n");
            }
            match due.checked_sub(self.now()) {
                None => return,
                Some(left) if is_drained => std::thread::sleep(left.min(NAP)),
                Some(_) => {}
            }
        }
    }

    /// Keeps what there is to keep, and tells the players why the game is over.
    fn finish(mut self, title: &str, outcome: Result<()>) -> Result<()> {
        let recorded = self.recording.take().map_or(Ok(()), Recording::finish);
        let reason = match &outcome {
            Ok(()) => "The server has stopped".into(),
            // Its first line, as the stack trace quotes the mod's source.
            Err(error) => format!("The server has failed: {}", error.root_cause()),
        };
        let reason = reason[..reason.floor_char_boundary(1000)].lines().next().unwrap_or_default();
        self.host.close(reason, self.now());
        while self.host.flush(self.now()) {
            self.exchange_until(self.now() + NAP);
        }
        self.outputs.finish(&mut self.session, &outcome)?;
        io::report(&Summary::of(&self.session).to_text(title));
        recorded.and(outcome)
    }
}
