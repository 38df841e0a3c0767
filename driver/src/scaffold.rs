//! `meliorate new`: a crate with a dialect, a lowering and a case.

use std::fs;
use std::path::Path;

use meliorate_dsl::ods::installed_dialects;

/// Each file's path and text. `sample` and `Sample` stand for the name, and `@@` encloses other holes.
const FILES: [(&str, &str); 10] = [
    ("Cargo.toml", include_str!("../template/manifest.toml")),
    (".cargo/config.toml", include_str!("../template/config.toml")),
    (".gitignore", "/target\n"),
    ("build.rs", include_str!("../template/build.rs.in")),
    ("src/main.rs", include_str!("../template/main.rs.in")),
    ("rules/Sample.td", include_str!("../template/Sample.td")),
    ("rules/sample.rules", include_str!("../template/sample.rules")),
    ("cases/repeat.mlir", include_str!("../template/repeat.mlir")),
    ("cases/repeat.snap", include_str!("../template/repeat.snap")),
    ("README.md", include_str!("../template/README.md")),
];

/// Makes the crate in a new folder. It depends on the Meliorate at a git URL, or else on the one that this tool was built from.
pub fn create(folder: &Path, git: Option<&str>) -> Result<String, String> {
    let package = folder.file_name().unwrap_or_default().to_string_lossy();
    let dialect = package.replace('-', "_");
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
    let is_name = dialect.starts_with(|first: char| first.is_ascii_lowercase()) && dialect.chars().all(is_plain);
    if !is_name || meliorate_dsl::format(folder, &format!("use dialect {dialect};")).is_err() {
        return Err(format!(
            "error: `{package}` cannot name a dialect; use lower-case letters, digits and `-`, and no keyword"
        ));
    } else if installed_dialects().contains(&dialect.as_str()) || dialect.starts_with("meliorate") {
        return Err(format!("error: the name `{package}` is taken by a dialect of MLIR's or a crate of Meliorate's"));
    }
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    if git.is_none() && !own.join("runtime").is_dir() {
        return Err(
            "error: the sources that this tool was built from are gone; name Meliorate's repository with --git".into(),
        );
    }
    let source = |member: &str| {
        git.map_or(format!("path = {}", quoted(&own.join(member).to_string_lossy())), |url| {
            format!("git = {}", quoted(url))
        })
    };
    let prefix = meliorate_dsl::mlir_prefix()?;
    let capitals = String::from_iter(
        dialect.split('_').map(|word| word[..word.len().min(1)].to_uppercase() + &word[word.len().min(1)..]),
    );
    let named = |text: &str| {
        text.split("sample").map(|part| part.replace("Sample", &capitals)).collect::<Vec<_>>().join(&dialect)
    };
    let filled = |text: &str| {
        let word = |(position, part): (usize, &str)| match part {
            _ if position % 2 == 0 => named(part),
            "package" => package.to_string(),
            "prefix" => quoted(&prefix.to_string_lossy()),
            "shared" => u8::from(prefix.join("lib/libMLIR.so").exists()).to_string(),
            member => source(member),
        };
        String::from_iter(text.split("@@").enumerate().map(word))
    };
    let write = |(path, text): (&str, &str)| {
        let path = folder.join(named(path));
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, filled(text)))
    };
    let written = fs::create_dir(folder).and_then(|()| FILES.into_iter().try_for_each(write));
    written.map_err(|error| format!("error: cannot make `{}`: {error}", folder.display()))?;
    Ok(format!("Made `{}`. In it, `cargo test` runs its case.\n", folder.display()))
}
