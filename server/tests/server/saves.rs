//! The save reader, on damaged files. The command's tests have the sound ones.

use crate::{hall, join_at, start, wait};
use pegasus_bsp::Brush;
use pegasus_server::{Extensions, Save, Server};

const MOD: &str = r#"
entity first; string motto; .vector spot; .string note;
void() tick = { self.nextthink = time + 0.1; self.spot += '1 2 3'; };
void() func_door = {
    func_wall();
    first = spawn(); embody(first, MOVETYPE_TOSS, '64 0 99');
    first.think = tick; first.nextthink = time; first.enemy = self; first.note = motto = "a\"\n\\";
    remove(spawn());
};"#;

#[test]
fn fuzz_whatever_loads_can_run_and_be_saved_and_loaded_again() {
    let door = Brush::cuboid([100., 0., 0.], [120., 64., 64.]);
    let mut played = start(MOD, &hall().entity(&[("classname", "func_door")], [door]), 72.0);
    join_at(&mut played, [0., 0., 30.]);
    wait(&mut played, 0.2);
    let ours = String::from_utf8(played.save()).unwrap();
    let foreign = ours.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
    let resume = |file: &[u8]| {
        let save = Save::parse(file).ok()?;
        let mut options = played.options().clone();
        options.clients = save.slots();
        let (program, level) = (played.vm.program().clone(), played.level().clone());
        let mut server = Server::new(program, level, options, Extensions::default()).unwrap();
        server.resume(&save).ok()?.ok().map(|()| server)
    };
    assert!(resume(ours.replace("*1", "*1\n").as_bytes()).is_none(), "no model has this name");
    pegasus_fuzz::mutants(&[ours, foreign], 1500, |file| {
        let Some(mut server) = resume(file) else { return false };
        let saved = server.save();
        let again = resume(&saved).expect("what is saved can be loaded").save();
        assert_eq!(again.escape_ascii().to_string(), saved.escape_ascii().to_string());
        _ = server.frame(&[]);
        true
    });
}
