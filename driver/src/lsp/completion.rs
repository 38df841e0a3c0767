//! Completion and signature help.
//!
//! An unknown name is put at the cursor, and the text after it is mended until the item parses. The checker then says
//! what could stand there.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;
use std::path::Path;

use gen_lsp_types::Position;
use meliorate_dsl::base::{Source, Span};
use meliorate_dsl::ods;
use meliorate_dsl::resolve::{Place, Space};
use meliorate_dsl::syntax::ast::{Item, ItemKind};
use meliorate_dsl::syntax::parse;
use meliorate_dsl::syntax::tokens::{Kind, lex};
use serde_json::{Value, json};

use super::Answer;
use super::describe::{Signature, markdown, op_doc};
use super::index::{Index, Meant};
use super::outline::KEYWORDS;
use super::text::{self, is_in_word, word_start};
use super::workspace::Workspace;

const UNKNOWN: &str = "unknown_0_";

/// What may be missing once the brackets are closed.
const ENDINGS: [&str; 7] = ["", ";", " => keep;", " {}", " => keep,", " = keep;", " {} else {}"];

/// The kinds of completion, as the protocol numbers them.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const MODULE: u8 = 9;
const KEYWORD: u8 = 14;
const CASE: u8 = 20;

/// The innermost item around an offset.
fn item_at(items: &[Item], at: usize) -> Option<&Item> {
    let item = items.iter().find(|item| (item.span.start..=item.span.end).contains(&at))?;
    match &item.kind {
        ItemKind::Group(_, members) | ItemKind::Pass(_, members) => item_at(members, at).or(Some(item)),
        _ => Some(item),
    }
}

/// Each bracket that is open at the end of a text, with the start of the argument at hand and how many come before it.
fn open_brackets(text: &str, start: usize) -> Vec<(usize, usize, usize)> {
    let mut open: Vec<(usize, usize, usize)> = Vec::new();
    for (_, token) in lex(&text[start..]) {
        match (&text[start..][token.clone()], open.last_mut()) {
            ("(" | "[" | "{", _) => open.push((start + token.start, start + token.end, 0)),
            (")" | "]" | "}", _) => _ = open.pop(),
            (",", Some(last)) => *last = (last.0, start + token.end, last.2 + 1),
            _ => {}
        }
    }
    open
}

/// Where the dotted or qualified name that ends a text starts.
fn path_start(text: &str) -> usize {
    let start = word_start(text);
    let before = text[..start].strip_suffix("::").or_else(|| text[..start].strip_suffix('.'));
    before
        .filter(|own| own.ends_with(is_in_word))
        .map_or(start, |own| own.trim_end_matches(|own| is_in_word(own) || own == '.').len())
}

struct Probe {
    index: Index,
    /// The word at the cursor, in the editor's text.
    word: Range<usize>,
    /// The same start, with what it belongs to, as in `arith.` or `other::`.
    path: usize,
    open: Vec<(usize, usize, usize)>,
}

fn probe(workspace: &Workspace, source: &Source, position: Position) -> Result<Probe, Box<dyn Error>> {
    let (text, at) = (&source.text, text::offset(source, position));
    let word = word_start(&text[..at])..text.len() - text[at..].trim_start_matches(is_in_word).len();
    let (head, rest, path) = (&text[..word.start], &text[word.end..], path_start(&text[..word.start]));
    let whole = format!("{head}{UNKNOWN}{rest}");
    let start = item_at(&parse(0, &whole).0.items, word.start).map_or(word.start, |item| item.span.start);
    let open = open_brackets(head, start);

    let dialect = head[path..].split_once('.').map(|(first, _)| first);
    let is_op = !rest.starts_with('(') && dialect.is_some_and(|name| workspace.dialects.contains(name));
    let closing = |count: usize| {
        let closer =
            |&(at, ..): &(usize, usize, usize)| [')', ']', '}']["([{".find(&head[at..=at]).unwrap_or_default()];
        String::from_iter(open.iter().rev().take(count).map(closer))
    };
    let counts = || (0..=open.len()).filter(|&count| count < 5 || count == open.len());
    let rests = [rest, &rest[rest.find('\n').unwrap_or(rest.len())..]];
    let tails =
        rests.iter().flat_map(|rest| counts().flat_map(move |count| ENDINGS.map(|ending| (count, ending, *rest))));
    let calls = if is_op { &["()", ""][..] } else { &[""] };
    let mut endings = tails.flat_map(|(count, ending, rest)| calls.iter().map(move |call| (call, count, ending, rest)));
    // Only the item is parsed, and nothing in a large one is mended.
    let is_member = |item: &str| {
        item_at(&parse(0, &format!("pass \"p\" = p {{{item}")).0.items, word.start - start + 14).is_some_and(is_whole)
    };
    let mended = endings.find_map(|(call, count, ending, rest)| {
        let tail = format!("{UNKNOWN}{call}{}{ending}", closing(count));
        let item = format!("{}{tail}{}", &head[start..], &rest[..rest.floor_char_boundary(8000)]);
        let parses = head.len() - start < 8000
            && (item_at(&parse(0, &item).0.items, word.start - start).is_some_and(is_whole) || is_member(&item));
        parses.then(|| format!("{head}{tail}{rest}"))
    });
    let mut files = workspace.files.clone();
    files.buffers.insert(source.path.clone(), mended.unwrap_or(whole));
    Ok(Probe { index: workspace.index_with(&files, &source.path)?, word, path, open })
}

fn is_whole(item: &Item) -> bool {
    !matches!(item.kind, ItemKind::Broken(_))
}

impl Probe {
    fn place(&self) -> Place {
        let Index { checked, file, .. } = &self.index;
        let around = |rule: Span| rule.file == *file && (rule.start..=rule.end).contains(&self.word.start);
        let rule = checked.items.rules.values().find(|rule| around(rule.syntax.span()));
        Place { file: *file, pass: rule.and_then(|rule| rule.pass) }
    }

    /// The call around the cursor, where its argument at hand starts, and the parameter that this is for.
    fn call(&self) -> Option<(Signature, usize, usize)> {
        let (index, text) = (&self.index, &self.index.source().text);
        self.open.iter().rev().take_while(|own| !text[own.0..].starts_with('{')).find_map(|&(open, argument, count)| {
            let name = Some(&text[path_start(&text[..open])..open]).filter(|_| text[open..].starts_with('('))?;
            let word = Span { file: index.file, start: word_start(&text[..open]), end: open };
            let signature = match (index.op(name), index.names().mentions.get(&word)) {
                (Some(op), _) => index.op_signature(op),
                (_, Some(Meant::Item(def, definition))) => index.signature(*def, *definition)?,
                _ => [Space::Function, Space::Pattern, Space::Type].into_iter().find_map(|space| {
                    let (def, definition) = index.checked.items.scopes.lookup(space, name, self.place())?;
                    index.signature(def, definition)
                })?,
            };
            let label = text[argument..self.word.start].split_once('=').map(|(label, _)| format!("{}:", label.trim()));
            let named = label.and_then(|label| signature.parameters.iter().position(|own| own.starts_with(&label)));
            Some((signature, argument, named.unwrap_or(count)))
        })
    }
}

pub fn complete(workspace: &Workspace, path: &Path, position: Position) -> Answer {
    let source = workspace.source(path)?;
    let (text, at) = (&source.text, text::offset(&source, position));
    let is_prose = |(kind, token): (Kind, Range<usize>)| match kind {
        Kind::Comment => token.start < at && (at < token.end || at == token.end && text[token].starts_with("//")),
        _ => kind == Kind::Text && token.start < at && at < token.end,
    };
    if lex(text).any(is_prose) {
        return Ok(json!([]));
    }
    let probe = probe(workspace, &source, position)?;
    let (index, prefix) = (&probe.index, &text[probe.path..probe.word.start]);
    let (scopes, place) = (&index.checked.items.scopes, probe.place());
    let mut about =
        index.checked.report.shown().into_iter().filter(|own| own.is_error && own.message.contains(UNKNOWN));
    let asked = about.find(|own| !own.choices.is_empty() || own.message.ends_with("is not bound"));
    let is_member = text[..probe.word.start].ends_with('.');
    let is_op =
        is_member && asked.is_some_and(|own| own.message.contains(&format!("{prefix}{UNKNOWN}")) && !prefix.is_empty());

    let mut found: BTreeMap<String, (u8, Value)> = BTreeMap::new();
    for choice in asked.iter().flat_map(|own| &own.choices) {
        let dialect = || ods::installed(choice.split('.').next()?).ok()?;
        let (name, kind, doc) = match choice.strip_prefix(prefix) {
            Some(name) if is_op => {
                let op = dialect().and_then(|dialect| dialect.ops.get(choice).cloned());
                (
                    name,
                    FUNCTION,
                    op.map(|op| markdown(&format!("{choice}({})", op.positional().join(", ")), &op_doc(&op))).into(),
                )
            }
            _ if is_op => continue,
            _ if is_member => (
                &choice[..],
                if asked.is_some_and(|own| own.message.contains("case")) { CASE } else { FIELD },
                Value::Null,
            ),
            own => (own.unwrap_or(choice), VARIABLE, Value::Null),
        };
        found.insert(name.into(), (kind, doc));
    }
    let is_expression = asked.is_some_and(|own| own.message.ends_with("is not bound"));
    if !is_member && (is_expression || asked.is_none()) {
        for space in [if is_expression { Space::Function } else { Space::Pattern }, Space::Value] {
            for name in scopes.visible(space, prefix, place) {
                let doc = scopes.lookup(space, &name, place).map(|(def, definition)| index.item_doc(def, definition));
                found.insert(
                    name[prefix.len()..].into(),
                    (if space == Space::Value { VARIABLE } else { FUNCTION }, doc.into()),
                );
            }
        }
        if prefix.is_empty() {
            let used = index.checked.items.dialects.iter().flat_map(|own| &own.names).map(|name| name.text.as_str());
            for (name, kind) in used.map(|name| (name, MODULE)).chain(KEYWORDS.split(' ').map(|word| (word, KEYWORD))) {
                found.entry(name.into()).or_insert((kind, Value::Null));
            }
        }
    }
    if let Some((signature, ..)) = probe.call().filter(|own| text[own.1..probe.word.start].trim().is_empty()) {
        for parameter in &signature.parameters {
            found.insert(
                format!("{} = ", parameter.split(':').next().unwrap_or_default()),
                (FIELD, markdown(parameter, "")),
            );
        }
    }
    // The checker skips the arguments of a call that lacks some.
    if let Some((signature, _, active)) = probe.call().filter(|_| is_member && prefix.is_empty() && found.is_empty()) {
        let wanted = signature.parameters.get(active).and_then(|own| own.trim_end_matches('?').rsplit(' ').next());
        let enums = index.checked.program.enums.values().filter(|own| Some(&own.name[..]) == wanted);
        found.extend(enums.flat_map(|own| &own.cases).map(|case| (case.name.clone(), (CASE, Value::Null))));
    }
    let range = text::range(&source, probe.word.start..at);
    let item = |(name, (kind, doc)): (String, (u8, Value))| {
        let mut item =
            json!({ "label": name.trim_end(), "kind": kind, "textEdit": { "range": range, "newText": name } });
        if !doc.is_null() {
            item["documentation"] = doc;
        }
        item
    };
    Ok(found.into_iter().filter(|(name, _)| name != UNKNOWN).map(item).collect())
}

pub fn signature(workspace: &Workspace, path: &Path, position: Position) -> Answer {
    let source = workspace.source(path)?;
    let Some((signature, _, active)) = probe(workspace, &source, position)?.call() else { return Ok(Value::Null) };
    let parameters = Vec::from_iter(signature.parameters.iter().map(|own| json!({ "label": own })));
    let doc = json!({ "kind": "markdown", "value": signature.doc.split("\n\n").next() });
    let signatures = [json!({ "label": signature.line(), "documentation": doc, "parameters": parameters })];
    Ok(json!({ "signatures": signatures, "activeSignature": 0, "activeParameter": active }))
}
