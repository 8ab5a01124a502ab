//! Seeing what a mod did: watched fields, traces, a narrowed state log, staged fights and replays.

use crate::Scratch;
use serde_json::{Value, json};

const MOD: &str = r#"entity activator;
void() rot = {
    self.health = self.health - 5;
    setorigin(self, '0 0 100');
    self.movetype = MOVETYPE_FLY;
    self.velocity = '0 0 72';
};
void() notice = { self.enemy = activator; };
void() monster_imp = {
    self.health = 20;
    self.flags = FL_MONSTER;
    self.solid = SOLID_SLIDEBOX;
    self.use = notice;
    self.think = rot;
    self.nextthink = time + 0.02;
};
void() worldspawn = {};
void() PutClientInServer = { self.classname = "player"; bprint("<b>hello\n"); };
"#;

fn staged(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.qc", MOD).write("input", script);
    scratch
}

#[test]
fn a_watch_names_the_frame_and_the_line_builtin_or_phase() {
    let watched = staged("2 1 spawn monster_imp 0 0 50").ok(
        "run mod.qc --frames 3 --input input --watch-field monster_imp.health --watch-field 2.origin_z",
    );
    let expected = "\
frame 2: monster_imp (entity 2) .origin_z 0 -> 50 by the engine (client actions)
frame 2: monster_imp (entity 2) .health 0 -> 20 in monster_imp (mod.qc:10): self.health = 20;
frame 3: monster_imp (entity 2) .health 20 -> 15 in rot (mod.qc:3): self.health = self.health - 5;
frame 3: monster_imp (entity 2) .origin_z 50 -> 100 by setorigin in rot (mod.qc:4): setorigin(self, '0 0 100');
";
    assert_eq!(watched.stdout, expected);
    staged("").refused("run mod.qc --watch-field 1.helth", &["no field `helth`"]);
}

#[test]
fn traceon_shows_each_line_in_order_with_prints() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        "float n;\nvoid() inner = {\n n = n * 2 + 1;\n};\nvoid() worldspawn = {\n traceon();\n \
         inner();\n dprint(\"here\\n\");\n traceoff();\n n = 5;\n self.frags = 3; eprint(self);\n};",
    );
    let text = scratch.ok("run mod.qc --frames 1").stdout;
    let order = [
        "(mod.qc:7): inner();",
        "  inner (mod.qc:3)",
        "(mod.qc:8)",
        "\nhere\n",
        "(mod.qc:9)",
        "EDICT 0",
        "frags          3",
    ];
    assert!(order.map(|part| text.find(part).expect(&text)).is_sorted(), "{text}");
    assert_eq!((text.matches("mod.qc:3").count(), text.matches("mod.qc:10").count()), (1, 0));
}

#[test]
fn scripts_spawn_and_wake_and_the_log_narrows() {
    let scratch = staged(
        "1 1 join A\n1 1 spawn monster_imp 100 0 0 90\n1 1 spawn monster_imp 300 0 0\n2 1 wake 200",
    );
    let log = |flags: &str| {
        scratch.ok(&format!("run mod.qc --frames 2 --input input --state log {flags}"));
        scratch.read("log").split_once('\n').unwrap().1.replace('\t', " ")
    };
    assert_eq!(
        log("--state-class monster_imp --state-field enemy,angles"),
        "1 2 angles 0 90 0\n2 2 enemy 1\n"
    );
    assert_eq!(
        log("--state-entity 3 --state-class player --state-field classname"),
        "1 1 classname player\n1 3 classname monster_imp\n"
    );
    scratch.refused("run mod.qc --state log --state-field helth", &["no field `helth`"]);
    staged("\n1 1 spawn monster_ipm 0 0 0")
        .refused("run mod.qc --input input", &["line 2", "monster_ipm"]);
}

#[test]
fn a_replay_holds_tracks_messages_and_costs() {
    let scratch = staged("1 1 join <i>\n3 1 spawn monster_imp 10 20 30 90\n6 1 leave");
    scratch.ok("run mod.qc --frames 7 --input input --replay page.html");
    let page = scratch.read("page.html");
    assert!(!page.contains("<b>hello") && !page.contains("<i>"));
    let data = replay_data(&page);
    let (player, imp) = (&data["tracks"][0], &data["tracks"][1]);
    assert_eq!((&player["name"], &player["end"]), (&json!("<i>"), &json!(6)));
    assert_eq!(
        (&imp["role"], &imp["keys"][0]),
        (&json!("monster"), &json!([3, 10, 20, 30, 90, 20, 0]))
    );
    assert!(
        data["events"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["data"]["text"] == "<b>hello\n")
    );
    assert_eq!(data["statements"].as_array().unwrap().len(), 8);
}

#[test]
fn a_replay_finds_who_hurt_whom_by_the_engines_fields() {
    let scratch = staged("1 1 join Ranger\n1 1 spawn barrel 0 0 0");
    let source = r#"entity player, keg; float frames;
        void() worldspawn = { frames = -2; };
        void() barrel = { keg = self; self.health = 20; self.takedamage = DAMAGE_YES; };
        void() PutClientInServer = { player = self; self.health = 100; };
        void() PlayerPostThink = {
            if (frames == 2) { self.health -= 5; self.dmg_take += 5; self.dmg_inflictor = world; }
            if (frames == 3) { self.health -= 4; self.dmg_take += 4; self.dmg_save += 6; self.dmg_inflictor = keg; }
        };
        void() wear_off = { self.owner.health -= 1; };
        void() burst = { keg.health -= 30; };
        void(string class, float flags, void() act) send = {
            entity e = spawn();
            e.classname = class; e.flags = flags; e.owner = player; e.think = act; e.nextthink = time;
        };
        void() StartFrame = {
            if (++frames == 4) { send("megahealth", FL_ITEM, wear_off); send("rocket", 0, burst); }
        };"#;
    scratch.write("mod.qc", source).ok("run mod.qc --frames 6 --input input --replay page.html");
    let hits = replay_data(&scratch.read("page.html"))["hits"].take();
    let told = hits.as_array().unwrap().iter().map(|hit| {
        let keys = [
            "/frame",
            "/attacker/name",
            "/inflictor",
            "/victim/name",
            "/damage",
            "/armour",
            "/kill",
        ];
        json!(keys.map(|key| hit.pointer(key))).to_string()
    });
    let expected = [
        r#"[2,"world",null,"Ranger",5.0,0.0,false]"#,
        r#"[3,"barrel",null,"Ranger",4.0,6.0,false]"#,
        r#"[4,"Ranger","rocket","barrel",30.0,0.0,true]"#,
    ];
    assert_eq!(told.collect::<Vec<_>>(), expected);
}

fn replay_data(page: &str) -> Value {
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn a_fault_shows_self_other_and_the_arguments() {
    let source = r#"void(entity victim, float amount, vector push) hurt = { victim.use(); };
        void() worldspawn = { self = spawn(); self.classname = "imp"; hurt(self, 2.5, '0 0 1'); };"#;
    let values = "  with self = entity 2 (imp)\n  with other = world\n  \
        with hurt(entity 2 (imp), 2.5, '0 0 1')\n";
    for engine in ["interpreter", "jit"] {
        let line = format!("run mod.qc --clients 1 --engine {engine}");
        Scratch::new().write("mod.qc", source).refused(&line, &[values]);
    }
}
