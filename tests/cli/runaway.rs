//! Loops of costly builtins end at the work budget, long before their statements run out.

use crate::Scratch;

const HELPERS: &str = r#"#include "pegasus:extensions.qc"
void(float count, float solid_) crowd = {
    for (; count > 0; count--) {
        entity e = spawn();
        e.solid = solid_;
        setsize(e, '-8 -8 -8', '8 8 8');
    }
};
"#;

#[test]
fn a_loop_of_costly_builtins_is_refused_with_its_stack() {
    let scratch = Scratch::new();
    for (before, repeated) in [
        ("crowd(5000, 0)", r#"find(world, classname, "none")"#),
        ("crowd(5000, SOLID_BBOX)", "traceline('0 0 0', '0 0 9', 0, world)"),
        (r#"string s = strzone(strpad(16000, "a"))"#, "strlen(s)"),
        ("", r#"fopen("none", 0)"#),
    ] {
        // The first loop spends 98% of the budget in little time.
        let source = format!(
            r#"{HELPERS}void() worldspawn = {{ float i; {before};
                for (i = 0; i < 2000; i++) fopen("", 0);
                for (i = 0; i < 20000; i++) {repeated};
            }};"#
        );
        let parts = ["units of work", "in worldspawn (mod.qc:11)"];
        scratch.write("mod.qc", source).refused("run mod.qc", &parts);
    }
}

#[test]
fn the_calls_of_a_frame_share_a_budget_and_the_next_frame_has_a_new_one() {
    let scratch = Scratch::new();
    let source = r#"
        void() toil = { for (float i = 0; i < 700; i++) fopen("none", 0); self.nextthink = time; };
        void() worldspawn = {
            for (float i = 0; i < cvar("temp1"); i++) {
                entity e = spawn();
                e.think = toil;
                e.nextthink = 1.21;
            }
        };"#;
    scratch.write("mod.qc", [HELPERS, source].concat()).ok("run mod.qc --frames 4 --set temp1=2");
    scratch.refused("run mod.qc --set temp1=3", &["frame 1", "units of work", "in toil"]);
    scratch.ok("run mod.qc --frames 4 --set temp1=3 --statement-budget 300000000");
}

#[test]
fn long_events_are_dropped_before_they_fill_the_memory() {
    let source = r#"void() worldspawn = {
        string s = strzone(strpad(16000, "a"));
        for (float i = 0; i < 5000; i++) WriteString(MSG_ALL, s);
    };"#;
    let scratch = Scratch::new();
    let run = scratch.write("mod.qc", [HELPERS, source].concat()).ok("run mod.qc --replay page");
    assert!(run.stderr.contains("64 MiB of them"), "{run:?}");
}
