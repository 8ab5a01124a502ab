use crate::client::{Lsp, apply, statements, uri};
use crate::folder_with;
use serde_json::{Value, json};

const LIST: &[u8] = b"../progs.dat\n#include \"pegasus:defs.qc\"\nfields.qc\nmonsters/Dog.qc\n";
/// Not UTF-8: read as such, its string would have fewer characters than bytes.
const FIELDS: &[u8] = b".vector home;  // where it sleeps\r
string GREETING = \"\xe1\xa0\xe2\xa0\"; .float hunger;\r
#define IS_HUNGRY(e) (e.hunger > 5)\r
/*\r\n=====\r\nfeed\r\n\r\nFills a belly.\r\n=====\r\n*/\r
void(entity who, float amount) feed = { who.hunger -= amount; };\r
#ifdef TESTING\r
void() test_feed = { feed(self, self.hunger); };\r
#endif\r
typedef struct { float low, high; } range;\r
";
const DOG: &str = "$frame run1 run2
void() dog_run = [$run2, dog_run]
{
    local float hunger, meal;
    local range jump;
    hunger = self.hunger;
    meal = self.home_z + hunger + jump.low;
    if (IS_HUNGRY(self))
        feed(self, meal);
};
";

struct Editor {
    folder: tempfile::TempDir,
    client: Lsp,
    /// The URI of the open file, and its text.
    dog: String,
    text: String,
}

impl Editor {
    fn new() -> Self {
        let files = [
            ("src/progs.src", LIST),
            ("src/fields.qc", FIELDS),
            ("src/monsters/dog.qc", DOG.as_bytes()),
        ];
        let folder = folder_with(&files);
        // The root is no help in finding the source list.
        let mut client = Lsp::start(&folder.path().join("src/monsters"), &[]);
        let dog = uri(&folder.path().join("src/monsters/dog.qc"));
        assert_eq!(client.open(&dog, DOG), [Value::Null; 0]);
        Self { folder, client, dog, text: DOG.into() }
    }

    fn edit(&mut self, old: &str, new: &str) -> Vec<Value> {
        self.text = DOG.replacen(old, new, 1);
        self.client.change(&self.dog, json!({"text": self.text}))
    }

    /// Asks about the place that `|` marks in a piece of the open file.
    fn try_ask(&mut self, method: &str, marked: &str, mut params: Value) -> Result<Value, Value> {
        let offset = self.text.find(&marked.replace('|', "")).unwrap() + marked.find('|').unwrap();
        let lines: Vec<_> = self.text[..offset].split('\n').collect();
        let column = lines[lines.len() - 1].encode_utf16().count();
        params["position"] = json!({"line": lines.len() - 1, "character": column});
        params["textDocument"] = json!({"uri": self.dog});
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.try_ask(method, marked, json!({"context": {"includeDeclaration": true}})).unwrap()
    }

    fn definition(&mut self, marked: &str) -> String {
        place(&self.ask("definition", marked))
    }

    fn completions(&mut self, marked: &str) -> Vec<String> {
        texts(&self.ask("completion", marked), "label")
    }

    fn rename(&mut self, marked: &str, name: &str) -> Result<Value, Value> {
        self.try_ask("rename", marked, json!({"newName": name}))
    }
}

/// `file:line:column`, counted from 0.
fn place(location: &Value) -> String {
    let (file, start) = (location["uri"].as_str().unwrap(), &location["range"]["start"]);
    format!("{}:{}:{}", file.rsplit('/').next().unwrap(), start["line"], start["character"])
}

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn diagnostics_follow_unsaved_edits_into_other_files() {
    let mut editor = Editor::new();
    let errors = editor.edit("    hunger =", "    /* é😀 */ hungre =");
    assert_eq!(errors[0]["message"], "unknown name `hungre`\ndid you mean `hunger`?");
    let range = json!({"start": {"line": 5, "character": 14}, "end": {"line": 5, "character": 20}});
    assert_eq!(errors[0]["range"], range);
    assert!(
        editor.client.change(&editor.dog, json!({"range": range, "text": "hunger"})).is_empty()
    );

    let fields = uri(&editor.folder.path().join("src/fields.qc"));
    let latin1: String = FIELDS.iter().copied().map(char::from).collect();
    editor.client.open(&fields, &latin1.replace(".vector home;", ""));
    let is_error =
        |news: &Value| news["params"]["diagnostics"][0]["message"] == "unknown field `home_z`";
    assert_eq!(editor.client.0.wait_for(is_error)["params"]["uri"], *editor.dog);
    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": fields}}));
    editor.client.0.wait_for(|news| {
        news["params"]["uri"] == *editor.dog && news["params"]["diagnostics"] == json!([])
    });
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let mut editor = Editor::new();
    assert_eq!(editor.definition("self.hun|ger"), "fields.qc:1:33");
    assert_eq!(editor.definition("+ hunger|"), "dog.qc:3:16");
    assert_eq!(editor.definition("home_z|"), "fields.qc:0:8");
    assert_eq!(editor.definition("$r|un2"), "dog.qc:0:12");
    assert_eq!(editor.definition("|IS_HUNGRY"), "fields.qc:2:8");
    assert_eq!(editor.definition("jump.|low"), "fields.qc:14:23");
    let built_in = editor.ask("definition", "|self");
    let copy =
        std::fs::read_to_string(&built_in["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    let line = built_in["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(copy.lines().nth(line).unwrap().contains("self"));

    let uses: Vec<_> =
        editor.ask("references", "self.|hunger").as_array().unwrap().iter().map(place).collect();
    assert_eq!(
        uses,
        ["fields.qc:1:33", "fields.qc:2:24", "fields.qc:10:44", "fields.qc:12:37", "dog.qc:5:18"]
    );
    assert_eq!(editor.ask("documentHighlight", "|meal").as_array().unwrap().len(), 3);
    assert_eq!(texts(&editor.ask("documentSymbol", "|$frame"), "name"), ["dog_run"]);
    let found = editor.client.request("workspace/symbol", json!({"query": "ishungry"})).unwrap();
    assert_eq!(texts(&found, "name"), ["IS_HUNGRY"]);
}

#[test]
fn hovers_and_signatures_show_types_and_comments() {
    let mut editor = Editor::new();
    for (marked, shown) in [
        ("|feed", "// Fills a belly.\nvoid(entity who, float amount) feed"),
        ("|home_z", "// where it sleeps\n.vector home"),
        ("|IS_HUNGRY", "#define IS_HUNGRY(e) (e.hunger > 5)"),
        ("$|run2", "$run2 = 1"),
        ("|meal", "float meal"),
    ] {
        assert_eq!(
            editor.ask("hover", marked)["contents"]["value"],
            format!("```quakec\n{shown}\n```")
        );
    }
    editor.edit("feed(self, meal);", "feed(find(world, classname, \"a,(\"), (1 + ");
    let help = editor.ask("signatureHelp", "(1 + |");
    assert_eq!(
        texts(&help["signatures"][0]["parameters"], "label"),
        ["entity who", "float amount"]
    );
    assert_eq!(help["activeParameter"], 1);
}

#[test]
fn a_half_typed_function_still_knows_its_names() {
    let mut editor = Editor::new();
    assert!(!editor.edit("    if (", "    self.enemy.\n    if (").is_empty());
    let fields = editor.completions("self.enemy.|");
    assert!(fields.contains(&"hunger".into()) && !fields.contains(&"feed".into()));
    assert_eq!(editor.definition("self, |meal"), "dog.qc:3:24");
    for (typed, wanted) in [
        ("jump.", &["low", "high"][..]),
        ("self.home.", &["x", "y", "z"]),
        ("$ru", &["run1", "run2"]),
    ] {
        editor.edit("    if (", &format!("    meal = {typed}\n    if ("));
        assert_eq!(editor.completions(&format!("meal = {typed}|\n")), wanted);
    }
    editor.edit("    if (", "    if (meal) {\n    mea // mea\n    if (");
    assert!(editor.completions("    mea| //").contains(&"meal".into()));
    assert!(editor.completions("// mea|").is_empty());
}

#[test]
fn a_rename_leaves_the_same_statements() {
    for (marked, count) in
        [("|feed", 3), ("self.|hunger", 5), ("|home_z", 2), ("+ |hunger", 3), ("$|run2", 2)]
    {
        let mut editor = Editor::new();
        let before = statements(editor.folder.path());
        assert_eq!(apply(&editor.rename(marked, "renamed").unwrap()), count, "{marked}");
        assert_eq!(statements(editor.folder.path()), before);
    }
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    let mut editor = Editor::new();
    for (marked, name, cause) in [
        ("|meal", "hunger", "would change the program"),
        ("self.|hunger", "health", "would change the program"),
        ("|meal", "while", "would change the program"),
        ("|meal", "two words", "not a name"),
        ("|self", "me", "part of pegasus"),
        ("|local", "x", "no name here"),
    ] {
        let error = editor.rename(marked, name).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(cause), "{name}: {error}");
    }
}

#[test]
fn a_file_in_no_list_or_in_no_folder_stands_alone() {
    let folder = folder_with(&[("progs.src", b"progs.dat\n")]);
    let mut client = Lsp::start(folder.path(), &["--warn", "unused-local"]);
    for uri in [&uri(&folder.path().join("unsaved.qc")), "untitled:Untitled-1"] {
        let warnings = client.open(uri, "void() f = { local float spare; remove(self); };");
        assert_eq!(texts(&json!(warnings), "code"), ["unused-local"]);
    }
}

#[test]
fn the_mods_settings_are_obeyed() {
    let settings = b"include = 'tests.qc'\ndefine = ['WANTED']\nwarn = ['unused-local']";
    let folder = folder_with(&[
        ("pegasus.toml", settings),
        ("progs.src", b"progs.dat\n#include \"pegasus:defs.qc\"\ngame.qc"),
        ("game.qc", b"float score;"),
        ("tests.qc", b""),
    ]);
    let (mut client, tests) =
        (Lsp::start(folder.path(), &[]), uri(&folder.path().join("tests.qc")));
    let warnings = client.open(&tests, "void() test_it = { float spare; score = WANTED; };");
    assert_eq!(texts(&json!(warnings), "code"), ["unused-local"]);

    std::fs::write(folder.path().join("pegasus.toml"), "nonsense").unwrap();
    client.change(&tests, json!({"text": ""}));
    let shown = client.0.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("pegasus.toml"));
}

#[test]
fn nothing_that_a_client_sends_ends_the_server() {
    let mut editor = Editor::new();
    let connection = &mut editor.client.0;
    connection.send_bytes(b"Content-Length: 2\r\n\r\n{]Content-Length: 99999999999999999\r\n\r\n");
    connection.wait_for(|response| response["error"]["code"] == -32700);
    connection.send(&json!([1, 2]));
    connection.wait_for(|response| response["error"]["code"] == -32600);
    editor.client.notify("textDocument/didChange", json!(7));
    assert_eq!(editor.client.request("no/such", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.client.request("textDocument/hover", json!({})).unwrap_err()["code"], -32602);

    // Every prefix of the file, as it is typed, with each question asked at its end.
    for end in 0..DOG.len() {
        editor.edit(&DOG[end..], "");
        let marked = format!("{}|", editor.text);
        for method in
            ["definition", "references", "hover", "signatureHelp", "documentSymbol", "completion"]
        {
            editor.ask(method, &marked);
        }
    }
    editor.client.request("shutdown", Value::Null).unwrap();
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.0.hang_up(), Some(0));
}
