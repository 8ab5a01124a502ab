//! The extension builtins, and the lists of all builtins.

use crate::Scratch;
use pegasus_lab::Test;
use pegasus_modules::Modules;
use pegasus_progs::{Kind, Progs};
use pegasus_server::{Extension, Extensions};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn registry() -> BTreeSet<(u32, &'static str)> {
    let others = Modules::BUILTINS.iter().chain(Test::BUILTINS);
    Extensions::default().builtins().chain(others.map(|other| (other.number, other.name))).collect()
}

#[test]
fn the_quakec_tests_pass_with_and_without_optimising() {
    for level in ["-O0", "-O2"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pegasus"));
        let output = command.args(["test", "qc/tests", level]).current_dir(ROOT).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
    }
}

#[test]
fn the_manual_lists_every_builtin_and_no_other() {
    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/builtins.md")).unwrap();
    let pieces: Vec<_> = manual.split('`').collect();
    let listed = pieces.windows(2).filter_map(|pair| {
        let digits = pair[1].strip_prefix(" #")?.split(|c: char| !c.is_ascii_digit()).next()?;
        Some((digits.parse().ok()?, pair[0]))
    });
    let (listed, registry): (BTreeSet<(u32, &str)>, _) = (listed.collect(), registry());
    assert_eq!(listed.symmetric_difference(&registry).collect::<Vec<_>>(), [] as [&(u32, &str); 0]);
}

#[test]
fn the_headers_declare_every_builtin() {
    let files = Path::new(ROOT).join("qc").read_dir().unwrap().flatten();
    let headers: String =
        files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    for (number, name) in registry().into_iter().filter(|&(_, name)| name != "break") {
        assert!(headers.contains(&format!(" {name} = #{number};")), "{name} = #{number}");
    }
}

#[test]
fn the_first_rerelease_numbers_and_its_translations_work() {
    let defs = std::fs::read_to_string(Path::new(ROOT).join("qc/defs.qc")).unwrap();
    let source = defs.replace("bprint = #23;", "bprint = #91;")
        + r#"void() worldspawn = { bprint("$got", "$axe"); dprint("$axe", "!"); };"#;
    let scratch = Scratch::new();
    scratch.write("a.qc", source).write(
        "localization/loc_english.txt",
        "\u{feff}// English\r\ngot = \"You got the {0}\\n\"\r\naxe = Axe \r\n",
    );
    assert_eq!(scratch.ok("run a.qc --frames 0 --events e.jsonl").stdout, "Axe!");
    assert!(scratch.read("e.jsonl").contains(r#""You got the Axe\n""#));
}

#[test]
fn a_field_of_a_later_compilers_type_is_set_saved_and_loaded() {
    let scratch = Scratch::new();
    scratch.write(
        "a.qc",
        ".float tally; void() worldspawn = {}; void() thing = { self.tally = self.tally; };",
    );
    scratch.ok("build a.qc -o a.dat");
    let mut progs = Progs::from_bytes(&std::fs::read(scratch.path("a.dat")).unwrap()).unwrap();
    let tally = progs.field_defs.iter().position(|def| progs.string(def.name) == b"tally").unwrap();
    progs.field_defs[tally].kind = Kind::Extended(8);
    scratch.write("a.dat", progs.to_bytes());
    scratch.write(
        "maps/barn.ent",
        r#"{ "classname" "worldspawn" } { "classname" "thing" "tally" "123456789" }"#,
    );
    scratch.write("in.txt", "1 1 join Al").ok("run a.dat --frames 1 --input in.txt --save a.sav");
    scratch.ok("run a.dat --load a.sav --frames 0 --save b.sav");
    assert!(scratch.read("b.sav").contains(r#""tally" "123456789""#));
}
