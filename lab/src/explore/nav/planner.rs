//! Dijkstra's search from the player to the goal whose price and way together cost least.

use super::steps::jump_height;
use super::terrain::Probe;
use super::{Area, Attempt, Errand, Gait, Goal, Goals, Knowledge, RUN_SPEED, Step, Terrain};
use super::{cell, is_moving, region};
use crate::explore::progress::keys;
use fastrand::Rng;
use glam::{IVec3, Vec3, Vec3A};
use pegasus_bsp::Sweep;
use pegasus_server::{STEP_HEIGHT, Server};
use pegasus_vm::{Entity, Str};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Bounds the cost of one plan on a huge map.
const MOST_NODES: usize = 40_000;
const SHOOTING_RANGE: f32 = 1000.0;

pub(in crate::explore) struct Plan {
    pub(in crate::explore) steps: Vec<Step>,
    /// `None` if the steps only lead to a new region.
    pub(in crate::explore) goal: Option<Goal>,
}

struct Node {
    step: Step,
    previous: usize,
    cost: f32,
}

pub(in crate::explore) fn plan(
    server: &Server,
    player: Entity,
    Goals { all: goals, new_region }: &Goals,
    terrain: &mut Terrain,
    knowledge: &Knowledge,
    random: &mut Rng,
    nodes_visited: &mut u64,
) -> Option<Plan> {
    terrain.update(server, player);
    let start = server.entity(player).origin;
    let costs = Costs { server, knowledge, keys: keys(server.entity(player)) };
    let mut links = FxHashMap::<IVec3, Vec<Step>>::default();
    for (index, link) in (0..).zip(&knowledge.links) {
        links.entry(cell(link.from)).or_default().push(Step::new(link.to, Gait::Link(index)));
    }
    let new_region = *new_region;
    let cheapest = goals.first().map_or(new_region, |goal| goal.price.min(new_region));

    let mut nodes = vec![Node { step: Step::new(start, Gait::Walk), previous: 0, cost: 0.0 }];
    let mut best_in_cell = FxHashMap::from_iter([(cell(start), 0)]);
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    let (mut best, mut best_total) = (None, f32::INFINITY);
    while let Some(Reverse((_, index))) = open.pop() {
        let Node { step: here, cost, previous } = nodes[index];
        if cost + cheapest >= best_total || best_in_cell.len() > MOST_NODES {
            break;
        }
        if best_in_cell[&cell(here.to)] != index {
            continue;
        }
        *nodes_visited += 1;
        let came_from = nodes[previous].step.to;
        let mut affordable = goals.iter().take_while(|goal| cost + goal.price < best_total);
        let (mut probe, may_shoot) = (terrain.probe(here.to), index == 0 || random.u8(..8) == 0);
        let served = affordable.find(|goal| match goal.errand {
            Errand::Board => here.floor == goal.entity,
            Errand::Touch => can_touch(&mut probe, here, came_from, goal.area),
            Errand::Shoot => may_shoot && can_shoot(&mut probe, here.to, goal),
        });
        if let Some(&goal) = served {
            (best, best_total) = (Some((index, Some(goal))), cost + goal.price);
        }
        if cost + new_region < best_total && !knowledge.regions.contains_key(&region(here.to)) {
            let failures = knowledge.failures(Attempt::Visit(region(here.to)));
            let total = cost + new_region * (1.0 + failures + f32::from(here.gait == Gait::Swim));
            if total < best_total && index > 0 {
                (best, best_total) = (Some((index, None)), total);
            }
        }
        let steps = terrain.steps(here.to);
        let failures = knowledge.failures(Attempt::Enter(cell(here.to)));
        for &step in steps.iter().chain(links.get(&cell(here.to)).into_iter().flatten()) {
            // A teleporter's cell fails those who would walk through, but not those who take its link.
            let failures = if matches!(step.gait, Gait::Link(_)) { 0.0 } else { failures };
            let cost = cost + 100.0 * failures * failures + costs.of(&here, &step);
            let rival = best_in_cell.entry(cell(step.to)).or_insert(nodes.len());
            if nodes.get(*rival).is_none_or(|rival| cost < rival.cost) {
                *rival = nodes.len();
                open.push(Reverse((cost as u32, nodes.len())));
                nodes.push(Node { step, previous: index, cost });
            }
        }
    }
    let (last, goal) = best?;
    let backwards = std::iter::successors(Some(last), |&index| Some(nodes[index].previous));
    let mut steps: Vec<_> =
        backwards.take_while(|&index| index != 0).map(|index| nodes[index].step).collect();
    steps.reverse();
    Some(Plan { steps, goal })
}

struct Costs<'a> {
    server: &'a Server,
    knowledge: &'a Knowledge,
    keys: i32,
}

impl Costs<'_> {
    /// In units of distance on foot.
    fn of(&self, from: &Step, step: &Step) -> f32 {
        let squared_failures = |attempt| self.knowledge.failures(attempt).powi(2);
        let distance = from.to.distance(step.to) * if step.is_harmful { 3.0 } else { 1.0 };
        let way = match step.gait {
            Gait::Walk => distance,
            Gait::Swim => distance * 1.5,
            Gait::Hop | Gait::Drop => distance + 60.0,
            Gait::Leap => {
                distance + 300.0 * (1.0 + squared_failures(Attempt::Leap(region(step.to))))
            }
            Gait::Link(index) => {
                let seconds = self.knowledge.links[usize::from(index)].seconds;
                100.0 + seconds * RUN_SPEED / 2.0 + 500.0 * squared_failures(Attempt::Link(index))
            }
        };
        if step.door == Entity::WORLD || step.door == from.door {
            return way;
        }
        let door = self.server.entity(step.door);
        let is_locked = door.targetname != Str::NULL && door.takedamage == 0.0;
        let refusals = squared_failures(Attempt::Door(step.door, self.keys));
        way + if is_moving(door) {
            100.0
        } else {
            100.0 + 700.0 * f32::from(is_locked) + 3000.0 * refusals
        }
    }
}

/// Whether a player meets `area` in making `step`, or can with one more stride or a jump.
fn can_touch(probe: &mut Probe, step: Step, came_from: Vec3, area: Area) -> bool {
    let is_fall = matches!(step.gait, Gait::Drop | Gait::Swim);
    let passed =
        Area::of_player(step.to, if is_fall { step.to.with_z(came_from.z) } else { step.to });
    let jump = jump_height(probe.terrain.gravity);
    let margin = Vec3A::new(48.0, 48.0, 0.0);
    let near = Area { low: passed.low - margin, high: passed.high + margin.with_z(jump) };
    if !near.meets(area) {
        return false;
    }
    let towards = area.approach(step.to);
    passed.meets(area)
        || [0.0, STEP_HEIGHT, jump].into_iter().any(|rise| {
            let top = probe.sweep(step.to, step.to + Vec3::Z * rise).end;
            let corners = [top, top.with_x(towards.x), top.with_y(towards.y)];
            corners.into_iter().any(|corner| {
                let corner = probe.sweep(top, corner).end;
                let end = probe.sweep(corner, towards.with_z(top.z)).end;
                Area::of_player(end, end).meets(area)
            })
        })
}

fn can_shoot(probe: &mut Probe, place: Vec3, goal: &Goal) -> bool {
    let (muzzle, centre) = (place + Vec3::Z * 16.0, goal.area.centre());
    muzzle.distance_squared(centre) < SHOOTING_RANGE * SHOOTING_RANGE
        && [centre, goal.area.nearest_point(muzzle).lerp(centre, 0.25)].into_iter().any(|mark| {
            let (trace, entity) = probe.hit(&Sweep::line(muzzle, mark));
            entity == goal.entity || (trace.fraction == 1.0 && !trace.start_solid)
        })
}
