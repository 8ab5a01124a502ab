//! `pegasus compare`: how often the three traces disagree, and why.

use crate::game::{GameArguments, list_maps};
use crate::io::{self, OutputFile};
use crate::trace_inputs::{self, EmulatorArguments};
use crate::wording::{flag, wrong_answers};
use anyhow::{Result, anyhow, ensure};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pegasus_bsp::Geometry;
use pegasus_lab::traces::{Accuracy, Comparison, Costs, Ends, Moves, read_box};
use rayon::prelude::*;
use std::fmt::Write;
use std::iter::once;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus compare --html barn.html
  pegasus compare --map maps/*.bsp --samples 1000000 --json all.json
  pegasus compare --map e1m1.bsp --box player --function tracebox_full")]
pub(crate) struct Arguments {
    /// .bsp or .map files, folders of them, or maps' names in the game folders [default: the demo's barn]
    #[arg(long, num_args = 1..)]
    map: Vec<PathBuf>,
    /// How many moves to draw, over all the maps
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u32).range(1..=100_000_000))]
    samples: u32,
    /// The same seed draws the same moves
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Draw only this box: six numbers for its mins and maxs, or point, player or large
    #[arg(long = "box", value_name = "BOX", allow_hyphen_values = true)]
    size: Option<String>,
    /// Take the moves from a file instead, with twelve numbers on each line: start, end, mins and maxs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["samples", "seed", "size"])]
    batch: Option<PathBuf>,
    /// Write the tables and the disagreements as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write one page that shows where the disagreements are
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    emulator: EmulatorArguments,
    #[command(flatten)]
    game: GameArguments,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let json = OutputFile::if_named(&arguments.json)?;
    let html = OutputFile::if_named(&arguments.html)?;
    let size = arguments
        .size
        .as_deref()
        .map(read_box)
        .transpose()
        .map_err(|cause| anyhow!("--box: {cause}"))?;
    let batch = arguments.batch.as_deref().map(trace_inputs::batch).transpose()?;
    let tracebox = arguments.emulator.compile()?;
    let maps = list_maps(&arguments.map);

    let total = batch.as_ref().map_or(arguments.samples as usize, |batch| batch.len() * maps.len());
    let bar = ProgressBar::new(total as u64)
        .with_style(ProgressStyle::with_template(
            "{wide_bar} {human_pos} of {human_len} moves, {eta} left",
        )?)
        .with_finish(ProgressFinish::AndClear);
    let compare_on = |(index, map): (usize, &Option<PathBuf>)| -> Result<_> {
        let map = map.as_deref();
        let mut level = trace_inputs::level(map, &arguments.game)?;
        if maps.len() > 1 && !level.map.has_clip_hulls() {
            let note = format!("note: map {} is left out: it has no clip hulls\n", level.name);
            bar.suspend(|| io::report(&note));
            return Ok(Default::default());
        }
        trace_inputs::add_source(&mut level, map);
        let count = total / maps.len() + usize::from(index < total % maps.len());
        let seed = u64::from(arguments.seed) | (index as u64) << 48;
        let moves = batch.as_deref().map_or(Moves::Sampled { count, seed, size }, Moves::Given);
        let flags = [flag("map", map), arguments.game.flags(), arguments.emulator.flags()];
        let command = format!("pegasus trace{}", flags.concat());
        let comparison =
            Comparison::new(&tracebox, &level, moves, &command, |done| bar.inc(done as u64))?;
        Ok((comparison, usize::from(level.map.solids(Geometry::Brushes).is_err())))
    };
    let (comparison, without_brushes) = (maps.par_iter().enumerate().map(compare_on))
        .try_reduce(Default::default, |a, b| Ok((a.0.merge(b.0), a.1 + b.1)))?;
    drop(bar);
    ensure!(comparison.samples() > 0 || total == 0, "none of the maps has clip hulls");

    if let Some(file) = json {
        file.finish_with(format!("{:#}\n", comparison.to_json()))?;
    }
    if let Some(file) = html {
        file.finish_with(comparison.to_html(&tracebox)?)?;
    }
    io::print(text(&comparison, &arguments.emulator.function)?)?;
    if without_brushes > 0 {
        io::report(&format!(
            "note: {without_brushes} of the maps came without brushes. With NAME.map beside NAME.bsp, \
             clip brushes are confirmed from the source.\n"
        ));
    }
    Ok(())
}

fn text(comparison: &Comparison, function: &str) -> Result<String> {
    let mut out =
        format!("{} moves; rates are given with their 95% intervals\n", comparison.samples());
    let pairs = [
        (format!("{function} against hull"), &comparison.emulated_vs_hull),
        ("hull against exact".into(), &comparison.hull_vs_exact),
    ];
    for (index, (title, accuracy)) in pairs.iter().enumerate() {
        write_rates(title, accuracy, &mut out)?;
        for (cause, counts) in &accuracy.causes {
            writeln!(out, "  {}: {}", cause.name(), wrong_answers(*counts))?;
            let mut all = comparison.disagreements();
            let example =
                all.find(|(found, ..)| found.cause == *cause && found.emulated == (index == 0));
            example.map_or(Ok(()), |(.., replay)| writeln!(out, "      {replay}"))?;
        }
    }
    if let Some(ends) = comparison.ends() {
        write_ends(function, ends, &mut out)?;
    }
    let Costs { emulated_ns, hull_ns, exact_ns, parry_ns, emulated_statements, .. } =
        comparison.costs();
    writeln!(
        out,
        "\nOne answer: emulated {emulated_ns:.0} ns ({emulated_statements:.0} statements), \
         hull {hull_ns:.0} ns, exact {exact_ns:.0} ns, parry {parry_ns:.0} ns"
    )?;
    Ok(out)
}

fn write_ends(function: &str, ends: Ends, out: &mut String) -> Result<()> {
    let Ends { blocked, end_in_solid, hull_end_in_solid, startsolid_wrong, .. } = ends;
    let [end, fraction] =
        [ends.end_right, ends.fraction_right].map(|n| 100.0 * n as f64 / blocked.max(1) as f64);
    Ok(writeln!(
        out,
        "\nWhere {function} stops, on the {blocked} moves that the hull blocks from a free start:\n  \
         within 1 unit of the hull trace: trace_endpos {end:.3}%, trace_fraction {fraction:.3}%\n  \
         ends in solid: {end_in_solid}, and the hull trace's own: {hull_end_in_solid}\n  \
         moves, of all, with the wrong trace_startsolid: {startsolid_wrong}"
    )?)
}

fn write_rates(title: &str, accuracy: &Accuracy, out: &mut String) -> Result<()> {
    let headings = [title, "moves", "false clear", "false block"].map(String::from);
    let rows = once(("all", accuracy.all)).chain(accuracy.groups()).map(|(name, counts)| {
        let [clear, block] = [counts.false_clear, counts.false_block].map(|count| {
            let [rate, low, high] = counts.rate(count).map(|share| share * 100.0);
            format!("{rate:.3}% ({low:.3} to {high:.3})")
        });
        [format!("  {name}"), counts.samples.to_string(), clear, block]
    });
    Ok(writeln!(out, "\n{}", pegasus_lab::table("<>>>", once(headings).chain(rows)))?)
}
