//! What is said of a rule.

use std::path::Path;
use std::{fmt, fs, io};

use meliorate_dsl::base::Diagnostic;
use meliorate_dsl::resolve::{ROOT_FILE, RuleId};

use super::run::{SCALARS, Scalar};
use super::subject::Subject;
use super::trial::{Findings, Place, Refutation};

/// A rule, or one row of its table, and what became of its proof.
pub struct Verdict {
    /// With its row in brackets.
    pub name: String,
    /// What became of it.
    pub outcome: Outcome,
}

/// The worst of what was found.
pub enum Outcome {
    /// It has a counterexample.
    Refuted {
        /// The counterexample in words, under the rule's text.
        report: String,
        /// The counterexample as a case of `meliorate test`, which has a `main`.
        case: String,
    },
    /// Time ran out for these types.
    Undecided(String),
    /// The prover cannot follow it, for this reason.
    OutOfScope(String),
    /// It holds for these types.
    Proved(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.outcome {
            Outcome::Refuted { report, .. } => write!(out, "{}: refuted\n\n{report}", self.name),
            Outcome::Undecided(types) => write!(out, "{}: undecided; time ran out for {types}", self.name),
            Outcome::OutOfScope(reason) => write!(out, "{}: out of scope; {reason}", self.name),
            Outcome::Proved(types) => write!(out, "{}: proved for {types}", self.name),
        }
    }
}

/// Writes the case of each refuted rule into a folder. A file that is there already stays, unless it is the same.
pub fn write_cases(verdicts: &[Verdict], folder: &Path) -> io::Result<()> {
    for Verdict { name, outcome } in verdicts {
        let Outcome::Refuted { case, .. } = outcome else { continue };
        let name = name.split(' ').next().unwrap_or_default();
        let paths =
            (1..).map(|n| folder.join(if n == 1 { format!("{name}.mlir") } else { format!("{name}_{n}.mlir") }));
        let mut free = paths.filter(|path| !path.exists() || fs::read_to_string(path).is_ok_and(|own| own == *case));
        fs::create_dir_all(folder)?;
        meliorate_files::replace(&free.next().unwrap_or_default(), case.as_bytes())?;
    }
    Ok(())
}

/// Such as `i1 to i64, i128, index (32 and 64 bits)`.
fn listed(places: impl IntoIterator<Item = Place>) -> String {
    let places = Vec::from_iter(places);
    let follows = |one: &Place, next: &Place| one.0 == next.0 || next.0 == one.0 + 1 && next.0 < 64;
    let group = |group: &[Place]| match (SCALARS[group[0].0], SCALARS[group[group.len() - 1].0]) {
        (Scalar::Index, _) if group.iter().any(|own| own.1.is_some()) => {
            format!(
                "index ({} bits)",
                Vec::from_iter(group.iter().filter_map(|own| Some(own.1?.to_string()))).join(" and ")
            )
        }
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}{}{last}", if group.len() == 2 { ", " } else { " to " }),
    };
    Vec::from_iter(places.chunk_by(follows).map(group)).join(", ")
}

impl Subject<'_> {
    pub fn outcome(&self, rule: RuleId, findings: Findings) -> Outcome {
        match findings {
            Findings { refutation: Some((_, refutation)), .. } => self.refuted(rule, refutation),
            Findings { undecided, .. } if !undecided.is_empty() => Outcome::Undecided(listed(undecided)),
            Findings { outside: Some((_, reason)), .. } => Outcome::OutOfScope(reason),
            Findings { proved, .. } if proved.is_empty() => {
                Outcome::OutOfScope("it rewrites no op on the scalar types".into())
            }
            Findings { proved, fixed_options, .. } => {
                let options = fixed_options.iter().map(|name| format!(", with `{name}` at its default"));
                Outcome::Proved(listed(proved) + &String::from_iter(options))
            }
        }
    }

    fn refuted(&self, rule: RuleId, Refutation { mut types, span, witness }: Refutation) -> Outcome {
        let report = &self.checked.report;
        types.sort();
        let message = format!("counterexample to `{}` for {}: {}", self.name(rule), listed(types), witness.headline);
        let mut error = Diagnostic::error(self.span(rule), &message);
        error.related = span.map(|span| (span, "here".into()));
        let path = std::path::absolute(&report.sources.get(ROOT_FILE).path).unwrap_or_default();
        let words =
            [Some(format!("--rules={}", path.display())), self.stage(rule).map(|(name, _)| format!("--{name}"))];
        let flags = shlex::try_join(words.iter().flatten().map(String::as_str)).unwrap_or_default();
        let comment =
            |text: &str| String::from_iter(text.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n"));
        let case = format!(
            "{}//\n{}\n{}",
            comment(&format!("run: {flags}")),
            comment(&format!("{message}\n\n{}", witness.listing)),
            witness.program
        );
        Outcome::Refuted { report: format!("{}\n\n{}", report.render(&error), witness.listing), case }
    }
}
