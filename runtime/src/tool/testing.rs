//! Snapshot tests of rules: a folder of `.mlir` cases, each with a `.snap` file beside it.
//!
//! A case starts with one or more lines such as `// run: --my-pass=option=1 --cse`. Its snapshot holds,
//! for each line, the diagnostics and the IR that comes out. `meliorate test` reads the same files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use melior::diagnostic::{Diagnostic, DiagnosticSeverity};
use melior::ir::Module;
use melior::ir::operation::OperationLike;
use melior::pass::PassManager;

use crate::api::{Error, Rules};
use crate::mlir::{self, parse_unverified};

/// Holds each case in a folder against its snapshot, with insta. It needs the feature `insta`.
///
/// The passes are those of `rules` and MLIR's own; `--rules` in a case is ignored. Accept new
/// snapshots with `cargo insta review` or `INSTA_UPDATE=always`.
///
/// # Panics
///
/// If a case differs from its snapshot or cannot be run, after all have been tried, or if there is no case.
#[cfg(feature = "insta")]
pub fn snapshot_folder(rules: &[Rules], folder: impl AsRef<Path>) {
    let mut failed = Vec::new();
    for case in Case::all_in(folder.as_ref()).unwrap_or_else(|error| panic!("{error}")) {
        let output = case.run(&mut |_| Ok(rules.to_vec())).unwrap_or_else(|error| panic!("{error}"));
        let path = std::path::absolute(&case.path).unwrap_or(case.path.clone());
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let check = || {
            insta::with_settings!({snapshot_path => path.with_file_name(""), prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!(name, output);
            });
        };
        if std::panic::catch_unwind(check).is_err() {
            failed.push(case.path);
        }
    }
    assert!(failed.is_empty(), "these cases differ from their snapshots: {failed:?}");
}

/// One `.mlir` file with `// run:` lines.
pub struct Case {
    /// Where it is.
    pub path: PathBuf,
    text: String,
    plugins: Vec<PathBuf>,
}

/// Gives the rules for one `// run:` line, from the files that its `--rules` flags name.
pub type RuleSource<'a> = &'a mut dyn FnMut(&[PathBuf]) -> Result<Vec<Rules>, String>;

const NO_VERIFIER: &str = "mlir-very-unsafe-disable-verifier-on-parsing";

impl Case {
    /// A case as if `text` were the content of the file at `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Case {
        Case { path: path.into(), text: text.into(), plugins: Vec::new() }
    }

    /// This case, with the dialects of some plugins besides those that its `--load-dialect-plugin` flags name.
    pub fn with_plugins(self, plugins: &[PathBuf]) -> Case {
        Case { plugins: plugins.into(), ..self }
    }

    /// The cases in a folder and below it, by name. An `.mlir` file without a `// run:` line is an error,
    /// unless it is named `*.irdl.mlir`.
    pub fn all_in(folder: &Path) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let path = entry.map_err(|error| Error(error.to_string()))?.into_path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".mlir") && !name.ends_with(".irdl.mlir") {
                cases.push(Case::new(&path, read(&path).map_err(Error)?));
            }
        }
        if cases.is_empty() {
            Err(Error(format!("there is no `.mlir` case in `{}`", folder.display())))
        } else {
            Ok(cases)
        }
    }

    /// The text that the snapshot should hold. A pass that fails is no error here: its diagnostics are the text.
    pub fn run(&self, rules: RuleSource) -> Result<String, Error> {
        let lines = self
            .text
            .lines()
            .enumerate()
            .filter_map(|(number, line)| Some((number + 1, line.trim().strip_prefix("// run:")?)));
        let mut sections = Vec::new();
        for (number, line) in lines {
            let output = self
                .run_line(line, rules)
                .map_err(|message| Error(format!("{}:{number}: {message}", self.path.display())))?;
            sections.push(output);
        }
        if sections.is_empty() {
            return Err(Error(format!("{}:1: a case needs a line such as `// run: --my-pass`", self.path.display())));
        }
        Ok(sections.join("\n"))
    }

    fn run_line(&self, line: &str, rules: RuleSource) -> Result<String, String> {
        let (context, registry) = (melior::Context::new(), crate::registry());
        context.append_dialect_registry(&registry);
        context.set_allow_unregistered_dialects(true);
        let log = Arc::new(Mutex::new(String::new()));
        let shared = log.clone();
        context.attach_diagnostic_handler(move |diagnostic| {
            write_diagnostic(&diagnostic, &mut shared.lock().unwrap_or_else(PoisonError::into_inner));
            true
        });
        let logged = || log.lock().unwrap_or_else(PoisonError::into_inner).clone();

        let (mut files, mut passes, mut verifies) = (Vec::new(), Vec::new(), true);
        let mut plugins = self.plugins.clone();
        let mut words = shlex::split(line).ok_or("a quote in this line never ends")?.into_iter();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix("--").ok_or_else(|| format!("expected a flag, found `{word}`"))?;
            let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
            let mut file = || {
                self.path.with_file_name("").join(if value.is_empty() {
                    words.next().unwrap_or_default()
                } else {
                    value.into()
                })
            };
            match name {
                "rules" => files.push(file()),
                "load-dialect-plugin" => plugins.push(file()),
                "irdl-file" => {
                    let module = Module::parse(&context, &read(&file())?).filter(melior::utility::load_irdl_dialects);
                    module.ok_or_else(|| format!("cannot load the IRDL file:\n{}", logged()))?;
                }
                "allow-unregistered-dialect" => {}
                NO_VERIFIER => verifies = false,
                _ => passes.push((name.to_owned(), value.to_owned())),
            }
        }
        let manager = PassManager::new(&context);
        manager.enable_verifier(verifies);
        let rules = rules(&files)?;
        plugins.iter().try_for_each(|plugin| crate::load_dialect_plugin(plugin, &registry)).map_err(|error| error.0)?;
        // With a static MLIR, the ops stay unregistered.
        if mlir::dialects::require_shared_mlir().is_ok() {
            rules.iter().rev().try_for_each(|rules| rules.register_dialects(&registry)).map_err(|error| error.0)?;
        }
        context.append_dialect_registry(&registry);
        passes.iter().try_for_each(|(name, options)| add_pass(&manager, &rules, name, options))?;

        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let module =
            parse_unverified(&context, &self.text, &name).filter(|module| !verifies || module.as_operation().verify());
        let mut module = module.ok_or_else(|| format!("the case is not valid MLIR:\n{}", logged()))?;
        let output =
            manager.run(&mut module).map_or("// The run fails.\n".into(), |()| module.as_operation().to_string());
        let flags = passes
            .iter()
            .map(|(name, options)| format!(" --{name}{}{options}", if options.is_empty() { "" } else { "=" }));
        Ok(format!("// run:{}\n{}{output}", flags.collect::<String>(), logged()))
    }
}

/// The text of a file, however it was saved.
fn read(path: &Path) -> Result<String, String> {
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn add_pass(manager: &PassManager, rules: &[Rules], name: &str, options: &str) -> Result<(), String> {
    if let Some(rules) = rules.iter().rev().find(|rules| rules.passes().any(|own| own == name)) {
        return rules.verifying().pass(name, options).map(|pass| manager.add_pass(pass)).map_err(|error| error.0);
    }
    melior::utility::register_all_passes();
    mlir::add_registered_pass(manager, name, options)
}

fn write_diagnostic(diagnostic: &Diagnostic, log: &mut String) {
    let severity = match diagnostic.severity() {
        DiagnosticSeverity::Error => "error",
        DiagnosticSeverity::Warning => "warning",
        DiagnosticSeverity::Remark => "remark",
        DiagnosticSeverity::Note => "note",
    };
    let location = mlir::Location::from(diagnostic.location());
    log.extend(format!("{location}: {severity}: {diagnostic}").lines().map(|line| format!("// {line}\n")));
    (0..diagnostic.note_count())
        .filter_map(|note| diagnostic.note(note).ok())
        .for_each(|note| write_diagnostic(&note, log));
}
