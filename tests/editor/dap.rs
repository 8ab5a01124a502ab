use crate::client::{Dap, PEGASUS};
use crate::folder_with;
use serde_json::{Value, json};

const GAME: &[u8] = include_bytes!("game.qc");

struct Debugger {
    client: Dap,
    folder: tempfile::TempDir,
}

impl Debugger {
    fn new(line: &str) -> Self {
        let folder = folder_with(&[("game.qc", GAME)]);
        Self { client: Dap::launch(folder.path(), line).unwrap(), folder }
    }

    /// Runs to a line, once a condition holds there, and clears that breakpoint.
    fn at(line: u32, condition: &str) -> Self {
        let mut debugger = Self::new("run game.qc");
        debugger.break_at(json!([{"line": line, "condition": condition}]));
        assert_eq!(debugger.client.go("configurationDone")["reason"], "breakpoint");
        debugger.break_at(json!([]));
        debugger
    }

    fn break_at(&mut self, breakpoints: Value) -> Value {
        let source = json!({"path": self.folder.path().join("game.qc")});
        let set = self
            .client
            .request("setBreakpoints", json!({"source": source, "breakpoints": breakpoints}));
        set.unwrap()["breakpoints"].take()
    }

    fn step(&mut self, command: &str) -> String {
        self.client.go(command);
        self.client.stack().remove(0)
    }

    fn evaluate_in(&mut self, frame: u32, expression: &str) -> Result<String, String> {
        let body =
            self.client.request("evaluate", json!({"expression": expression, "frameId": frame}))?;
        Ok(body["result"].as_str().unwrap().into())
    }

    fn evaluate(&mut self, expression: &str) -> String {
        self.evaluate_in(1, expression).unwrap()
    }

    /// Each variable under a scope of the innermost call and then these names, as `name = value`.
    fn variables(&mut self, path: &[&str]) -> Vec<String> {
        let mut listed =
            self.client.request("scopes", json!({"frameId": 1})).unwrap()["scopes"].take();
        for name in path {
            let parent =
                listed.as_array().unwrap().iter().find(|item| item["name"] == *name).unwrap();
            let reference = json!({"variablesReference": parent["variablesReference"]});
            listed = self.client.request("variables", reference).unwrap()["variables"].take();
        }
        let line = |item: &Value| {
            format!("{} = {}", item["name"].as_str().unwrap(), item["value"].as_str().unwrap())
        };
        listed.as_array().unwrap().iter().map(line).collect()
    }

    fn state(&mut self) -> [Vec<String>; 4] {
        let [locals, globals, dog] =
            [&["Locals"][..], &["Globals"], &["Globals", "dog"]].map(|path| self.variables(path));
        [self.client.stack(), locals, globals, dog]
    }

    fn printed(&self) -> String {
        self.client.0.unread.iter().filter_map(|event| event["body"]["output"].as_str()).collect()
    }
}

#[test]
fn a_conditional_breakpoint_shows_the_stack_and_its_variables() {
    let mut debugger = Debugger::at(13, "result == 15 && dog.classname == \"dog\"");
    assert_eq!(debugger.client.stack(), ["height:13", "StartFrame:34"]);
    assert_eq!(debugger.variables(&["Locals"]), ["base = 7", "offset = '0 0 8'", "result = 15"]);
    assert_eq!(debugger.variables(&["Globals", "counts"]), ["[0] = 0", "[1] = 7", "[2] = 14"]);
    assert!(debugger.variables(&["Entities", "2"]).contains(&"bark = woof".into()));
    assert!(debugger.variables(&["self"]).contains(&"classname = \"worldspawn\"".into()));
    // The two functions keep their locals in the same words.
    assert_eq!(debugger.evaluate_in(2, "i").unwrap(), "3");
    assert_eq!(debugger.evaluate_in(2, "counts[i - 1] + LATE").unwrap(), "54");
}

#[test]
fn expressions_mean_what_they_do_in_source_and_change_nothing() {
    let mut debugger = Debugger::at(13, "ticks == 60");
    for (expression, value) in [
        ("dog", "dog (entity 2)"),
        ("edict_num(2) == dog", "1"),
        ("dog.origin * 2 + offset", "'2 4 14'"),
        ("dog.origin_y + dog.origin.z + offset_z", "13"),
        ("vlen('3 4 0')", "5"),
        ("dog.bark", "null"),
        ("dog.bark == woof", "0"),
        ("base > 1 ? dog.classname : \"no\"", "\"dog\""),
        ("!dog.netname", "1"),
        ("1 + 2 & 2", "3"),
        ("dog.owner", "world"),
    ] {
        assert_eq!(debugger.evaluate(expression), value, "{expression}");
    }
    for (expression, cause) in [
        ("ticks = 1", "cannot assign"),
        ("dog.health = 1", "cannot assign"),
        ("woof()", "cannot assign, or call"),
        ("counts[base]", "out of bounds"),
        ("edict_num(999).health", "no entity 999"),
        ("nothing", "unknown name"),
        ("1 +", "expected"),
    ] {
        let error = debugger.evaluate_in(1, expression).unwrap_err();
        assert!(error.contains(cause), "{expression}: {error}");
    }
}

#[test]
fn steps_go_by_lines_and_back_to_the_same_states() {
    let mut debugger = Debugger::at(27, "ticks == 31");
    let mut states = vec![debugger.state()];
    for line in [28, 29, 30, 29, 30, 29, 30, 29, 31, 34, 35, 37, 39, 41, 27, 28] {
        assert_eq!(debugger.step("next"), format!("StartFrame:{line}"));
        states.push(debugger.state());
    }
    for state in states.iter().rev().skip(1) {
        debugger.client.go("stepBack");
        assert_eq!(debugger.state(), *state);
    }
    for state in &states[1..=10] {
        debugger.client.go("next");
        assert_eq!(debugger.state(), *state);
    }
    assert_eq!(debugger.step("stepIn"), "height:12");
    assert_eq!(debugger.step("stepOut"), "StartFrame:34");
    assert_eq!(debugger.step("stepOut"), "StartFrame:27");
}

#[test]
fn from_a_fault_it_runs_back_to_the_line_that_cleared_the_field() {
    let mut debugger = Debugger::new("run game.qc");
    let stop = debugger.client.go("configurationDone");
    assert_eq!(
        (&stop["reason"], &stop["text"]),
        (&json!("exception"), &json!("call of a null function"))
    );
    let at_fault = debugger.state();
    assert_eq!(
        (&at_fault[0][..], &at_fault[1][..]),
        (&["StartFrame:40".into()][..], &["i = 3".into(), "total = 208".into()][..])
    );

    debugger.client.watch("dog.bark");
    assert_eq!(debugger.client.go("reverseContinue")["description"], "2.bark: woof -> null");
    assert_eq!(
        (debugger.client.stack(), debugger.evaluate("ticks")),
        (vec!["StartFrame:32".into()], "40".into())
    );
    assert_eq!(debugger.step("reverseContinue"), "worldspawn:20");
    assert_eq!(debugger.client.go("reverseContinue")["reason"], "entry");

    debugger.client.watch("edict_num(2).origin");
    assert_eq!(debugger.step("continue"), "StartFrame:36");
    debugger.client.go("continue");
    assert_eq!(debugger.state(), at_fault);
    assert_eq!(debugger.client.go("continue")["exitCode"], 1);
    assert_eq!(debugger.printed().matches("spawned\n").count(), 1);
}

#[test]
fn a_fault_in_the_engine_has_no_calls_but_leads_back_as_well() {
    let game = b"void() nap = {\n self.think = 0;\n self.nextthink = time + 1;\n};\n\
        void() worldspawn = { entity e = spawn(); e.think = nap; e.nextthink = 2; };";
    let folder = folder_with(&[("game.qc", game)]);
    let mut client = Dap::launch(folder.path(), "run game.qc").unwrap();
    assert_eq!(client.go("configurationDone")["reason"], "exception");
    assert_eq!(client.stack(), ["(the engine):0"]);
    client.watch("self.think");
    client.go("reverseContinue");
    assert_eq!(client.stack(), ["nap:2"]);
}

#[test]
fn breakpoints_move_to_code_or_say_why_they_cannot_be_set() {
    let mut debugger = Debugger::new("run game.qc --frames 3");
    let set =
        debugger.break_at(json!([{"line": 16}, {"line": 99}, {"line": 27, "condition": "result"}]));
    assert_eq!(set[0]["line"], 18);
    assert_eq!(set[1]["message"], "there is no code at or after this line");
    assert_eq!(set[2]["message"], "unknown name `result`");
    let functions = json!({"breakpoints": [{"name": "height", "condition": "base == 3"}]});
    debugger.client.request("setFunctionBreakpoints", functions).unwrap();
    assert_eq!(debugger.step("configurationDone"), "worldspawn:18");
    assert_eq!(debugger.step("continue"), "height:12");
    assert_eq!(debugger.client.go("continue")["exitCode"], 0);
}

#[test]
fn tests_run_until_one_fails() {
    let mut debugger = Debugger::new("test game.qc");
    assert_eq!(debugger.client.go("configurationDone")["text"], "expected 5, found 4");
    assert_eq!(debugger.client.stack(), ["test_fails:46"]);
    assert_eq!(debugger.variables(&["Locals"]), ["wanted = 5"]);
    assert!(debugger.printed().contains("test_passes ... ok"));
    debugger.client.watch("ticks");
    debugger.client.go("reverseContinue");
    assert_eq!(debugger.client.stack(), ["StartFrame:27", "test_fails:46"]);
}

#[test]
fn a_finding_of_check_is_a_launch() {
    let folder = folder_with(&[("game.qc", GAME)]);
    let mut check = std::process::Command::new(PEGASUS);
    check
        .args("check game.qc --frames 20000 --json found.json".split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let report = std::fs::read(folder.path().join("found.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    let fault =
        report["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == "fault");
    let words: Vec<String> = serde_json::from_value(fault.unwrap()["replay"].clone()).unwrap();
    let mut client = Dap::launch(folder.path(), &words.join(" ")).unwrap();
    assert_eq!(client.go("configurationDone")["text"], "call of a null function");
    assert_eq!(client.stack(), ["StartFrame:40"]);
}

#[test]
fn locals_of_any_shape_and_in_any_kind_of_function_are_shown() {
    let game = b"typedef struct { string name; vector at[2]; } spot;
        void() worldspawn = { spot here; float i = 1; here.name = \"gate\"; here.at[i] = '1 2 3';
            error(\"stop\"); };
        __wrap void() worldspawn = { float outer = 5; prior(); };";
    let folder = folder_with(&[("game.qc", game)]);
    let mut debugger = Debugger { client: Dap::launch(folder.path(), "game.qc").unwrap(), folder };
    debugger.client.go("configurationDone");
    assert_eq!(debugger.variables(&["Locals", "here"]), ["name = \"gate\"", "at = [2]"]);
    assert_eq!(debugger.evaluate("here.name == \"gate\" ? here.at[i].y : 0"), "2");
    assert_eq!(debugger.evaluate_in(2, "outer").unwrap(), "5");
}

#[test]
fn a_mod_with_no_files_on_disk_sends_its_source() {
    let mut debugger = Debugger::new("run --bots 1");
    let functions = json!({"breakpoints": [{"name": "PlayerPreThink", "condition": "time > 2"}]});
    debugger.client.request("setFunctionBreakpoints", functions).unwrap();
    debugger.client.go("configurationDone");
    assert_eq!(debugger.evaluate("self.classname"), "\"player\"");
    let stack = debugger.client.request("stackTrace", json!({"threadId": 1})).unwrap();
    let source =
        debugger.client.request("source", stack["stackFrames"][0]["source"].clone()).unwrap();
    assert!(source["content"].as_str().unwrap().contains("PlayerPreThink"));
}

#[test]
fn an_endless_loop_can_be_paused_and_ends_in_a_fault() {
    let mut debugger = Debugger::new("run game.qc --set hang=1 --statement-budget 100000000000000");
    debugger.client.request("configurationDone", json!({})).unwrap();
    // A pause that comes before the loop finds the run at its start.
    loop {
        assert_eq!(debugger.client.go("pause")["reason"], "pause");
        if debugger.evaluate_in(1, "total > 0").is_ok_and(|result| result == "1") {
            break;
        }
        debugger.client.request("continue", json!({"threadId": 1})).unwrap();
    }
    debugger.client.request("continue", json!({"threadId": 1})).unwrap();
    assert_eq!(debugger.client.0.hang_up(), Some(0));

    let mut debugger = Debugger::new("run game.qc --set hang=1 --statement-budget 10000");
    assert!(debugger.client.go("configurationDone")["text"].as_str().unwrap().contains("runaway"));
    assert_eq!(debugger.step("stepBack").split(':').next(), Some("StartFrame"));
}

#[test]
fn nothing_that_a_client_sends_ends_the_adapter() {
    let folder = folder_with(&[("bad.qc", b"void() f = { oops; };")]);
    for (line, cause) in
        [("run bad.qc", "bad.qc:1:14"), ("run --nonsense", "--nonsense"), ("missing", "missing")]
    {
        assert!(Dap::launch(folder.path(), line).err().unwrap().contains(cause), "{line}");
    }
    let mut debugger = Debugger::at(13, "");
    debugger.client.0.send_bytes(b"Content-Length: 2\r\n\r\n{]");
    debugger.client.0.send(&json!("text"));
    let commands = "launch setBreakpoints setDataBreakpoints stackTrace scopes variables evaluate source nonsense";
    for command in commands.split(' ') {
        assert!(debugger.client.request(command, json!(7)).is_err(), "{command}");
    }
    for number in [-1, 0, 99, i64::MAX] {
        assert!(
            debugger.client.request("variables", json!({"variablesReference": number})).is_err()
        );
        debugger
            .client
            .request("evaluate", json!({"expression": "ticks + 1", "frameId": number}))
            .unwrap();
    }
    assert_eq!(debugger.evaluate("base"), "1");
}
