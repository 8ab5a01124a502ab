//! Past each limit comes one clear refusal, on a stack no larger than a Windows program starts with.

use crate::machine::Machine;
use pegasus_qcc::{MAX_FILE_BYTES, Optimisation, Options, compile_text};

/// The program's errors, one a line.
fn errors(text: String) -> String {
    let compile = move || compile_text(text, &Options::default()).diagnostics;
    let diagnostics =
        std::thread::Builder::new().stack_size(1 << 20).spawn(compile).unwrap().join().unwrap();
    let errors = diagnostics.into_iter().filter(|diagnostic| diagnostic.warning.is_none());
    errors.map(|error| error.message + "\n").collect()
}

#[track_caller]
fn refused(text: String, cause: &str) {
    let errors = errors(text);
    assert!(
        errors.contains(cause) && errors.lines().count() == 1,
        "expected `{cause}` alone in:\n{errors}"
    );
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn in_function(body: String) -> String {
    format!(
        "entity e; .entity f; float x, t[2]; float(float a) g = #1; void() main = {{ {body}; }};"
    )
}

#[test]
fn deep_trees_are_refused_and_shallower_ones_compile() {
    let shapes = [
        ("(", "x", ")"),
        ("- ", "x", ""),
        ("!", "x", ""),
        ("x = ", "x", ""),
        ("x ? x : ", "x", ""),
        ("g(", "x", ")"),
        ("t[", "x", "]"),
        ("", "e", ".f"),
        ("", "x", ", x"),
        ("{", "", "}"),
        ("(float) ", "x", ""),
        ("sizeof ", "x", ""),
        ("if (x) ", "x = 1", ""),
        ("while (x) ", "x = 1", ""),
        ("switch (x) { case 1: ", "", "}"),
    ];
    for (open, middle, close) in shapes {
        let nest = |depth| in_function(open.repeat(depth) + middle + &close.repeat(depth));
        assert_eq!(errors(nest(390)), "", "{open}{middle}{close}");
        refused(nest(20_000), "nested more than 400 deep");
    }
    refused(". ".repeat(20_000) + "float f;", "nested more than");
    refused(in_function("void() f = {".repeat(20_000)), "nested more than 400 deep");
    refused("struct {".repeat(20_000), "nested more than 400 deep");
    let unions = numbered(40, |n| format!("typedef union {{ u{n} a, b; }} u{};", n + 1));
    refused(format!("typedef float u0; {unions}"), "limit of 65536 words");
    let chain = numbered(100, |n| format!("typedef t{n} t{}[1];", n + 1));
    refused(format!("typedef float t0; {chain}"), "nested more than 64 deep");
}

#[test]
fn long_chains_are_not_deep() {
    assert_eq!(errors(in_function(format!("x = x{}", " + x".repeat(20_000)))), "");
    assert_eq!(errors(in_function("if (x) x = 1; else ".repeat(5000))), "");
}

#[test]
fn one_expression_cannot_outgrow_the_limit_on_statements() {
    let text = in_function(format!("vector v; v = v{}", " ^ v".repeat(250_000)));
    refused(text, "limit of 4000000 statements");
}

#[test]
fn expansion_is_bounded() {
    let doubling = numbered(40, |n| format!("#define M{} M{n} M{n}\n", n + 1));
    refused(format!("#define M0\n{doubling} M40"), "limit of 6000000 tokens");
    refused(numbered(100, |n| format!("#define M{} M{n}\n", n + 1)) + "M100", "more than 64 deep");
    refused("#include \"main.qc\"".into(), "more than 64 deep");
    refused(format!("#if {}1\n#endif", "(!".repeat(20_000)), "cannot be worked out");
    assert_eq!(errors(format!("#if 1{}\n#endif", " && 1".repeat(20_000))), "");
    let pasting = numbered(40, |n| format!("#define P{}(a) P{n}(a##a)\n", n + 1));
    refused(format!("#define P0(a) a\n{pasting} P40(x)"), "limit of 6000000 tokens");
    let quoting = numbered(40, |n| format!("#define Q{}(a) Q{n}(#a #a)\n", n + 1));
    refused(format!("#define Q0(a) a\n{quoting} Q40(x)"), "limit of 6000000 tokens");
    refused("#pragma includedir a\n".repeat(100), "more than 64 source lists and folders");
    refused(" ".repeat(MAX_FILE_BYTES + 1), "limit of 16 MiB");
}

/// <https://github.com/fte-team/fteqw/issues/69>
#[test]
fn what_the_format_cannot_hold_is_an_error() {
    assert_eq!(errors("float a[65000];".into()), "");
    refused("float a[65000], b[600];".into(), "limit of 65536 words of globals");
    refused(
        in_function("x = 0.5;".to_owned() + &numbered(66_000, |n| format!("x = {n};"))),
        "limit of 65536 words of globals",
    );
    refused(
        in_function("local float a[40000], b[40000]".into()),
        "limit of 65536 words of globals",
    );
    refused("float a[1000000000];".into(), "limit of 65536 words");
    refused(".vector a[22000];".into(), "limit of 65536 words of entity fields");
    assert_eq!(errors(in_function(format!("if (x) {{ {} }}", "x = 1;".repeat(32_766)))), "");
    refused(
        in_function(format!("if (x) {{ {} }}", "x = 1;".repeat(32_767))),
        "more than 32767 statements",
    );
}

#[test]
fn vectors_that_would_overflow_the_globals_are_passed_as_floats() {
    let calls = numbered(24_000, |n| format!("see('{} {} 1');", n % 200, n / 200));
    let machine = Machine::compile(format!("void() main = {{ {calls} }};"), Optimisation::O2);
    assert_eq!(machine.and_then(Machine::run).unwrap().seen[23_999], [199.0, 119.0, 1.0]);
}

#[test]
fn functions_share_their_frames() {
    let functions = numbered(3000, |n| {
        format!(
            "float() f{n} = {{ vector a = '1 2 3', b = a, c = b, d = c, e = d, f = e, g = f, h = g; return h_y; }};"
        )
    });
    let text = functions + "void() main = { expect(f0() + f2999(), 4); };";
    assert_eq!(Machine::compile(text, Optimisation::O0).and_then(Machine::run).unwrap().checks, 1);
}

#[test]
fn errors_stop_at_a_hundred() {
    for body in ["y = 1;", "x = ;", "@"] {
        let errors = errors(in_function(body.repeat(1000)));
        assert_eq!(errors.lines().count(), 100);
        assert!(errors.contains("giving up after 100 errors"));
    }
}

#[test]
fn an_index_out_of_bounds_stops_the_program() {
    for (index, is_inside) in [(-0.5, false), (0.0, true), (2.9, true), (3.0, false)] {
        for access in ["t[i] = 1", "i = t[i]", "i = rows[row].t[i]", "rows[row].t[i] = 1"] {
            let text = format!(
                "float t[3]; struct {{ float before, t[3], after; }} rows[2];
                void() main = {{ float i = {index}, row = 1; {access}; }};"
            );
            let fault = Machine::compile(text, Optimisation::O2).unwrap().run().err();
            assert_eq!(
                fault.map(|fault| fault.contains("index out of bounds")),
                (!is_inside).then_some(true)
            );
        }
    }
}
