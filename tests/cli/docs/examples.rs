//! Every QuakeC example in the manual does what its text says.
//!
//! An example is a `c` or `qc` block. The one under the heading "Status bar" of `modules.md` is
//! checked by `tests/manual/modules/status-bar.qc`, and a second there by `status-bar-2.qc`. A check
//! includes it as `example.qc`, and may use the other files in its folder. It is run by
//! `pegasus test`, unless a first line such as `// run: build CHECK` gives another command. That
//! must succeed, unless a line says `// status: 1`, and must print each `// prints: TEXT`.

use super::pages;
use crate::Scratch;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A page's examples, each by the name of its check.
fn examples(page: &str) -> BTreeMap<String, &str> {
    let (mut found, mut heading) = (BTreeMap::new(), String::new());
    for (index, part) in page.split("```").enumerate() {
        if index % 2 == 0 {
            let Some(line) = part.lines().rfind(|line| line.starts_with('#')) else { continue };
            let words = line.split(|letter: char| !letter.is_ascii_alphanumeric());
            heading = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        } else if let Some(("c" | "qc" | "quakec", code)) = part.split_once('\n') {
            let name = |number| match number {
                1 => format!("{}.qc", heading.to_lowercase()),
                _ => format!("{}-{number}.qc", heading.to_lowercase()),
            };
            let free = (1..).map(name).find(|name| !found.contains_key(name));
            found.insert(free.unwrap(), code);
        }
    }
    found
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn run_check(path: &Path, example: &str) {
    let check = std::fs::read_to_string(path).unwrap_or_else(|_| {
        panic!("this example has no check; write {}:\n{example}", path.display())
    });
    assert!(check.contains("#include \"example.qc\""), "{} leaves its example out", path.display());
    let scratch = Scratch::new();
    for file in files_in(path.parent().unwrap()) {
        scratch.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    let said = |key| check.lines().filter_map(move |line: &str| line.strip_prefix(key));
    let command = said("// run: ").next().unwrap_or("test CHECK").replace("CHECK", "check.qc");
    let outcome = scratch.write("check.qc", &check).write("example.qc", example).pegasus(&command);
    let printed = outcome.stdout + &outcome.stderr;
    let status = said("// status: ").next().unwrap_or("0");
    assert_eq!(outcome.status.to_string(), status, "{}:\n{printed}", path.display());
    for part in said("// prints: ") {
        assert!(printed.contains(part), "{}: no {part:?} in\n{printed}", path.display());
    }
}

#[test]
fn every_quakec_example_passes_its_check() {
    let (root, mut ran) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/manual"), Vec::new());
    for (path, page) in pages() {
        for (name, example) in examples(&page) {
            let check = root.join(path.file_stem().unwrap()).join(name);
            run_check(&check, example);
            ran.push(check);
        }
    }
    for file in files_in(&root).iter().flat_map(|folder| files_in(folder)) {
        let is_check = file.extension().is_some_and(|extension| extension == "qc");
        assert!(!is_check || ran.contains(&file), "{} checks no example", file.display());
    }
}
