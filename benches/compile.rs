//! Compiling a made-up mod in id's style, at two sizes: the throughput should be the same.

use criterion::{BenchmarkId, Criterion, Throughput};
use pegasus_qcc::{Options, compile_text};

const MONSTER: &str = r#"
$frame stand1 stand2 run1 run2 run3 run4
float NAME_REACH = 120;
void() NAME_stand1 = [$stand1, NAME_stand2] { self.nextthink = time + random(); };
void() NAME_stand2 = [$stand2, NAME_stand1] { if (self.enemy != world) self.think = self.use; };

/* Turns on the enemy, and strikes if it is near. */
float(float pace) NAME_charge =
{
    local vector delta;
    local float damage;

    delta = self.enemy.origin - self.origin;
    self.ideal_yaw = vectoyaw(delta);
    if (!walkmove(self.ideal_yaw, pace) || vlen(delta) > NAME_REACH)
        return 0;
    damage = (random() + random() + random()) * 3;
    if (self.enemy.flags & FL_ONGROUND && damage > 4)
        self.enemy.velocity = normalize(delta) * 200 + '0 0 100';
    else
        sound(self, 1, "NAME/strike.wav", 1, 1);
    self.enemy.health = self.enemy.health - damage;
    return damage;
};

void() NAME_run1 = [$run1, NAME_run2] { NAME_charge(12); };
void() NAME_run2 = [$run2, NAME_run3] { NAME_charge(8); };
void() NAME_run3 = [$run3, NAME_run4] { NAME_charge(14); };
void() NAME_run4 = [$run4, NAME_run1] { while (NAME_charge(2) > 8) self.frags += 1; };
"#;

fn compile(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    for monsters in [400, 4000] {
        let code = (0..monsters).map(|n| MONSTER.replace("NAME", &format!("beast{n}")));
        let text = include_str!("../qc/defs.qc").to_owned() + &code.collect::<String>();
        let options =
            Options { allowed: vec![pegasus_qcc::Warning::DuplicateFrame], ..Options::default() };
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(BenchmarkId::new("monsters", monsters), |bencher| {
            bencher.iter(|| compile_text(&text, &options).into_result().unwrap().progs.to_bytes());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    compile(&mut criterion);
    criterion.final_summary();
}
