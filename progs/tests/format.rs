//! A program survives its file, and a damaged one is refused with the cause.

use pegasus_progs::*;

fn sample() -> Progs {
    let statement = |op, operands| Statement { op, operands };
    Progs {
        crc: NETQUAKE_CRC,
        statements: vec![
            statement(Op::Done, [0; 3]),
            statement(Op::AddV, [28, 28, 28]),
            statement(Op::If, [28, -1i16 as u16, 0]),
            statement(Op::Return, [30, 0, 0]),
        ],
        functions: vec![
            Function::default(),
            Function {
                first_statement: 1,
                frame_start: 28,
                frame_words: 3,
                name: 1,
                ..Function::default()
            },
        ],
        globals: (0..31).collect(),
        global_defs: vec![Def { kind: Kind::Vector, saved: true, offset: 28, name: 1 }],
        field_defs: vec![Def { kind: Kind::Extended(8), saved: false, offset: 0, name: 1 }],
        strings: b"\0main\0".to_vec(),
        entity_words: 1,
    }
}

#[test]
fn reads_back_what_it_wrote() {
    let read = Progs::from_bytes(&sample().to_bytes()).unwrap();
    assert_eq!(*read.verify().unwrap(), sample());
}

#[test]
fn refuses_every_truncation() {
    let file = sample().to_bytes();
    for length in 0..file.len() {
        let error = Progs::from_bytes(&file[..length]).unwrap_err();
        assert!(error.to_string().starts_with("truncated"), "{error}");
    }
}

#[test]
fn names_what_is_out_of_bounds() {
    let refusal = |damage: fn(&mut Progs)| {
        let mut progs = sample();
        damage(&mut progs);
        progs.verify().unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|p| p.statements[1].operands[2] = 29),
        "statement 1 (ADD_V) uses global 29 of 31"
    );
    assert_eq!(
        refusal(|p| p.statements[2].operands[1] = 2),
        "statement 2 (IF) jumps out of the program"
    );
    assert_eq!(refusal(|p| p.statements.truncate(3)), "its last statement does not end a function");
    assert_eq!(
        refusal(|p| p.functions[1].frame_words = 4),
        "function `main` has locals past the end of the globals"
    );
    assert_eq!(refusal(|p| p.entity_words = 0), "field `main` lies past the end of its table");
}
