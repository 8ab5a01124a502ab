//! The crate's rooms depend one way.

use std::path::Path;

/// Lowest first. The files at the top of `src/` are above them all.
const ROOMS: [&str; 7] = ["defs", "host", "state", "runtime", "sim", "builtins", "save"];

/// The code of each file under `path`, without its comments.
fn sources(path: &Path) -> Vec<(String, String)> {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    vec![(path.display().to_string(), code.collect::<Vec<_>>().join("\n"))]
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// What lies between each `start` and the next `end`.
fn between<'a>(code: &'a str, start: &str, end: &'a str) -> Vec<&'a str> {
    code.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

#[test]
fn no_room_uses_a_higher_one() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (_, root) = sources(&src.join("lib.rs")).remove(0);
    for (height, higher) in ROOMS.iter().enumerate() {
        // A room is reached by its path, by what the root exports of it, or by its methods of `Server`.
        let exports = between(&root, &format!("pub use {higher}::"), ";");
        let exports = exports.iter().flat_map(|path| words(path.rsplit("::").next().unwrap()));
        let names: Vec<_> = exports.chain([*higher]).collect();
        let files = sources(&src.join(higher));
        let blocks = files.iter().flat_map(|(_, code)| between(code, "impl Server {", "\n}"));
        let methods: Vec<_> = blocks.flat_map(|block| between(block, " fn ", "(")).collect();

        for (file, code) in ROOMS[..height].iter().flat_map(|lower| sources(&src.join(lower))) {
            let imports = between(&code, "use crate::", ";");
            let used = imports.iter().flat_map(|import| words(import)).find(|w| names.contains(w));
            assert_eq!(used, None, "{file} imports from {higher}");
            assert!(!code.contains(&format!("crate::{higher}::")), "{file} uses {higher}");
            let receivers =
                ["server", if code.contains("impl Server") { "self" } else { "server" }];
            let is_called =
                |name: &&&str| receivers.iter().any(|on| code.contains(&format!("{on}.{name}(")));
            assert_eq!(methods.iter().find(is_called), None, "{file} calls up into {higher}");
        }
    }
}
