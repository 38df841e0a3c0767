//! What the compiler says of rule files that are wrong, odd or too large.

use std::fs;
use std::path::Path;

use meliorate_dsl::{Compilation, compile_file, compile_text, limits, to_rust};
use rand::prelude::*;

const SAMPLE: &str = r#"use dialect arith;

/// How far to shift.
option distance: Int = 1;
record Pair { left: Value, right: Value? }
ops Additive = arith.addi | arith.subi;
pattern small(n: Int) on Value = constant(n) if n < 100;

fn shifted(pair: Pair, steps: [Int]) -> Value {
    fold value = pair.right ?? pair.left for step in steps if step > 0 {
        arith.shli(value, constant(step * distance, value.type))
    }
}

/// A pass.
pass "sample" = walk {
    rule shift benefit 2: op @ Additive(lhs, rhs = small(n), ..) -> integer(width)
        if width > 1 && !(op.parent is none) else "it has {width} bits"
    => match [n, ..0..3] {
        [0, ..rest] => shifted(Pair(lhs), rest),
        _ => op with (rhs = lhs),
    }
}
"#;

fn compile(text: &str) -> Compilation {
    compile_text(Path::new("sample.rules"), text)
}

fn refusal(text: &str) -> String {
    let compilation = compile(text);
    assert!(compilation.program.is_none());
    compilation.report.to_string()
}

#[test]
fn each_mistake_has_its_message() {
    let mut files: Vec<_> = fs::read_dir("tests/mistakes").unwrap().map(|entry| entry.unwrap().path()).collect();
    // Those that do not parse end in `.txt`, so that the formatter passes them by.
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rules" || extension == "txt"));
    assert!(!files.is_empty());
    insta::with_settings!({snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true}, {
        for file in files {
            insta::assert_snapshot!(file.file_stem().unwrap().to_str().unwrap(), compile_file(&file).report.to_string());
        }
    });
}

#[test]
fn every_message_is_pinned() {
    let files = include_str!("messages.txt").split_once('\n').unwrap().1.split("\n\n");
    let said = |text: &str| {
        let report = compile(&format!("use dialect arith, cf, llvm, scf;\n{}", text.trim())).report.to_string();
        let lines = report.lines().filter(|line| {
            line.starts_with("error") || line.starts_with("warning") || line.contains("--> ") || line.contains("= help")
        });
        format!("{}\n{}\n", text.trim(), String::from_iter(lines.map(|line| format!("    {}\n", line.trim()))))
    };
    insta::with_settings!({snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("messages", String::from_iter(files.map(said)));
    });
}

#[test]
fn the_generated_code_is_pinned() {
    insta::with_settings!({snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("generated", to_rust(&compile(SAMPLE).program.unwrap()).split("static TABLES").next().unwrap());
    });
}

#[test]
fn the_way_a_file_is_saved_does_not_change_the_generated_code() {
    let expand = |folder: &str, text: &str| {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join(folder).join("sample.rules");
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let compilation = compile_file(&path);
        to_rust(&compilation.program.unwrap_or_else(|| panic!("{}", compilation.report)))
    };
    let clean = expand("clean", SAMPLE);
    let commented = SAMPLE.replacen("arith;", "arith; // Правила, 規則, قواعد \u{202e} */ \"", 1);
    for text in [SAMPLE, &SAMPLE.replace('\n', "\r\n"), &format!("\u{feff}{SAMPLE}"), SAMPLE.trim_end(), &commented] {
        assert_eq!(expand("a folder with spaces", text), clean);
    }
    // A tab moves the columns that the code records, and nothing else.
    let without_digits = |code: String| code.replace(|letter: char| letter.is_ascii_digit(), "");
    assert_eq!(without_digits(expand("tabs", &SAMPLE.replace("    ", "\t"))), without_digits(clean));
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, " ".repeat(limits::FILE_BYTES + 1)).unwrap();
    assert!(compile_file(file.path()).report.to_string().contains("larger than the limit of 8 MiB"));
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    let forms: [fn(usize) -> String; 7] = [
        |n| format!("const c: Int = {}1{};", "(".repeat(n), ")".repeat(n)),
        |n| format!("const c: Int = {}1{};", "{".repeat(n), "}".repeat(n)),
        |n| format!("const c: Int = {}1{};", "log2(".repeat(n), ")".repeat(n)),
        |n| format!("const c: Int = 1{};", " + 1".repeat(n)),
        |n| format!("const c: Bool = {}true;", "!".repeat(n)),
        |n| format!("const c: {}Int{} = [];", "[".repeat(n), "]".repeat(n)),
        |n| format!("use dialect arith; rule r: {}x{} => x;", "arith.negf(".repeat(n), ")".repeat(n)),
    ];
    for form in forms {
        let compilation = compile(&form(limits::NESTING - 6));
        to_rust(&compilation.program.unwrap_or_else(|| panic!("{}", compilation.report)));
        assert!(refusal(&form(100_000)).contains("limit of 256 levels"), "{}", form(2));
    }
}

#[test]
fn too_many_ways_to_match_are_refused() {
    let pattern = (0..=limits::CHOICES).fold("x".to_owned(), |inner, _| format!("arith.addi({inner}, _)"));
    assert!(refusal(&format!("use dialect arith; rule r: {pattern} => x;")).contains("limit of 12 commutative ops"));
}

#[test]
fn too_many_cases_are_refused() {
    let cases: String = (0..=limits::MEMBERS).map(|n| format!("c{n},")).collect();
    assert!(refusal(&format!("enum E {{ {cases} }}")).contains("limit of 4096"));
}

#[test]
fn mangled_rules_compile_or_get_a_located_error() {
    let tokens: Vec<&str> = SAMPLE.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
    let (mut random, mut accepted) = (SmallRng::seed_from_u64(1), 0);
    for _ in 0..300 {
        let mut mangled = tokens.clone();
        let at = random.random_range(0..mangled.len());
        match random.random_range(0..3) {
            0 => drop(mangled.remove(at)),
            1 => mangled.insert(at, tokens.choose(&mut random).unwrap()),
            _ => mangled[at] = tokens.choose(&mut random).unwrap(),
        }
        let compilation = compile(&mangled.concat());
        let (program, report) = (compilation.program, compilation.report);
        match program {
            Some(program) => {
                let code = to_rust(&program);
                assert!(program.functions.iter().all(|function| code.contains(&function.place)), "{code}");
                accepted += 1;
            }
            None => assert!(report.to_string().contains("--> sample.rules:"), "{report}"),
        }
    }
    assert!((10..200).contains(&accepted), "{accepted}");
}
