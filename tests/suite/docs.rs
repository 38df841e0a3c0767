//! The docs say what the product does.

use std::fs;

use meliorate_dsl::{compile_text, prelude};

use crate::support::{files_in, path};

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let files = [files_in("..", "md"), files_in("../docs", "md"), files_in("../docs/passes", "md")].concat();
    files.into_iter().map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

/// The tutorial's listings import each other, so the tools' tests run those.
#[test]
fn rule_text_compiles_without_a_warning() {
    let mut listings = 0;
    for (page, text) in pages().iter().filter(|(page, _)| !page.ends_with("tutorial.md")) {
        for listing in text.split("```rules\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            assert_eq!(
                compile_text(&path("../examples/toy/rules/listing.rules"), listing).report.to_string(),
                "",
                "{page:?}"
            );
            listings += 1;
        }
    }
    assert!(listings > 5);
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        for target in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(page.with_file_name("").join(target).exists(), "{page:?}: {target}");
        }
    }
}

#[test]
fn every_pass_has_a_page() {
    for rules in meliorate_patterns::all() {
        assert!(rules.passes().all(|pass| path(&format!("../docs/passes/{pass}.md")).exists()));
    }
}

/// A table of the items in one file of the prelude, under the file's first line.
fn section(text: &str) -> String {
    let mut lines = text.lines();
    let mut section =
        format!("\n## {}\n\n| Built-in | Meaning |\n|---|---|\n", lines.next().unwrap().trim_start_matches("// "));
    let mut doc = Vec::new();
    for line in lines {
        if let Some(sentence) = line.strip_prefix("/// ") {
            doc.push(sentence);
        } else if !doc.is_empty() {
            let head: &str = match line.split(' ').next().unwrap() {
                word if word.starts_with("builtin") => {
                    &line[line.find(" fn ").or(line.find(" pattern ")).or(line.find(" field ")).unwrap() + 1..]
                }
                _ => line.split(" = ").next().unwrap(),
            };
            let head = head.trim_end_matches([';', '{', '=', ' ']);
            section += &format!("| `{head}` | {} |\n", std::mem::take(&mut doc).join(" ").replace('|', "\\|"));
        }
    }
    section
}

#[test]
fn the_page_of_built_ins_is_the_prelude() {
    let head = "# Built-ins\n\nEvery rule file can use these. A `fn` is called, a `pattern` matches a value of the type after `on`, and a `field` is\n\
                read with a dot. This page is generated from [the prelude](../dsl/src/resolve/prelude).\n";
    let page = head.to_owned()
        + &String::from_iter(
            prelude::files().iter().filter(|(_, text)| text.contains("///")).map(|(_, text)| section(text)),
        );
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(path("../docs/builtins.md"), &page).unwrap();
    }
    assert!(fs::read_to_string(path("../docs/builtins.md")).unwrap() == page, "rerun with INSTA_UPDATE=always");
}

#[test]
fn all_rule_text_is_formatted() {
    let files = meliorate_cli::tidy::files_below(&path(".."), &["rules", "md"]);
    assert!(files.len() > 100);
    files.iter().for_each(|file| assert_eq!(meliorate_cli::tidy::tidy(file, true), Ok(String::new())));
}
