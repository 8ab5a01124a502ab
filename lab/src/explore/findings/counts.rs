//! The counts of kills and secrets. Each change to one is booked to the entity that was `self`, and
//! in the end each monster and secret must have added as much to the score as to the total.

use super::{Finding, Kind, describe, place_of, text};
use crate::coverage::locate;
use glam::Vec3;
use pegasus_progs::Operand;
use pegasus_server::{Flags, Globals, Server, Solid};
use pegasus_vm::{Entity, Func, Observer, Vm};
use std::collections::BTreeMap;
use std::mem::offset_of;
use std::sync::Arc;

const REMOVE_BUILTIN: u32 = 15;
/// A mod may count a kill only when the death has been played out.
const GRACE_SECONDS: f64 = 10.0;

/// The globals `total_secrets`, `total_monsters`, `found_secrets` and `killed_monsters`, which lie
/// in this order. So a counter is an index from 0 to 3, and a total's score is two further on.
const FIRST_COUNTER: u16 = offset_of!(Globals, total_secrets) as u16 / 4;
pub(super) const SECRETS: usize = 0;
pub(super) const MONSTERS: usize = 1;
const SCORE: usize = 2;

fn counters(vm: &Vm) -> [f32; 4] {
    std::array::from_fn(|counter| vm.global(FIRST_COUNTER + counter as u16))
}

enum Event {
    Count { entity: Entity, counter: usize, amount: f32, statement: Option<u32> },
    Removal(Entity),
}

/// An observer that looks at the counters whenever QuakeC calls a builtin or returns to the engine.
struct Watcher {
    last: [f32; 4],
    events: Vec<Event>,
}

impl Watcher {
    fn compare(&mut self, vm: &Vm) {
        let now = counters(vm);
        for counter in
            (0..4).filter(|&counter| now[counter].to_bits() != self.last[counter].to_bits())
        {
            let writes = |&index: &u32| {
                let statement = vm.program().progs().statements[index as usize];
                let mut operands = statement.op.operands().into_iter().zip(statement.operands);
                operands
                    .any(|operand| operand == (Operand::Write(1), FIRST_COUNTER + counter as u16))
            };
            let runs = vm.execution_log::<Self>().iter().rev();
            let statement = runs.flat_map(|run| (run.start..run.end).rev()).take(1000).find(writes);
            let (entity, amount) =
                (vm.globals::<Globals>().this, now[counter] - self.last[counter]);
            self.events.push(Event::Count { entity, counter, amount, statement });
        }
        self.last = now;
    }
}

impl Observer for Watcher {
    fn enter(&mut self, vm: &Vm, function: Func) {
        self.compare(vm);
        if vm.program().progs().functions[function.0 as usize].builtin() == Some(REMOVE_BUILTIN) {
            self.events.push(Event::Removal(vm.argument(0)));
        }
    }

    fn leave(&mut self, vm: &Vm, _: Func) {
        self.compare(vm);
    }
}

/// Watches the counters from their present values on.
pub(in crate::explore) fn start_counting(server: &mut Server) {
    let (last, vm) = (counters(&server.vm), &mut server.vm);
    if vm.observer::<Watcher>().is_none() {
        vm.add_observer(Watcher { last, events: Vec::new() });
        vm.set_logging_for::<Watcher>(true);
    }
    vm.clear_execution_log::<Watcher>();
    vm.with_observer(|watcher: &mut Watcher, _| *watcher = Watcher { last, events: Vec::new() });
}

/// What one entity has added to each counter.
#[derive(Clone, Default)]
pub(super) struct Account {
    amounts: [f32; 4],
    statements: [Option<u32>; 4],
    /// Its class, description and place when it was first counted.
    label: Arc<(String, String, Vec3)>,
    /// Whether it has been seen alive as a monster, so that it is no spawner.
    has_lived: bool,
    died_at: Option<f64>,
    is_of_the_map: bool,
}

#[derive(Clone, Default)]
pub(in crate::explore) struct Ledger {
    accounts: Arc<BTreeMap<u32, Account>>,
    /// By total: whether the mod keeps its books in a way that single accounts need not balance, as
    /// when a spawner is counted for the monsters that it will make.
    is_pooled: [bool; 2],
}

fn is_alive(server: &Server, entity: Entity) -> bool {
    let fields = server.entity(entity);
    fields.flags.any(Flags::MONSTER)
        && fields.health > 0.0
        && fields.takedamage != 0.0
        && fields.solid != Solid::NOT
}

impl Ledger {
    /// The books of a level that has just settled, and what is already wrong in them.
    pub(in crate::explore) fn new(server: &mut Server) -> (Self, Vec<Finding>) {
        let mut ledger = Self::default();
        let mut findings = ledger.update(server, |_| {});
        for account in Arc::make_mut(&mut ledger.accounts).values_mut() {
            account.is_of_the_map = true;
            if account.amounts[MONSTERS] > 1.0 && account.has_lived {
                findings.push(account.counted_twice(server, MONSTERS));
            } else if account.amounts[SECRETS] > 1.0 {
                findings.push(account.counted_twice(server, SECRETS));
            }
        }
        (ledger, findings)
    }

    pub(super) fn accounts(&self) -> impl Iterator<Item = (Entity, &Account)> {
        self.accounts.iter().map(|(&number, account)| (Entity(number), account))
    }

    /// Books what has happened since the last call. `scored` hears of the map's own monsters and
    /// secrets as they are counted.
    pub(in crate::explore) fn update(
        &mut self,
        server: &mut Server,
        mut scored: impl FnMut(Entity),
    ) -> Vec<Finding> {
        let events =
            server.vm.observer_mut::<Watcher>().map(|watcher| std::mem::take(&mut watcher.events));
        let mut findings = Vec::new();
        for event in events.unwrap_or_default() {
            match event {
                Event::Count { entity, counter, amount, statement } => {
                    let total = counter % SCORE;
                    let entity = server.vm.check_entity(entity).unwrap_or(Entity::WORLD);
                    self.is_pooled[total] |= amount < 0.0 || entity.0 <= server.options().clients;
                    let account =
                        Arc::make_mut(&mut self.accounts).entry(entity.0).or_insert_with(|| {
                            let class = text(server, server.entity(entity).classname);
                            let label = Arc::new((
                                class,
                                describe(server, entity),
                                place_of(server, entity),
                            ));
                            Account { label, ..Account::default() }
                        });
                    account.amounts[counter] += amount;
                    account.statements[counter] = statement;
                    if counter >= SCORE && account.is_of_the_map {
                        scored(entity);
                    }
                    let (in_total, scored) =
                        (account.amounts[total], account.amounts[total + SCORE]);
                    if counter >= SCORE && scored > in_total {
                        let account = account.clone();
                        findings.extend(self.overcounted(server, &account, total));
                    }
                }
                Event::Removal(entity) if self.accounts.contains_key(&entity.0) => {
                    let account = Arc::make_mut(&mut self.accounts).remove(&entity.0);
                    findings.extend(
                        account.and_then(|account| self.uncounted(server, &account, "removed")),
                    );
                }
                Event::Removal(_) => {}
            }
        }
        let mut changed = Vec::new();
        for (entity, account) in self.accounts().filter(|&(entity, _)| server.is_live(entity)) {
            let is_dead = account.has_lived && server.entity(entity).health <= 0.0;
            match account.died_at {
                None if is_dead => changed.push((entity, Some(server.time()))),
                None if !account.has_lived && is_alive(server, entity) => {
                    changed.push((entity, None))
                }
                Some(_) if !is_dead => changed.push((entity, None)),
                Some(time) if server.time() > time + GRACE_SECONDS => {
                    findings.extend(self.uncounted(server, account, "killed"));
                    changed.push((entity, Some(f64::INFINITY)));
                }
                _ => {}
            }
        }
        for (entity, died_at) in changed {
            Arc::make_mut(&mut self.accounts).entry(entity.0).and_modify(|account| {
                (account.has_lived, account.died_at) = (true, died_at);
            });
        }
        findings
    }

    /// For an entity that has added more to a score than to its total.
    fn overcounted(&mut self, server: &Server, account: &Account, total: usize) -> Option<Finding> {
        let (in_total, scored) = (account.amounts[total], account.amounts[total + SCORE]);
        // Something else may have been counted in its stead.
        let is_stand_in = |other: &Account| {
            !other.has_lived && other.amounts[total] > other.amounts[total + SCORE]
        };
        self.is_pooled[total] |= in_total == 0.0 && self.accounts.values().any(is_stand_in);
        let (noun, name) = [("secret", "total_secrets"), ("kill", "total_monsters")][total];
        let problem = match in_total {
            0.0 => format!("counts as a {noun}, but is not in {name}"),
            _ => format!("counts as {scored} {noun}s, but as {in_total} in {name}"),
        };
        (!self.is_pooled[total]).then(|| account.finding(server, total + SCORE, &problem))
    }

    /// For an entity that will score no more.
    fn uncounted(&self, server: &Server, account: &Account, fate: &str) -> Option<Finding> {
        let falls_short = |&total: &usize| account.amounts[total + SCORE] < account.amounts[total];
        let is_judged =
            |&total: &usize| !self.is_pooled[total] && (total == SECRETS || account.has_lived);
        let total = [SECRETS, MONSTERS].into_iter().filter(is_judged).find(falls_short)?;
        if account.amounts[total + SCORE] > 0.0 {
            return Some(account.counted_twice(server, total));
        }
        let (score, name) =
            [("found_secrets", "total_secrets"), ("killed_monsters", "total_monsters")][total];
        Some(account.finding(
            server,
            total,
            &format!("is in {name}, but was {fate} without adding to {score}"),
        ))
    }
}

impl Account {
    /// Whether it is one monster or one secret of a total, and not a spawner counted for several.
    pub(super) fn is_single(&self, total: usize) -> bool {
        self.amounts[total] == 1.0
            || (self.amounts[total] > 1.0 && (self.has_lived || total == SECRETS))
    }

    fn counted_twice(&self, server: &Server, total: usize) -> Finding {
        let (name, sum) = (["total_secrets", "total_monsters"][total], counters(&server.vm)[total]);
        let times = match self.amounts[total] {
            2.0 => "twice".into(),
            amount => format!("{amount} times"),
        };
        self.finding(
            server,
            total,
            &format!("is counted {times} in {name}, so the total of {sum} cannot be reached"),
        )
    }

    fn finding(&self, server: &Server, counter: usize, problem: &str) -> Finding {
        let (class, description, place) = &*self.label;
        let kind = [Kind::SecretCount, Kind::KillCount][counter % SCORE];
        let source =
            self.statements[counter].map(|statement| locate(server.vm.program(), statement));
        let line =
            source.as_ref().map_or(String::new(), |source| format!("\n  counted in {source}"));
        Finding {
            source,
            ..Finding::new(kind, class, format!("{description} {problem}{line}")).at(*place)
        }
    }
}
