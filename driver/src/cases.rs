//! `meliorate test`: holds a folder of cases against their snapshots, and tells what they never reach.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use meliorate::testing::Case;
use meliorate::{Observer, Rules};

use crate::Interpreted;

/// What running a folder of cases gave.
pub struct Summary {
    /// A line for each case, with diffs, and then the coverage.
    pub text: String,
    /// How many cases differ from their snapshots or cannot be run.
    pub failures: usize,
    /// The rules that no case made fire, as `name (place)`.
    pub unfired: Vec<String>,
}

/// Runs the cases in a folder with the library's passes, those of `files`, and those that each case names.
/// Each has the dialects of `plugins`. With `bless`, snapshots that differ are written anew.
pub fn run(folder: &Path, files: &[PathBuf], plugins: &[PathBuf], bless: bool) -> Result<Summary, String> {
    let mut sources = Sources::default();
    sources.rules(files)?;
    let cases = Case::all_in(folder).map_err(|error| format!("error: {error}"))?;
    let cases = Vec::from_iter(cases.into_iter().map(|case| case.with_plugins(plugins)));
    let (mut text, mut failures) = (String::new(), 0);
    for case in &cases {
        let output = case.run(&mut |own| sources.rules(&[files, own].concat())).map_err(|error| format!("{error}\n"));
        let verdict = output.and_then(|output| compare(&case.path.with_extension("snap"), &output, bless));
        failures += usize::from(verdict.is_err());
        let (word, details) = verdict.map_or_else(|details| ("FAILED", details), |word| (word, String::new()));
        let _ = write!(text, "{word:<8}{}\n{details}", case.path.display());
    }
    let _ = writeln!(text, "\n{} passed, {failures} failed", cases.len() - failures);
    let unfired = sources.write_coverage(&mut text);
    Ok(Summary { text, failures, unfired })
}

/// The word for a case that passes, or else what is wrong. The file has the format of insta's snapshots.
fn compare(snapshot: &Path, output: &str, bless: bool) -> Result<&'static str, String> {
    let stored = match fs::read_to_string(snapshot) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        stored => Some(stored.map_err(|error| format!("cannot read `{}`: {error}\n", snapshot.display()))?),
    };
    let stored = stored.map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let parts = stored.as_deref().map(|text| text.split_once("\n---\n").unwrap_or((NEW_HEADER, text)));
    let (header, expected) = parts.unwrap_or((NEW_HEADER, ""));
    let (expected, output) = (format!("{}\n", expected.trim_end()), format!("{}\n", output.trim_end()));
    if expected == output {
        return Ok("ok");
    }
    if bless {
        let written = meliorate_files::replace(snapshot, format!("{header}\n---\n{output}").as_bytes());
        return written
            .map(|()| "blessed")
            .map_err(|error| format!("cannot write `{}`: {error}\n", snapshot.display()));
    }
    Err(match stored {
        Some(_) => {
            similar::TextDiff::from_lines(&expected, &output).unified_diff().header("snapshot", "now").to_string()
        }
        None => format!("it has no snapshot yet; if this is right, run with --bless:\n{output}"),
    })
}

const NEW_HEADER: &str = "---\nsource: meliorate test";

/// The rule files that the cases name, each loaded once.
#[derive(Default)]
struct Sources {
    loaded: BTreeMap<PathBuf, Interpreted>,
    observer: Observer,
}

impl Sources {
    fn rules(&mut self, files: &[PathBuf]) -> Result<Vec<Rules>, String> {
        let mut rules = meliorate_patterns::all();
        for file in files {
            let key = fs::canonicalize(file).unwrap_or_else(|_| file.clone());
            if !self.loaded.contains_key(&key) {
                self.loaded.insert(key.clone(), Interpreted::from_file(file)?);
            }
            rules.push(self.loaded[&key].rules.observed(&self.observer));
        }
        Ok(rules)
    }

    /// Lists the rules and the branches that no case reached, and gives those rules.
    fn write_coverage(&self, text: &mut String) -> Vec<String> {
        let mut branches = BTreeMap::new();
        for file in self.loaded.values() {
            self.observer.expect(&file.rules);
            for (branch, is_reached) in file.branches() {
                *branches.entry((&branch.place, &branch.text)).or_insert(false) |= is_reached;
            }
        }
        let counts = self.observer.counts();
        let unfired = counts.iter().filter(|count| count.hits == 0);
        let unfired: Vec<String> = unfired.map(|count| format!("{} ({})", count.name, count.place)).collect();
        if !self.loaded.is_empty() {
            let (fired, reached) =
                (counts.len() - unfired.len(), branches.values().filter(|is_reached| **is_reached).count());
            let _ = writeln!(
                text,
                "{fired} of {} rules fired, {reached} of {} branches reached",
                counts.len(),
                branches.len()
            );
        }
        text.extend(unfired.iter().map(|rule| format!("never fired: {rule}\n")));
        let unreached = branches.iter().filter(|(_, is_reached)| !**is_reached);
        text.extend(unreached.map(|((place, branch), _)| format!("never reached: `{branch}` ({place})\n")));
        unfired
    }
}
