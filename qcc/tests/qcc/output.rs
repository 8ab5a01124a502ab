//! What engines read from a program besides its code.

use pegasus_progs::{Def, Progs};
use pegasus_qcc::{Options, compile_text};

fn compile(text: &str) -> Progs {
    compile_text(text, &Options::default()).into_result().unwrap().progs
}

#[test]
fn the_header_sums_up_the_engines_definitions() {
    let definitions =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../qc/defs.qc")).unwrap();
    assert_eq!(
        compile(&format!("{definitions} float more; .float still_more;")).crc,
        pegasus_progs::NETQUAKE_CRC
    );
    assert_ne!(compile(&format!("float first; {definitions}")).crc, pegasus_progs::NETQUAKE_CRC);
}

#[test]
fn variables_are_saved_and_vectors_have_named_parts() {
    let progs = compile(
        "vector spot; float FIXED = 1, changed = 2; var float free = 3; nosave entity cache; string names[2];
         .vector place; .float size; .float bulk = size; void() act = { changed = 0; };",
    );
    let list = |defs: &[Def]| -> String {
        let line = |def: &Def| {
            let name = progs.string(def.name).escape_ascii();
            format!(
                "{} {:?} {name}{}\n",
                def.offset,
                def.kind,
                if def.saved { " saved" } else { "" }
            )
        };
        defs[1..].iter().map(line).collect()
    };
    expect_test::expect![[r#"
        28 Vector spot saved
        28 Float spot_x saved
        29 Float spot_y saved
        30 Float spot_z saved
        31 Float FIXED
        32 Float changed saved
        33 Float free saved
        34 Entity cache
        35 String names[0] saved
        36 String names[1] saved
        37 Field place
        37 Field place_x
        38 Field place_y
        39 Field place_z
        40 Field size
        41 Field bulk
        42 Function act
    "#]]
    .assert_eq(&list(&progs.global_defs));
    expect_test::expect![[r#"
        0 Vector place
        0 Float place_x
        1 Float place_y
        2 Float place_z
        3 Float size
        3 Float bulk
    "#]]
    .assert_eq(&list(&progs.field_defs));
    assert_eq!(progs.entity_words, 4);
}

/// <https://github.com/Novum/vkQuake/issues/453>
#[test]
fn builtin_zero_carries_the_name_to_bind() {
    let progs = compile("void(string text, ...) say = #0:ex_bprint; void() plain = #0;");
    let found: Vec<_> =
        progs.functions[1..].iter().map(|f| (f.builtin(), progs.string(f.name))).collect();
    assert_eq!(found, [(Some(0), &b"ex_bprint"[..]), (Some(0), b"plain")]);
}
