//! Diagnostics, their fixes, formatting, and proving a rule.

use std::thread;

use gen_lsp_types as lsp;
use lsp_server::{Connection, Notification};
use meliorate_dsl::base::{Diagnostic, Fix, Source, Span};
use meliorate_dsl::syntax::ast::{ItemKind, RuleKind};
use meliorate_dsl::syntax::parse;
use serde_json::{Value, json};

use super::index::Index;
use super::text::{self, path_of};
use super::workspace::Workspace;
use super::{Answer, PROVE, navigation};
use crate::prove::{self, Options, Outcome};

/// An error in another file hides this one's warnings, so it is shown at the start.
fn shown(index: &Index, diagnostic: &Diagnostic) -> Option<Value> {
    let (span, mut message, mut related) = (diagnostic.span?, diagnostic.message.clone(), diagnostic.related.clone());
    let is_elsewhere = span.file != index.file;
    if is_elsewhere {
        (message, related) =
            (format!("{}: {message}", index.checked.report.sources.place(span)), Some((span, "here".into())));
    }
    message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
    let related =
        related.and_then(|(span, label)| Some(json!({ "location": index.location(span).ok()?, "message": label })));
    (diagnostic.is_error || !is_elsewhere).then(|| {
        json!({
            "range": if is_elsewhere { lsp::Range::default() } else { index.range(span) },
            "severity": if diagnostic.is_error { 1 } else { 2 },
            "source": "meliorate",
            "message": message,
            "relatedInformation": Vec::from_iter(related),
        })
    })
}

pub fn diagnostics(workspace: &mut Workspace, uri: &str) -> Answer {
    let path = path_of(uri);
    if !workspace.is_open(uri) || path.starts_with(navigation::copies()) {
        return Ok(json!([]));
    }
    Ok(match workspace.index(&path) {
        Ok(index) => index.checked.report.shown().into_iter().filter_map(|own| shown(&index, own)).collect(),
        Err(error) => json!([{ "range": lsp::Range::default(), "severity": 1, "message": error.to_string() }]),
    })
}

/// A file with a syntax error stays as it is.
pub fn format(source: &Source) -> Value {
    let changed = meliorate_dsl::format(&source.path, &source.text).ok().filter(|new| *new != source.text);
    changed
        .into_iter()
        .map(|new| json!({ "range": text::range(source, 0..source.text.len()), "newText": new }))
        .collect()
}

pub fn offered(index: &Index, uri: &Value, range: lsp::Range) -> Value {
    let asked = index.offsets(range);
    let touches = |span: Span| span.file == index.file && span.start <= asked.end && asked.start <= span.end;
    let fix = |diagnostic: &Diagnostic| {
        let span = diagnostic.span.filter(|span| touches(*span))?;
        let (title, span, text) = match diagnostic.fix.as_ref()? {
            Fix::Replace(name) => {
                // A case is written after a dot, and a type within a string.
                let wrong = diagnostic.message.split('`').skip(1).step_by(2).filter(|own| !own.is_empty());
                let place = wrong.filter_map(|own| Some((index.text(span).find(own)?, own.len()))).last()?;
                (
                    format!("Change to `{name}`"),
                    Span { start: span.start + place.0, end: span.start + place.0 + place.1, ..span },
                    name.clone(),
                )
            }
            Fix::Add(item) => {
                let items = parse(0, &index.source().text).0.items;
                let last = items.iter().take_while(|own| matches!(own.kind, ItemKind::UseDialect(_))).last();
                let (at, text) = last.map_or((0, format!("{item}\n\n")), |own| (own.span.end, format!("\n{item}")));
                (format!("Add `{item}`"), Span { start: at, end: at, ..span }, text)
            }
        };
        let changes = json!({ uri.as_str()?: [{ "range": index.range(span), "newText": text }] });
        let diagnostics = Vec::from_iter(shown(index, diagnostic));
        Some(
            json!({ "title": title, "kind": "quickfix", "isPreferred": true, "diagnostics": diagnostics, "edit": { "changes": changes } }),
        )
    };
    let rules = index.checked.items.rules.values().filter(|rule| rule.row.unwrap_or(0) == 0).map(|rule| &rule.syntax);
    let proofs = rules.filter(|rule| rule.kind == RuleKind::Rewrite && touches(rule.span())).map(|rule| {
        let title = format!("Prove `{}`", rule.name.text);
        json!({ "title": title, "command": { "title": title, "command": PROVE, "arguments": [uri, rule.name.text] } })
    });
    index.checked.report.shown().into_iter().filter_map(fix).chain(proofs).collect()
}

/// The verdict comes as a message, since it can take long.
pub fn prove(workspace: &Workspace, connection: &Connection, (uri, rule): (String, String)) -> Answer {
    let (files, root, sender) =
        (workspace.files.clone(), workspace.root(&path_of(&uri)).to_owned(), connection.sender.clone());
    thread::Builder::new().spawn(move || {
        let (kind, message) = match prove::prove(&files, &root, &Options { rules: vec![rule], ..Options::default() }) {
            Ok(verdicts) => {
                let kind = |outcome: &Outcome| match outcome {
                    Outcome::Refuted { .. } => 1,
                    Outcome::Undecided(_) | Outcome::OutOfScope(_) => 2,
                    Outcome::Proved(_) => 3,
                };
                let said = Vec::from_iter(verdicts.iter().map(ToString::to_string)).join("\n");
                (verdicts.iter().map(|verdict| kind(&verdict.outcome)).min().unwrap_or(3), said)
            }
            Err(message) => (1, message),
        };
        _ = sender
            .send(Notification::new("window/showMessage".into(), json!({ "type": kind, "message": message })).into());
    })?;
    Ok(Value::Null)
}
