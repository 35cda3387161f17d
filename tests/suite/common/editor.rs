//! An editor's side of the Language Server Protocol. The benchmark uses it too.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

pub struct Editor {
    pub server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The diagnostics that came while it waited for something else.
    published: Vec<Value>,
    count: i32,
}

impl Editor {
    pub fn start() -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        let mut editor = Editor {
            server,
            input,
            output: BufReader::new(output),
            published: Vec::new(),
            count: 0,
        };
        assert_eq!(
            editor.ask("initialize", json!({"capabilities": {}}))["capabilities"]["hoverProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    /// The result, or else the error's code.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let request = Request::new(self.count.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.input).unwrap();
        let response = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        response.response_result.unwrap_or_else(|error| error.code.into())
    }

    fn receive(&mut self) -> Option<lsp_server::Response> {
        match Message::read(&mut self.output).unwrap().expect("the server has ended") {
            Message::Response(response) => return Some(response),
            Message::Notification(it) => self.published.push(it.params),
            Message::Request(it) => panic!("{it:?}"),
        }
        None
    }

    /// Gives the version.
    pub fn open(&mut self, name: &str, text: &str) -> i32 {
        self.count += 1;
        let file =
            json!({"uri": uri(name), "languageId": "toml", "version": self.count, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": file}));
        self.count
    }

    pub fn change(&mut self, name: &str, changes: Value) -> i32 {
        self.count += 1;
        let file = json!({"uri": uri(name), "version": self.count});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": file, "contentChanges": changes}),
        );
        self.count
    }

    pub fn diagnostics(&mut self, version: i32) -> Vec<Value> {
        loop {
            if let Some(at) = self.published.iter().position(|it| it["version"] == version) {
                return self.published.remove(at)["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _may_have_ended = (self.server.kill(), self.server.wait());
    }
}

pub fn uri(name: &str) -> String {
    format!("file:///puzzles/{name}")
}
