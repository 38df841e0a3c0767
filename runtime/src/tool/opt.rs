//! A tool like `mlir-opt`, with passes written in rules beside MLIR's own.
//!
//! ```no_run
//! meliorate::rules! {
//!     use dialect arith;
//!     rule add_zero: arith.addi(x, constant(0)) => x;
//!     pass "tidy" = fixpoint(add_zero);
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     meliorate::opt::Tool::new([rules()]).run()
//! }
//! ```

use std::collections::BTreeSet;
use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::ExitCode;

use melior::dialect::DialectRegistry;
use meliorate_files::Draft;

use crate::api::Rules;
use crate::mlir::{self, CommandLine, add_flag, expand_arguments};
use crate::report::Observer;

/// `mlir-opt` registers these flags after the passes, and aborts if a pass has taken one.
const LATER_FLAGS: &str = "\
    allow-unregistered-dialect dump-pass-pipeline elide-resource-data-from-bytecode emit-bytecode \
    emit-bytecode-version irdl-file list-passes load-dialect-plugin load-pass-plugin log-actions-to \
    log-mlir-actions-filter no-implicit-module o output-split-marker p pass-pipeline profile-actions-to \
    remark-format remark-policy remarks-filter remarks-filter-analyse remarks-filter-failed remarks-filter-missed \
    remarks-filter-passed remarks-output-file run-reproducer show-dialects split-input-file verify-diagnostics \
    verify-each verify-roundtrip";

/// Whether a pass or a flag of MLIR's has a name, so that a tool cannot offer another pass under it.
pub fn is_taken(name: &str) -> bool {
    melior::utility::register_all_passes();
    LATER_FLAGS.split(' ').any(|flag| flag == name) || name.starts_with("mlir-") || mlir::is_taken(name)
}

/// Makes the process's heaps grow in large steps and on huge pages, since a fast pass spends much of its time on page
/// faults. It is for a tool's `main`.
pub fn tune_heap() {
    mlir::tune_heap();
}

type Loader = fn(&Path) -> Result<Rules, String>;

/// The `main` of an `-opt` tool. It has all of `mlir-opt`'s flags, dialects and passes, and
/// `--explain`, `--trace` and `--rule-stats`.
pub struct Tool {
    rules: Vec<Rules>,
    registry: DialectRegistry,
    loader: Option<Loader>,
}

impl Tool {
    /// A tool with the passes of these rules. Of two passes with one name, the later is taken.
    pub fn new(rules: impl IntoIterator<Item = Rules>) -> Tool {
        Tool { rules: rules.into_iter().collect(), registry: crate::registry(), loader: None }
    }

    /// The dialects that the tool knows, to add your own to.
    pub fn registry(&self) -> &DialectRegistry {
        &self.registry
    }

    /// Adds the flag `--rules FILE`. The loader gives the file's rules, or an error to print.
    pub fn loading_rules(self, loader: Loader) -> Tool {
        Tool { loader: Some(loader), ..self }
    }

    /// Runs on the process's command line. Call it once.
    pub fn run(self) -> ExitCode {
        match self.try_run() {
            Ok(true) => ExitCode::SUCCESS,
            Ok(false) => ExitCode::FAILURE,
            Err(message) => {
                eprintln!("{}", message.trim_end());
                ExitCode::FAILURE
            }
        }
    }

    fn try_run(mut self) -> Result<bool, String> {
        let words = Vec::from_iter(env::args_os().filter_map(|argument| CString::new(argument.into_vec()).ok()));
        let words = expand_arguments(&words);
        let arguments = Vec::from_iter(words.iter().map(|word| OsString::from_vec(word.as_bytes().into())));
        if let Some(loader) = self.loader {
            add_flag("rules", "Interpret the passes of a rule file", "file", true);
            for path in flag_values(&arguments, "rules", true) {
                self.rules.push(loader(Path::new(path))?);
            }
        }
        add_flag("explain", "Say for each op why each rule, or the named one, declines", "rule", false);
        add_flag("trace", "Show each rewrite by a rule as a diff", "", false);
        add_flag("rule-stats", "Count how often each rule is tried, and how often it applies", "", false);
        let has = |flag: &str| !flag_values(&arguments, flag, false).is_empty();
        let observer = self.observer(flag_values(&arguments, "explain", false).pop(), has("trace"))?;
        let observer = observer.or(has("rule-stats").then(Observer::new));
        self.register(observer.as_ref())?;

        if has("load-dialect-plugin") || has("load-pass-plugin") {
            mlir::dialects::require_shared_mlir()
                .map_err(|problem| format!("error: cannot load a plugin: {problem}"))?;
        }
        // Plugins are loaded as the command line is parsed, so theirs take the place of generated dialects.
        let command = CommandLine::parse(words.leak(), &self.registry);
        for error in self.rules.iter().rev().filter_map(|rules| rules.register_dialects(&self.registry).err()) {
            eprintln!("warning: {error}");
        }
        let succeeded = run_to_output(&command);
        if let Some(observer) = observer.filter(|_| has("rule-stats")) {
            eprint!("{}", observer.statistics());
        }
        succeeded
    }

    fn observer(&self, explained: Option<&OsStr>, traces: bool) -> Result<Option<Observer>, String> {
        let mut observer = Observer::new().printing();
        if let Some(name) = explained.map(OsStr::to_string_lossy) {
            if !name.is_empty()
                && self.rules.iter().flat_map(|rules| rules.tables().rules).all(|rule| rule.name != name)
            {
                return Err(format!("error: --explain: no rule is named `{name}`"));
            }
            observer = observer.explaining(Some(&name));
        }
        Ok(if traces { Some(observer.tracing()) } else { explained.map(|_| observer) })
    }

    fn register(&self, observer: Option<&Observer>) -> Result<(), String> {
        melior::utility::register_all_passes();
        let mut names = BTreeSet::new();
        for rules in self.rules.iter().rev() {
            let observed = observer.map_or(rules.clone(), |observer| rules.observed(observer));
            for name in rules.passes().filter(|name| names.insert(*name)) {
                if is_taken(name) || observed.register_pass(name).is_err() {
                    return Err(format!("error: the name of the pass `{name}` is taken by a pass or a flag of MLIR's"));
                }
            }
        }
        Ok(())
    }
}

/// The value of each use of a flag. It is empty where there is none.
fn flag_values<'a>(arguments: &'a [OsString], flag: &str, takes_next: bool) -> Vec<&'a OsStr> {
    let (mut values, mut rest) = (Vec::new(), arguments.iter().skip(1).take_while(|argument| *argument != "--"));
    while let Some(argument) = rest.next().map(|argument| argument.as_bytes()) {
        match argument
            .strip_prefix(b"--")
            .or(argument.strip_prefix(b"-"))
            .and_then(|word| word.strip_prefix(flag.as_bytes()))
        {
            Some([]) if takes_next => values.extend(rest.next().map(OsString::as_os_str)),
            Some([]) => values.push(OsStr::new("")),
            Some([b'=', value @ ..]) => values.push(OsStr::from_bytes(value)),
            _ => {}
        }
    }
    values
}

/// MLIR deletes its output file when it fails. So it writes to a draft, which then takes the file's place.
fn run_to_output(command: &CommandLine) -> Result<bool, String> {
    let given = Path::new(OsStr::from_bytes(&command.output));
    let cannot_write = |error: std::io::Error| format!("error: cannot write `{}`: {error}", given.display());
    if command.output == b"-" {
        return Ok(command.run(b"-"));
    }
    let draft = Draft::new(given).map_err(cannot_write)?;
    let succeeded = command.run(draft.path().as_os_str().as_bytes());
    if succeeded {
        draft.finish().map_err(cannot_write)?;
    }
    Ok(succeeded)
}
