//! The compiler's tests. Most are QuakeC files:
//! - `probes/` are run at each level of optimisation, and check their own results;
//! - `ok/` have their code, and `err/` their diagnostics, in a `.txt` beside them. Run with
//!   `UPDATE_EXPECT=1` to write those, and read what changed.

mod fuzz;
mod generated;
mod index;
mod limits;
mod machine;
mod output;
mod sources;

use machine::{LEVELS, Machine};
use pegasus_progs::Disassembler;
use pegasus_qcc::{Options, Output, Warning, compile_files};
use std::path::{Path, PathBuf};

/// The path and text of each QuakeC file in a folder of tests.
fn samples(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/qcc").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "qc"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn messages(output: &Output) -> String {
    output.diagnostics.iter().map(|diagnostic| diagnostic.to_text(false)).collect()
}

fn compile_sample(path: &Path, text: &str) -> Output {
    compile_files(&[(path.file_name().unwrap().to_str().unwrap(), text)], &Options::default())
}

#[test]
fn probes_get_what_they_expect() {
    let mut failures = Vec::new();
    for (path, text) in samples("probes") {
        for level in LEVELS {
            let outcome =
                Machine::compile(&text, level).and_then(Machine::run).and_then(|machine| {
                    // A check that is never reached would pass.
                    let (run, written) = (machine.checks, text.matches("expect").count());
                    if run == written {
                        Ok(())
                    } else {
                        Err(format!("{run} of {written} checks ran"))
                    }
                });
            failures
                .extend(outcome.err().map(|why| format!("{} at {level:?}: {why}", path.display())));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn good_files_give_the_reviewed_code() {
    for (path, text) in samples("ok") {
        let output = compile_sample(&path, &text);
        assert_eq!(messages(&output), "");
        let program = output.program.unwrap();
        let progs = program.progs.verify().unwrap();
        let disassembler = Disassembler::new(&progs, &program.source_map);
        let listing: String =
            (1..progs.functions.len()).map(|n| disassembler.function(n)).collect();
        expect_test::expect_file![path.with_extension("txt")].assert_eq(&listing);
    }
}

#[test]
fn bad_files_give_the_reviewed_diagnostics() {
    for (path, text) in samples("err") {
        let output = compile_sample(&path, &text);
        assert_eq!(output.program.is_some(), path.ends_with("warnings.qc"), "{}", path.display());
        expect_test::expect_file![path.with_extension("txt")].assert_eq(&messages(&output));
    }
}

#[test]
fn each_warning_is_documented_is_raised_and_can_be_turned_off() {
    let manual =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/dialect.md"))
            .unwrap();
    let text = include_str!("err/warnings.qc");
    for &warning in Warning::ALL {
        let is_raised = |text: &str, allowed| {
            let output =
                pegasus_qcc::compile_text(text, &Options { allowed, ..Options::default() });
            output.diagnostics.iter().any(|diagnostic| diagnostic.warning == Some(warning))
        };
        let name = warning.name();
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
        assert!(is_raised(text, vec![]), "{name}");
        assert!(!is_raised(text, vec![warning]), "{name}");
        assert!(!is_raised(&format!("#pragma warning disable {name}\n{text}"), vec![]), "{name}");
    }
}
