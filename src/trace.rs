//! `pegasus trace`: one move traced by every method, or a batch of moves by one.

use crate::game::GameArguments;
use crate::io;
use crate::trace_inputs::{self, EmulatorArguments};
use crate::wording::{short, size, vector};
use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;
use pegasus_bsp::{Geometry, HullSize, Parry, Solids, Sweep, Trace};
use pegasus_lab::traces::{Emulator, Outcome, Verdict, is_clear, read_box, read_place};
use pegasus_server::Level;
use std::fmt::Write;
use std::path::PathBuf;

/// A longer path is shown by its two ends.
const LEGS_SHOWN: usize = 40;
const NO_HULLS: &str = "it has no clip hulls, so only exact sweeps work on it";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus trace --from 300 120 10 --to 480 120 10 --box -6 -6 -6 6 6 6
  pegasus trace --map e1m1.bsp --method exact --batch moves.txt")]
pub(crate) struct Arguments {
    /// A .bsp or .map file, or a map's name in the game folders [default: the demo's barn]
    #[arg(long)]
    map: Option<PathBuf>,
    /// Answer by this method alone, in one tab-separated line for each move
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// Twelve numbers on each line: start, end, mins and maxs
    #[arg(long, value_name = "FILE", requires = "method", conflicts_with_all = ["from", "to", "size"])]
    batch: Option<PathBuf>,
    /// Where the box's origin starts
    #[arg(
        long,
        value_name = "X Y Z",
        allow_hyphen_values = true,
        required_unless_present = "batch"
    )]
    from: Option<String>,
    /// Where it should end
    #[arg(
        long,
        value_name = "X Y Z",
        allow_hyphen_values = true,
        required_unless_present = "batch"
    )]
    to: Option<String>,
    /// Six numbers for its mins and maxs, or point, player or large
    #[arg(long = "box", value_name = "BOX", allow_hyphen_values = true, default_value = "player")]
    size: String,
    /// Have the exact and parry methods meet the map's brushes, clip brushes among them
    #[arg(long)]
    brushes: bool,
    #[command(flatten)]
    emulator: EmulatorArguments,
    #[command(flatten)]
    game: GameArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// The engine's trace, which knows three sizes of box
    Hull,
    /// The true first contact of any box
    Exact,
    /// The same by parry3d, as a second opinion
    Parry,
    /// A tracebox written in QuakeC: 1 for clear and 0 for blocked, unless it is a full one
    Emulated,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let sweeps = match &arguments.batch {
        Some(path) => trace_inputs::batch(path)?,
        None => vec![arguments.sweep()?],
    };
    let mut level = trace_inputs::level(arguments.map.as_deref(), &arguments.game)?;
    if arguments.brushes || arguments.method.is_none() {
        trace_inputs::add_source(&mut level, arguments.map.as_deref());
    }
    match arguments.method {
        Some(method) => arguments.answer_each(method, &level, &sweeps),
        None => io::print(arguments.side_by_side(&level, &sweeps[0])?),
    }
}

impl Arguments {
    fn sweep(&self) -> Result<Sweep> {
        let place = |flag, text: &Option<String>| {
            read_place(text.as_deref().unwrap_or_default())
                .map_err(|cause| anyhow!("--{flag}: {cause}"))
        };
        let size = read_box(&self.size).map_err(|cause| anyhow!("--box: {cause}"))?;
        Ok(Sweep::new(place("from", &self.from)?, place("to", &self.to)?, size))
    }

    fn solids<'a>(&self, level: &'a Level) -> Result<&'a Solids> {
        let geometry = if self.brushes { Geometry::Brushes } else { Geometry::Leaves };
        level.map.solids(geometry).with_context(|| format!("map {}", level.name))
    }

    fn answer_each(&self, method: Method, level: &Level, sweeps: &[Sweep]) -> Result<()> {
        match method {
            Method::Hull => {
                let are_points =
                    || sweeps.iter().all(|sweep| HullSize::for_box(sweep) == HullSize::Point);
                ensure!(
                    level.map.has_clip_hulls() || are_points(),
                    "map {}: {NO_HULLS}",
                    level.name
                );
                let world = level.map.world();
                print_rows(sweeps, |sweep, out| row(&world.trace(Vec3::ZERO, sweep), out))
            }
            Method::Exact => {
                let solids = self.solids(level)?;
                print_rows(sweeps, |sweep, out| row(&solids.trace(0, Vec3::ZERO, sweep), out))
            }
            Method::Parry => {
                let parry = Parry::new(self.solids(level)?);
                print_rows(sweeps, |sweep, out| row(&parry.trace(sweep), out))
            }
            Method::Emulated => {
                let tracebox = self.emulator.compile()?;
                let mut emulator = Emulator::new(&tracebox, level)?;
                print_rows(sweeps, |sweep, out| match tracebox.is_full() {
                    true => emulator.trace(sweep)?.map_or(Ok(()), |trace| row(&trace, out)),
                    false => Ok(writeln!(out, "{}", u8::from(emulator.ask(sweep)?))?),
                })
            }
        }
    }

    fn side_by_side(&self, level: &Level, sweep: &Sweep) -> Result<String> {
        let solids = self.solids(level)?;
        let parry = Parry::new(solids);
        let verdict = match level.map.has_clip_hulls() {
            true => Some(Emulator::new(&self.emulator.compile()?, level)?.examine(sweep)?),
            false => None,
        };
        let [from, to] = [sweep.start, sweep.end].map(vector);
        let mut out = format!(
            "{}: a box of {} from {from} to {to}\n\n",
            level.name,
            size(sweep.maxs - sweep.mins)
        );
        if let Some(Verdict { emulated, emulated_trace, statements, hull, .. }) = &verdict {
            let yes_or_no = if *emulated { "clear" } else { "blocked" };
            let answer = emulated_trace.as_ref().map_or(yes_or_no.into(), outcome);
            writeln!(
                out,
                "  emulated  {answer}, says {} after {statements} statements",
                self.emulator.function
            )?;
            let used = HullSize::for_box(sweep);
            let used_size = size(used.bounds().maxs - used.bounds().mins);
            writeln!(out, "  hull      {}; hull {} is {used_size}", outcome(hull), used as u8)?;
        } else {
            io::report(&format!("note: map {}: {NO_HULLS}\n", level.name));
        }
        let exact = solids.trace(0, Vec3::ZERO, sweep);
        writeln!(
            out,
            "  exact     {}\n  parry     {}\n",
            outcome(&exact),
            outcome(&parry.trace(sweep))
        )?;
        for (name, place) in [("start", sweep.start), ("end", sweep.end)] {
            match parry.clearance(place, sweep.mins, sweep.maxs) {
                depth @ ..0.0 => {
                    writeln!(out, "At the {name} the box is {:.2} units deep in solid.", -depth)?
                }
                gap => writeln!(
                    out,
                    "At the {name} the box has a clearance of {:.2} units.",
                    gap.abs()
                )?,
            }
        }
        if let Some(verdict) = &verdict {
            write_causes(verdict, &mut out)?;
            write_path(verdict, sweep, &mut out)?;
        }
        Ok(out)
    }
}

fn print_rows(
    sweeps: &[Sweep],
    mut answer: impl FnMut(&Sweep, &mut String) -> Result<()>,
) -> Result<()> {
    let mut out = String::new();
    for part in sweeps.chunks(1024) {
        out.clear();
        part.iter().try_for_each(|sweep| answer(sweep, &mut out))?;
        io::print(&out)?;
    }
    Ok(())
}

fn row(trace: &Trace, out: &mut String) -> Result<()> {
    write!(out, "{}", trace.fraction)?;
    for Vec3 { x, y, z } in [trace.end, trace.normal] {
        write!(out, "\t{x} {y} {z}")?;
    }
    for flag in [trace.start_solid, trace.all_solid, trace.in_open, trace.in_water] {
        *out += if flag { "\t1" } else { "\t0" };
    }
    Ok(writeln!(out)?)
}

fn outcome(trace: &Trace) -> String {
    let stop = || {
        let place = format!("at {:.4}: stops at {}", trace.fraction, vector(trace.end));
        match trace.normal {
            Vec3::ZERO => place,
            normal => format!("{place} on a plane facing {}", vector(normal)),
        }
    };
    match trace {
        _ if is_clear(trace) => "clear".into(),
        Trace { start_solid: false, .. } => format!("blocked {}", stop()),
        Trace { fraction: 0.0 | 1.0, .. } => "blocked: starts in solid".into(),
        _ => format!("blocked: starts in solid, and is blocked again {}", stop()),
    }
}

fn write_causes(verdict: &Verdict, out: &mut String) -> Result<()> {
    let pairs = [
        ("Emulated against hull", verdict.emulated, verdict.emulated_vs_hull),
        ("Hull against exact", is_clear(&verdict.hull), verdict.hull_vs_exact),
    ];
    for (pair, said_clear, cause) in pairs {
        let Some(cause) = cause else { continue };
        let kind = if said_clear { "clear" } else { "block" };
        writeln!(out, "\n{pair}: a false {kind}. Cause: {}.\n  {}", cause.name(), cause.test())?;
    }
    Ok(())
}

fn write_path(Verdict { legs, .. }: &Verdict, sweep: &Sweep, out: &mut String) -> Result<()> {
    if !legs.is_empty() {
        writeln!(out, "\nThe pegasus's path:")?;
    }
    let hidden = LEGS_SHOWN / 2..legs.len().saturating_sub(LEGS_SHOWN / 2);
    for (index, leg) in legs.iter().enumerate() {
        if index == hidden.start && !hidden.is_empty() {
            writeln!(out, "       ... {} more", hidden.len())?;
        }
        if hidden.contains(&index) {
            continue;
        }
        let flight = |result| {
            let mut text =
                format!("to {} at yaw {}: {result}", vector(leg.sweep.end), short(leg.yaw));
            if leg.sweep.maxs.distance(sweep.maxs) > 1e-3 {
                text += &format!(", in a box of {}", size(leg.sweep.maxs - leg.sweep.mins));
            }
            text + if leg.from_solid { ", from a start in solid" } else { "" }
        };
        let what = match leg.outcome {
            Outcome::Flown => flight("flown"),
            Outcome::FlownLevel => flight("blocked, and flown level instead"),
            Outcome::Room => "has room".into(),
            Outcome::NoRoom => "has no room".into(),
            _ => flight("blocked"),
        };
        writeln!(out, "  {:>3}  {} {what}", index + 1, vector(leg.sweep.start))?;
    }
    Ok(())
}
