//! Input scripts.

use crate::*;
use pegasus_server::Script;

const CLEAN: &str = "1 1 join Old Ranger\n2 1 move 400 0 -5.5\n1 1 attack 1\n";

#[test]
fn reads_a_script_however_it_was_saved() {
    let server = start("", &hall(), 72.);
    let script = Script::parse(CLEAN.as_bytes(), &server).unwrap();
    assert_eq!(
        script.actions(1),
        [(PLAYER, Action::Join(b"Old Ranger".to_vec())), (PLAYER, Action::Attack(true))]
    );
    assert_eq!(script.actions(2), [(PLAYER, Action::Move(Vec3::new(400., 0., -5.5)))]);
    for saved in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n\r\n")).into_bytes(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace(' ', "\t").replace('\n', " # why\n").into(),
        CLEAN.replace("join Old Ranger", "JOIN \"Old Ranger\"").into(),
        CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(
            Script::parse(&saved, &server).as_ref(),
            Ok(&script),
            "{}",
            saved.escape_ascii()
        );
    }
}

#[test]
fn names_the_line_and_the_cause() {
    let server = start("", &hall(), 72.);
    for (line, cause) in [
        ("0 1 leave", "expected a frame, counted from 1, found `0`"),
        ("1 2 leave", "expected a client from 1 to 1 (see --clients), found `2`"),
        ("1 1 mvoe 1 2 3", "unknown verb `mvoe`"),
        ("1 1 move 1 2", "expected `move FORWARD SIDE UP`"),
        ("1 1 look nan 0", "expected a number, found `nan`"),
        ("1 1 jump 2", "expected 0 or 1, found `2`"),
        ("1 1 console quit", "expected client 0, the server, found `1`"),
        ("1 1 connect 0 14 Ada", "expected a colour from 0 to 13, found `14`"),
        ("1 1 escaped join \\x4", "expected `\\xNN` at each backslash"),
        ("1 1", "expected FRAME CLIENT VERB ARGUMENTS"),
    ] {
        let error = Script::parse(format!("# one\n\n{line}").as_bytes(), &server).unwrap_err();
        assert!(error.starts_with(&format!("line 3: {cause}")), "{error}");
    }
    assert!(Script::parse(&[b'\n'; 1_000_001], &server).unwrap_err().contains("1000000 lines"));
}

#[test]
fn a_written_line_reads_back_exactly() {
    let server = start("", &hall(), 72.);
    pegasus_fuzz::seeds(2000, |random| {
        let text = pegasus_fuzz::mutant(&["say \"a  b\" #c", "\\x41", "#", ""], random);
        let mut number = || Some(f32::from_bits(random.u32(..))).filter(|it| it.is_finite());
        let [x, y] = [number(), number()].map(|number| number.unwrap_or(-0.0));
        let actions = [
            (PLAYER, Action::Join(text.clone())),
            (PLAYER, Action::Connect(text.clone(), [4, 13])),
            (PLAYER, Action::Command(text.clone())),
            (Entity::WORLD, Action::Console(text)),
            (PLAYER, Action::Look(x, y)),
            (PLAYER, Action::Move(Vec3::new(x, y, 0.))),
            (PLAYER, Action::Impulse(255)),
            (PLAYER, Action::Jump(true)),
        ];
        let lines: String = actions.iter().map(|(who, it)| Script::line(7, *who, it)).collect();
        assert_eq!(Script::parse(lines.as_bytes(), &server).unwrap().actions(7), actions);
        true
    });
}

#[test]
fn fuzz_scripts() {
    let server = start("", &hall(), 72.);
    let samples = [
        CLEAN,
        "3 1 teleport 1 2 3
4 1 impulse 9 # \"x\"
",
    ];
    pegasus_fuzz::mutants(&samples, 20_000, |text| Script::parse(text, &server).is_ok());
}
