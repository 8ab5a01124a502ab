//! A game written down as an input script, with the flags that its repeat needs.

use crate::io::{self, OutputFile};
use anyhow::Result;
use pegasus_server::{Action, Script};
use pegasus_vm::Entity;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A recording starts with this line, and ends with a line for each flag.
const HEADING: &str = "# Recorded by pegasus serve.\n";
const FLAG_LINE: &str = "# flag ";

/// The flags that shape a game and name no file, so that a stranger's recording may set them.
const FLAGS: [&str; 11] = [
    "--bots",
    "--clients",
    "--collision",
    "--fps",
    "--frames",
    "--jitter",
    "--latency",
    "--loss",
    "--seed",
    "--set",
    "--statement-budget",
];
/// What the flags may take of the limits on a script.
const SPARE_LINES: usize = 1000;
const SPARE_BYTES: u64 = 1 << 20;

pub(super) struct Recording {
    file: OutputFile,
    path: PathBuf,
    slots: u32,
    frames: u64,
    lines: usize,
    bytes: u64,
    is_full: bool,
}

impl Recording {
    pub(super) fn create(path: &Path, slots: u32) -> Result<Self> {
        let mut file = OutputFile::create(path)?;
        file.write(|out| out.write_all(HEADING.as_bytes()))?;
        Ok(Self { file, path: path.into(), slots, frames: 0, lines: 0, bytes: 0, is_full: false })
    }

    /// Adds a frame, unless `run` could then no longer read the script.
    pub(super) fn add(&mut self, actions: &[(Entity, Action)]) -> Result<()> {
        if self.is_full {
            return Ok(());
        }
        let line = |(client, action): &_| Script::line(self.frames + 1, *client, action);
        let text: String = actions.iter().map(line).collect();
        self.lines += actions.len();
        self.bytes += text.len() as u64;
        self.is_full = self.lines + SPARE_LINES > Script::MAX_LINES
            || self.bytes + SPARE_BYTES > io::MAX_FILE_BYTES;
        if self.is_full {
            io::report("note: the recording has the most that a script may hold, and ends here\n");
            return Ok(());
        }
        self.frames += 1;
        self.file.write(|out| out.write_all(text.as_bytes()))
    }

    pub(super) fn finish(self) -> Result<()> {
        let arguments: Vec<_> = std::env::args_os().collect();
        let (slots, frames) = (self.slots.to_string(), self.frames.to_string());
        let settings = FLAGS.into_iter().flat_map(|flag| {
            let values = match flag {
                "--clients" => vec![slots.clone()],
                "--frames" => vec![frames.clone()],
                _ => values_of(flag, &arguments),
            };
            values
                .into_iter()
                .map(move |it| format!("{FLAG_LINE}{flag}={}\n", it.replace('\n', " ")))
        });
        self.file.finish_with(settings.collect::<String>())?;
        io::report(&format!(
            "Recorded {frames} frames. To repeat them, give `run` or `profile` the same mod, \
             defines, map and game folders, and --input {}\n",
            self.path.display()
        ));
        Ok(())
    }
}

/// What a command line gives a flag, as `--flag VALUE` or `--flag=VALUE`.
fn values_of(flag: &str, arguments: &[OsString]) -> Vec<String> {
    let value =
        |(index, argument): (usize, &OsString)| match argument.to_str()?.strip_prefix(flag)? {
            "" => arguments.get(index + 1)?.to_str().map(String::from),
            rest => rest.strip_prefix('=').map(String::from),
        };
    arguments.iter().enumerate().filter_map(value).collect()
}

/// Gives a `run` or a `profile` of a recording the recorded flags that the user has not.
pub(crate) fn add_recorded_flags(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|command| command == "run" || command == "profile") {
        let input = values_of("--input", &arguments).pop();
        let mut recorded = input.and_then(|path| read_flags(Path::new(&path))).unwrap_or_default();
        recorded.retain(|setting| {
            let flag = setting.split('=').next().unwrap_or_default();
            FLAGS.contains(&flag) && (flag == "--set" || values_of(flag, &arguments).is_empty())
        });
        arguments.splice(2..2, recorded.into_iter().map(OsString::from));
    }
    arguments
}

/// A pipe can be read only once, and any error will show when the script is read.
fn read_flags(path: &Path) -> Option<Vec<String>> {
    let text = io::read(path.is_file().then_some(path)?).ok()?;
    let text = pegasus_text::decode(&text);
    let text = String::from_utf8_lossy(&text);
    let flags = text.lines().filter_map(|line| line.strip_prefix(FLAG_LINE));
    text.starts_with(HEADING.trim_end()).then(|| flags.map(|it| it.trim_end().into()).collect())
}
