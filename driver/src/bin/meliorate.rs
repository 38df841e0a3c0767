//! The tool for rule files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use meliorate_cli::prove::{self, Outcome};
use meliorate_cli::{lsp, scaffold, tidy};
use meliorate_dsl::Files;
use meliorate_dsl::core::Program;

/// Checks, formats, proves and tests Meliorate's rule files.
#[derive(Parser)]
#[command(name = "meliorate", version)]
enum Command {
    /// Reports the errors and warnings in rule files and in what they import.
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Prints the Rust that a rule file expands to.
    Expand { file: PathBuf },
    /// Formats rule files in place, and the `rules` blocks of Markdown files. A folder stands for all of those in it.
    Fmt {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Changes nothing, prints the differences, and exits with 1 if there are any.
        #[arg(long)]
        check: bool,
    },
    /// Runs the language server, on standard input and output.
    Lsp {
        /// Changes nothing. Editors pass it.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Makes a crate with a dialect, its lowering and a snapshot case.
    New {
        /// A new folder, which also names the crate and the dialect.
        name: PathBuf,
        /// The repository to take Meliorate from. By default it is the sources that this tool was built from.
        #[arg(long, value_name = "URL")]
        git: Option<String>,
    },
    /// Proves that each rule keeps the meaning of what it rewrites. It exits with 1 on a counterexample, and with 3 if
    /// time ran out.
    Prove {
        file: PathBuf,
        #[command(flatten)]
        options: prove::Options,
        /// Writes each counterexample into this folder, as a case that runs.
        #[arg(long, value_name = "DIR")]
        cases: Option<PathBuf>,
    },
    /// Runs the `.mlir` cases in a folder, and compares each with the `.snap` file beside it.
    Test {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// A rule file for every case, besides those that its `// run:` lines name.
        #[arg(long, value_name = "FILE")]
        rules: Vec<PathBuf>,
        /// A plugin whose dialects every case has.
        #[arg(long = "load-dialect-plugin", value_name = "FILE")]
        plugins: Vec<PathBuf>,
        /// Writes the snapshots that are missing or differ.
        #[arg(long)]
        bless: bool,
    },
}

fn main() -> ExitCode {
    let succeeded = match Command::parse() {
        Command::Check { files } => {
            files.iter().filter(|file| check(file, Some(meliorate::opt::is_taken)).is_none()).count() == 0
        }
        Command::Expand { file } => check(&file, None).is_some_and(|program| print(&meliorate_dsl::to_rust(&program))),
        Command::Fmt { files, check } => {
            let within =
                |path: PathBuf| if path.is_dir() { tidy::files_below(&path, &["rules", "md"]) } else { vec![path] };
            let is_tidy = |file: &PathBuf| match tidy::tidy(file, check) {
                Ok(difference) => print(&difference) && difference.is_empty(),
                Err(message) => fail(&message),
            };
            files.into_iter().flat_map(within).filter(|file| !is_tidy(file)).count() == 0
        }
        Command::Lsp { .. } => serve().map_or_else(|error| fail(&format!("error: {error}")), |()| true),
        Command::New { name, git } => {
            scaffold::create(&name, git.as_deref()).map_or_else(|error| fail(&error), |said| print(&said))
        }
        Command::Prove { file, options, cases } => match prove(&file, &options, cases.as_deref()) {
            Ok(code) => return code,
            Err(message) => fail(&message),
        },
        Command::Test { folder, rules, plugins, bless } => {
            match meliorate_cli::cases::run(&folder, &rules, &plugins, bless) {
                Ok(summary) => print(&summary.text) && summary.failures == 0,
                Err(message) => fail(&message),
            }
        }
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn check(file: &Path, is_taken: Option<fn(&str) -> bool>) -> Option<Program> {
    let compilation = Files { is_taken, ..meliorate_cli::files() }.compile_file(file);
    eprint!("{}", compilation.report);
    compilation.program
}

fn prove(file: &Path, options: &prove::Options, cases: Option<&Path>) -> Result<ExitCode, String> {
    let verdicts = prove::prove(&meliorate_cli::files(), file, options)?;
    let [mut proved, mut refuted, mut undecided, mut outside] = [0; 4];
    for verdict in &verdicts {
        print(&format!("{verdict}\n"));
        *match &verdict.outcome {
            Outcome::Proved(_) => &mut proved,
            Outcome::Refuted { .. } => &mut refuted,
            Outcome::Undecided(_) => &mut undecided,
            Outcome::OutOfScope(_) => &mut outside,
        } += 1;
    }
    print(&format!("\n{proved} proved, {refuted} refuted, {undecided} undecided, {outside} out of scope\n"));
    if let Some(folder) = cases {
        prove::write_cases(&verdicts, folder)
            .map_err(|error| format!("error: cannot write to `{}`: {error}", folder.display()))?;
    }
    Ok(ExitCode::from(if refuted > 0 {
        1
    } else if undecided > 0 {
        3
    } else {
        0
    }))
}

/// It does not wait for its threads, since a proof may still run.
fn serve() -> Result<(), Box<dyn std::error::Error>> {
    lsp::serve(lsp_server::Connection::stdio().0)
}

fn fail(message: &str) -> bool {
    eprintln!("{}", message.trim_end());
    false
}

/// `print!` would panic on a closed pipe.
fn print(text: &str) -> bool {
    io::stdout().write_all(text.as_bytes()).is_ok()
}
