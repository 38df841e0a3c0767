//! `meliorate lsp`: the language server. Each edit checks the whole program again.

mod actions;
mod completion;
mod describe;
mod index;
mod navigation;
mod outline;
mod text;
mod workspace;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};

use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use self::workspace::Workspace;

type Answer = Result<Value, Box<dyn Error>>;

const PROVE: &str = "meliorate.prove";

/// Serves one editor until it says `exit`.
pub fn serve(connection: Connection) -> Result<(), Box<dyn Error>> {
    let start = connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", ":"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "inlayHintProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": outline::COLOURS, "tokenModifiers": [] }, "full": true },
        "documentFormattingProvider": true,
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": [PROVE] },
    }))?;
    let folders = start["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders = folders.chain([&start["rootUri"]]).filter_map(Value::as_str).map(text::path_of);
    let mut workspace = Workspace::new(folders.collect());
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                connection.sender.send(respond(&mut workspace, &connection, request).into())?
            }
            Message::Notification(note) if note.method == "exit" => {
                return Err("the editor left without a shutdown".into());
            }
            Message::Notification(note) => _ = guarded(|| take_note(&mut workspace, note).map(|()| Value::Null)),
            Message::Response(_) => {}
        }
        // Of several edits in a row, only the last is worth checking.
        if connection.receiver.is_empty() {
            for uri in std::mem::take(&mut workspace.stale) {
                let diagnostics = guarded(|| actions::diagnostics(&mut workspace, &uri)).unwrap_or(json!([]));
                let version = workspace.version(&uri);
                let found = json!({ "uri": uri, "version": version, "diagnostics": diagnostics });
                connection.sender.send(Notification::new("textDocument/publishDiagnostics".into(), found).into())?;
            }
        }
    }
    Ok(())
}

/// A bug in one answer must not end the server.
fn guarded(answer: impl FnOnce() -> Answer) -> Answer {
    panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| Err("internal error".into()))
}

fn take_note(workspace: &mut Workspace, Notification { method, params }: Notification) -> Result<(), Box<dyn Error>> {
    match method.as_str() {
        "textDocument/didOpen" => {
            let document = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
            workspace.edit(&document.uri.0, document.text, document.version);
        }
        "textDocument/didChange" => {
            let document: lsp::VersionedTextDocumentIdentifier = from_value(params["textDocument"].clone())?;
            let last = params["contentChanges"].as_array().and_then(|changes| changes.last()?["text"].as_str());
            workspace.edit(&document.text_document_identifier.uri.0, last.ok_or("no text")?.into(), document.version);
        }
        "textDocument/didClose" => {
            workspace.close(&from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri.0)
        }
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.reload(),
        _ => {}
    }
    Ok(())
}

fn respond(workspace: &mut Workspace, connection: &Connection, Request { id, method, params }: Request) -> Response {
    let path = text::path_of(params["textDocument"]["uri"].as_str().unwrap_or_default());
    let (position, range) =
        (|| from_value::<lsp::Position>(params["position"].clone()), || from_value(params["range"].clone()));
    let mut is_known = true;
    if workspace.dialects.is_empty() {
        _ = guarded(|| workspace.index(&path).map(|_| Value::Null));
    }
    let answer = guarded(|| match method.trim_start_matches("textDocument/") {
        "completion" => completion::complete(workspace, &path, position()?),
        "signatureHelp" => completion::signature(workspace, &path, position()?),
        "hover" => describe::hover(&*workspace.index(&path)?, position()?),
        "definition" => navigation::definition(&*workspace.index(&path)?, position()?),
        "references" => {
            navigation::references(workspace, &path, position()?, params["context"]["includeDeclaration"] == true)
        }
        "prepareRename" => navigation::prepare_rename(&*workspace.index(&path)?, position()?),
        "rename" => navigation::rename(workspace, &path, position()?, params["newName"].as_str().unwrap_or_default()),
        "documentSymbol" => Ok(outline::symbols(&workspace.source(&path)?).into()),
        "workspace/symbol" => Ok(outline::search(workspace, params["query"].as_str().unwrap_or_default())),
        "inlayHint" => Ok(outline::hints(&*workspace.index(&path)?, range()?)),
        "semanticTokens/full" => Ok(outline::colours(&*workspace.index(&path)?)),
        "formatting" => Ok(actions::format(&workspace.source(&path)?)),
        "codeAction" => Ok(actions::offered(&*workspace.index(&path)?, &params["textDocument"]["uri"], range()?)),
        "workspace/executeCommand" if params["command"] == PROVE => {
            actions::prove(workspace, connection, from_value(params["arguments"].clone())?)
        }
        _ => {
            is_known = false;
            Err(format!("there is no method `{method}`").into())
        }
    });
    let code = if is_known { ErrorCode::RequestFailed } else { ErrorCode::MethodNotFound };
    match answer {
        Ok(value) => Response::new_ok(id, value),
        Err(error) => Response::new_err(id, code as i32, error.to_string()),
    }
}
