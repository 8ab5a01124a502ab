//! The language server.
//!
//! Compiling a whole mod is quick enough to do after each edit, so nothing here is incremental:
//! every answer comes from the index of the last compilation.

mod describe;
mod navigation;
mod project;
mod rename;
mod text;
mod workspace;

use crate::{survive, transport};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentSymbolParams, Position, ReferenceParams, RenameParams, TextDocumentPositionParams,
    WorkspaceSymbolParams,
};
use pegasus_qcc::{Output, index::Index};
use project::Cursor;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::io::{self, Read, Write};
use std::path::Path;
use workspace::Workspace;

/// Gives a file's text if it is not to be read from disk. It is asked about every file, by the
/// file's name in the source and by its path.
pub type Unsaved<'a> = dyn FnMut(&str, &Path) -> Option<Vec<u8>> + 'a;

/// Runs [`pegasus_qcc::analyse`] on the source list or the lone file at a path.
pub type Analyse<'a> = dyn Fn(&Path, &mut Unsaved) -> Result<(Output, Index), String> + 'a;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const REQUEST_FAILED: i32 = -32803;

/// A result, or an error's code and message.
type Answer<T = Value> = Result<T, (i32, String)>;

/// Serves one client until it says `exit` or its input ends. The result is false if it said `exit`
/// without asking to shut down first.
pub fn serve(
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
    analyse: &Analyse,
) -> io::Result<bool> {
    let inbox = transport::listen(input, || {});
    let mut server =
        Server { workspace: Workspace::new(analyse)?, output, is_shut_down: false, shown: None };
    loop {
        // Edits that have piled up cost one compilation between them.
        let next = match inbox.try_recv() {
            Ok(message) => Ok(message),
            Err(_) => server.publish().map(|()| inbox.recv())?,
        };
        match next {
            Ok(Ok(message)) if message["method"] != "exit" => server.handle(message)?,
            Ok(Err(cause)) => server.respond(&Value::Null, Err((PARSE_ERROR, cause)))?,
            Ok(Ok(_)) => return Ok(server.is_shut_down),
            Err(_) => return Ok(true),
        }
    }
}

struct Server<'a> {
    workspace: Workspace<'a>,
    output: &'a mut dyn Write,
    is_shut_down: bool,
    /// The failure that the user has last been shown.
    shown: Option<String>,
}

fn parse<T: DeserializeOwned>(params: &Value) -> Answer<T> {
    T::deserialize(params).map_err(|cause| (INVALID_PARAMS, cause.to_string()))
}

fn refused(cause: String) -> (i32, String) {
    (REQUEST_FAILED, cause)
}

impl Server<'_> {
    fn handle(&mut self, message: Value) -> io::Result<()> {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            Some(method) if id.is_null() => match self.notice(method, params) {
                Err((_, cause)) => self.tell("window/logMessage", &format!("{method}: {cause}")),
                Ok(()) => Ok(()),
            },
            Some(method) if !self.is_shut_down => {
                // Edits must fit the files as they are now.
                if method == "textDocument/rename" {
                    self.workspace.forget_disk();
                }
                self.publish()?;
                let answer = survive(|| self.answer(method, params));
                let answer = answer.unwrap_or_else(|cause| Err((INTERNAL_ERROR, cause)));
                self.respond(id, answer)
            }
            Some(_) => self.respond(id, Err((INVALID_REQUEST, "the server has shut down".into()))),
            None => self.respond(id, Err((INVALID_REQUEST, "a request needs a method".into()))),
        }
    }

    fn notice(&mut self, method: &str, params: &Value) -> Answer<()> {
        match method {
            "textDocument/didOpen" => {
                let document = parse::<DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.open(document.uri, document.version, &document.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } = parse(params)?;
                self.workspace.change(&text_document.uri, text_document.version, &content_changes);
            }
            "textDocument/didClose" => {
                self.workspace
                    .close(&parse::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.forget_disk()
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        match method {
            "initialize" => Ok(self.initialise(params)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/definition" => self.at_cursor(params, navigation::definition),
            "textDocument/references" => {
                let context = parse::<ReferenceParams>(params)?.context;
                self.at_cursor(params, |at| navigation::references(at, context.include_declaration))
            }
            "textDocument/documentHighlight" => self.at_cursor(params, navigation::highlights),
            "textDocument/hover" => self.at_cursor(params, describe::hover),
            "textDocument/signatureHelp" => self.at_cursor(params, describe::signature_help),
            "textDocument/completion" => self.at_cursor(params, navigation::completions),
            "textDocument/documentSymbol" => {
                let uri = parse::<DocumentSymbolParams>(params)?.text_document.uri;
                let start = self.workspace.cursor(&uri, Position::default());
                Ok(json!(start.map(|(cursor, _)| navigation::document_symbols(cursor))))
            }
            "workspace/symbol" => {
                let query = parse::<WorkspaceSymbolParams>(params)?.query;
                Ok(json!(navigation::search(self.workspace.projects(), &query)))
            }
            "textDocument/prepareRename" => {
                let Some((cursor, _)) = self.cursor(params)? else { return Ok(Value::Null) };
                let (_, extent) = rename::target(cursor).map_err(refused)?;
                Ok(json!(cursor.project.location(extent).range))
            }
            "textDocument/rename" => {
                let new = parse::<RenameParams>(params)?.new_name;
                let Some((cursor, entry)) = self.cursor(params)? else { return Ok(Value::Null) };
                Ok(json!(rename::rename(&self.workspace, entry, cursor, &new).map_err(refused)?))
            }
            _ => Err((METHOD_NOT_FOUND, format!("there is no method {method}"))),
        }
    }

    /// Only the folders are read, so that no other part of what a client sends can fail it.
    fn initialise(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().filter(|folders| !folders.is_empty());
        let roots = match folders {
            Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
            None => vec![&params["rootUri"]],
        };
        roots.into_iter().flat_map(parse).for_each(|uri| self.workspace.add_root(&uri));
        json!({
            "serverInfo": {"name": "pegasus", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {
                    "openClose": true,
                    "change": lsp_types::TextDocumentSyncKind::INCREMENTAL,
                    "save": true,
                },
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "hoverProvider": true,
                "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
                "completionProvider": {"triggerCharacters": [".", "$"]},
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "renameProvider": {"prepareProvider": true},
            },
        })
    }

    fn cursor(&self, params: &Value) -> Answer<Option<(Cursor<'_>, &Path)>> {
        let TextDocumentPositionParams { text_document, position } = parse(params)?;
        Ok(self.workspace.cursor(&text_document.uri, position))
    }

    fn at_cursor<T: Serialize>(&self, params: &Value, query: impl FnOnce(Cursor) -> T) -> Answer {
        Ok(json!(self.cursor(params)?.map(|(cursor, _)| query(cursor))))
    }

    /// Brings the programs up to date, and the editor's diagnostics with them.
    fn publish(&mut self) -> io::Result<()> {
        if self.is_shut_down || !self.workspace.refresh() {
            return Ok(());
        }
        // One that lasts is shown once, and not again at each keystroke.
        let failures = std::mem::take(&mut self.workspace.failures);
        if let Some(cause) = failures.last().filter(|&cause| Some(cause) != self.shown.as_ref()) {
            self.tell("window/showMessage", cause)?;
        }
        self.shown = failures.last().cloned();
        let news = self.workspace.news();
        news.iter().try_for_each(|news| self.notify("textDocument/publishDiagnostics", json!(news)))
    }

    fn tell(&mut self, method: &str, message: &str) -> io::Result<()> {
        self.notify(method, json!({"type": lsp_types::MessageType::ERROR, "message": message}))
    }

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        transport::write(
            self.output,
            &json!({"jsonrpc": "2.0", "method": method, "params": params}),
        )
    }

    fn respond(&mut self, id: &Value, answer: Answer) -> io::Result<()> {
        let mut response = json!({"jsonrpc": "2.0", "id": id});
        match answer {
            Ok(result) => response["result"] = result,
            Err((code, message)) => response["error"] = json!({"code": code, "message": message}),
        }
        transport::write(self.output, &response)
    }
}
