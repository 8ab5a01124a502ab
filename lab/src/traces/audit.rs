//! The comparison, made on the calls of a running mod, with its entities in place.

use super::flight::{climb, stride};
use super::scene::Scene;
use super::stuck::{Watch, walking_step};
use super::tap::{FIRST_TAP, divert, is_builtin, takes_a_box_move};
use super::{Accuracy, Cause, Leg, Stuck, emulator_faults, hull_faults, is_clear};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_server::{Builtin, Extension, Flags, Notice, Obstacles, Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Func, Location, Program, truncate};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The builtins that are tapped, in the order of their taps.
const BUILTINS: [(u32, &str); 5] = [
    (16, "traceline"),
    (90, "tracebox"),
    (800, "tracebox_exact"),
    (32, "walkmove"),
    (67, "movetogoal"),
];
/// The taps after those go to the mod's own traceboxes.
const TAPS: usize = 9;

/// One place in a mod that asks whether a way is clear.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// What it calls.
    pub callee: String,
    /// Empty unless it calls a tracebox that is written in QuakeC.
    pub emulated_vs_hull: Accuracy,
    /// For every call.
    pub hull_vs_exact: Accuracy,
    /// The first question for each cause, and the game time at which it was asked.
    pub examples: BTreeMap<Cause, (f64, Sweep)>,
}

/// An [`Extension`] that judges a mod's traces and monster steps as they happen, and changes none.
///
/// Any QuakeC function whose name starts with `tracebox` and that takes four vectors is taken for
/// an emulated tracebox.
pub struct Audit {
    real: [Func; TAPS],
    /// By statement and tap.
    sites: BTreeMap<(u32, usize), Site>,
    /// While an emulated tracebox runs: the `mins` that it was given, and its legs so far.
    flight: Option<(Vec3, Vec<Leg>)>,
    monsters: Watch,
}

impl Audit {
    /// The audit, and the program to run in place of `program`.
    pub fn new(program: &Program) -> Result<(Self, Arc<Program>)> {
        let mut spare = BUILTINS.len()..TAPS;
        let (program, real) = divert(program, |function| {
            let name = program.progs().string(function.name);
            if name.starts_with(b"tracebox") && takes_a_box_move(function) {
                return spare.next();
            }
            BUILTINS.iter().position(|&(number, name)| is_builtin(program, function, number, name))
        })?;
        let audit = Self { real, sites: BTreeMap::new(), flight: None, monsters: Watch::default() };
        Ok((audit, program))
    }

    /// Every site that has made a call, those with the most disagreements first.
    pub fn sites(&self) -> Vec<&Site> {
        let mut sites: Vec<_> = self.sites.values().collect();
        let wrong =
            |site: &Site| site.emulated_vs_hull.all.wrong() + site.hull_vs_exact.all.wrong();
        sites.sort_by_key(|site| std::cmp::Reverse(wrong(site)));
        sites
    }

    /// The monsters that have been stuck, each at its worst, the longest first.
    pub fn stuck(&self) -> Vec<&Stuck> {
        self.monsters.stuck()
    }
}

impl Extension for Audit {
    const BUILTINS: &'static [Builtin] = &[
        tap::<0>(),
        tap::<1>(),
        tap::<2>(),
        tap::<3>(),
        tap::<4>(),
        tap::<5>(),
        tap::<6>(),
        tap::<7>(),
        tap::<8>(),
    ];

    fn notify(server: &mut Server, notice: Notice<'_>) -> Result {
        match notice {
            Notice::LevelStart => server.extension::<Self>().monsters.forget_all(),
            Notice::Freed(entity) => server.extension::<Self>().monsters.forget(entity),
            Notice::FrameEnd => with_monsters(server, Watch::look_for_buried),
            _ => {}
        }
        Ok(())
    }
}

const fn tap<const TAP: usize>() -> Builtin {
    Builtin::new(FIRST_TAP + TAP as u32, "", |server| pass_on(server, TAP))
}

fn with_monsters(server: &mut Server, work: impl FnOnce(&mut Watch, &Server)) {
    let mut monsters = std::mem::take(&mut server.extension::<Audit>().monsters);
    work(&mut monsters, server);
    server.extension::<Audit>().monsters = monsters;
}

/// Makes the call that the mod meant, and judges it.
fn pass_on(server: &mut Server, tap: usize) -> Result {
    let audit = server.extension::<Audit>();
    let (real, flight) = (audit.real[tap], audit.flight.as_ref().map(|&(mins, _)| mins));
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| server.vector_argument(index));
    let box_move = Sweep { start: first, mins: second, maxs: third, end: fourth };
    match (BUILTINS.get(tap).map(|&(_, name)| name), flight) {
        (Some("walkmove"), Some(mins)) => {
            let leg = Leg::watch(server, real, mins)?;
            let flight = server.extension::<Audit>().flight.as_mut();
            flight.into_iter().for_each(|(_, legs)| legs.push(leg));
            return Ok(());
        }
        (_, Some(_)) => {}
        (None, None) => return judge_flight(server, tap, &box_move),
        (Some("traceline"), None) => judge_trace(server, tap, &Sweep::line(first, second), 2),
        (Some("walkmove"), None) => judge_step(server, tap, Some(first.x), second.x),
        (Some("movetogoal"), None) => judge_step(server, tap, None, first.x),
        (Some(_), None) => judge_trace(server, tap, &box_move, 4),
    }
    server.call(real)
}

/// `rest` is the index of the last two arguments: what to hit, and whom to ignore.
fn judge_trace(server: &mut Server, tap: usize, sweep: &Sweep, rest: usize) {
    let Ok(mover) = server.entity_argument(rest + 1) else { return };
    let obstacles = match truncate(server.float_argument(rest)) {
        1 => Obstacles::Brushes,
        _ => Obstacles::All,
    };
    record(server, tap, sweep, (mover, obstacles), None);
}

fn judge_flight(server: &mut Server, tap: usize, sweep: &Sweep) -> Result {
    let caller = server.this().unwrap_or(Entity::WORLD);
    let audit = server.extension::<Audit>();
    let real = audit.real[tap];
    audit.flight = Some((sweep.mins, Vec::new()));
    let result = server.call(real);
    let (_, legs) = server.extension::<Audit>().flight.take().unwrap_or_default();
    result?;
    let clear = server.vm.result::<f32>() != 0.0;
    record(server, tap, sweep, (caller, Obstacles::All), Some((clear, &legs)));
    Ok(())
}

/// `yaw` is `None` for `movetogoal`, which tries `.ideal_yaw` first.
fn judge_step(server: &mut Server, tap: usize, yaw: Option<f32>, distance: f32) {
    let Ok(monster) = server.this() else { return };
    let fields = server.entity(monster);
    let step = stride(yaw.unwrap_or(fields.ideal_yaw), distance);
    let sweep = match fields.flags.any(Flags::FLY | Flags::SWIM) {
        true => fields.sweep_to(fields.origin + step.with_z(climb(server, monster))),
        false => walking_step(Scene::new(server, monster), step),
    };
    record(server, tap, &sweep, (monster, Obstacles::All), None);
    if distance != 0.0 {
        with_monsters(server, |watch, server| watch.attempt(server, monster, step, yaw.is_none()));
    }
}

fn record(
    server: &mut Server,
    tap: usize,
    sweep: &Sweep,
    (mover, obstacles): (Entity, Obstacles),
    flight: Option<(bool, &[Leg])>,
) {
    let Some(&caller) = server.vm.stack().last() else { return };
    if !(sweep.start + sweep.end + sweep.mins + sweep.maxs).is_finite() {
        return;
    }
    let scene = Scene { server, obstacles, mover };
    let (hull_is_clear, hull_fault) =
        (is_clear(&scene.hull(sweep)), hull_faults::explain(scene, sweep));
    let emulated =
        flight.map(|(clear, legs)| (clear, emulator_faults::explain(scene, sweep, clear, legs)));

    let (time, program) = (server.time(), server.vm.program().clone());
    let Audit { real, sites, .. } = server.extension();
    let site = sites.entry((caller.statement, tap)).or_insert_with(|| Site {
        location: program.locate(caller),
        callee: readable(program.function_name(real[tap])),
        emulated_vs_hull: Accuracy::default(),
        hull_vs_exact: Accuracy::default(),
        examples: BTreeMap::new(),
    });
    site.hull_vs_exact.add(hull_is_clear, hull_fault, &[]);
    if let Some((clear, fault)) = emulated {
        site.emulated_vs_hull.add(clear, fault, &[]);
    }
    for cause in hull_fault.into_iter().chain(emulated.and_then(|(_, fault)| fault)) {
        site.examples.entry(cause).or_insert((time, *sweep));
    }
}
