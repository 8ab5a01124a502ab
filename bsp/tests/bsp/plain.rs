//! The hull trace with no short cuts, which the tuned one must equal.

use glam::Vec3;
use pegasus_bsp::{Sweep, Trace};

use crate::writer::Node;

const SOLID: i32 = -2;

fn height(node: &Node, point: Vec3) -> f32 {
    (node.normal.as_dvec3().dot(point.as_dvec3()) - f64::from(node.distance)) as f32
}

pub(crate) fn contents(nodes: &[Node], child: i32, point: Vec3) -> i32 {
    let Ok(index) = usize::try_from(child) else { return child };
    contents(nodes, nodes[index].children[usize::from(height(&nodes[index], point) < 0.0)], point)
}

pub(crate) fn trace(nodes: &[Node], offset: Vec3, sweep: &Sweep) -> Trace {
    let mut trace = Trace { all_solid: true, in_open: false, ..Trace::clear(sweep.end) };
    // The fourth number of a place is its fraction of the move.
    let ends = [(sweep.start - offset).extend(0.0), (sweep.end - offset).extend(1.0)];
    if pass(nodes, 0, ends, &mut trace).is_none() && trace.fraction != 1.0 {
        trace.end += offset;
    }
    trace
}

fn pass(nodes: &[Node], child: i32, [from, to]: [glam::Vec4; 2], trace: &mut Trace) -> Option<()> {
    let Ok(index) = usize::try_from(child) else {
        trace.start_solid |= child == SOLID;
        trace.all_solid &= child == SOLID;
        trace.in_open |= child == -1;
        trace.in_water |= child < SOLID;
        return Some(());
    };
    let node = &nodes[index];
    let [first, last] = [from, to].map(|place| height(node, place.truncate()));
    let (sign, [near, far]) = if first < 0.0 { (-1.0, [1, 0]) } else { (1.0, [0, 1]) };
    if (first < 0.0) == (last < 0.0) {
        return pass(nodes, node.children[near], [from, to], trace);
    }
    let share = (f64::from(first) - f64::from(sign) / 32.0) / f64::from(first - last);
    let share = (share as f32).clamp(0.0, 1.0);
    let place = |share: f32| from + (to - from) * share;
    pass(nodes, node.children[near], [from, place(share)], trace)?;
    if contents(nodes, node.children[far], place(share).truncate()) != SOLID {
        return pass(nodes, node.children[far], [place(share), to], trace);
    }
    if !trace.all_solid {
        let retreats =
            std::iter::successors(Some(share), |&share| Some((f64::from(share) - 0.1) as f32));
        let places: Vec<_> = retreats.take_while(|&share| share >= 0.0).map(place).collect();
        let free = places.iter().find(|place| contents(nodes, 0, place.truncate()) != SOLID);
        let stop = free.or(places.last())?;
        (trace.end, trace.fraction) = (stop.truncate(), stop.w);
        (trace.normal, trace.distance) = (node.normal * sign, node.distance * sign);
    }
    None
}
