//! `meliorate fmt`: formats rule files, and the rules in Markdown files.

use std::path::{Path, PathBuf};

use meliorate_dsl::Files;
use similar::TextDiff;

/// The files below a folder that have one of some extensions, but for hidden ones and Cargo's.
pub fn files_below(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let is_source = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_source).flatten();
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    paths.filter(|path| extensions.iter().any(|own| path.extension().is_some_and(|found| found == *own))).collect()
}

/// Formats a file in place, or with `only_checks` gives the difference that this would make.
pub fn tidy(path: &Path, only_checks: bool) -> Result<String, String> {
    let old = Files::default().source(path)?.text;
    let new = match path.extension().is_some_and(|own| own == "md") {
        true => in_markdown(path, &old)?,
        false => meliorate_dsl::format(path, &old).map_err(|report| report.to_string())?,
    };
    if only_checks {
        let name = path.to_string_lossy();
        let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&old, &new);
        return Ok(diff.unified_diff().header(&name, &name).to_string());
    } else if new != old {
        meliorate_files::replace(path, new.as_bytes())
            .map_err(|error| format!("error: cannot write `{}`: {error}", path.display()))?;
    }
    Ok(String::new())
}

/// Formats each block that is fenced as `rules`.
fn in_markdown(path: &Path, text: &str) -> Result<String, String> {
    let (mut done, mut block) = (String::new(), None::<(usize, String)>);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        match (&mut block, line.trim_end()) {
            (Some((start, code)), "```") => {
                // On an error, empty lines before it give the right line number.
                let format = |code: &str| meliorate_dsl::format(path, code).map_err(|report| report.to_string());
                done += &(format(code).or_else(|_| format(&("\n".repeat(*start) + code)))? + line);
                block = None;
            }
            (Some((_, code)), _) => code.push_str(line),
            (None, fence) => {
                done += line;
                block = (fence == "```rules").then(|| (number + 1, String::new()));
            }
        }
    }
    Ok(done + &block.map(|(_, code)| code).unwrap_or_default())
}
