//! Finds the lines behind a difference, by playing its frame again one statement at a time.

use super::code::{FIELD, GLOBAL};
use super::matching::Matching;
use super::state::{Content, Mismatch, Word, clear_output};
use super::{Difference, Side};
use crate::coverage::locate;
use pegasus_server::{Result, Server, Value};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, FaultKind, Func, Observer, Vm};

/// Of the words that differ, so many are watched. Each is looked at after every statement.
const MOST_WATCHED: usize = 512;

/// A change to a watched word.
struct Write {
    word: usize,
    content: Content,
    /// How many statements had run.
    step: usize,
    /// Whether the last of those made it, rather than the engine's physics.
    is_by_code: bool,
}

#[derive(Default)]
struct Stepper {
    version: usize,
    watched: Vec<(Word, Content)>,
    writes: Vec<Write>,
    statements: Vec<u32>,
    stop_after: Option<usize>,
}

impl Stepper {
    fn look(&mut self, vm: &Vm, is_by_code: bool) {
        for (index, (word, last)) in self.watched.iter_mut().enumerate() {
            let content = word.read(vm, self.version);
            if content != *last {
                last.clone_from(&content);
                self.writes.push(Write {
                    word: index,
                    content,
                    step: self.statements.len(),
                    is_by_code,
                });
            }
        }
    }
}

impl Observer for Stepper {
    fn enter(&mut self, vm: &Vm, _: Func) {
        if vm.stack().len() == 1 {
            self.look(vm, false);
        }
    }

    fn step(&mut self, vm: &Vm, statement: usize) {
        self.look(vm, true);
        self.statements.push(statement as u32);
    }

    fn stop(&mut self) -> Option<Fault> {
        let is_due = self.statements.len() > self.stop_after?;
        is_due.then(|| Fault::of_kind(FaultKind::Stopped, "stopped"))
    }
}

/// Plays the frame of the difference again from its beginning, on one version's server.
pub(super) type Again<'a> = &'a dyn Fn(usize, &mut Server, &dyn Fn(&mut Server)) -> Result;

fn step_through(
    version: usize,
    server: &mut Server,
    again: Again,
    words: &[Word],
    stop_after: Option<usize>,
) -> Stepper {
    clear_output(server);
    _ = again(version, server, &|server| {
        let watched = words.iter().map(|&word| (word, word.read(&server.vm, version))).collect();
        server.vm.add_observer(Stepper { version, watched, stop_after, ..Stepper::default() });
        server.vm.set_stepping_for::<Stepper>(true);
    });
    let mut stepper = server.vm.remove_observer::<Stepper>().unwrap_or_default();
    stepper.look(&server.vm, false);
    stepper
}

/// The watched word whose history first parts between the versions, and the write in each that differs.
fn first_divergence<'a>(
    matching: &Matching,
    words: &[Word],
    steppers: &'a [Stepper; 2],
) -> Option<(Word, [Option<&'a Write>; 2])> {
    let divergence = |(index, &word): (usize, &Word)| {
        let [mut old, mut new] = steppers
            .each_ref()
            .map(|stepper| stepper.writes.iter().filter(move |write| write.word == index));
        loop {
            match [old.next(), new.next()] {
                [Some(old), Some(new)] if matching.agree(word.kind, &old.content, &new.content) => {
                }
                writes => return (word, writes),
            }
        }
    };
    let when = |(_, writes): &(Word, [Option<&Write>; 2])| {
        writes
            .iter()
            .flatten()
            .map(|write| (write.step, !write.is_by_code))
            .min()
            .unwrap_or((usize::MAX, true))
    };
    words.iter().enumerate().map(divergence).min_by_key(when)
}

fn show(matching: &Matching, word: Word, server: &Server, version: usize) -> (String, String) {
    let space = if word.entity.is_some() { FIELD } else { GLOBAL };
    let symbol = matching.code[version].symbols[space][usize::from(word.offsets[version])].as_ref();
    let (name, part) =
        symbol.map_or((String::new(), 0), |symbol| (readable(&symbol.name), symbol.part));
    let whole = Word { offsets: word.offsets.map(|offset| offset - part), ..word };
    let bits: Vec<_> =
        (0..word.kind.words() as u16).map(|part| whole.bits(&server.vm, version, part)).collect();
    let is_there = word.entity.is_none_or(|entity| server.is_live(entity));
    (
        name,
        if is_there {
            Value::read(&server.vm, word.kind, &bits).to_string()
        } else {
            "(no such entity)".into()
        },
    )
}

/// `servers` have just played `frame`, with these `results`.
pub(super) fn explain(
    matching: &Matching,
    servers: &mut [Server; 2],
    (frame, results, mismatch): (u64, [Result; 2], Mismatch),
    again: Again,
) -> Difference {
    let words = match &mismatch {
        Mismatch::State(words, _) => &words[..words.len().min(MOST_WATCHED)],
        _ => &[],
    };
    let steppers =
        [0, 1].map(|version| step_through(version, &mut servers[version], again, words, None));
    let each = |value: &dyn Fn(usize) -> String| [0, 1].map(value);
    // For each version, how many statements had run when it came about, and whether the last made it.
    let mut moments = [None; 2];
    let (mut entity, mut class) = (None, None);
    let (field, values) = match (first_divergence(matching, words, &steppers), &mismatch) {
        (Some((word, writes)), _) => {
            (entity, moments) = (
                word.entity,
                writes.map(|write| write.map(|write| (write.step, write.is_by_code))),
            );
            let [(_, old), (name, new)] =
                [0, 1].map(|version| show(matching, word, &servers[version], version));
            (name, [old, new])
        }
        (_, &Mismatch::State(_, lone)) => {
            entity = lone;
            (
                "@exists".into(),
                each(&|version| {
                    servers[version].is_live(lone.unwrap_or(Entity::WORLD)).to_string()
                }),
            )
        }
        (_, Mismatch::Fault) => {
            moments = [0, 1].map(|version| {
                results[version].is_err().then(|| (steppers[version].statements.len(), true))
            });
            (
                "@fault".into(),
                each(&|version| {
                    results[version]
                        .as_ref()
                        .map_or_else(|fault| fault.message().into(), |()| "(none)".into())
                }),
            )
        }
        (_, &Mismatch::Messages(index)) => {
            let values = each(&|version| {
                servers[version]
                    .output
                    .messages
                    .get(index)
                    .map_or("(none)".into(), |(to, message)| format!("{message:?} to {to:?}"))
            });
            moments =
                bisect(servers, &steppers, again, |server| server.output.messages.len() > index);
            ("@message".into(), values)
        }
        (_, &Mismatch::Events(index)) => {
            let values = each(&|version| match servers[version].output.events.get(index) {
                Some(event) => format!("{} {}", event.kind, event.data),
                None => "(none)".into(),
            });
            moments =
                bisect(servers, &steppers, again, |server| server.output.events.len() > index);
            ("@message".into(), values)
        }
        (_, Mismatch::Console) => {
            let [old, new] = servers.each_ref().map(|server| &server.output.console);
            let alike = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let start =
                old[..alike].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let values = [old, new].map(|text| {
                readable(text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default())
            });
            moments =
                bisect(servers, &steppers, again, |server| server.output.console.len() > alike);
            ("@console".into(), values)
        }
    };
    if let Some((entity, server)) = entity
        .and_then(|entity| Some((entity, servers.iter().rfind(|server| server.is_live(entity))?)))
    {
        class = server
            .vm
            .string(server.entity(entity).classname)
            .ok()
            .map(readable)
            .filter(|class| !class.is_empty());
    }
    let [old, new] = [0, 1].map(|version| {
        let (vm, statements) = (&servers[version].vm, &steppers[version].statements);
        // Up to the divergence, both have run about the same statements.
        let until = moments[version].or(moments[1 - version]).map_or(usize::MAX, |(step, _)| step);
        let (before, after) = statements.split_at(until.min(statements.len()));
        let is_changed = |&&statement: &&u32| matching.is_changed[version][statement as usize];
        let cause =
            before.iter().rfind(is_changed).or_else(|| after.iter().take(32).find(is_changed));
        let writer =
            before.last().filter(|_| moments[version].is_some_and(|(_, is_by_code)| is_by_code));
        // A change may show only later, as when it draws one more random number.
        let cause = cause.or_else(|| vm.reached().iter().rfind(is_changed));
        let [cause, writer] =
            [cause, writer].map(|statement| statement.map(|&at| locate(vm.program(), at)));
        Side { value: values[version].clone(), cause, writer }
    });
    Difference { frame, entity, class, field, old, new, play: None }
}

/// For each version, the first count of statements after which `has_happened` holds.
fn bisect(
    servers: &mut [Server; 2],
    steppers: &[Stepper; 2],
    again: Again,
    has_happened: impl Fn(&Server) -> bool,
) -> [Option<(usize, bool)>; 2] {
    [0, 1].map(|version| {
        let counts: Vec<_> = (0..=steppers[version].statements.len()).collect();
        let step = counts.partition_point(|&count| {
            step_through(version, &mut servers[version], again, &[], Some(count));
            !has_happened(&servers[version])
        });
        (step < counts.len()).then_some((step, true))
    })
}
