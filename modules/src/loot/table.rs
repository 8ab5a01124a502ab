//! Checked loot tables, and rolling them.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Loot;
use super::cell::key;

/// Loot's own stream of random numbers.
#[derive(Clone, Debug)]
pub struct Dice(fastrand::Rng);

impl Dice {
    /// The same seed gives the same loot.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// The seed from which [`Dice::new`] would go on as these do.
    pub fn seed(&self) -> u64 {
        self.0.get_seed()
    }
}

/// What a row gives, as an index into the items or the tables.
#[derive(Clone, Copy, Debug)]
pub(super) enum Prize {
    Item(usize),
    Table(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) rate: f64,
    pub(super) prize: Prize,
    pub(super) row: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rules {
    pub(super) base_credit: u32,
    pub(super) credit_spread: u32,
    /// Each gives at most one of its entries. A row in no group is a group of its own.
    pub(super) groups: Vec<Vec<Entry>>,
    /// The rows that a kill can reach, through `@` too.
    pub(super) rows_reached: usize,
}

/// Names in order of first use, found in any letter case and kept in their first spelling.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub(super) spellings: Vec<String>,
    places: HashMap<String, usize>,
}

impl Names {
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.places.get(&key(name)).copied()
    }

    pub(super) fn add(&mut self, name: &str) -> usize {
        *self.places.entry(key(name)).or_insert_with(|| {
            self.spellings.push(name.to_owned());
            self.spellings.len() - 1
        })
    }
}

/// The tables of one spreadsheet. They have no cycles, and their depth and size are within limits.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub(super) names: Names,
    pub(super) rules: Vec<Rules>,
    pub(super) items: Names,
    pub(super) ignored_columns: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl Tables {
    /// The table of this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<Table<'_>> {
        self.names.find(name).map(|index| Table { tables: self, index })
    }

    /// The tables in the spreadsheet's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Table<'_>> {
        (0..self.rules.len()).map(|index| Table { tables: self, index })
    }

    /// The spreadsheet's own spelling of an item, from its name in any letter case.
    pub fn item(&self, name: &str) -> Option<&str> {
        self.items.find(name).map(|index| &self.items.spellings[index][..])
    }

    /// The headers that mean nothing here. One may be a misspelt `group`.
    pub fn ignored_columns(&self) -> &[String] {
        &self.ignored_columns
    }

    /// What was read in a way that the sheet's author may not have meant, each with its cure.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// One loot table.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    pub(super) tables: &'a Tables,
    pub(super) index: usize,
}

impl<'a> Table<'a> {
    /// Its name as first written.
    pub fn name(self) -> &'a str {
        &self.tables.names.spellings[self.index]
    }

    /// The credits that a kill can give, each as likely as the next.
    pub fn credits(self) -> RangeInclusive<u32> {
        let Rules { base_credit, credit_spread, .. } = self.rules();
        base_credit.saturating_sub(credit_spread / 2)..=base_credit + credit_spread / 2
    }

    /// The rows that a kill can reach, through `@` too: the most that a roll can cost.
    pub fn rows_reached(self) -> usize {
        self.rules().rows_reached
    }

    /// The loot of one kill.
    pub fn roll(self, dice: &mut Dice) -> Loot {
        let mut items = Vec::new();
        let names = &self.tables.items.spellings;
        let credits = self.roll_with(dice, &mut |item| items.push(names[item].clone()));
        Loot { credits, items }
    }

    pub(super) fn roll_with(self, dice: &mut Dice, dropped: &mut impl FnMut(usize)) -> u32 {
        self.roll_items(dice, dropped);
        dice.0.u32(self.credits())
    }

    fn roll_items(self, dice: &mut Dice, dropped: &mut impl FnMut(usize)) {
        for group in &self.rules().groups {
            let mut roll = dice.0.f64();
            let winner = group.iter().find(|entry| {
                roll -= entry.rate;
                roll < 0.0
            });
            match winner.map(|entry| entry.prize) {
                Some(Prize::Item(item)) => dropped(item),
                Some(Prize::Table(index)) => Self { index, ..self }.roll_items(dice, dropped),
                None => {}
            }
        }
    }

    pub(super) fn rules(self) -> &'a Rules {
        &self.tables.rules[self.index]
    }
}
