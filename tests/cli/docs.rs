//! The manual's commands work, and its links lead somewhere.

mod examples;

use crate::Scratch;
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.filter(|path| path.is_file()).chain([root.join("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Commands in `sh` blocks are run, a page to a folder. Others need files that only a user has, or
/// are synopses, so their flags are checked against `--help`.
#[test]
fn commands_run() {
    let mut ran = 0;
    for (path, page) in pages() {
        let scratch = Scratch::new();
        for block in page.split("```").skip(1).step_by(2) {
            for line in block.lines().filter_map(|line| line.strip_prefix("pegasus ")) {
                let line = line.split(" #").next().unwrap();
                let help = scratch.ok(&format!("help {}", line.split(' ').next().unwrap())).stdout;
                for flag in line.split([' ', '[', ']', '(']).filter(|word| word.starts_with("--")) {
                    assert!(help.contains(flag), "{}: no {flag} in `{line}`", path.display());
                }
                if block.lines().next() == Some("sh") {
                    scratch.ok(line);
                    ran += 1;
                }
            }
        }
    }
    assert!(ran >= 10, "only {ran} commands were found");
}

#[test]
fn links_resolve() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{}: no {target}", path.display());
        }
    }
}
