//! Generated and damaged programs give the same state and faults on every engine.

use crate::assembler::mock;
use crate::generator::generate;
use crate::reference::Reference;
use crate::{Fault, Mock};
use pegasus_progs::{Progs, Verified};
use pegasus_vm::{Engine, Entity, Func, Options, Program, StateLayout, Vm, call};
use std::time::{Duration, Instant};

thread_local! {
    /// How many functions the JIT has compiled for the test on this thread.
    static COMPILED: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

struct Bystander;

impl pegasus_vm::Observer for Bystander {}

pub(crate) const BUDGET: u64 = 3000;
pub(crate) const MAX_ENTITIES: usize = 40;
pub(crate) const HOST_GLOBAL: u16 = 30;
/// Each builtin notes this many globals: the slots, `self`, `time` and the host's.
pub(crate) const NOTED_WORDS: usize = 31;
const WATCHED_FIELDS: usize = 5;
pub(crate) const STATE: StateLayout = StateLayout {
    self_global: 28,
    time_global: 29,
    frame_field: 0,
    think_field: 7,
    nextthink_field: 1,
};

fn builtin(host: &mut Mock, id: u32) -> Result<(), Fault> {
    let Mock { vm, log, .. } = host;
    log.extend([vm.statements(), vm.argument_count() as u64]);
    let frames = vm.stack().iter().rev().take(3);
    log.extend(frames.flat_map(|frame| [frame.function.0, frame.statement].map(u64::from)));
    log.extend(vm.globals::<[u32; NOTED_WORDS]>().map(u64::from));
    match id {
        1 => {
            let entity = vm.add_entity()?;
            vm.set_result(entity);
        }
        2 => {
            let function = vm.argument(0);
            call(host, function)?;
        }
        3 => {
            let text = vm.string(vm.argument(0)).unwrap_or_default().to_vec();
            let string = vm.new_string(&text)?;
            vm.set_result(string);
        }
        _ => vm.globals_mut::<[u32; NOTED_WORDS]>()[usize::from(HOST_GLOBAL)] = vm.argument(0),
    }
    Ok(())
}

/// Calls each function twice on the reference and on an engine. Returns how many calls ended well.
fn compare(progs: &Verified, engine: Engine, observed: bool, seed: u64) -> u64 {
    let options = Options {
        engine,
        host_globals: NOTED_WORDS,
        watched_fields: WATCHED_FIELDS,
        max_entities: MAX_ENTITIES,
        statement_budget: BUDGET,
        state: Some(STATE),
    };
    let mut host = mock(Program::new(progs.clone(), Default::default()), options, builtin);
    let mut reference = Reference::new(progs);
    for _ in 1..reference.entities.len() {
        host.vm.add_entity().unwrap();
    }
    reference.world_protected = seed.is_multiple_of(4);
    host.vm.protect_world(reference.world_protected);
    if observed {
        host.vm.set_observer(Some(Box::new(Bystander)));
        host.vm.set_stepping(seed.is_multiple_of(2));
    }
    let mut counts = (observed && !seed.is_multiple_of(3)).then(|| {
        host.vm.set_logging_for::<Bystander>(true);
        vec![0; progs.statements.len()]
    });
    let functions = (1..).zip(&progs.functions[1..]).filter(|(_, f)| f.builtin().is_none());
    let mut finished = 0;
    for (function, _) in functions.clone().chain(functions) {
        let before = reference.entities.clone();
        let version = |vm: &Vm, entity| vm.entity_version(Entity(entity));
        let versions: Vec<_> = (0..before.len() as u32).map(|at| version(&host.vm, at)).collect();
        let (expected, result) = (reference.call(function, 0), call(&mut host, Func(function)));
        if reference.ambiguous {
            return finished;
        }
        let case = format!("seed {seed}, {engine:?}, observed: {observed}, function {function}");
        match (expected, result) {
            (Ok(()), Ok(())) => finished += 1,
            (Err(word), Err(fault)) => {
                assert!(fault.message().contains(word), "{case}: {word} against {fault}");
                let frames = fault.trace().iter().rev().map(|location| location.frame);
                let frames = frames.map(|frame| (frame.function.0, frame.statement)).collect();
                assert_eq!(Some(frames), reference.trace, "{case}");
            }
            (expected, result) => panic!("{case}: {expected:?} against {result:?}"),
        }
        assert_eq!(host.vm.statements(), reference.statements, "{case}");
        if let Some(counts) = &mut counts {
            let statements =
                host.vm.execution_log::<Bystander>().iter().flat_map(|run| run.start..run.end);
            statements.for_each(|statement| counts[statement as usize] += 1);
            host.vm.clear_execution_log::<Bystander>();
            assert_eq!(*counts, reference.counts, "{case}");
        }
        assert_eq!(std::mem::take(&mut host.log), std::mem::take(&mut reference.log), "{case}");
        let entities = (0..host.vm.entity_count() as u32).map(|e| host.vm.entity_words(Entity(e)));
        assert_eq!(entities.collect::<Vec<_>>(), reference.entities, "{case}");
        let listed: Vec<_> = std::iter::from_fn(|| host.vm.take_changed()).collect();
        for (entity, (old, new)) in (0..).map(Entity).zip(before.iter().zip(&reference.entities)) {
            let is_same = old[..WATCHED_FIELDS] == new[..WATCHED_FIELDS];
            assert!(is_same || listed.contains(&entity), "{case}: {entity:?} is not listed");
            let is_newer = version(&host.vm, entity.0) > versions[entity.0 as usize];
            assert!(old == new || is_newer, "{case}: {entity:?} has its old version");
        }
        for (word, &value) in (0..).zip(&reference.globals[..progs.globals.len()]) {
            if engine == Engine::Interpreter || is_promised(progs, word, expected.is_ok()) {
                assert_eq!(host.vm.global::<u32>(word), value, "{case}, global {word}");
            } else if expected.is_err() {
                host.vm.set_global(word, value);
            }
        }
    }
    COMPILED.set(COMPILED.get() + host.vm.compiled_functions() as u64);
    finished
}

/// Whether compiled code must leave this word as the interpreter does.
fn is_promised(progs: &Progs, word: u16, finished: bool) -> bool {
    let names = |def: &pegasus_progs::Def| {
        def.saved && word >= def.offset && usize::from(word - def.offset) < def.kind.words()
    };
    match usize::from(word) {
        ..28 => finished,
        28..NOTED_WORDS => true,
        _ => progs.global_defs.iter().any(names),
    }
}

fn compare_all(progs: &Verified, seed: u64) -> u64 {
    compare(progs, Engine::Interpreter, true, seed);
    compare(progs, Engine::Jit, false, seed);
    compare(progs, Engine::Interpreter, false, seed)
}

/// Tries seeds from 0: `quick` or `PEGASUS_FUZZ_INPUTS` of them, or for
/// `PEGASUS_FUZZ_SECONDS`. Returns the mean result,
/// and the mean number of functions compiled.
fn fuzz(quick: u64, attempt: fn(u64) -> u64) -> [f64; 2] {
    let seconds = std::env::var("PEGASUS_FUZZ_SECONDS").ok().map(|text| text.parse().unwrap());
    let quick = std::env::var("PEGASUS_FUZZ_INPUTS").map_or(quick, |text| text.parse().unwrap());
    let end = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let run = move || {
        let seeds = (0..).take_while(|&seed| end.map_or(seed < quick, |end| Instant::now() < end));
        let (count, sum) =
            seeds.fold((0, 0), |(count, sum), seed| (count + 1, sum + attempt(seed)));
        println!("{count} inputs");
        [sum, COMPILED.get()].map(|sum| sum as f64 / f64::from(count))
    };
    // The reference recurses.
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap()
}

fn damaged(file: &[u8], seed: u64) -> Vec<u8> {
    let (mut file, mut rng) = (file.to_vec(), fastrand::Rng::with_seed(seed));
    for _ in 0..rng.usize(1..12) {
        let at = rng.usize(..file.len() / 2) * 2;
        match rng.u32(..20) {
            0 => file[at + 1] = rng.u8(..),
            1..8 => file[at] = rng.u8(..66),
            _ => file[at] = file[at].wrapping_add_signed(rng.i8(-3..4)),
        }
    }
    file
}

#[test]
fn fuzz_generated_programs_agree() {
    let [finished, compiled] =
        fuzz(150, |seed| compare_all(&generate(seed).verify().unwrap(), seed));
    assert!(finished > 2.0, "only {finished} calls a program ended without a fault");
    assert!(compiled > 0.5 || !cfg!(feature = "jit"), "only {compiled} functions were compiled");
}

#[test]
fn fuzz_damaged_programs_agree() {
    let [finished, compiled] = fuzz(200, |seed| {
        match Progs::from_bytes(&damaged(&generate(seed).to_bytes(), seed)).and_then(Progs::verify)
        {
            Ok(progs) if progs.entity_words >= 8 && progs.globals.len() >= NOTED_WORDS => {
                if progs.functions.is_empty() { 0 } else { compare_all(&progs, seed) }
            }
            _ => 0,
        }
    });
    assert!(finished > 1.0, "only {finished} calls a program ended without a fault");
    assert!(compiled > 0.5 || !cfg!(feature = "jit"), "only {compiled} functions were compiled");
}

#[test]
fn fuzz_the_reader_accepts_only_what_it_can_write_again() {
    static FILES: std::sync::LazyLock<Vec<Vec<u8>>> =
        std::sync::LazyLock::new(|| (0..16).map(|seed| generate(seed).to_bytes()).collect());
    let [accepted, _] = fuzz(5000, |seed| {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let mut file = damaged(&FILES[rng.usize(..FILES.len())], seed);
        match rng.u32(..4) {
            0 => file.truncate(rng.usize(..file.len())),
            1 => file[rng.usize(..60)] = rng.u8(..),
            _ => {}
        }
        let Ok(progs) = Progs::from_bytes(&file).and_then(Progs::verify) else { return 0 };
        assert_eq!(Progs::from_bytes(&progs.to_bytes()).as_ref(), Ok(&*progs), "seed {seed}");
        1
    });
    assert!((0.1..0.9).contains(&accepted), "{accepted} of the files were accepted");
}
