//! A whole server frame with a crowd of roaming monsters, by the size of the crowd.

use criterion::Criterion;
use pegasus_bsp::Sketch;
use pegasus_server::{Extensions, Level, Options, Server};
use pegasus_vm::Program;

const CROWD: &str = r#"
void() roam = {
    self.nextthink = time + 0.1;
    if (!walkmove(self.ideal_yaw, 8))
        self.ideal_yaw = random() * 360;
};

void() worldspawn = {
    for (float n = 0; n < cvar("temp1"); n++) {
        entity monster = spawn();
        monster.solid = SOLID_SLIDEBOX;
        monster.movetype = MOVETYPE_STEP;
        monster.flags = FL_MONSTER | FL_FLY;
        setsize(monster, VEC_HULL_MIN, VEC_HULL_MAX);
        setorigin(monster, [random() * 7000, random() * 7000, random() * 800]);
        monster.think = roam;
        monster.nextthink = time + random();
    }
};"#;

fn main() -> anyhow::Result<()> {
    let source = [include_str!("../qc/defs.qc"), CROWD].concat();
    let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result();
    let compiled = compiled.map_err(anyhow::Error::msg)?;
    let program = Program::new(compiled.progs.verify()?, compiled.source_map);
    let level = Level::new("hall", Sketch::new().room([-64.; 3], [7064., 7064., 864.]).build()?);
    let mut criterion = Criterion::default().configure_from_args();
    for monsters in ["200", "2000", "20000"] {
        let mut options = Options::default();
        options.cvars.push(("temp1".into(), monsters.into()));
        let mut server =
            Server::new(program.clone(), level.clone(), options, Extensions::default())?;
        server.start()?;
        // After a second they all roam.
        (0..72).try_for_each(|_| server.frame(&[]))?;
        criterion.bench_function(&format!("frame/{monsters}"), |bencher| {
            bencher.iter(|| server.frame(&[]).expect("the crowd does not fault"));
        });
    }
    criterion.final_summary();
    Ok(())
}
