//! A mod's own tests: its `test_*` functions, and the builtins of `qc/testing.qc`.

use pegasus_server::{Builtin, Extension, ExtensionState, Result, Script, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, FaultKind, Func, Program};

/// How many frames one test may let pass: 23 minutes at 72 Hz.
const MAX_FRAMES: f64 = 100_000.0;

/// One test. Install it in a fresh server that records events, then [`Test::run`] it.
#[derive(Clone, Debug)]
pub struct Test {
    name: String,
    function: Func,
    frames: f64,
    expected_fault: Option<String>,
    /// The reason that it gave to `skip_test`.
    skipped: Option<String>,
}

impl Test {
    /// A program's `test_*` functions that take no parameters, in the order of its source.
    pub fn all(program: &Program) -> Vec<Self> {
        let progs = program.progs();
        let written = (0..).zip(&progs.functions).filter(|(_, row)| row.builtin().is_none());
        let tests = written
            .filter(|(_, row)| row.parameters == 0 && progs.string(row.name).starts_with(b"test_"));
        let test = |(number, row): (_, &pegasus_progs::Function)| Self {
            name: readable(progs.string(row.name)),
            function: Func(number),
            frames: 0.0,
            expected_fault: None,
            skipped: None,
        };
        tests.map(test).collect()
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it comes after the declarations of `testing.qc`.
    pub fn follows_header(&self, program: &Program) -> bool {
        let is_ours = |number| Self::BUILTINS.iter().any(|builtin| builtin.number == number);
        let earlier = &program.progs().functions[..self.function.0 as usize];
        earlier.iter().any(|row| row.builtin().is_some_and(is_ours))
    }

    /// After a run, its reason if it skipped itself.
    pub fn skipped(&self) -> Option<&str> {
        self.skipped.as_deref()
    }

    /// Starts the level, and runs the test that is installed in the server. A fault fails it.
    pub fn run(server: &mut Server) -> Result {
        server.start()?;
        return_to_test(server, (Entity::WORLD, Entity::WORLD));
        let function = server.extension::<Self>().function;
        let outcome = server.call(function);
        // What a watch saw in the test's last statements reaches the console with the next print.
        server.print(b"");
        match (outcome, server.extension::<Self>().expected_fault.take()) {
            _ if server.extension::<Self>().skipped.is_some() => Ok(()),
            (Err(fault), Some(part)) if fault.message().contains(&part) => Ok(()),
            (Ok(()), Some(part)) => Err(Fault::new(format!("expected a fault with \"{part}\""))),
            (outcome, _) => outcome,
        }
    }
}

impl Extension for Test {
    const BUILTINS: &[Builtin] = &[
        Builtin::new(888, "spawn_by_class", spawn_by_class),
        Builtin::new(889, "skip_test", skip_test),
        Builtin::new(890, "assert", assert),
        Builtin::new(891, "assert_equal", assert_equal),
        Builtin::new(892, "assert_vector", assert_vector),
        Builtin::new(893, "assert_string", assert_string),
        Builtin::new(894, "assert_printed", assert_printed),
        Builtin::new(895, "assert_event", assert_event),
        Builtin::new(896, "expect_fault", expect_fault),
        Builtin::new(897, "run_frames", |server| run(server, server.float_argument(0).into())),
        Builtin::new(898, "run_seconds", |server| {
            run(server, f64::from(server.float_argument(0)) * server.options().fps)
        }),
        Builtin::new(899, "client_does", client_does),
    ];

    fn snapshot(&self) -> Option<ExtensionState> {
        Some(ExtensionState::of(self))
    }
}

/// A failed assertion is never the fault that a test expects.
fn check(server: &mut Server, holds: bool, complaint: impl FnOnce() -> String) -> Result {
    if holds {
        return Ok(());
    }
    server.extension::<Test>().expected_fault = None;
    Err(Fault::new(complaint()))
}

fn text(server: &Server, index: usize) -> Result<String> {
    let given = index < server.vm.argument_count();
    Ok(if given { readable(server.string_argument(index)?) } else { String::new() })
}

fn assert(server: &mut Server) -> Result {
    let message = text(server, 1)?;
    let colon = if message.is_empty() { "" } else { ": " };
    check(server, server.float_argument(0) != 0.0, || format!("assertion failed{colon}{message}"))
}

fn are_close(server: &Server, found: f32, expected: f32) -> bool {
    let tolerance = if server.vm.argument_count() > 2 { server.float_argument(2) } else { 0.0 };
    found == expected || (found - expected).abs() <= tolerance
}

fn assert_equal(server: &mut Server) -> Result {
    let [found, expected] = [0, 1].map(|index| server.float_argument(index));
    let holds = are_close(server, found, expected);
    check(server, holds, || format!("expected {expected}, found {found}"))
}

fn assert_vector(server: &mut Server) -> Result {
    let [found, expected] = [0, 1].map(|index| server.vector_argument(index).to_array());
    let holds = (0..3).all(|axis| are_close(server, found[axis], expected[axis]));
    let shown = |[x, y, z]: [f32; 3]| format!("'{x} {y} {z}'");
    check(server, holds, || format!("expected {}, found {}", shown(expected), shown(found)))
}

fn assert_string(server: &mut Server) -> Result {
    let (found, expected) =
        (server.string_argument(0)?.to_vec(), server.string_argument(1)?.to_vec());
    check(server, found == expected, || {
        format!("expected \"{}\", found \"{}\"", expected.escape_ascii(), found.escape_ascii())
    })
}

fn assert_printed(server: &mut Server) -> Result {
    let part = text(server, 0)?;
    server.charge(server.output.console.len() * 8);
    let holds = readable(&server.output.console).contains(&part);
    check(server, holds, || format!("\"{part}\" was not printed"))
}

fn assert_event(server: &mut Server) -> Result {
    let (kind, part) = (text(server, 0)?, text(server, 1)?);
    let events = server.output.events.iter().rev().filter(|event| event.kind == kind);
    server.charge(server.output.events.len() * 8);
    let details = events.map(|event| event.data.to_string());
    let details = details.inspect(|data| server.charge(200 + data.len() * 8));
    let (holds, last) = (details.clone().any(|data| data.contains(&part)), details.clone().next());
    check(server, holds, || match last {
        Some(last) => format!("no `{kind}` event has \"{part}\"; the last was {last}"),
        None => format!("there was no `{kind}` event"),
    })
}

fn expect_fault(server: &mut Server) -> Result {
    server.extension::<Test>().expected_fault = Some(text(server, 0)?);
    Ok(())
}

fn skip_test(server: &mut Server) -> Result {
    server.extension::<Test>().skipped = Some(text(server, 0)?);
    Err(Fault::of_kind(FaultKind::Stopped, "the test is skipped"))
}

fn spawn_by_class(server: &mut Server) -> Result {
    let (class, before) = (server.string_argument(0)?.to_vec(), actors(server));
    let yaw = if server.vm.argument_count() > 2 { server.float_argument(2) } else { 0.0 };
    let entity = server.spawn_class(&class, server.vector_argument(1), yaw)?;
    return_to_test(server, before);
    server.answer(entity)
}

fn actors(server: &Server) -> (Entity, Entity) {
    (server.globals().this, server.globals().other)
}

/// A test goes on with its own `self` and `other`, at the server's time.
fn return_to_test(server: &mut Server, actors: (Entity, Entity)) {
    let time = server.time() as f32;
    let globals = server.globals_mut();
    ((globals.this, globals.other), globals.time) = (actors, time);
}

fn run(server: &mut Server, frames: f64) -> Result {
    let (frames, before) = (frames.round(), actors(server));
    let test = server.extension::<Test>();
    test.frames += frames;
    if !(frames >= 0.0 && test.frames <= MAX_FRAMES) {
        return Err(Fault::new(format!("a test may let 0 to {MAX_FRAMES} frames pass")));
    }
    (0..frames as u32).try_for_each(|_| server.frame(&[]))?;
    return_to_test(server, before);
    Ok(())
}

/// Does at once what a line of an input script would, and gives the client's entity.
fn client_does(server: &mut Server) -> Result {
    let (slot, before) = (server.float_argument(0), actors(server));
    let line = [format!("1 {slot} ").as_bytes(), server.string_argument(1)?].concat();
    server.charge(1000);
    let script = Script::parse(&line, server)
        .map_err(|cause| Fault::new(cause.trim_start_matches("line 1: ")))?;
    script.actions(1).iter().try_for_each(|(client, action)| server.act(*client, action))?;
    return_to_test(server, before);
    server.answer(Entity(slot as u32))
}
