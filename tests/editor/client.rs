//! Clients for both servers, which run the real program.

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

pub(crate) const PEGASUS: &str = env!("CARGO_BIN_EXE_pegasus");
/// Only a server that has hung takes this long, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) struct Connection {
    pub(crate) child: Child,
    inbox: Receiver<Value>,
    /// Messages that have come but have not been asked for yet.
    pub(crate) unread: VecDeque<Value>,
    requests: u64,
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    input.read_line(&mut header).and_then(|_| input.read_line(&mut header)).ok()?;
    let length = header.strip_prefix("Content-Length:")?.trim().parse().ok()?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Connection {
    fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(PEGASUS);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut output, (sender, inbox)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output))
                .try_for_each(|message| sender.send(message))
        });
        Self { child, inbox, unread: VecDeque::new(), requests: 0 }
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn send(&mut self, message: &Value) {
        let body = message.to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    /// Takes the first message that `is_wanted`, waiting for it if need be.
    pub(crate) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at).unwrap();
            }
            self.unread.push_back(self.inbox.recv_timeout(PATIENCE).expect("the server answers"));
        }
    }

    /// Ends the server's input, and gives its exit status.
    pub(crate) fn hang_up(&mut self) -> Option<i32> {
        self.child.stdin = None;
        self.child.wait().unwrap().code()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.hang_up();
    }
}

pub(crate) fn uri(path: &Path) -> String {
    format!("file://{}", path.display()).replace(' ', "%20")
}

pub(crate) struct Lsp(pub(crate) Connection);

impl Lsp {
    pub(crate) fn start(root: &Path, flags: &[&str]) -> Self {
        let mut client = Self(Connection::start(&[&["lsp"], flags].concat()));
        client.request("initialize", json!({"rootUri": uri(root), "capabilities": {}})).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.0.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// The result, or the error.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.0.requests += 1;
        let id = self.0.requests;
        self.0.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let response = self.0.wait_for(|message| message["id"] == id);
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    /// Opens a document at version 1, and gives its diagnostics.
    pub(crate) fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document = json!({"uri": uri, "languageId": "quakec", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(uri, json!(1))
    }

    /// Makes one change to a document, and gives its diagnostics.
    pub(crate) fn change(&mut self, uri: &str, change: Value) -> Vec<Value> {
        self.0.requests += 2;
        let document = json!({"uri": uri, "version": self.0.requests});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        self.diagnostics(uri, json!(self.0.requests))
    }

    pub(crate) fn diagnostics(&mut self, uri: &str, version: Value) -> Vec<Value> {
        let is_due =
            |news: &Value| news["params"]["uri"] == uri && news["params"]["version"] == version;
        self.0.wait_for(is_due)["params"]["diagnostics"].as_array().unwrap().clone()
    }
}

pub(crate) struct Dap(pub(crate) Connection);

impl Dap {
    /// Launches a command line, split at spaces, which waits for `configurationDone`.
    pub(crate) fn launch(folder: &Path, line: &str) -> Result<Self, String> {
        let mut client = Self(Connection::start(&["dap"]));
        client.request("initialize", json!({"adapterID": "pegasus"}))?;
        client.request(
            "launch",
            json!({"cwd": folder, "args": line.split(' ').collect::<Vec<_>>()}),
        )?;
        Ok(client)
    }

    /// The body, or the message of a failure.
    pub(crate) fn request(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.0.requests += 1;
        let seq = self.0.requests;
        self.0.send(
            &json!({"seq": seq, "type": "request", "command": command, "arguments": arguments}),
        );
        let response = self.0.wait_for(|message| message["request_seq"] == seq);
        match response["message"].as_str() {
            Some(message) => Err(message.into()),
            None => Ok(response["body"].clone()),
        }
    }

    /// Sends a request that moves the run, and gives the body of the `stopped` or `exited` event.
    pub(crate) fn go(&mut self, command: &str) -> Value {
        self.request(command, json!({"threadId": 1})).unwrap();
        self.0.wait_for(|message| message["event"] == "stopped" || message["event"] == "exited")["body"].take()
    }

    /// Each call's function and line, the innermost first.
    pub(crate) fn stack(&mut self) -> Vec<String> {
        let body = self.request("stackTrace", json!({"threadId": 1})).unwrap();
        let place =
            |frame: &Value| format!("{}:{}", frame["name"].as_str().unwrap(), frame["line"]);
        body["stackFrames"].as_array().unwrap().iter().map(place).collect()
    }

    pub(crate) fn watch(&mut self, expression: &str) {
        let info = self.request("dataBreakpointInfo", json!({"name": expression})).unwrap();
        let set = self
            .request("setDataBreakpoints", json!({"breakpoints": [{"dataId": info["dataId"]}]}));
        assert_eq!(set.unwrap()["breakpoints"][0]["verified"], true);
    }
}

/// The offset of a position in a file that is ASCII, or has one byte for each character.
fn offset(text: &[u8], position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    text.split_inclusive(|&byte| byte == b'\n').take(line).map(<[u8]>::len).sum::<usize>() + column
}

/// Makes a rename's edits on disk, and says how many there were.
pub(crate) fn apply(edit: &Value) -> usize {
    let files = edit["changes"].as_object().unwrap().iter().map(|(uri, edits)| {
        let (path, edits) = (uri["file://".len()..].replace("%20", " "), edits.as_array().unwrap());
        let mut text = std::fs::read(&path).unwrap();
        for edit in edits.iter().rev() {
            let [start, end] = ["start", "end"].map(|key| offset(&text, &edit["range"][key]));
            text.splice(start..end, edit["newText"].as_str().unwrap().bytes());
        }
        std::fs::write(path, text).unwrap();
        edits.len()
    });
    files.sum()
}

/// The statements that a mod compiles to.
pub(crate) fn statements(source: &Path) -> Vec<pegasus_progs::Statement> {
    let output = tempfile::tempdir().unwrap();
    let file = output.path().join("progs.dat");
    let built =
        Command::new(PEGASUS).arg("build").arg(source).arg("-o").arg(&file).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    pegasus_progs::Progs::from_bytes(&std::fs::read(file).unwrap()).unwrap().statements
}
