//! Source lists, and files as people save them.

use crate::machine::{BUILTINS, Machine};
use crate::{messages, samples};
use pegasus_qcc::{Optimisation, Options, Warning, compile, compile_files, compile_text};

/// The files that a list asks for, and its output's name.
fn read_by(list: &str) -> (Vec<String>, String, Vec<Option<Warning>>) {
    let mut asked = Vec::new();
    let mut read = |name: &str| {
        asked.push(name.to_owned());
        Ok(if name.ends_with(".src") { list.into() } else { Vec::new() })
    };
    let output = compile("src/progs.src", &mut read, &Options::default());
    let warnings = output.diagnostics.iter().map(|diagnostic| diagnostic.warning).collect();
    (asked.split_off(1), output.into_result().unwrap().output_name, warnings)
}

/// <https://github.com/itslunaranyo/copper/issues/5>
#[test]
fn lists_take_directives() {
    let lists = [
        "../progs.dat\na.qc\n../lib/b.qh\n",
        "// first\r\n..\\progs.dat\r\n#pragma autoproto\r\n./a.qc// note\r\n/* c.qc */ ..\\lib\\b.qh\x1a",
        "../progs.dat\r#pragma sourcefile csprogs.src\ra.qc // old Mac\r\"../lib/b.qh\"",
        "#define NEW\n../progs.dat\n#ifdef NEW\na.qc\n#else\nold.qc\n#endif\n../lib/b.qh",
        "#output \"../progs.dat\"\n#includelist\nx/../a.qc\n#endlist\nfloat f;\n#include \"../lib/b.qh\"",
        "#pragma PROGS_DAT ../progs.dat\n#include \"a.qc\"\nfloat f;\n#include \"../lib/b.qh\"",
    ];
    for list in lists {
        assert_eq!(
            read_by(list),
            (vec!["src/a.qc".into(), "lib/b.qh".into()], "../progs.dat".into(), vec![]),
            "{list}"
        );
    }
    assert_eq!(read_by("a.qc"), (vec!["src/a.qc".into()], "progs.dat".into(), vec![]));
}

#[test]
fn the_output_stays_near_the_list() {
    for name in ["qwprogs.dat", "out/PROGS.DAT", "../progs.dat", "../csprogs.dat"] {
        assert_eq!(read_by(name), (vec![], name.into(), vec![]));
    }
    for name in [
        "../../progs.dat",
        "../other.dat",
        "a/../../b.dat",
        "/tmp/a.dat",
        "E:/Quake/progs.dat",
        "run.sh",
    ] {
        assert_eq!(
            read_by(name),
            (vec![], "progs.dat".into(), vec![Some(Warning::OutputName)]),
            "{name}"
        );
    }
}

#[test]
fn a_missing_file_is_named_with_its_line_and_brings_no_other_errors() {
    let files =
        [("progs.src", "progs.dat\ngone.qc\nb.qc"), ("b.qc", "float b = declared_in_gone;")];
    let errors = compile_files(&files, &Options::default()).diagnostics;
    let found: Vec<_> =
        errors.iter().map(|error| (&*error.message, error.labels[0].line)).collect();
    assert_eq!(found, [("cannot read `gone.qc`: no such file", 2)]);
    assert!(
        messages(&compile_files(&[("progs.src", "// none")], &Options::default()))
            .contains("is empty")
    );
}

#[test]
fn a_syntax_error_far_into_a_program_is_reported_once_with_all_the_others() {
    let filler: String = (0..9000).map(|n| format!("float f{n};\n")).collect();
    let text = format!("float a = $lost;\n{filler}float 1;\n{filler}float b = gone;");
    let errors = compile_text(text, &Options::default()).diagnostics;
    assert_eq!(
        errors.iter().map(|error| error.labels[0].line).collect::<Vec<_>>(),
        [1, 9002, 18003]
    );
}

#[test]
fn statics_and_frame_numbers_belong_to_their_file() {
    let files = [
        ("progs.src", "progs.dat builtins.qc a.qc b.qc"),
        ("builtins.qc", BUILTINS),
        ("a.qc", "$frame idle run only\nstatic float own = 1; float() a = { return own + $run; };"),
        (
            "b.qc",
            "$frame run\nstatic float own = 10; void() main = { expect(own + a() + $run + $only, SUM + ONE); };",
        ),
    ];
    let options = Options { defines: vec!["SUM=6 + 7".into(), "ONE".into()], ..Options::default() };
    let program = compile_files(&files, &options).into_result().unwrap();
    assert_eq!(Machine::load(program).run().unwrap().checks, 1);
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_program() {
    for (path, text) in samples("probes") {
        let text = format!("{BUILTINS}{text}");
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
        };
        let variants: [Vec<u8>; 6] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\t', "    ").replace(";\n", "; \t\n\n").into(),
            format!("\u{feff}{text}\x1a").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        let progs =
            |text: &[u8]| compile_text(text, &Options::default()).into_result().unwrap().progs;
        assert!(
            variants.iter().all(|variant| progs(variant) == progs(text.as_bytes())),
            "{}",
            path.display()
        );
    }
}

/// <https://github.com/fte-team/fteqw/issues/83>
#[test]
fn source_is_bytes() {
    let text = b"void() main = { // old\xa0\n expect(byte_at(\"\xe1\", 0), 225); };";
    assert_eq!(Machine::compile(text, Optimisation::O2).and_then(Machine::run).unwrap().checks, 1);
    let errors = compile_text(b"float a;\nfloat\xa0b;", &Options::default()).diagnostics;
    let json = r#"{"help":null,"labels":[{"column":6,"file":"main.qc","length":1,"line":2,"message":""}],"message":"stray no-break space outside a string or comment, taken for a blank","name":"malformed","severity":"warning"}"#;
    let parsed = |text: &str| text.parse::<serde_json::Value>().unwrap();
    assert_eq!(
        errors.iter().map(|error| parsed(&error.to_json())).collect::<Vec<_>>(),
        [parsed(json)]
    );
}

#[test]
fn what_a_web_page_leaves_in_pasted_code_is_named() {
    for (pasted, name) in [("\u{a0}", "no-break space"), ("“", "`“`"), ("\u{200b}", r"`\u{200b}`")]
    {
        let output = compile_text(format!("float{pasted}a;"), &Options::default());
        assert!(messages(&output).contains(&format!("stray {name} outside")));
    }
}

#[test]
fn includes_are_found_in_the_named_folders_and_read_once() {
    let files = [
        (
            "progs.src",
            "progs.dat\n#pragma includedir lib\n#pragma autoproto\nbuiltins.qc\ngame/a.qc\nskipped.qc\nlast.qc",
        ),
        ("builtins.qc", BUILTINS),
        ("lib/shared.qh", "#pragma once\nfloat() one = { return 1; };"),
        ("root.qh", "float two = 2;\n#eof\nnot QuakeC"),
        ("skipped.qc", "#pragma DONT_COMPILE_THIS_FILE\nnot QuakeC"),
        ("last.qc", "enum Late { Zero, One };"),
        (
            "game/a.qc",
            "#include <shared.qh>\n#include \"shared.qh\"\n#include \"root.qh\"
            void() main = { Late l = Late::One; expect(one() + two + l, 4); };",
        ),
    ];
    let program = compile_files(&files, &Options::default()).into_result().unwrap();
    assert_eq!(Machine::load(program).run().unwrap().checks, 1);
}

#[test]
fn what_an_engine_may_write_is_no_constant_even_with_an_initialiser() {
    let text = "float time = 1; void end_sys_globals; float autocvar_a = 2, plain = 3;
        float() sum = { return time + 1; }; float() cvar = { return autocvar_a + 1; };
        float() folded = { return plain + 1; };";
    let progs = compile_text(text, &Options::default()).into_result().unwrap().progs;
    let adds = progs.statements.iter().filter(|statement| statement.op == pegasus_progs::Op::AddF);
    assert_eq!(adds.count(), 2);
}
