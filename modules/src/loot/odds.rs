//! What a table gives in the long run: worked out exactly, and simulated.

use std::collections::BTreeMap;

use super::table::Prize;
use super::{Dice, Table};

/// How often a kill gives one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemOdds<'a> {
    /// The item's name.
    pub item: &'a str,
    /// The chance that a kill gives at least one.
    pub chance: f64,
    /// How many a kill gives on average. It is above `chance` where several rows give the item.
    pub per_kill: f64,
}

impl ItemOdds<'_> {
    /// The fewest kills after which the item has dropped with the given odds, such as 0.95.
    /// `None` if it never drops, or too seldom to count.
    pub fn kills_for(&self, odds: f64) -> Option<u64> {
        let kills = (-odds).ln_1p() / (-self.chance).ln_1p();
        // Rounding must not turn exactly 1 kill into 2.
        (self.chance > 0.0 && kills < u64::MAX as f64)
            .then(|| (kills * (1.0 - 1e-12)).ceil().max(1.0) as u64)
    }
}

/// What many kills gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation<'a> {
    /// The shares seen, for the same items in the same order as [`Table::odds`].
    pub items: Vec<ItemOdds<'a>>,
    /// The fewest credits that a kill gave.
    pub least_credits: u32,
    /// The most credits that a kill gave.
    pub most_credits: u32,
    /// The credits of an average kill.
    pub mean_credits: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    last_kill: u64,
    kills_with_it: u64,
    drops: u64,
}

impl<'a> Table<'a> {
    /// The exact odds of every item that the table can name, in the spreadsheet's order.
    pub fn odds(self) -> Vec<ItemOdds<'a>> {
        self.exact().into_iter().map(|(item, odds)| self.named(item, odds)).collect()
    }

    /// Rolls the table `kills` times, as a game would.
    pub fn simulate(self, kills: u64, dice: &mut Dice) -> Simulation<'a> {
        let items: Vec<usize> = self.exact().into_keys().collect();
        let mut tallies = vec![Tally::default(); items.len()];
        let (mut least_credits, mut most_credits) =
            (*self.credits().end(), *self.credits().start());
        let mut all_credits = 0.0;
        for kill in 1..=kills {
            let credits = self.roll_with(dice, &mut |item| {
                let tally = &mut tallies[items.partition_point(|&other| other < item)];
                tally.kills_with_it += u64::from(tally.last_kill != kill);
                tally.last_kill = kill;
                tally.drops += 1;
            });
            least_credits = least_credits.min(credits);
            most_credits = most_credits.max(credits);
            all_credits += f64::from(credits);
        }
        let kills = kills.max(1) as f64;
        let seen = |(item, tally): (usize, Tally)| {
            self.named(item, (tally.kills_with_it as f64 / kills, tally.drops as f64 / kills))
        };
        let items = items.into_iter().zip(tallies).map(seen).collect();
        Simulation { items, least_credits, most_credits, mean_credits: all_credits / kills }
    }

    fn named(self, item: usize, (chance, per_kill): (f64, f64)) -> ItemOdds<'a> {
        ItemOdds { item: &self.tables.items.spellings[item], chance: chance.min(1.0), per_kill }
    }

    /// Each item's chance and mean count. The rows of a group exclude each other, so their chances
    /// add; groups are independent.
    fn exact(self) -> BTreeMap<usize, (f64, f64)> {
        let mut total = BTreeMap::<_, (f64, f64)>::new();
        for group in &self.rules().groups {
            let mut chances = BTreeMap::<_, f64>::new();
            for entry in group {
                let given = match entry.prize {
                    Prize::Item(item) => BTreeMap::from([(item, (1.0, 1.0))]),
                    Prize::Table(index) => Self { index, ..self }.exact(),
                };
                for (item, (chance, per_kill)) in given {
                    *chances.entry(item).or_default() += entry.rate * chance;
                    total.entry(item).or_default().1 += entry.rate * per_kill;
                }
            }
            for (item, chance) in chances {
                let so_far = &mut total.entry(item).or_default().0;
                *so_far += (1.0 - *so_far) * chance;
            }
        }
        total
    }
}
