//! `pegasus loot`: checks a spreadsheet of loot tables, and says what they drop.

use crate::io::{self, OutputFile};
use anyhow::{Context, Result, ensure};
use clap::value_parser;
use pegasus_modules::loot::{Dice, Simulation, Table, Tables};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::iter::once;
use std::path::PathBuf;

const USUAL_KILLS: u64 = 100_000;
/// Rows rolled in all: what a large sheet gets by default, and the most that can be asked for.
const USUAL_ROLLS: u64 = 50_000_000;
const MAX_ROLLS: u64 = 20_000_000_000;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pegasus loot loot.csv --kills 1000000\n\n\
    A spreadsheet looks like this; `group` is optional, and `@name` rolls another table's items:\n  \
    table,base_credit,credit_spread,item,rate,group\n  grunt,20,10,shells,50%,\n  \
    ogre,50,0,axe,0.3,weapon\n  ogre,,,launcher,0.1,weapon\n  ogre,,,@grunt,1,")]
pub(crate) struct Arguments {
    /// The tables, saved as CSV
    #[arg(value_name = "TABLE.csv")]
    file: PathBuf,
    /// How many kills to simulate for each table [default: 100000, fewer for a very large sheet]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    kills: Option<u64>,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let name = arguments.file.display();
    let tables = Tables::parse(&io::read(&arguments.file)?).with_context(|| name.to_string())?;
    for column in tables.ignored_columns() {
        io::report(&format!("note: {name}: the column `{column}` is ignored\n"));
    }
    tables.notes().iter().for_each(|note| io::report(&format!("note: {name}: {note}\n")));
    let rolls: u64 = tables.iter().map(|table| table.rows_reached() as u64 + 1).sum();
    let kills = arguments.kills.unwrap_or(USUAL_KILLS.min(USUAL_ROLLS / rolls));
    let most = MAX_ROLLS / rolls;
    ensure!(kills <= most, "{name}: --kills is over the limit of {most} for tables of this size");
    let json = OutputFile::if_named(&arguments.json)?;

    let tables: Vec<_> = tables.iter().collect();
    let results: Vec<_> = tables
        .par_iter()
        .map(|&table| (table, table.simulate(kills, &mut Dice::new(arguments.seed))))
        .collect();
    if let Some(file) = json {
        let tables: Vec<_> = results.iter().map(|(table, seen)| to_json(*table, seen)).collect();
        let all = json!({ "kills": kills, "seed": arguments.seed, "tables": tables });
        file.finish_with(format!("{all:#}\n"))?;
    }
    io::print(format!("{kills} simulated kills of each table, seed {}\n", arguments.seed))?;
    results.iter().try_for_each(|(table, seen)| io::print(to_text(*table, seen)))
}

fn mean_credits(table: Table<'_>) -> f64 {
    f64::from(table.credits().start() + table.credits().end()) / 2.0
}

/// Three decimals, and more for a chance that they would hide.
fn percent(chance: f64) -> String {
    match 100.0 * chance {
        tiny if tiny > 0.0 && tiny < 1e-6 => format!("{tiny:.1e}%"),
        small if small > 0.0 && small < 0.01 => format!("{small:.7}%"),
        usual => format!("{usual:.3}%"),
    }
}

fn to_text(table: Table<'_>, seen: &Simulation<'_>) -> String {
    let (least, most) = table.credits().into_inner();
    let mut text = format!(
        "\n{}: {least} to {most} credits, mean {} (simulated: {} to {}, mean {:.2})\n",
        table.name(),
        mean_credits(table),
        seen.least_credits,
        seen.most_credits,
        seen.mean_credits,
    );
    let odds = table.odds();
    if !odds.is_empty() {
        let heading = ["item", "exact", "simulated", "per kill", "kills for 50%", "for 95%"];
        let rows = odds.iter().zip(&seen.items).map(|(exact, seen)| {
            let [even, sure] = [0.5, 0.95].map(|odds| {
                exact.kills_for(odds).map_or("never".into(), |kills| kills.to_string())
            });
            let each = format!("{:.3}", exact.per_kill);
            [exact.item.to_owned(), percent(exact.chance), percent(seen.chance), each, even, sure]
        });
        text += &pegasus_lab::table("  <>>>>>", once(heading.map(String::from)).chain(rows));
    }
    text
}

fn to_json(table: Table<'_>, seen: &Simulation<'_>) -> Value {
    let items = table.odds().into_iter().zip(&seen.items).map(|(exact, seen)| {
        json!({
            "item": exact.item,
            "chance": exact.chance,
            "per_kill": exact.per_kill,
            "simulated_chance": seen.chance,
            "simulated_per_kill": seen.per_kill,
            "kills_for_50": exact.kills_for(0.5),
            "kills_for_95": exact.kills_for(0.95),
        })
    });
    json!({
        "name": table.name(),
        "credits": {
            "min": table.credits().start(),
            "max": table.credits().end(),
            "mean": mean_credits(table),
            "simulated_min": seen.least_credits,
            "simulated_max": seen.most_credits,
            "simulated_mean": seen.mean_credits,
        },
        "items": items.collect::<Value>(),
    })
}
