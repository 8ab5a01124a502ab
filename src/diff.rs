//! `pegasus diff`: plays two versions of a mod in lockstep, and reports where they part.

use crate::check::{Setup, Subject, command_line, file_stem, progress_bar};
use crate::io::{self, OutputFile};
use crate::mod_source;
use crate::wording::counted;
use anyhow::{Context, Result, anyhow, ensure};
use clap::value_parser;
use pegasus_lab::diff::{Diff, Difference, Side};
use pegasus_text::readable;
use pegasus_vm::Location;
use serde_json::{Value, json};
use std::fmt::Write;
use std::path::PathBuf;

/// The search's budget for each map. A frame is played twice and compared, so it is less than `check`'s.
const FRAMES: u64 = 150_000;
/// A terminal gets this many of the changed lines that never ran; `--json` has them all.
const LINES_SHOWN: usize = 40;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus diff released mymod
  pegasus diff old/progs.dat mymod --map e1m1 --basedir ~/Quake
  pegasus diff released mymod --map arena.map --input walk.txt")]
pub(crate) struct Arguments {
    /// The old version: a folder with a progs.src or a progs.dat, either file itself, or one .qc file
    old: PathBuf,
    /// The new version. Both play its maps
    new: PathBuf,
    /// The search's budget for each map, or how long --input runs [default: 150000, or the script and
    /// ten seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..1 << 40))]
    frames: Option<u64>,
    /// Play this script, and do not search
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// How many client slots the script has
    #[arg(long, value_name = "N", default_value_t = 1, requires = "input", value_parser = value_parser!(u32).range(1..=255))]
    clients: u32,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

/// A difference, with the arguments that replay it in each version if the search found it.
struct Found {
    map: String,
    difference: Difference,
    replays: Option<[Vec<String>; 2]>,
}

pub(crate) fn main(mut arguments: Arguments) -> Result<()> {
    if arguments.input.is_some() {
        arguments.setup.fps.get_or_insert(pegasus_server::Options::default().fps);
    }
    let Arguments { old, new, input, setup, .. } = &arguments;
    let mods = [mod_source::load(old, &setup.compile)?, mod_source::load(new, &setup.compile)?];
    let subjects = [(old, &mods[0]), (new, &mods[1])]
        .map(|(path, loaded)| Subject { path: Some(path), loaded });
    let script = input.as_deref().map(io::read).transpose()?;
    let (levels, json) = (setup.levels(subjects[1])?, OutputFile::if_named(&arguments.json)?);
    let mut diff = Diff::new(mods.each_ref().map(|loaded| loaded.program.clone()));

    crate::io::interrupt::catch();
    let budget = arguments.frames.unwrap_or(FRAMES);
    let (bar, mut found, mut played) = (progress_bar(budget * levels.len() as u64)?, Vec::new(), 0);
    let advance = |frames| bar.inc(frames);
    for (map, level) in levels.iter().take_while(|_| crate::io::interrupt::check().is_ok()) {
        let name = readable(level.name.as_bytes());
        bar.set_message(name.clone());
        let [old, mut new] = [
            setup.explorer(subjects[0], map.as_deref())?,
            setup.explorer(subjects[1], map.as_deref())?,
        ];
        (new.frames, new.progress) = (budget, &advance);
        let difference = match script.as_deref().zip(input.as_deref()) {
            Some((script, path)) => diff
                .run_script([&old, &new], level, (script, arguments.clients), arguments.frames)
                .map_err(|cause| anyhow!("{}, {cause}", path.display()))?,
            None => diff.explore([&old, &new], level),
        };
        played += 1;
        bar.set_position(budget * played as u64);
        let Some(difference) = difference.with_context(|| format!("on {name}"))? else { continue };
        let replays = difference.play.as_ref().map(|play| {
            let stem = file_stem(&name, &format!("difference-{}", found.len() + 1));
            let in_new = setup.replay(subjects[1], map.as_deref(), play, &stem)?;
            let mut in_old = in_new.clone();
            in_old[1] = arguments.old.to_string_lossy().into();
            anyhow::Ok([in_old, in_new])
        });
        found.push(Found { map: name, replays: replays.transpose()?, difference });
    }
    bar.finish_and_clear();

    let changed = diff.changed_lines();
    json.map_or(Ok(()), |file| file.finish_with(format!("{:#}\n", to_json(&found, &changed))))?;
    io::print(to_text(&found, &changed, played)?)?;
    crate::io::interrupt::check()?;
    ensure!(found.is_empty(), "the versions differ");
    Ok(())
}

/// The line to look at first.
fn line_of(side: &Side) -> Option<&Location> {
    side.cause.as_ref().or(side.writer.as_ref())
}

fn place(at: &Location) -> String {
    match &at.line {
        Some((number, _)) => format!("{}:{number}", at.file),
        None => format!("{}, statement {}", at.function, at.frame.statement),
    }
}

fn never_ran(lines: &[(Location, bool)]) -> impl Iterator<Item = &Location> {
    lines.iter().filter(|(_, has_run)| !has_run).map(|(at, _)| at)
}

fn to_json(found: &[Found], changed: &[Vec<(Location, bool)>; 2]) -> Value {
    let difference = |Found { map, difference, replays }: &Found| {
        let Difference { old, new, .. } = difference;
        json!({
            "map": map,
            "frame": difference.frame,
            "entity": difference.entity.map(|entity| entity.0),
            "class": difference.class,
            "field": difference.field,
            "old": old.value,
            "new": new.value,
            "line": new.cause.as_ref().or(old.cause.as_ref()).or(line_of(new)).or(line_of(old)).map(place),
            "old_line": line_of(old).map(place),
            "new_line": line_of(new).map(place),
            "old_writer": old.writer.as_ref().map(place),
            "new_writer": new.writer.as_ref().map(place),
            "old_replay": replays.as_ref().map(|replays| &replays[0]),
            "replay": replays.as_ref().map(|replays| &replays[1]),
        })
    };
    let [old, new] =
        changed.each_ref().map(|lines| never_ran(lines).map(place).collect::<Vec<_>>());
    json!({
        "same": found.is_empty(),
        "differences": found.iter().map(difference).collect::<Vec<_>>(),
        "changed_lines": { "old": changed[0].len(), "new": changed[1].len() },
        "never_ran": { "old": old, "new": new },
        "interrupted": crate::io::interrupt::check().is_err(),
    })
}

fn to_text(found: &[Found], changed: &[Vec<(Location, bool)>; 2], maps: usize) -> Result<String> {
    let mut text = String::new();
    for Found {
        map,
        difference: Difference { frame, entity, class, field, old, new, .. },
        replays,
    } in found
    {
        let owner = entity.map(|entity| {
            format!("{} (entity {}) .", class.as_deref().unwrap_or_default(), entity.0)
        });
        writeln!(
            text,
            "{map}, frame {frame}: {}{field} differs",
            owner.unwrap_or_default().trim_start()
        )?;
        for (version, side) in [("old", old), ("new", new)] {
            writeln!(text, "  {version}: {}", side.value)?;
            let is_other_line =
                |at: &&Location| side.cause.as_ref().is_none_or(|cause| place(cause) != place(at));
            side.cause.iter().try_for_each(|at| writeln!(text, "    changed: {at}"))?;
            side.writer
                .iter()
                .filter(is_other_line)
                .try_for_each(|at| writeln!(text, "    made by: {at}"))?;
        }
        replays
            .iter()
            .try_for_each(|[_, new]| writeln!(text, "  replay: {}", command_line(new)))?;
        text += "\n";
    }
    for (version, lines) in
        ["old", "new"].iter().zip(changed).filter(|(_, lines)| never_ran(lines).count() > 0)
    {
        let count = never_ran(lines).count();
        writeln!(
            text,
            "{count} of {} in the {version} version never ran:",
            counted(lines.len(), "changed line")
        )?;
        never_ran(lines).take(LINES_SHOWN).try_for_each(|at| writeln!(text, "  {at}"))?;
        text += if count > LINES_SHOWN { "  and more, which --json lists\n\n" } else { "\n" };
    }
    let verdict = if found.is_empty() {
        "The same".into()
    } else {
        format!("Different on {}, and the same", counted(found.len(), "map"))
    };
    let cut_short = if crate::io::interrupt::check().is_err() { " (interrupted)" } else { "" };
    let lines = counted(changed[0].len().max(changed[1].len()), "line");
    writeln!(
        text,
        "{verdict} on {}; {lines} of code changed{cut_short}",
        counted(maps - found.len(), "map")
    )?;
    Ok(text)
}
