//! `pegasus.toml`: the flags that a mod always needs, kept in a file beside it.

use crate::game::list_maps;
use crate::io;
use anyhow::{Context, Result};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use serde::Deserialize;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub(crate) const FILE: &str = "pegasus.toml";

/// Each is the flag of its name. A mod may come from anywhere, so none names a file to write.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    basedir: Option<PathBuf>,
    game: Vec<PathBuf>,
    map: Vec<PathBuf>,
    set: Vec<String>,
    accept: Option<PathBuf>,
    include: Option<String>,
    define: Vec<String>,
    allow: Vec<String>,
    warn: Vec<String>,
}

/// The command line, with the settings of the mod that it names put in front of its own flags.
pub(crate) fn with_settings(parser: Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    // The caller's own parse reports a wrong command line.
    let Ok(matches) = parser.clone().try_get_matches_from(&words) else { return Ok(words) };
    let Some((name, given)) = matches.subcommand() else { return Ok(words) };
    let Some((command, file)) = parser.find_subcommand(name).zip(settings_file(given)) else {
        return Ok(words);
    };
    let text = String::from_utf8_lossy(&pegasus_text::decode(&io::read(&file)?)).into_owned();
    let settings: Settings = toml::from_str(&text).with_context(|| file.display().to_string())?;
    let folder = file.parent().unwrap_or(Path::new(""));
    let after_name = words.iter().position(|word| word == name).map_or(1, |at| at + 1);
    words.splice(after_name..after_name, settings.flags(folder, command, given));
    Ok(words)
}

/// In the mod's folder, or beside the file that names the mod, or one folder above that.
fn settings_file(given: &ArgMatches) -> Option<PathBuf> {
    let source =
        ["source", "new"].iter().find_map(|id| given.try_get_one::<PathBuf>(id).ok()?)?;
    let folders = source.ancestors().skip(usize::from(!source.is_dir())).take(if source.is_dir() {
        1
    } else {
        2
    });
    folders.map(|folder| folder.join(FILE)).find(|file| file.is_file())
}

impl Settings {
    /// Those that this command takes. A flag that the user gave replaces a path, and adds to a list of words.
    fn flags(self, folder: &Path, command: &Command, given: &ArgMatches) -> Vec<OsString> {
        let argument =
            |long: &str| command.get_arguments().find(|arg| arg.get_long() == Some(long));
        let is_given = |long| {
            let source = argument(long).and_then(|arg| given.value_source(arg.get_id().as_str()));
            source == Some(ValueSource::CommandLine)
        };
        // What is not beside the file is a name, to be found in the game's folders.
        let near = |path: &PathBuf| {
            Some(folder.join(path)).filter(|near| near.exists()).unwrap_or(path.clone())
        };
        let mut maps: Vec<_> = self.map.iter().map(near).collect();
        match command.get_name() {
            "check" | "diff" => {}
            name if name == "test" || is_given("load") => maps.clear(),
            _ => maps = list_maps(&maps).into_iter().flatten().take(1).collect(),
        }
        let beside = |path: Option<PathBuf>| path.iter().map(|path| folder.join(path)).collect();
        let paths: [(_, Vec<PathBuf>); 5] = [
            ("basedir", beside(self.basedir)),
            ("accept", beside(self.accept)),
            ("game", self.game.iter().map(near).collect()),
            ("map", maps),
            ("include", self.include.iter().map(PathBuf::from).collect()),
        ];
        let lists = [
            ("set", self.set),
            ("define", self.define),
            ("allow", self.allow),
            ("warn", self.warn),
        ];

        let mut flags = Vec::new();
        let mut add = |long: &str, value: &OsStr| {
            if argument(long).is_some() {
                flags.push([format!("--{long}=").as_ref(), value].into_iter().collect());
            }
        };
        for (long, values) in paths.iter().filter(|(long, _)| !is_given(long)) {
            values.iter().for_each(|path| add(long, path.as_ref()));
        }
        for (long, values) in &lists {
            values.iter().for_each(|word| add(long, word.as_ref()));
        }
        flags
    }
}
