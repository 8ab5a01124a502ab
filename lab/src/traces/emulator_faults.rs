//! Finds why an emulated tracebox differs from the hull trace. The tests work on the `walkmove` calls
//! that it really made, so they suit any function that is built on them.

use super::scene::{Scene, nudges};
use super::{Cause, Leg, Outcome, is_clear};
use glam::Vec3;
use pegasus_bsp::Sweep;

/// A leg that ends further than this from the true heading is off by more than rounding.
const STRAY: f32 = 1.0 / 512.0;

/// `None` if the emulator's answer, `clear`, is the hull's too.
pub(super) fn explain(scene: Scene, sweep: &Sweep, clear: bool, legs: &[Leg]) -> Option<Cause> {
    let hull = scene.hull(sweep);
    if is_clear(&hull) == clear {
        return None;
    }
    // A false clear rests on the legs that were flown, and a false block on those that were not.
    let deciding: Vec<_> = legs
        .iter()
        .filter(|leg| match leg.outcome {
            Outcome::Flown => clear,
            Outcome::Blocked | Outcome::FlownLevel => !clear,
            Outcome::Room | Outcome::NoRoom => false,
        })
        .collect();
    let flips = |mend: fn(&Sweep, &Sweep) -> Sweep| {
        let passes = deciding.iter().all(|leg| is_clear(&scene.hull(&mend(sweep, &leg.sweep))));
        !deciding.is_empty() && passes != clear
    };
    let any = |test: &dyn Fn(&Leg) -> bool| deciding.iter().any(|leg| test(leg));
    let strayed = |leg: &Leg| {
        leg.yaw.fract() == 0.0 && leg.sweep.end.distance(on_heading(sweep, &leg.sweep).end) > STRAY
    };
    let flattened =
        sweep.start.z != sweep.end.z && any(&|leg| leg.sweep.start.z == leg.sweep.end.z);
    let first = legs.first().filter(|leg| clear && leg.from_solid);

    Some(match first {
        Some(_) if hull.start_solid => Cause::StartInSolid,
        Some(leg) if !scene.hull(&leg.sweep).start_solid => Cause::InsideCaller,
        Some(leg) if leg.sweep.start.z < sweep.start.z && flips(on_line) => Cause::SunkenBox,
        _ if clear && legs.iter().any(|leg| leg.outcome == Outcome::FlownLevel) => {
            Cause::LevelFallback
        }
        _ if any(&strayed) && flips(on_heading) => Cause::RoundedYaw,
        _ if flattened && flips(on_line) => Cause::SmallRise,
        _ if nudges(sweep).any(|near| is_clear(&scene.hull(&near)) == clear) => Cause::Epsilon,
        _ if scene.is_one_way(sweep) => Cause::OneWayHull,
        _ => Cause::Unexplained,
    })
}

/// The part of the true move that a leg stands for.
fn on_line(sweep: &Sweep, leg: &Sweep) -> Sweep {
    let travel = sweep.end - sweep.start;
    let run = travel.truncate().length();
    let share = |place: Vec3, if_upright: f32| match place - sweep.start {
        gone if leg.start.z != leg.end.z && travel.z != 0.0 => gone.z / travel.z,
        gone if run > 0.0 => gone.truncate().length() / run,
        _ => if_upright,
    };
    let [start, end] = [share(leg.start, 0.0), share(leg.end, 1.0)].map(|share| match share {
        0.9999..=1.0001 => sweep.end,
        _ => sweep.start + travel * share,
    });
    Sweep { start, end, ..*sweep }
}

/// A leg turned to the true heading, with its heights and box as they were.
fn on_heading(sweep: &Sweep, leg: &Sweep) -> Sweep {
    let Sweep { start, end, .. } = on_line(sweep, leg);
    Sweep { start: start.with_z(leg.start.z), end: end.with_z(leg.end.z), ..*leg }
}
