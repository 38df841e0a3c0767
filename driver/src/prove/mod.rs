//! `meliorate prove`: shows that what a rule builds refines what it matched.

mod logic;
mod run;
mod subject;
mod trial;
mod verdict;

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use indicatif::{ProgressBar, ProgressStyle};
use meliorate_dsl::Files;
use meliorate_dsl::ods::cache;

use self::logic::Solver;
use self::run::SCALARS;
use self::subject::Subject;
use self::trial::Findings;
pub use self::verdict::{Outcome, Verdict, write_cases};

/// What to prove, and how hard to try.
#[derive(clap::Args, Clone)]
pub struct Options {
    /// Only the rules of these names.
    #[arg(long = "rule", value_name = "NAME")]
    pub rules: Vec<String>,
    /// A command that reads SMT-LIB from standard input.
    #[arg(long, value_name = "COMMAND", default_value_t = Options::default().solver)]
    pub solver: String,
    /// How long the solver may take for one question.
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout, value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// Lets an `index` constant have 64 bits where `index` has 32.
    #[arg(long)]
    pub wide_indices: bool,
    /// Proves again what is in the cache.
    #[arg(long)]
    pub fresh: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { rules: Vec::new(), solver: "z3".into(), timeout: 10, wide_indices: false, fresh: false }
    }
}

/// The verdict on each rewrite rule of a file, and of those that it imports by path, in their order.
pub fn prove(files: &Files, path: &Path, options: &Options) -> Result<Vec<Verdict>, String> {
    let files = subject::with_meanings(files, path)?;
    let checked = files.check(path);
    if checked.report.has_errors() {
        return Err(checked.report.to_string());
    }
    let subject = Subject::new(&checked, options);
    let rules = subject.chosen()?;
    let keys = subject.keys(&rules);
    let cached = |key: u64| cache::entry::<String>("proof", key, || Err(String::new())).ok().filter(|_| !options.fresh);
    let known = Vec::from_iter(keys.iter().map(|&key| cached(key)));

    // A task is a rule with one choice of its first type. They are in order, so that the narrowest fails first.
    let open = Vec::from_iter((0..rules.len()).filter(|&position| known[position].is_none()));
    let (tasks, next) = (open.len() * SCALARS.len(), AtomicUsize::new(0));
    let findings = Vec::from_iter(rules.iter().map(|_| Mutex::new(Findings::default())));
    let style = ProgressStyle::with_template("{elapsed} {bar:30} {percent}% {wide_msg}");
    let progress = ProgressBar::new(tasks as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let work = |subject: &Subject| -> io::Result<()> {
        let mut solver = Solver::new(&options.solver, Duration::from_secs(options.timeout.into()));
        while let task = next.fetch_add(1, Ordering::Relaxed)
            && task < tasks
        {
            let position = open[task / SCALARS.len()];
            progress.set_message(subject.name(rules[position]));
            let done =
                trial::run(&subject.setting(rules[position]), task % SCALARS.len(), &findings[position], &mut solver);
            done.inspect_err(|_| next.store(tasks, Ordering::Relaxed))?;
            progress.inc(1);
        }
        Ok(())
    };
    let done = thread::scope(|scope| {
        // The checker's trees cannot be shared, so each thread has its own.
        let count = thread::available_parallelism().map_or(1, NonZero::get).min(tasks);
        let others =
            Vec::from_iter((1..count).map(|_| scope.spawn(|| work(&Subject::new(&files.check(path), options)))));
        let own = work(&subject);
        others
            .into_iter()
            .try_for_each(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .and(own)
    });
    progress.finish_and_clear();
    done.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            format!("error: there is no solver `{}`; install z3, or name one with --solver", options.solver)
        }
        _ => format!("error: the solver `{}` failed: {error}", options.solver),
    })?;

    let verdict = |(position, findings): (usize, Mutex<Findings>)| {
        let findings = findings.into_inner().unwrap_or_else(PoisonError::into_inner);
        let outcome =
            known[position].clone().map_or_else(|| subject.outcome(rules[position], findings), Outcome::Proved);
        if let Outcome::Proved(types) = &outcome {
            _ = cache::entry("proof", keys[position], || Ok(types.clone()));
        }
        Verdict { name: subject.name(rules[position]), outcome }
    };
    Ok(findings.into_iter().enumerate().map(verdict).collect())
}
