//! The formatter, the prover and the server on extreme input, in a process whose memory and processor time are capped.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::Folder;

/// The status and both streams. A process that passes a cap is killed, and so has no status.
fn capped(folder: &Folder, arguments: &[&str], input: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -d 2000000 && ulimit -t 120 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_meliorate")]);
    let shell = shell.args(arguments).current_dir(&folder.0).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = shell.stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn the_formatter_takes_deep_and_wide_files_and_refuses_larger_ones() {
    let folder = Folder::new();
    let nested = |open: &str, close: &str, n: usize| format!("const c: Int = {}1{};", open.repeat(n), close.repeat(n));
    for (text, status, said) in [
        (nested("f(", ")", 250), 0, ""),
        (nested("{let a=", ";a}", 250), 0, ""),
        (format!("const c: [Int] = [{}];", "1,".repeat(100_000)), 0, ""),
        ("rule r:a.b(x)=>x;// c\n".repeat(10_000), 0, ""),
        (nested("(", ")", 100_000), 1, "limit of 256 levels"),
        (" ".repeat(9 << 20), 1, "limit of 8 MiB"),
    ] {
        folder.write("big.rules", &text);
        let (found, output) = capped(&folder, &["fmt", "big.rules"], "");
        assert!(found == Some(status) && output.contains(said), "{found:?} for {}\n{output}", &text[..30]);
    }
}

#[test]
fn a_rule_that_outgrows_the_prover_is_out_of_scope() {
    let folder = Folder::new();
    let helpers = "use dialect arith;
        fn endless(n: Int) -> Int = if n == 0 { 0 } else { endless(n - 1) };
        fn doubling(n: Int, depth: Int) -> Int = if depth == 0 { n } else { doubling(n, depth - 1) ^ doubling(n, depth - 1) };";
    for (guard, reason) in [
        ("endless(n) == 0", "recurse without a known end"),
        ("doubling(n, 60) == 0", "run without a known end"),
        ("n >= 0 && 1 << n == 1", "more than 1,024 bits"),
        ("(fold all = n for _ in 0..99 { all * all }) == 0", "past 8,192 bits"),
        ("len(0..n) == 0", "a length from a constant"),
        ("len(fold all = [n] for _ in 0..99 { [..all, ..all] }) == 0", "run without a known end"),
        ("(fold all = \"ab\" for _ in 0..99 { \"{all}{all}\" }) == \"\"", "run without a known end"),
    ] {
        folder.write(
            "big.rules",
            &format!("{helpers}\nrule r: arith.subi(x: i32, constant(n)) if {guard} && n == 0 => x;"),
        );
        let (status, output) = capped(&folder, &["prove", "big.rules"], "");
        assert!(
            status == Some(0) && output.contains("r: out of scope") && output.contains(reason),
            "{guard}: {status:?}\n{output}"
        );
    }
}

#[test]
fn the_server_answers_after_a_buffer_past_the_limits() {
    let message = |body: serde_json::Value| format!("Content-Length: {}\r\n\r\n{body}", body.to_string().len());
    let mut input = message(serde_json::json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {} }));
    input += &message(serde_json::json!({ "jsonrpc": "2.0", "method": "initialized", "params": {} }));
    for (id, text) in
        [" ".repeat(9 << 20), "(".repeat(100_000), "é ".repeat(100_000), "rule r: a(".repeat(200)].iter().enumerate()
    {
        let document =
            serde_json::json!({ "uri": format!("untitled:{id}"), "languageId": "", "version": 1, "text": text });
        input += &message(
            serde_json::json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        );
        for method in ["completion", "semanticTokens/full", "formatting"] {
            let params = serde_json::json!({ "textDocument": { "uri": document["uri"] }, "position": { "line": 0, "character": 1 << 30 } });
            input += &message(
                serde_json::json!({ "jsonrpc": "2.0", "id": id, "method": format!("textDocument/{method}"), "params": params }),
            );
        }
    }
    input += &message(serde_json::json!({ "jsonrpc": "2.0", "id": 9, "method": "shutdown" }));
    input += &message(serde_json::json!({ "jsonrpc": "2.0", "method": "exit" }));
    let (status, output) = capped(&Folder::new(), &["lsp"], &input);
    assert_eq!((status, output.matches("\"id\":3").count()), (Some(0), 3), "{output}");
    assert!(output.contains("limit of 8 MiB") && !output.contains("internal error"), "{output}");
}
