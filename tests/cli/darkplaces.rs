//! Real programs beside pegasus, in a network namespace of their own that has only loopback.

use crate::Scratch;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Far more than any step needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running program, whose two outputs are read as one. It ends when this is dropped.
pub(crate) struct Program {
    child: Child,
    lines: Receiver<String>,
    /// What it has printed so far.
    pub(crate) output: String,
}

impl Program {
    pub(crate) fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Self { child: command.spawn().unwrap(), lines, output: String::new() }
    }

    /// Types a line at its console.
    pub(crate) fn enter(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        let line = self.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        line.inspect(|line| self.output += &format!("{line}\n"))
    }

    /// Reads on to a line that holds `text`, and gives that line.
    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        let found = std::iter::from_fn(|| self.next_line(deadline)).find(|it| it.contains(text));
        found.unwrap_or_else(|| panic!("no `{text}` in\n{}", self.output))
    }

    /// Waits for it to end, and gives its exit status and all that it printed.
    #[track_caller]
    pub(crate) fn finish(mut self) -> (Option<i32>, String) {
        let deadline = Instant::now() + PATIENCE;
        while self.next_line(deadline).is_some() {}
        assert!(Instant::now() < deadline, "it did not end:\n{}", self.output);
        (self.child.wait().unwrap().code(), std::mem::take(&mut self.output))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A network namespace, held by a program that waits in it.
pub(crate) struct Network(Program);

impl Network {
    pub(crate) fn new() -> Self {
        let mut command = Command::new("unshare");
        command.args(["--net", "sh", "-c", "ip link set lo up && echo ready && exec cat"]);
        let mut holder = Program::start(command);
        holder.wait_for("ready");
        Self(holder)
    }

    /// Starts a program in the namespace and the scratch folder. Arguments are split at spaces.
    pub(crate) fn start(&self, scratch: &Scratch, program: &str, arguments: &str) -> Program {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--target", &self.0.child.id().to_string(), program]);
        command.args(arguments.split_whitespace()).current_dir(scratch.path(""));
        command.env("SDL_VIDEODRIVER", "offscreen").env("HOME", scratch.path(""));
        Program::start(command)
    }

    /// Starts the DarkPlaces client, with no display, on the scratch folder's `id1`. It draws
    /// nothing until `scr_refresh` is set, and needs only the maps.
    pub(crate) fn darkplaces(&self, scratch: &Scratch, arguments: &str) -> Program {
        // Its loading screen, which `scr_refresh` does not stop, now and then crashes in Mesa.
        let quiet = "-basedir . -nohome -noconfig -nosound -window \
                     +sv_public 0 +cl_curl_enabled 0 +scr_refresh 0 +scr_loadingscreen_maxfps 0.0001";
        self.start(scratch, "/usr/games/darkplaces", &format!("{quiet} {arguments}"))
    }
}
