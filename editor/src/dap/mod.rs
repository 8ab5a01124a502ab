//! The debug adapter.
//!
//! The mod never waits inside a statement. To stop is to keep a copy of its locals and abandon the
//! frame; to move, in either direction, is to restore a checkpoint and replay.

mod breakpoints;
mod debug_info;
mod evaluate;
mod expression;
mod inspect;
mod memory;
mod requests;
mod timeline;
mod tracker;

use crate::{survive, transport};
use breakpoints::{Breakpoints, Wanted};
use inspect::Inspector;
use pegasus_lab::{Session, Test};
use pegasus_qcc::index::Index;
use serde_json::{Value, json};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc::TryRecvError};
use timeline::{Motion, Outcome, Timeline};
use tracker::{Goal, Stop};

/// The protocol has threads, and the mod is the only one.
const THREAD: u32 = 1;

/// What to debug.
pub struct Launch {
    /// A session whose level has not started.
    pub session: Session,
    /// What to do with it.
    pub plan: Plan,
    /// The absolute path of the source list's folder, and the index of the same source that the
    /// session runs. Without them, locals have no names.
    pub source: Option<(PathBuf, Index)>,
}

/// What a session is to do.
#[non_exhaustive]
pub enum Plan {
    /// Start the level, and play this many frames.
    Frames(u64),
    /// Run each test from the same start, until one fails. The server has a [`Test`] installed.
    Tests(Vec<Test>),
}

/// Makes a launch from a command line, which starts with `run` or `test`, and any folder to run it in.
pub type Launcher<'a> = dyn Fn(&[String], Option<&Path>) -> Result<Launch, String> + 'a;

/// Serves one client until it disconnects or its input ends.
pub fn serve(
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
    launcher: &Launcher,
) -> io::Result<()> {
    let mail = Arc::new(AtomicBool::new(false));
    let flag = mail.clone();
    let inbox = transport::listen(input, move || flag.store(true, Ordering::Release));
    let mut adapter =
        Adapter { client: Client { output, sent: 0 }, launcher, state: State::default() };
    loop {
        mail.swap(false, Ordering::Acquire);
        let next = match (inbox.try_recv(), adapter.state.motion) {
            (Err(TryRecvError::Empty), Some(motion)) if adapter.state.is_configured => {
                adapter.advance(motion, &mail)?;
                continue;
            }
            (next, _) => next.or_else(|_| inbox.recv()),
        };
        match next {
            Ok(Ok(request)) => {
                adapter.handle(&request)?;
                if request["command"] == "disconnect" {
                    return Ok(());
                }
            }
            Ok(Err(cause)) => adapter.client.print("console", &format!("{cause}\n"))?,
            Err(_) => return Ok(()),
        }
    }
}

struct Client<'a> {
    output: &'a mut dyn Write,
    sent: u64,
}

impl Client<'_> {
    fn send(&mut self, mut message: Value) -> io::Result<()> {
        self.sent += 1;
        message["seq"] = self.sent.into();
        transport::write(self.output, &message)
    }

    fn event(&mut self, event: &str, body: Value) -> io::Result<()> {
        self.send(json!({"type": "event", "event": event, "body": body}))
    }

    fn print(&mut self, category: &str, text: &str) -> io::Result<()> {
        self.event("output", json!({"category": category, "output": text}))
    }
}

struct Adapter<'a> {
    client: Client<'a>,
    launcher: &'a Launcher<'a>,
    state: State,
}

#[derive(Default)]
struct State {
    /// None before the launch and after the end.
    timeline: Option<Timeline>,
    inspector: Inspector,
    /// The move that is under way.
    motion: Option<Motion>,
    wanted: Vec<Wanted>,
    last_breakpoint_id: u32,
    breakpoints: Arc<Breakpoints>,
    /// The client has set its first breakpoints, so the run may start.
    is_configured: bool,
    counts_lines_from_0: bool,
    /// The client asked to run with no debugging.
    never_stops: bool,
    /// Events that are to follow the response in hand.
    events: Vec<(&'static str, Value)>,
}

impl Adapter<'_> {
    fn handle(&mut self, request: &Value) -> io::Result<()> {
        let (command, seq) =
            (request["command"].as_str().unwrap_or_default(), request["seq"].as_i64());
        let answer =
            survive(|| self.state.answer(command, &request["arguments"], self.launcher)).flatten();
        let mut response = json!({
            "type": "response", "request_seq": seq.unwrap_or(0), "command": command, "success": answer.is_ok(),
        });
        match answer {
            Ok(body) => response["body"] = body,
            Err(cause) => (response["message"], response["body"]) = (cause.into(), json!({})),
        }
        self.client.send(response)?;
        self.send_events()
    }

    fn send_events(&mut self) -> io::Result<()> {
        self.state.events.drain(..).try_for_each(|(event, body)| self.client.event(event, body))
    }

    fn advance(&mut self, motion: Motion, mail: &Arc<AtomicBool>) -> io::Result<()> {
        let (state, mut sent) = (&mut self.state, Ok(()));
        let timeline = state.timeline.as_mut().expect("nothing moves without one");
        let is_start = timeline.now == Default::default();
        // A step back passes over calls and their breakpoints, so that it always moves by a line.
        let is_blind =
            state.never_stops || motion.is_backward && matches!(motion.goal, Goal::Line(_));
        let breakpoints = if is_blind { Arc::default() } else { state.breakpoints.clone() };
        let mut console = |text: &[u8]| {
            if sent.is_ok() && !text.is_empty() {
                sent = self.client.print("stdout", &pegasus_text::readable_lines(text));
            }
        };
        let outcome =
            timeline.go(motion, breakpoints, mail, &mut console).unwrap_or_else(|fault| {
                console(format!("error: {fault}\n").as_bytes());
                Outcome::Ended(1)
            });
        state.inspector = Inspector::default();
        match outcome {
            Outcome::Stopped(_) if state.never_stops => state.end(1),
            Outcome::Stopped(Stop { reason: "step", .. }) if is_start => {
                state.stop(Stop::because("entry"))
            }
            Outcome::Stopped(stop) => state.stop(stop),
            Outcome::Interrupted => {}
            Outcome::Ended(status) => state.end(status),
        }
        sent.and_then(|()| self.send_events())
    }
}

impl State {
    fn stop(&mut self, Stop { reason, breakpoint, description }: Stop) {
        self.motion = None;
        let mut body = json!({"reason": reason, "threadId": THREAD, "allThreadsStopped": true});
        if let Some(id) = breakpoint {
            body["hitBreakpointIds"] = json!([id]);
        }
        if let Some(text) = description {
            (body["description"], body["text"]) = (text.clone().into(), text.into());
        }
        self.events.push(("stopped", body));
    }

    fn end(&mut self, status: i32) {
        (self.motion, self.timeline) = (None, None);
        self.events.extend([("exited", json!({"exitCode": status})), ("terminated", json!({}))]);
    }
}
