//! What an editor shows of a whole file: symbols, hints and colours.

use std::collections::BTreeMap;

use gen_lsp_types as lsp;
use meliorate_dsl::base::{Source, Span};
use meliorate_dsl::resolve::Def;
use meliorate_dsl::syntax::ast::{Item, ItemKind, Role};
use meliorate_dsl::syntax::parse;
use meliorate_dsl::syntax::tokens::{Kind, lex};
use serde_json::{Value, json};

use super::index::{Index, Meant};
use super::text;
use super::workspace::Workspace;

/// Most are keywords only where they stand.
pub const KEYWORDS: &str = "as at benefit block branches const declare decline dialect do else enum extern false fault fn \
    fold for from if illegal import in is keep legal let library match meaning none on op ops option ordered pass pattern \
    poison private record rule rules shared some trait true type undefined unspecified use verify with within";

pub const COLOURS: [&str; 11] = [
    "keyword",
    "comment",
    "string",
    "number",
    "variable",
    "function",
    "type",
    "property",
    "enumMember",
    "macro",
    "namespace",
];

pub fn symbols(source: &Source) -> Vec<Value> {
    symbols_of(source, &parse(0, &source.text).0.items)
}

/// The numbers are the protocol's kinds of symbol.
fn symbols_of(source: &Source, items: &[Item]) -> Vec<Value> {
    let symbol = |item: &Item| {
        let (name, kind, members) = match &item.kind {
            ItemKind::Pass(pass, members) => (&pass.name, 2, &members[..]),
            ItemKind::Group(name, members) => (name, 3, &members[..]),
            ItemKind::Rule(rule) => (&rule.name, 6, &[][..]),
            ItemKind::Option(option) => (&option.name, 7, &[][..]),
            ItemKind::Enum(own) => (&own.name, 10, &[][..]),
            ItemKind::Family(family) => (&family.name, 11, &[][..]),
            ItemKind::Function(own) => (&own.name, if own.role == Role::Constant { 14 } else { 12 }, &[][..]),
            ItemKind::Record(record) => (&record.name, 23, &[][..]),
            ItemKind::Op(op) => (&op.name, 25, &[][..]),
            _ => return None,
        };
        let [range, own] = [item.span, name.span].map(|span| text::range(source, span.start..span.end));
        let children = symbols_of(source, members);
        (!name.text.trim().is_empty()).then(
            || json!({ "name": name.text, "kind": kind, "range": range, "selectionRange": own, "children": children }),
        )
    };
    items.iter().filter_map(symbol).collect()
}

pub fn search(workspace: &Workspace, query: &str) -> Value {
    let (query, mut found) = (query.to_lowercase(), Vec::new());
    for source in workspace.sources() {
        let (outer, uri) = (symbols(&source), workspace.uri(&source.path));
        let all =
            outer.iter().flat_map(|own| [own].into_iter().chain(own["children"].as_array().into_iter().flatten()));
        let wanted = all.filter(|own| own["name"].as_str().is_some_and(|name| name.to_lowercase().contains(&query)));
        found.extend(wanted.map(|own| json!({ "name": own["name"], "kind": own["kind"], "location": { "uri": uri, "range": own["selectionRange"] } })));
    }
    found.into()
}

pub fn hints(index: &Index, range: lsp::Range) -> Value {
    let shown = index.offsets(range);
    let unnamed =
        index.names().unnamed.iter().filter(|own| own.span.file == index.file && shown.contains(&own.span.start));
    // The rows of a table can disagree on a field's name.
    let mut labels = BTreeMap::new();
    for own in unnamed.filter(|own| !own.is_short && index.text(own.span) != own.field) {
        labels
            .entry(own.span)
            .and_modify(|label: &mut Option<&str>| *label = label.filter(|label| *label == own.field))
            .or_insert(Some(&own.field));
    }
    let hint = |(span, label): (Span, Option<&str>)| {
        Some(
            json!({ "position": index.range(span).start, "label": format!("{} =", label?), "kind": 2, "paddingRight": true }),
        )
    };
    labels.into_iter().filter_map(hint).collect()
}

pub fn colours(index: &Index) -> Value {
    let (text, mentions) = (&index.source().text, &index.names().mentions);
    let (mut data, mut line, mut column, mut last, mut end) = (Vec::new(), 0, 0, (0, 0), 0);
    for (kind, token) in lex(text) {
        let before = mentions.range(..Span { file: index.file, start: token.start + 1, end: 0 }).next_back();
        let (word, next) = (&text[token.clone()], text[token.end..].trim_start());
        let colour = match (kind, before.filter(|(span, _)| token.end <= span.end).map(|own| own.1)) {
            (Kind::Sign, _) => continue,
            (Kind::Comment, _) => "comment",
            (Kind::Text, _) => "string",
            (Kind::Number, _) => "number",
            (_, Some(Meant::Op(_))) => {
                if next.starts_with('.') {
                    "namespace"
                } else {
                    "macro"
                }
            }
            (_, Some(Meant::Item(Def::Record(_) | Def::Enum(_) | Def::Family(_), _))) => "type",
            (_, Some(Meant::Item(Def::Group(_) | Def::Pass(_), _))) => "function",
            _ if text[..token.start].ends_with('.') && !text[..token.start].ends_with("..") => {
                let is_field =
                    text[..token.start - 1].ends_with(|own| text::is_in_word(own) || own == ')' || own == ']');
                if is_field { "property" } else { "enumMember" }
            }
            (_, Some(Meant::Item(..))) if next.starts_with(['(', '<']) => "function",
            (_, Some(Meant::Member(_))) => "property",
            (_, Some(_)) => "variable",
            _ if next.starts_with("::") => "namespace",
            _ if next.starts_with("= ") => "property",
            _ if KEYWORDS.split(' ').any(|own| own == word) => "keyword",
            _ if word.starts_with(char::is_uppercase) => "type",
            _ => continue,
        };
        // A token of the protocol cannot span lines.
        for (position, piece) in word.split('\n').enumerate() {
            for letter in if position == 0 { &text[end..token.start] } else { "\n" }.chars() {
                (line, column) = if letter == '\n' { (line + 1, 0) } else { (line, column + letter.len_utf16()) };
            }
            let (length, number) = (piece.encode_utf16().count(), COLOURS.iter().position(|own| *own == colour));
            if length > 0 {
                data.extend([
                    line - last.0,
                    if line == last.0 { column - last.1 } else { column },
                    length,
                    number.unwrap_or_default(),
                    0,
                ]);
                last = (line, column);
            }
            column += length;
        }
        end = token.end;
    }
    json!({ "data": data })
}
