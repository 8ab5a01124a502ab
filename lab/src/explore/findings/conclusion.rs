//! Findings about what never happened, which only the end of the search can make.

use super::counts::{Ledger, MONSTERS, SECRETS};
use super::names::Names;
use super::{Finding, Kind, coordinates, describe, place_of, text};
use crate::explore::progress::KEYS;
use crate::explore::search::Search;
use glam::Vec3;
use pegasus_server::{Flags, MoveType, Server, Solid};
use pegasus_vm::{Entity, Func, Str, truncate};

/// A finding lists this many entities, and counts the rest.
const MOST_LISTED: usize = 16;

/// In the order in which a mapper should look at those that were never used.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// To this map.
    Exit(String),
    Key,
    /// A button, or a door that sets off something else.
    Switch,
    Door,
    Trigger,
    /// In the total of this index.
    Counted(usize),
}

/// An entity that a player is meant to get to.
pub(in crate::explore) struct Landmark {
    pub(in crate::explore) entity: Entity,
    pub(in crate::explore) place: Vec3,
    role: Role,
    description: String,
}

impl Landmark {
    /// Whether it is worth searching around for a way to it.
    pub(in crate::explore) fn is_worth_seeking(&self) -> bool {
        !matches!(self.role, Role::Door | Role::Counted(MONSTERS))
    }
}

/// The level as it began.
pub(in crate::explore) struct Opening {
    pub(in crate::explore) landmarks: Vec<Landmark>,
    dangling: Vec<Finding>,
    waiting: Vec<(Entity, Finding)>,
}

fn role(server: &Server, entity: Entity) -> Option<Role> {
    let fields = server.entity(entity);
    let next_map =
        server.vm.program().field(b"map").filter(|def| def.kind == pegasus_progs::Kind::String);
    let next_map = next_map.map(|def| text(server, server.vm.field(entity, def.offset)));
    let is_trigger = fields.solid == Solid::TRIGGER && fields.touch != Func::NULL;
    let is_mover = fields.movetype == MoveType::PUSH && fields.blocked != Func::NULL;
    let has_target = fields.target != Str::NULL;
    Some(match next_map.filter(|map| is_trigger && !map.is_empty()) {
        Some(map) => Role::Exit(map),
        None if fields.flags.any(Flags::MONSTER) => return None,
        None if is_trigger && truncate(fields.items) & KEYS != 0 => Role::Key,
        None if has_target
            && (is_mover && fields.touch != Func::NULL || fields.takedamage != 0.0) =>
        {
            Role::Switch
        }
        None if is_mover => Role::Door,
        // One with a name is mostly for monsters: a point on a path, or a teleporter in a closet.
        None if is_trigger && has_target && fields.targetname == Str::NULL => Role::Trigger,
        None => return None,
    })
}

impl Opening {
    pub(in crate::explore) fn new(server: &Server, ledger: &Ledger) -> Self {
        let counted = |total: usize| {
            let accounts = ledger.accounts().filter(move |(_, account)| account.is_single(total));
            accounts.map(move |(entity, _)| (entity, Role::Counted(total)))
        };
        let roles =
            server.entities().skip(1).filter_map(|entity| Some((entity, role(server, entity)?)));
        let landmark = |(entity, role)| Landmark {
            entity,
            role,
            place: place_of(server, entity),
            description: describe(server, entity),
        };
        let mut landmarks: Vec<_> =
            roles.chain(counted(MONSTERS)).chain(counted(SECRETS)).map(landmark).collect();
        landmarks.sort_by(|a, b| a.role.cmp(&b.role));
        let names = Names::new(server);
        let is_counted = |entity| counted(MONSTERS).any(|(monster, _)| monster == entity);
        Self {
            dangling: names.dangling_targets(),
            waiting: names.never_triggered(is_counted),
            landmarks,
        }
    }
}

/// One indented line for each.
fn list(landmarks: &[&Landmark]) -> String {
    let lines =
        landmarks.iter().take(MOST_LISTED).map(|landmark| format!("\n  {}", landmark.description));
    let more = landmarks.len().checked_sub(MOST_LISTED).filter(|&more| more > 0);
    lines.chain(more.map(|more| format!("\n  and {more} more"))).collect()
}

/// Fills in the report from the search that played by the user's rules.
pub(in crate::explore) fn conclude(search: Search) {
    let furthest = search.furthest().clone();
    let Search { report, opening, used, scored, frames, knowledge, .. } = search;
    let landmarks = |wanted: &dyn Fn(&Landmark) -> bool| -> Vec<&Landmark> {
        opening.landmarks.iter().filter(|landmark| wanted(landmark)).collect()
    };
    let is_unused = |landmark: &Landmark| {
        !used.contains(&landmark.entity) && !scored.contains(&landmark.entity)
    };
    let mut findings = opening.dangling.clone();
    let waiting = opening.waiting.iter().filter(|(entity, _)| !used.contains(entity));
    findings.extend(waiting.map(|(_, finding)| finding.clone()));

    let tally = |total| {
        let all = landmarks(&|landmark| landmark.role == Role::Counted(total));
        (all.iter().filter(|landmark| scored.contains(&landmark.entity)).count(), all.len())
    };
    (report.kills, report.secrets) = (tally(MONSTERS), tally(SECRETS));
    if report.seeks_exit && report.exits.is_empty() {
        let unused = landmarks(&|landmark| is_unused(landmark) && landmark.role <= Role::Trigger);
        let heading = if unused.is_empty() { "" } else { " Never used:" };
        let place = coordinates(furthest.place);
        let message = format!(
            "an exit was not found in {frames} frames; play ended at '{place}'.{heading}{}",
            list(&unused)
        );
        findings.push(
            Finding::new(Kind::Unfinished, "exit", message)
                .at(furthest.place)
                .shown_by(&furthest.play),
        );
    } else if report.seeks_exit {
        for exit in &opening.landmarks {
            // A mod may choose the next map itself, so it is enough that the exit was touched.
            if let Role::Exit(map) = &exit.role
                && is_unused(exit)
                && report.exits.iter().all(|(reached, _)| reached != map)
            {
                let message = format!(
                    "a way to the exit to {map}, {}, was not found in {frames} frames",
                    exit.description
                );
                findings.push(Finding::new(Kind::MissedExit, map, message).at(exit.place));
            }
        }
        let unseen =
            landmarks(&|landmark| landmark.role == Role::Counted(MONSTERS) && is_unused(landmark));
        if let [first, ..] = unseen[..] {
            let (count, all) = (unseen.len(), report.kills.1);
            let message = format!(
                "{count} of {all} monsters never appeared in {frames} frames:{}",
                list(&unseen)
            );
            findings.push(Finding::new(Kind::KillCount, "unseen", message).at(first.place));
        }
        let unfound = landmarks(&|landmark| {
            landmark.role == Role::Counted(SECRETS) && !scored.contains(&landmark.entity)
        });
        if let [first, ..] = unfound[..] {
            let (count, all) = (unfound.len(), report.secrets.1);
            let message = format!(
                "{count} of {all} secrets were not found in {frames} frames:{}",
                list(&unfound)
            );
            findings.push(Finding::new(Kind::SecretCount, "unfound", message).at(first.place));
        }
    }
    findings.into_iter().for_each(|finding| report.add(finding));
    report.furthest = Some(furthest.play.clone());
    report.regions = knowledge.regions.into_keys().collect();
    report.regions.sort_by_key(|region| region.to_array());
}
