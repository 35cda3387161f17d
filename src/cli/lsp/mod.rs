//! `solve lsp`: a language server. Edits are applied in order, and all that may be slow runs on
//! threads of its own, on a version of the file that never changes.

mod checking;
mod requests;
mod version;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::Scope;

use gen_lsp_types as lsp;
use lsp::{LspNotificationMethod, Uri};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{from_value, json};

use super::Exit;
use super::console::Console;
use version::Version;

#[derive(clap::Args)]
pub struct LspArgs {
    /// Has no effect, but some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(console: &mut Console) -> Result<Exit, Exit> {
    let (connection, streams) = Connection::stdio();
    let served = serve(&connection);
    drop(connection);
    let exit = served.map_err(|error| error.to_string());
    let exit = exit.and_then(|exit| streams.join().map(|()| exit).map_err(|it| it.to_string()));
    exit.map_err(|error| {
        let help = "an editor starts `solve lsp`, and talks to it in the Language Server Protocol";
        console.complain(
            "solve::io",
            &format!("cannot talk to the editor: {error}"),
            Some(help.to_owned()),
        )
    })
}

fn serve(connection: &Connection) -> Result<Exit, lsp_server::ProtocolError> {
    let (id, _) = connection.initialize_start()?;
    let server_info = json!({"name": "solve", "version": env!("CARGO_PKG_VERSION")});
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental},
        "completionProvider": {"triggerCharacters": [".", "{"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QuickFix]},
    });
    connection
        .initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": server_info}))?;
    Ok(std::thread::scope(|threads| {
        let mut server = Server { connection, threads, open: HashMap::new() };
        let exit = server.listen();
        server.open.values().for_each(|it| it.supersede());
        exit
    }))
}

struct Server<'scope, 'env> {
    connection: &'env Connection,
    threads: &'scope Scope<'scope, 'env>,
    open: HashMap<Uri, Arc<Version>>,
}

/// If the editor has gone, the main loop hears of that too.
fn send(connection: &Connection, message: impl Into<Message>) {
    let _may_be_closed = connection.sender.send(message.into());
}

impl Server<'_, '_> {
    /// The protocol asks for exit code 1 unless `shutdown` came first.
    fn listen(&mut self) -> Exit {
        let mut exit = Exit::Negative;
        for message in &self.connection.receiver {
            match message {
                Message::Request(request) if exit == Exit::Success => {
                    let (code, why) =
                        (ErrorCode::InvalidRequest as i32, "the server has been shut down");
                    send(self.connection, Response::new_err(request.id, code, why.to_owned()));
                }
                Message::Request(request) if request.method == "shutdown" => {
                    exit = Exit::Success;
                    send(self.connection, Response::new_ok(request.id, ()));
                }
                Message::Request(request) => self.answer(request),
                // A malformed notification has no one to be refused to.
                Message::Notification(notification) => _ = self.heed(notification),
                Message::Response(_) => {}
            }
        }
        exit
    }

    fn answer(&self, Request { id, method, params }: Request) {
        let uri = params["textDocument"]["uri"].as_str().map(Uri::from);
        let (version, connection) =
            (uri.and_then(|it| self.open.get(&it)).cloned(), self.connection);
        self.threads.spawn(move || {
            let answer = || requests::answer(&method, params, version.as_deref());
            let bug = |_| Err((ErrorCode::InternalError, "a bug in `solve`".to_owned()));
            let response = match catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(bug) {
                Ok(result) => Response::new_ok(id, result),
                Err((code, why)) => Response::new_err(id, code as i32, why),
            };
            send(connection, response);
        });
    }

    fn heed(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match LspNotificationMethod::from(method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => {
                let file = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                let is_ron = json!(file.language_id) == "ron";
                self.replace(Version::new(file.uri, is_ron, file.version, file.text));
            }
            LspNotificationMethod::TextDocumentDidChange => {
                let lsp::DidChangeTextDocumentParams { text_document: file, content_changes } =
                    from_value(params)?;
                if let Some(old) = self.open.get(&file.text_document_identifier.uri) {
                    self.replace(old.changed(file.version, content_changes));
                }
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let file = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document;
                if let Some(old) = self.open.remove(&file.uri) {
                    old.supersede();
                    send(self.connection, checking::publication(&old, &[]));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn replace(&mut self, new: Version) {
        let (new, connection) = (Arc::new(new), self.connection);
        if let Some(old) = self.open.insert(new.uri.clone(), Arc::clone(&new)) {
            old.supersede();
        }
        self.threads.spawn(move || checking::check(&new, |it| send(connection, it)));
    }
}
