//! The report of a check, as JSON and as text.

use super::accept::{self, Accepted};
use super::{Setup, Subject, command_line, file_stem};
use crate::coverage;
use crate::wording::counted;
use anyhow::Result;
use pegasus_lab::Coverage;
use pegasus_lab::explore::{Finding, Play, Report};
use pegasus_text::readable;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

#[derive(Serialize)]
pub(super) struct Summary {
    maps: Vec<MapRow>,
    findings: Vec<FindingRow>,
    /// How many findings the `--accept` file left out.
    accepted: usize,
    #[serde(flatten)]
    coverage: coverage::Summary,
    interrupted: bool,
}

#[derive(Serialize)]
struct Share {
    reached: usize,
    all: usize,
}

/// A play, whose files have been written.
#[derive(Serialize)]
struct Replay {
    replay: Vec<String>,
    command: String,
    /// How long it lasts in game time.
    seconds: f64,
    cheats: Vec<&'static str>,
}

#[derive(Serialize)]
struct MapRow {
    map: String,
    seeks_exit: bool,
    finished: bool,
    #[serde(flatten)]
    route: Option<Replay>,
    /// The maps that the exits led to.
    exits: Vec<String>,
    frames: u64,
    kills: Share,
    secrets: Share,
    dearest: Option<DearestRow>,
}

#[derive(Serialize)]
struct DearestRow {
    frame: u64,
    statements: u64,
    traces: u64,
    #[serde(flatten)]
    play: Replay,
    /// The arguments that profile it.
    profile: Vec<String>,
}

#[derive(Serialize)]
struct FindingRow {
    kind: &'static str,
    severity: &'static str,
    /// The map of its place and its replay.
    map: String,
    /// All those on which it came up.
    maps: Vec<String>,
    message: String,
    place: Option<[f32; 3]>,
    /// As `file:number`.
    line: Option<String>,
    accept: String,
    #[serde(flatten)]
    play: Option<Replay>,
}

/// Each finding once, with the indices of its reports. The first of those shows it best.
fn merge<'a>(
    reports: &'a [Report],
    accepted: &mut Accepted,
) -> (Vec<(&'a Finding, Vec<usize>)>, usize) {
    let (mut merged, mut left_out) = (Vec::<(&Finding, Vec<usize>)>::new(), 0);
    for (index, report) in reports.iter().enumerate() {
        for finding in &report.findings {
            let known = merged
                .iter_mut()
                .find(|(known, _)| finding.source.is_some() && known.is_same(finding));
            match known {
                _ if accepted.covers(finding, &report.level.name) => left_out += 1,
                Some((known, indices)) if finding.is_plainer_than(known) => {
                    *known = finding;
                    indices.insert(0, index);
                }
                Some((_, indices)) => indices.push(index),
                None => merged.push((finding, vec![index])),
            }
        }
    }
    // Errors come last, where a terminal leaves them in view.
    merged.sort_by_key(|(finding, _)| finding.kind.is_error());
    (merged, left_out)
}

impl Summary {
    /// Writes the scripts of the routes and the findings, too.
    pub(super) fn new(
        setup: &Setup,
        subject: Subject,
        maps: &[Option<PathBuf>],
        reports: &[Report],
        coverage: &Coverage,
        accepted: &mut Accepted,
    ) -> Result<Self> {
        let name = |index: usize| readable(reports[index].level.name.as_bytes());
        let mut stems = Vec::new();
        let mut replay = |index: usize, play: &Play, purpose: &str| -> Result<Replay> {
            let stem = file_stem(&name(index), purpose);
            let earlier = stems.iter().filter(|&other| *other == stem.to_lowercase()).count();
            stems.push(stem.to_lowercase());
            let stem = if earlier == 0 { stem } else { format!("{stem}.{}", earlier + 1) };
            let replay = setup.replay(subject, maps[index].as_deref(), play, &stem)?;
            let cheats =
                [(play.had_god_mode(), "god mode"), (play.had_ammunition(), "free ammunition")];
            Ok(Replay {
                command: command_line(&replay),
                replay,
                seconds: (play.frames as f64 / setup.fps()).round(),
                cheats: cheats
                    .into_iter()
                    .filter(|&(had, _)| had)
                    .map(|(_, cheat)| cheat)
                    .collect(),
            })
        };
        let share = |(reached, all)| Share { reached, all };
        let mut rows = Vec::new();
        for (index, report) in reports.iter().enumerate() {
            let route = report.route().map(|play| replay(index, play, "route")).transpose()?;
            let dearest = report.dearest.as_ref().map(|frame| {
                let play = replay(index, &frame.play, "dearest")?;
                let profile = [&["profile".to_owned()], &play.replay[1..]].concat();
                let (statements, traces) = (frame.statements, frame.traces);
                anyhow::Ok(DearestRow {
                    frame: frame.play.frames,
                    statements,
                    traces,
                    play,
                    profile,
                })
            });
            rows.push(MapRow {
                map: name(index),
                seeks_exit: report.seeks_exit,
                finished: route.is_some(),
                route,
                exits: report.exits.iter().map(|(map, _)| map.clone()).collect(),
                frames: report.frames,
                kills: share(report.kills),
                secrets: share(report.secrets),
                dearest: dearest.transpose()?,
            });
        }
        let (merged, accepted) = merge(reports, accepted);
        let row = |(finding, indices): (&Finding, Vec<usize>)| {
            let play =
                finding.play.as_ref().map(|play| replay(indices[0], play, finding.kind.name()));
            let line = finding
                .source
                .as_ref()
                .and_then(|at| Some(format!("{}:{}", at.file, at.line.as_ref()?.0)));
            Ok(FindingRow {
                kind: finding.kind.name(),
                severity: if finding.kind.is_error() { "error" } else { "warning" },
                map: name(indices[0]),
                maps: indices.iter().copied().map(name).collect(),
                message: finding.message.clone(),
                place: finding.place.map(|place| place.round().to_array()),
                line,
                accept: accept::line_for(finding, &reports[indices[0]].level.name),
                play: play.transpose()?,
            })
        };
        Ok(Self {
            maps: rows,
            findings: merged.into_iter().map(row).collect::<Result<_>>()?,
            accepted,
            coverage: coverage::Summary::new(coverage, &subject.loaded.program),
            interrupted: crate::io::interrupt::check().is_err(),
        })
    }

    /// Errors and warnings.
    pub(super) fn counts(&self) -> (usize, usize) {
        let errors = self.findings.iter().filter(|finding| finding.severity == "error").count();
        (errors, self.findings.len() - errors)
    }
}

impl Display for FindingRow {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { severity, kind, map, message, .. } = self;
        writeln!(out, "{severity}[{kind}] {map}: {message}")?;
        if self.maps.len() > 1 {
            writeln!(out, "  also on: {}", self.maps[1..].join(", "))?;
        }
        if let Some(play) = &self.play {
            writeln!(out, "  replay: {}", play.command)?;
        }
        writeln!(out, "  accept: {}\n", self.accept)
    }
}

impl MapRow {
    fn cells(&self) -> [String; 6] {
        let exit = match &self.route {
            Some(route) if route.cheats.is_empty() => format!("in {} s", route.seconds),
            Some(route) => format!("in {} s, with {}", route.seconds, route.cheats.join(" and ")),
            None if self.seeks_exit => "not found".into(),
            None => "not sought".into(),
        };
        let [kills, secrets] =
            [&self.kills, &self.secrets].map(|share| format!("{}/{}", share.reached, share.all));
        let statements = self.dearest.as_ref().map_or(0, |frame| frame.statements);
        [self.map.clone(), exit, kills, secrets, self.frames.to_string(), statements.to_string()]
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| finding.fmt(out))?;
        let headings = ["map", "exit", "kills", "secrets", "frames", "dearest frame's statements"];
        let rows =
            [headings.map(String::from)].into_iter().chain(self.maps.iter().map(MapRow::cells));
        out.write_str(&pegasus_lab::table("<<>>>>", rows))?;
        let frames = self.maps.iter().filter_map(|row| row.dearest.as_ref());
        if let Some(dearest) = frames.max_by_key(|frame| frame.statements) {
            writeln!(
                out,
                "\nThe dearest frame is the last of: {}",
                command_line(&dearest.profile)
            )?;
        }
        let (finished, (errors, warnings)) =
            (self.maps.iter().filter(|row| row.finished).count(), self.counts());
        write!(out, "\n{}", self.coverage)?;
        write!(out, "{finished} of {} finished; ", counted(self.maps.len(), "map"))?;
        write!(out, "{}, {}", counted(errors, "error"), counted(warnings, "warning"))?;
        if self.accepted > 0 {
            write!(out, ", {} accepted", self.accepted)?;
        }
        writeln!(out, "{}", if self.interrupted { " (interrupted)" } else { "" })
    }
}
