//! The language server, through its protocol. `§` in a text marks the cursor.

use std::path::Path;
use std::thread;

use lsp_server::{Connection, Message, Notification, Request};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::Folder;

struct Editor {
    connection: Connection,
    folder: Folder,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Editor {
        let ((server, connection), folder) = (Connection::memory(), Folder::new());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        thread::Builder::new().stack_size(8 << 20).spawn(move || drop(meliorate_cli::lsp::serve(server))).unwrap();
        let mut editor = Editor { connection, folder };
        editor.ask("initialize", json!({ "rootUri": editor.uri("") })).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.0.path().canonicalize().unwrap().join(name).display()).replace(' ', "%20")
    }

    fn tell(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.connection.sender.send(Request::new(1.into(), method.into(), params).into()).unwrap();
        loop {
            match self.connection.receiver.recv().unwrap() {
                Message::Response(response) => return response.response_result.map_err(|error| error.message),
                _ => continue,
            }
        }
    }

    /// Opens a text, and gives what a request at its cursor needs.
    fn open(&mut self, name: &str, text: &str) -> Value {
        let document =
            json!({ "uri": self.uri(name), "languageId": "meliorate", "version": 1, "text": text.replace('§', "") });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
        let before = text.split('§').next().unwrap();
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        let range = json!({ "start": position, "end": position });
        json!({ "textDocument": document, "position": position, "range": range, "context": { "includeDeclaration": true }, "newName": "fresh" })
    }

    fn at(&mut self, method: &str, text: &str) -> Result<Value, String> {
        let params = self.open("main.rules", text);
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn diagnostics(&mut self, name: &str, text: &str) -> String {
        self.ask("workspace/symbol", json!({ "query": "" })).unwrap();
        self.open(name, text);
        loop {
            if let Message::Notification(note) = self.connection.receiver.recv().unwrap()
                && note.params["uri"] == self.uri(name)
            {
                return note.params["diagnostics"].to_string();
            }
        }
    }
}

/// A text after some edits, each within a line.
fn edited(text: &str, edits: &Value) -> String {
    let mut lines = Vec::from_iter(text.replace('§', "").split('\n').map(String::from));
    for edit in edits.as_array().unwrap().iter().rev() {
        let number = |end: &str, part: &str| edit["range"][end][part].as_u64().unwrap() as usize;
        lines[number("start", "line")]
            .replace_range(number("start", "character")..number("end", "character"), edit["newText"].as_str().unwrap());
    }
    lines.join("\n")
}

const HEAD: &str = "use dialect arith, scf;\nimport \"help.rules\" as help;\nrecord Span { start: Int, end: Int }\n";
const HELP: (&str, &str) =
    ("help.rules", "/// The next.\nfn next(n: Int) -> Int = n + 1;\nprivate const HIDDEN: Int = 1;\n");

#[test]
fn completion_works_in_text_that_is_not_finished() {
    let mut editor = Editor::new(&[HELP]);
    for (text, wanted, unwanted) in [
        ("rule r: arith.§", "addi", "for"),
        ("rule r: arith.ad§di(x, y) => x;", "addf", "x"),
        ("pass \"p\" = walk {\n    rule r: arith.addi(x, arith.§\n}", "muli", "for"),
        ("pass \"p\" = conversion { illegal scf.§ }", "for", "addi"),
        ("rule r: arith.addi(x, con§", "constant_attr", "log2"),
        ("rule r: arith.addi(left, _) => le§", "left", "constant_attr"),
        ("rule r: arith.addi(x, _) => {\n    let y = arith.muli(x, §\n    y\n}", "log2", "y"),
        ("rule r: op @ arith.addi(..) if op.§", "overflowFlags", "predicate"),
        ("rule r: arith.addi(x, _) if x.type.§ => x;", "element", "users"),
        ("rule r: arith.cmpi(.§", "sle", "oeq"),
        ("rule r: arith.addi(x, y) => arith.subi(x, y, §);", "overflowFlags =", "predicate ="),
        ("rule r: arith.addi(x, y) => arith.subi(x, y, overflowFlags = .§);", "nuw", "x"),
        ("fn f(span: Span) -> Int = span.§", "end", "span"),
        ("fn f() -> Int = help::§", "next", "HIDDEN"),
        ("fn f(a: §", "Span", "log2"),
        ("use dialect §", "memref", "log2"),
        ("pass \"p\" = §", "fixpoint", "log2"),
        ("§", "rule", "addi"),
    ] {
        let found = editor.at("completion", &format!("{HEAD}{text}\nfn later() -> Int = 1;\n")).unwrap();
        let labels = Vec::from_iter(found.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()));
        assert!(labels.contains(&wanted) && !labels.contains(&unwanted), "{text}\n{labels:?}");
    }
    assert_eq!(editor.at("completion", "// arith.§"), Ok(json!([])));
}

#[test]
fn hover_signatures_and_definitions() {
    let mut editor = Editor::new(&[
        HELP,
        ("Calc.td", include_str!("dialects/Calc.td")),
        ("Units.td", include_str!("dialects/Units.td")),
    ]);
    for (method, text, wanted) in [
        (
            "hover",
            "rule r: arith.ad§di(x, _) => x;",
            "arith.IntegerOverflowFlags) -> result: Value\\n```\\n\\ninteger addition",
        ),
        ("hover", "rule r: arith.addi(§x, constant(n)) if n > 0 => x;", "x: Value"),
        ("hover", "rule r: op @ arith.cmpi(..) if op.pre§dicate == .eq => keep;", "op.predicate: arith.CmpIPredicate"),
        ("hover", "fn f() -> Int = help::ne§xt(1);", "fn next(n: Int) -> Int\\n```\\n\\nThe next."),
        ("hover", "fn f() -> Str = \"é {lo§g2(8)}\";", "The logarithm"),
        ("signatureHelp", "fn f() -> Int = max(min(1, 2), §", "\"activeParameter\":1"),
        ("signatureHelp", "rule r: arith.addi(x, y, overflowFlags = §", "\"activeParameter\":2"),
        ("signatureHelp", "rule r: arith.addi(x: integer(§", "pattern integer(width: Int) on Type"),
        ("definition", "fn f() -> Int = help::ne§xt(1);", "help.rules"),
        ("definition", "fn f(span: Span) -> Int = span.e§nd;", "\"character\":26,\"line\":2"),
        ("definition", "rule r: scf.§if(..) => keep;", "SCFOps.td"),
        ("definition", "use dialect calc from \"Calc.td\";\nrule r: calc.§func(..) => keep;", "Calc.td"),
    ] {
        let found = editor.at(method, &format!("{HEAD}{text}")).unwrap().to_string();
        assert!(found.contains(wanted), "{text}\n{found}");
    }
    let place = editor
        .at("definition", "use library meliorate_patterns::descriptors::*;\nfn f() -> Type = index_§type();")
        .unwrap();
    let text = std::fs::read_to_string(place["uri"].as_str().unwrap().trim_start_matches("file://")).unwrap();
    assert!(
        text.lines()
            .nth(place["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .starts_with("fn index_type")
    );
}

#[test]
fn a_rename_changes_each_use_and_nothing_else() {
    let mut editor = Editor::new(&[HELP]);
    for text in [
        "fn f(§NAME: Int) -> Str = \"{NAME}\";\nfn g(old: Int) -> Str = f(NAME = old);",
        "record R { NAME: Int }\nfn f(r: R) -> R = if r is R(NAME = 1) { R(NAME = r.§NAME) } else { r with (NAME = 2) };",
        "enum E { NAME, other }\nfn f(e: E) -> E = match e { .NAME => .other, .other => .§NAME }",
        "rule r: arith.subi(NAME, NAME) | arith.muli(NAME, _) => §NAME;",
        "pattern p(NAME: Int) on Type = integer(§NAME);\nfn f(t: Type) -> Bool = t is p(NAME = 1);",
        "rule r for NAME in [arith.addi, arith.subi]: §NAME(x, y) => NAME(y, x);",
        "rules §NAME { rule r: arith.addi(x, _) => x; }\npass \"p\" = walk(NAME);",
    ] {
        let text = format!("{HEAD}{text}");
        let changes = editor.at("rename", &text.replace("NAME", "old")).expect(&text);
        assert_eq!(
            edited(&text.replace("NAME", "old"), &changes["changes"][editor.uri("main.rules")]),
            text.replace("NAME", "fresh").replace('§', "")
        );
    }
    let short = "use dialect arith;\nops F = arith.addi | arith.subi;\nrule r: F(lhs, ..) => §lhs;";
    let changes = editor.at("rename", short).unwrap();
    assert!(edited(short, &changes["changes"][editor.uri("main.rules")]).ends_with("F(lhs = fresh, ..) => fresh;"));
    let changes = editor.at("rename", &format!("{HEAD}fn f() -> Int = help::§next(1);")).unwrap();
    assert!(edited(HELP.1, &changes["changes"][editor.uri("help.rules")]).contains("fn fresh("));
    for (text, reason) in [
        ("fn f(§a: Int) -> Int { let fresh = 1; a + fresh }", "would change"),
        ("fn fresh() {}\nfn §g() {}", "would change"),
        ("fn f() -> Int = §log2(1);", "not defined in your"),
    ] {
        assert!(editor.at("rename", text).unwrap_err().contains(reason), "{text}");
    }
}

#[test]
fn diagnostics_follow_unsaved_imports_and_have_fixes() {
    let mut editor = Editor::new(&[("part.rules", ""), ("whole.rules", "import \"part.rules\";\nconst N: Int = 1;\n")]);
    assert_eq!(editor.diagnostics("part.rules", "fn f() -> Int = N;"), "[]");
    assert!(
        editor.diagnostics("whole.rules", "import \"part.rules\";\n").contains("part.rules:1:17: `N` is not bound")
    );
    for (text, fixed) in [
        ("use dialect arith;\r\nrule r: arith.§adi(x, _) => x;", "arith.addi(x"),
        ("use dialect arith;\nrule r: arith.cmpi(.§sltt, x, _) => x;", "cmpi(.slt, x"),
        ("use dialect arith;\nrule r: arith.addi(value, _) => §valeu;", "=> value;"),
        ("use dialect arith;\nrule r: §math.absi(x) => x;", "arith;\nuse dialect math;\nrule"),
    ] {
        let edit = editor.at("codeAction", text).unwrap()[0]["edit"]["changes"][editor.uri("main.rules")].clone();
        assert!(edited(text, &edit).contains(fixed), "{}", edited(text, &edit));
    }
}

/// Each answer must also be what the protocol says.
#[test]
fn no_request_on_damaged_text_fails() {
    fn holds<R: gen_lsp_types::Request>(answer: Value) -> bool {
        serde_json::from_value::<R::Result>(answer).is_ok()
    }
    use gen_lsp_types::*;
    type Test = fn(Value) -> bool;
    let methods: [(&str, Test); 10] = [
        ("completion", holds::<CompletionRequest>),
        ("signatureHelp", holds::<SignatureHelpRequest>),
        ("hover", holds::<HoverRequest>),
        ("definition", holds::<DefinitionRequest>),
        ("references", holds::<ReferencesRequest>),
        ("documentSymbol", holds::<DocumentSymbolRequest>),
        ("inlayHint", holds::<InlayHintRequest>),
        ("semanticTokens/full", holds::<SemanticTokensRequest>),
        ("formatting", holds::<DocumentFormattingRequest>),
        ("codeAction", holds::<CodeActionRequest>),
    ];
    let (mut editor, mut random) = (Editor::new(&[]), SmallRng::seed_from_u64(22));
    let read = |name: &str| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/lowerings").join(name)).unwrap()
    };
    let texts = ["hoist.rules", "inliner.rules", "scalars.rules"].map(read);
    for _ in 0..std::env::var("MELIORATE_ROUNDS").map_or(15, |own| own.parse().unwrap()) {
        let mut letters = Vec::from_iter(texts.choose(&mut random).unwrap().chars());
        for _ in 0..random.random_range(0..3) {
            let at = random.random_range(0..letters.len());
            let new = ["", "", "\"", "(", "}", "/*", "𝄞", ".", "\r", "::", "\u{feff}"].choose(&mut random).unwrap();
            letters.splice(at..(at + random.random_range(0..9)).min(letters.len()), new.chars());
        }
        letters.insert(random.random_range(0..=letters.len()), '§');
        let text = String::from_iter(letters);
        let params = editor.open("main.rules", &text);
        for (method, holds) in methods {
            let answer = editor.ask(&format!("textDocument/{method}"), params.clone());
            assert!(answer.clone().is_ok_and(holds), "{method}: {answer:?}\n{text}");
        }
        assert_ne!(editor.ask("textDocument/rename", params), Err("internal error".into()), "{text}");
    }
}
