//! Damaged source gives a program that passes the verifier, or an error; never neither.

use crate::machine::BUILTINS;
use crate::samples;
use pegasus_progs::Disassembler;
use pegasus_qcc::{Options, Output, compile_files};

fn is_accepted(output: Output) -> bool {
    let has_errors = output.diagnostics.iter().any(|diagnostic| diagnostic.warning.is_none());
    assert_eq!(output.program.is_none(), has_errors);
    for diagnostic in &output.diagnostics {
        assert!(
            diagnostic.to_text(false).chars().all(|c| c == '\n' || !c.is_control()),
            "{diagnostic:?}"
        );
    }
    if let Some(program) = output.program {
        assert_eq!(program.source_map.lines.len(), program.progs.statements.len());
        let progs = program.progs.verify().unwrap();
        let disassembler = Disassembler::new(&progs, &program.source_map);
        assert!((1..progs.functions.len()).all(|number| !disassembler.function(number).is_empty()));
    }
    !has_errors
}

#[test]
fn a_suggestion_shows_no_control_character() {
    let text = "$frame w\x7flk1\nfloat x = $walk1;";
    let output = pegasus_qcc::compile_text(text, &Options::default());
    assert_eq!(output.diagnostics[0].help.as_deref(), Some("did you mean `$w.lk1`?"));
}

#[test]
fn fuzz_source() {
    let texts: Vec<_> =
        ["probes", "ok", "err"].into_iter().flat_map(samples).map(|(_, text)| text).collect();
    let options = Options { prelude: vec!["builtins.qc".into()], ..Options::default() };
    pegasus_fuzz::seeds(500, |random| {
        let text = pegasus_fuzz::mutant(&texts, random);
        is_accepted(compile_files(
            &[("a.qc", &text[..]), ("builtins.qc", BUILTINS.as_bytes())],
            &options,
        ))
    });
}

#[test]
fn fuzz_source_lists() {
    let lists = [
        "../progs.dat // out\r\n#pragma autoproto\r\na.qc /* and */ sub\\b.qc\r\n",
        "#output \"x.dat\"\n#define A 1\n#includelist\na.qc\n#ifdef A\n\"sub/b.qc\"\n#else\nc.qc\n#endif\n#endlist\nfloat z = A;\n",
        "#pragma includedir sub\n#pragma sourcefile c.src\n#if defined(A) || 2 > 1\n#include <b.qc>\n#elif !A\n#eof\n#endif\n",
        "#include \"sub/b.qc\"\nvoid() main = {};\n",
    ];
    pegasus_fuzz::mutants(&lists, 1000, |list| {
        let files = [
            ("progs.src", list),
            ("a.qc", b"float a;"),
            ("sub/b.qc", b"#include \"../a.qc\"\nfloat b;"),
        ];
        is_accepted(compile_files(&files, &Options::default()))
    });
}
