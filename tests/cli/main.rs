//! The real program, run in a scratch folder as a user would. One module for each topic.

mod build;
mod builtins;
mod check;
mod collision;
mod darkplaces;
mod debugging;
mod demos;
mod docs;
mod ecosystem;
mod engine_edges;
mod exactness;
mod game;
mod modules;
mod output;
mod profile;
mod project;
mod released;
mod reports;
mod run;
mod runaway;
mod saves;
mod serve;
mod snapshots;
mod testing;
mod tracebox;
mod traces;

use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder of its own for one test.
struct Scratch(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// Runs a command line, split at spaces; a word that starts with `shared/` is a path there.
    fn execute(&self, program: &str, line: &str) -> Outcome {
        let word = |word: &str| word.strip_prefix("shared/").map_or(word.into(), shared);
        let mut command = Command::new(program);
        let output =
            command.args(line.split_whitespace().map(word)).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    fn pegasus(&self, line: &str) -> Outcome {
        self.execute(env!("CARGO_BIN_EXE_pegasus"), line)
    }

    /// Runs pegasus, which must succeed.
    #[track_caller]
    fn ok(&self, line: &str) -> Outcome {
        let outcome = self.pegasus(line);
        assert_eq!(outcome.status, 0, "pegasus {line}\n{}", outcome.stderr);
        outcome
    }

    /// Runs pegasus, which must blame its input with a message that has all these `parts`.
    #[track_caller]
    fn refused(&self, line: &str, parts: &[&str]) {
        let Outcome { status, stderr, .. } = self.pegasus(line);
        assert_eq!(status, 1, "pegasus {line}\n{stderr}");
        assert!(parts.iter().all(|part| stderr.contains(part)), "expected {parts:?} in\n{stderr}");
    }
}

/// A path in the folder of maps and recordings beside the project. A test that uses it is ignored.
fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name)
}
