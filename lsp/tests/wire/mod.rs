//! A small editor that talks to the real `tdlsp` over its standard input and output.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::Uri;

/// Only so that a broken server fails a test and does not hang it.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Editor {
    pub server: Child,
    pub folder: tempfile::TempDir,
    /// The answer to `initialize`.
    pub initialized: Value,
    /// The server's own requests and notifications, other than diagnostics.
    pub received: Vec<Value>,
    inbox: Receiver<Value>,
    replies: HashMap<u64, Value>,
    published: HashMap<String, Value>,
    buffers: HashMap<String, (i64, String)>,
    last_id: u64,
}

impl Editor {
    /// Writes `files` into a new folder, and opens that with a client that can do little.
    pub fn new(files: &[(&str, &str)]) -> Editor {
        Editor::with_capabilities(files, json!({}))
    }

    pub fn with_capabilities(files: &[(&str, &str)], capabilities: Value) -> Editor {
        Editor::with_server(files, capabilities, |_| {})
    }

    /// `prepare` can change how the server is started.
    pub fn with_server(
        files: &[(&str, &str)],
        capabilities: Value,
        prepare: impl Fn(&mut Command),
    ) -> Editor {
        let folder = tempfile::Builder::new()
            .prefix("with space é")
            .tempdir()
            .unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdlsp"));
        prepare(&mut command);
        let mut server = command
            .arg("--stdio")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, inbox) = channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output))
                .try_for_each(|message| sender.send(message))
        });
        let mut editor = Editor {
            server,
            folder,
            initialized: Value::Null,
            received: Vec::new(),
            inbox,
            replies: HashMap::new(),
            published: HashMap::new(),
            buffers: HashMap::new(),
            last_id: 0,
        };
        for (name, text) in files.iter() {
            editor.write(name, text);
        }
        let folders = json!([{"uri": editor.uri(""), "name": "test"}]);
        editor.initialized = editor.request(
            "initialize",
            json!({"processId": null, "rootUri": null, "workspaceFolders": folders, "capabilities": capabilities}),
        );
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name).components().collect()
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.to_owned()
        } else {
            Uri::from_file_path(self.path(name)).unwrap().to_string()
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn send_bytes(&mut self, body: &str) {
        write!(
            self.server.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_bytes(&message.to_string());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request without waiting for its answer.
    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The result, or the error object.
    pub fn finish(&mut self, id: u64) -> Result<Value, Value> {
        self.wait(|editor| editor.replies.contains_key(&id));
        let reply = self.replies.remove(&id).unwrap();
        reply
            .get("error")
            .cloned()
            .map_or_else(|| Ok(reply["result"].clone()), Err)
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.start(method, params);
        self.finish(id)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    pub fn command(&mut self, name: &str, argument: Value) -> Result<Value, Value> {
        self.try_request(
            "workspace/executeCommand",
            json!({"command": name, "arguments": [argument]}),
        )
    }

    pub fn wait(&mut self, done: impl Fn(&Editor) -> bool) {
        while !done(self) {
            let message = self
                .inbox
                .recv_timeout(TIMEOUT)
                .unwrap_or_else(|_| panic!("no message came; published: {:#?}", self.published));
            match (message["method"].as_str(), message.get("id")) {
                (None, id) => {
                    _ = self
                        .replies
                        .insert(id.and_then(Value::as_u64).unwrap_or(0), message)
                }
                (Some("textDocument/publishDiagnostics"), _) => {
                    self.published.insert(
                        message["params"]["uri"].as_str().unwrap().to_owned(),
                        message["params"].clone(),
                    );
                }
                (Some(_), id) => {
                    if let Some(id) = id {
                        self.send(json!({"id": id, "result": null}));
                    }
                    self.received.push(message);
                }
            }
        }
    }

    pub fn wait_until_told(&mut self, said: &str) {
        let says_it = |message: &Value| message["params"]["message"] == said;
        self.wait(|editor| editor.received.iter().any(says_it));
    }

    pub fn open(&mut self, name: &str) {
        self.open_with(name, &std::fs::read_to_string(self.path(name)).unwrap());
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.to_owned(), (1, text.to_owned()));
        let language = if name.ends_with(".cpp") {
            "cpp"
        } else {
            "tablegen"
        };
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(name), "languageId": language, "version": 1, "text": text}}),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffers[name].1
    }

    /// Replaces the first `old` in a buffer.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let (version, text) = self.buffers.get_mut(name).unwrap();
        let start = text.find(old).unwrap();
        let range =
            json!({"start": position(text, start), "end": position(text, start + old.len())});
        text.replace_range(start..start + old.len(), new);
        *version += 1;
        let version = *version;
        let changes = json!([{"range": range, "text": new}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri(name), "version": version}, "contentChanges": changes}),
        );
    }

    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    /// The parameters for the place that `‸` marks in a piece of a buffer.
    pub fn at(&self, name: &str, piece: &str) -> Value {
        let offset =
            self.text(name).find(&piece.replace('‸', "")).unwrap() + piece.find('‸').unwrap();
        json!({"textDocument": {"uri": self.uri(name)}, "position": position(self.text(name), offset)})
    }

    /// The first diagnostics for the file's current version of which `wanted` holds.
    pub fn diagnostics(&mut self, name: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let uri = self.uri(name);
        let version = self.buffers.get(name).map(|(version, _)| *version);
        let arrived = |last: &Value| {
            last["version"].as_i64() == version && wanted(last["diagnostics"].as_array().unwrap())
        };
        self.wait(|editor| editor.published.get(&uri).is_some_and(arrived));
        self.published[&uri]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// The messages of the errors for the file's current version, once there are `count`.
    pub fn errors(&mut self, name: &str, count: usize) -> Vec<String> {
        let errors = |all: &[Value]| -> Vec<String> {
            all.iter()
                .filter(|found| found["severity"] == 1)
                .map(|found| found["message"].as_str().unwrap().to_owned())
                .collect()
        };
        errors(&self.diagnostics(name, |all| errors(all).len() == count))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let length = headers
        .iter()
        .find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok())?;
    serde_json::from_reader(output.take(length)).ok()
}
