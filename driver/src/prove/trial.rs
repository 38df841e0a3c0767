//! Tries every way through a rule for one choice of its first type.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use meliorate_dsl::base::Span;
use meliorate_dsl::ods::cache::hash;

use super::logic::{Answer, Solver};
use super::run::{Choices, Failure, Run, SCALARS, Scalar, Setting, Stop, Witness};

/// A type, by its position among the scalars. `index` also has its width.
pub type Place = (usize, Option<u32>);

/// What the trials of one rule have found so far.
#[derive(Default)]
pub struct Findings {
    pub proved: BTreeSet<Place>,
    pub undecided: BTreeSet<Place>,
    pub fixed_options: BTreeSet<String>,
    /// Each of these is that of the first trial that has one.
    pub outside: Option<(usize, String)>,
    pub refutation: Option<(usize, Refutation)>,
}

pub struct Refutation {
    pub types: Vec<Place>,
    pub span: Option<Span>,
    pub witness: Witness,
}

fn keep_first<T>(kept: &mut Option<(usize, T)>, position: usize, found: T) {
    if kept.as_ref().is_none_or(|(own, _)| position < *own) {
        *kept = Some((position, found));
    }
}

fn places(run: &Run) -> Vec<Place> {
    let (types, index_width) = run.matched_types();
    let place = |scalar: Scalar| {
        Some((SCALARS.iter().position(|own| *own == scalar)?, index_width.filter(|_| scalar == Scalar::Index)))
    };
    types.into_iter().filter_map(place).collect()
}

pub fn run(setting: &Setting, first_type: usize, findings: &Mutex<Findings>, solver: &mut Solver) -> io::Result<()> {
    let findings = || findings.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut choices, start) = (Choices::default(), Instant::now());
    let (mut proved, mut options) = (BTreeSet::new(), BTreeSet::new());
    while findings().refutation.as_ref().is_none_or(|(own, _)| *own > first_type) {
        let mut run = Run::new(setting, &mut choices, first_type);
        let (claims, end) = run.claims();
        let mut is_undecided = start.elapsed() > solver.patience * 6;
        for claim in claims {
            // Once time has run out, wider types get only a glance.
            let is_patient = findings().undecided.is_empty();
            let kind = hash((std::ptr::from_ref(setting.rule), claim.span, std::mem::discriminant(&claim.failure)));
            match (solver.decide(&mut run.terms, claim.breach, kind, is_patient)?, claim.failure) {
                (Answer::No, _) => {}
                (Answer::Yes(_), Failure::Outside(reason)) => {
                    keep_first(&mut findings().outside, first_type, reason.into())
                }
                (Answer::Yes(formula), _) => match run.witness(&claim, formula, solver)? {
                    Some(witness) => {
                        let refutation = Refutation { types: places(&run), span: claim.span, witness };
                        keep_first(&mut findings().refutation, first_type, refutation);
                        return Ok(());
                    }
                    None => is_undecided = true,
                },
                (Answer::Unknown, _) => is_undecided = true,
            }
        }
        match end {
            Ok(()) => {
                proved.extend(places(&run));
                options.extend(run.fixed_options().map(String::from));
            }
            Err(Stop::Outside(reason)) => keep_first(&mut findings().outside, first_type, reason),
            Err(_) => {}
        }
        if is_undecided {
            let types = places(&run);
            let own = types.iter().find(|(position, _)| *position == first_type).map(|&own| vec![(own.0, None)]);
            findings().undecided.extend(own.unwrap_or(if types.is_empty() { vec![(first_type, None)] } else { types }));
            return Ok(());
        } else if !choices.advance() {
            break;
        }
    }
    let mut findings = findings();
    findings.proved.extend(proved);
    findings.fixed_options.extend(options);
    Ok(())
}
