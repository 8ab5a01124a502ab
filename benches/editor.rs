//! The language server and the debugger on real mods, through the real program.
//!
//! `cargo bench --bench editor -- lsp MOD...` follows every name to its definition, renames a
//! function, a field and a local, and times 1,000 edits.
//! `cargo bench --bench editor -- dap MOD MAP` times the run back from a fault at frame 5,000.
//! A `MOD` is a folder with a `progs.src`, and is copied before anything is changed.

#[path = "../tests/editor/client.rs"]
mod client;

use client::{Dap, Lsp, apply, statements, uri};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EDITS: usize = 1000;
const KEYWORDS: &str = "__variant break case const continue default do else entity enum float for goto if local \
    nosave optional return static string struct switch typedef var vector void while";
/// The field is cleared near the start, so the whole run must be searched.
const FAULT: &str = "
entity victim;
float frames_seen;
__wrap void() StartFrame = {
    prior();
    frames_seen += 1;
    if (frames_seen == 10) { victim = spawn(); victim.use = SUB_Null; }
    if (frames_seen == 20)
        victim.use = 0;
    if (frames_seen == 5002) victim.use();
};
";

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &arguments[..] {
        [server, mods @ ..] if server == "lsp" => {
            mods.iter().for_each(|source| language_server(source))
        }
        [server, source, map] if server == "dap" => debugger(source, map),
        _ => println!("editor: skipped; it takes `lsp MOD...` or `dap MOD MAP`"),
    }
}

/// Copies a folder, and gives the QuakeC files of the copy.
fn copy(from: &Path, to: &Path) -> Vec<PathBuf> {
    std::fs::create_dir_all(to).unwrap();
    let mut copied = Vec::new();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copied.extend(copy(&from, &to));
        } else if from
            .extension()
            .is_some_and(|end| ["qc", "qh", "h", "src"].iter().any(|&e| end == e))
        {
            std::fs::copy(from, &to).unwrap();
            copied.push(to);
        }
    }
    copied
}

fn read(path: &Path) -> String {
    let bytes = std::fs::read(path).unwrap();
    String::from_utf8(bytes)
        .unwrap_or_else(|bad| bad.as_bytes().iter().copied().map(char::from).collect())
}

/// Each name in a file's code, with its line and column, found without the compiler's help.
fn names(text: &str) -> Vec<(String, usize, usize)> {
    let (mut found, mut in_comment) = (Vec::new(), false);
    for (number, line) in text.lines().enumerate() {
        let is_directive = line.trim_start().starts_with('#')
            || line.starts_with('$') && !line.contains([';', ',']);
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
            let through =
                |end: &str, from: usize| rest[from..].find(end).map(|at| from + at + end.len());
            let length = match first {
                _ if in_comment => through("*/", 0).inspect(|_| in_comment = false),
                _ if rest.starts_with("//") => None,
                _ if rest.starts_with("/*") => {
                    in_comment = true;
                    Some(2)
                }
                '"' => {
                    rest.replace("\\\\", "..").replace("\\\"", "..")[1..].find('"').map(|at| at + 2)
                }
                '\'' => through("'", 1),
                _ if is_word(first) => rest.find(|letter| !is_word(letter)),
                _ => Some(first.len_utf8()),
            };
            let (token, column) = (&rest[..length.unwrap_or(rest.len())], line.len() - rest.len());
            let is_name = !in_comment
                && !is_directive
                && token.chars().all(is_word)
                && !first.is_ascii_digit();
            if is_name && !KEYWORDS.split(' ').any(|keyword| keyword == token) {
                found.push((token.to_owned(), number, line[..column].encode_utf16().count()));
            }
            rest = &rest[token.len()..];
        }
    }
    found
}

fn cursor(uri: &str, line: usize, column: usize) -> Value {
    json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": column}})
}

fn language_server(source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let files = copy(Path::new(source), folder.path())
        .into_iter()
        .filter(|file| file.extension().unwrap() != "src");
    let texts: BTreeMap<_, _> = files.map(|file| (uri(&file), read(&file))).collect();
    let lines: BTreeMap<_, Vec<_>> =
        texts.iter().map(|(uri, text)| (&**uri, text.lines().collect())).collect();
    let mut client = Lsp::start(folder.path(), &[]);
    let (mut resolved, mut unresolved, mut listed) = (0, Vec::new(), Vec::new());
    for (uri, text) in &texts {
        // The server knows nothing of a file that the list leaves out.
        if client.request("textDocument/documentSymbol", cursor(uri, 0, 0)).unwrap().is_null() {
            continue;
        }
        listed.push((uri, text));
        client.0.unread.clear();
        for (name, line, column) in names(text) {
            let place =
                client.request("textDocument/definition", cursor(uri, line, column)).unwrap();
            let written = place["uri"].as_str().map(|file| {
                let number =
                    |end: &str, key: &str| place["range"][end][key].as_u64().unwrap() as usize;
                let units: Vec<_> = lines[file][number("start", "line")].encode_utf16().collect();
                String::from_utf16_lossy(
                    &units[number("start", "character")..number("end", "character")],
                )
            });
            match written.as_ref().and_then(|written| name.strip_prefix(written)) {
                Some("" | "_x" | "_y" | "_z") => resolved += 1,
                _ => unresolved.push(format!(
                    "{name} at {}:{}",
                    &uri[uri.rfind('/').unwrap() + 1..],
                    line + 1
                )),
            }
        }
    }
    println!("{source}: {resolved} names lead to a definition, {} do not", unresolved.len());
    unresolved.iter().take(20).for_each(|name| println!("  {name}"));
    rename(&mut client, folder.path());
    let (largest, _) = listed.into_iter().max_by_key(|(_, text)| text.len()).unwrap();
    time_edits(&mut client, largest, &read(Path::new(&largest["file://".len()..])));
}

/// Types and deletes a syntax error at the end of the largest file.
fn time_edits(client: &mut Lsp, uri: &str, text: &str) {
    client.open(uri, &format!("{text}\n"));
    let line = text.split('\n').count();
    let range =
        json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 99}});
    let (mut milliseconds, mut resident) = (Vec::new(), Vec::new());
    for edit in 1..=EDITS {
        let (typed, started) = (["", "void() half_typed = { self. };"][edit % 2], Instant::now());
        let diagnostics = client.change(uri, json!({"range": range, "text": typed}));
        milliseconds.push(started.elapsed().as_secs_f64() * 1e3);
        assert_eq!(
            diagnostics.iter().any(|diagnostic| diagnostic["severity"] == 1),
            !typed.is_empty()
        );
        client.0.unread.clear();
        if [100, 500, EDITS].contains(&edit) {
            let status = std::fs::read_to_string(format!("/proc/{}/status", client.0.child.id()))
                .unwrap_or_default();
            resident.extend(status.lines().filter_map(|line| {
                Some(format!("{} after {edit}", line.strip_prefix("VmRSS:")?.trim()))
            }));
        }
    }
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    milliseconds.sort_by(f64::total_cmp);
    let [median, p99] = [EDITS / 2, EDITS * 99 / 100].map(|rank| milliseconds[rank]);
    println!(
        "  edit to diagnostics: median {median:.0} ms, p99 {p99:.0} ms; resident {}",
        resident.join(", ")
    );
}

/// Every mod that grew from id's game has these names.
fn rename(client: &mut Lsp, folder: &Path) {
    let before = statements(folder);
    let found = client.request("workspace/symbol", json!({"query": "T_Damage"})).unwrap();
    let file = found[0]["location"]["uri"].as_str().unwrap().to_owned();
    for name in ["T_Damage", "health", "take"] {
        let names = names(&read(Path::new(&file["file://".len()..])));
        let (_, line, column) = names.into_iter().find(|(word, ..)| word == name).unwrap();
        let mut params = cursor(&file, line, column);
        params["newName"] = format!("renamed_{name}").into();
        let edits = apply(&client.request("textDocument/rename", params).unwrap());
        assert!(statements(folder) == before, "renaming {name} has changed the statements");
        println!(
            "  renaming {name} makes {edits} edits, and leaves the same {} statements",
            before.len()
        );
    }
}

fn debugger(source: &str, map: &str) {
    let folder = tempfile::tempdir().unwrap();
    copy(Path::new(source), folder.path());
    let list = folder.path().join("progs.src");
    std::fs::write(&list, read(&list) + "\nfault.qc\n").unwrap();
    std::fs::write(folder.path().join("fault.qc"), FAULT).unwrap();
    let map = std::path::absolute(map).unwrap();
    let line = format!("run . --map {} --bots 1 --set coop=1 --frames 6000", map.display());
    let mut client = Dap::launch(folder.path(), &line).unwrap();
    let timed = |client: &mut Dap, command: &str| {
        let started = Instant::now();
        let (stop, milliseconds) = (client.go(command), started.elapsed().as_secs_f64() * 1e3);
        let frame = client.request("threads", json!({})).unwrap()["threads"][0]["name"].take();
        println!(
            "{command}: {milliseconds:.1} ms to {} in {frame}, {}",
            client.stack()[0],
            stop["reason"]
        );
    };
    timed(&mut client, "configurationDone");
    timed(&mut client, "stepBack");
    timed(&mut client, "next");
    client.watch("victim.use");
    timed(&mut client, "reverseContinue");
    assert_eq!(client.stack(), ["StartFrame:9"]);
}
