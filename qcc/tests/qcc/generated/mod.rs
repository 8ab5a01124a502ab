//! Random well-typed programs, each run at every level of optimisation and by a plain evaluator of
//! its syntax tree, which shares no code with the compiler.

mod evaluate;
mod generate;
mod tree;

use crate::machine::{LEVELS, Machine};

#[test]
fn fuzz_programs_agree_with_a_plain_evaluator() {
    // Any NaN is as good as another.
    let show = |seen: &[[f32; 3]]| format!("{seen:?}");
    pegasus_fuzz::seeds(100, |random| {
        let program = generate::program(random);
        let (text, wanted) = (program.to_string(), evaluate::run(&program));
        for level in LEVELS {
            let machine = Machine::compile(&text, level).and_then(Machine::run);
            let found = machine.unwrap_or_else(|why| panic!("{why}\n{text}")).seen;
            assert_eq!(show(&found), show(&wanted), "at {level:?}:\n{text}");
        }
        wanted.len() > 20
    });
}

#[test]
fn an_item_is_read_late_only_if_its_index_is_constant() {
    let text = "float zero, table[2];
        float() bump = { table[0] += 1; return 0; };
        void() main = { see([table[zero], table[1 - 1], bump()]); };";
    for level in LEVELS {
        let machine = Machine::compile(text, level).and_then(Machine::run).unwrap();
        assert_eq!(machine.seen, [[0.0, 1.0, 0.0]], "at {level:?}");
    }
}
