//! The ways to settle a formula, and the order in which they are tried.

use std::io;
use std::time::{Duration, Instant};

use num_bigint::BigInt;
use num_traits::Zero;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Operator::*;
use super::{FALSE, Node, Solver, Sort, TRUE, Term, Terms, bits, integers, power};

/// Whether a formula can hold.
pub enum Answer<T> {
    No,
    Yes(T),
    Unknown,
}

/// The values of some terms. True is 1.
pub type Model = FxHashMap<Term, BigInt>;

/// What each tactic gets at first.
const GLANCE: Duration = Duration::from_millis(20);

type Tactic = fn(&mut Solver, &mut Terms, Term, Duration) -> io::Result<Answer<Term>>;

const TACTICS: [Tactic; 4] = [
    Solver::by_bits,
    |solver, terms, formula, time| solver.by_integers(terms, formula, time, true),
    |solver, terms, formula, time| solver.by_integers(terms, formula, time, false),
    |solver, terms, formula, time| solver.by_cases(terms, formula, time, Instant::now() + time * 4),
];

impl Solver {
    /// If a formula can hold, this gives a stronger one that fixes each variable. Formulas of one `kind` tend to yield to
    /// one tactic. Without patience, each tactic gets one short try.
    pub fn decide(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        kind: u64,
        is_patient: bool,
    ) -> io::Result<Answer<Term>> {
        let formula = propagated(terms, formula);
        let formula = without_one_sided(terms, formula);
        if formula == FALSE {
            return Ok(Answer::No);
        }
        let has_power = terms.conjuncts(formula).iter().any(|&own| terms.parts::<1>(own, IsPowerOfTwo).is_some());
        let first = if has_power { TACTICS.len() - 1 } else { 0 };
        let longest = if is_patient { self.patience } else { self.patience.min(GLANCE * 6) };
        let times = std::iter::successors(Some(GLANCE), |&time| (time < longest).then(|| (time * 6).min(longest)));
        let rounds = times.flat_map(|time| (first..TACTICS.len()).chain(0..first).map(move |tactic| (tactic, time)));
        let favourite =
            self.favourites.get(&kind).map(|&(tactic, took)| (tactic, (took * 3).max(GLANCE).min(self.patience)));
        for (position, (tactic, time)) in favourite.into_iter().chain(rounds).enumerate() {
            let start = Instant::now();
            let answer = TACTICS[tactic](self, terms, formula, time)?;
            if !matches!(answer, Answer::Unknown) {
                if position > 0 || favourite.is_none() {
                    self.favourites.insert(kind, (tactic, start.elapsed()));
                }
                return Ok(answer);
            }
        }
        Ok(Answer::Unknown)
    }

    /// The values of some terms, where a formula holds.
    pub fn values(
        &mut self,
        terms: &Terms,
        formula: Term,
        wanted: &[Term],
        time: Duration,
    ) -> io::Result<Answer<Model>> {
        let (script, names) = bits::encode(terms, formula, wanted);
        Ok(match self.ask(&script, &names, time)? {
            Answer::Yes(numbers) => Answer::Yes(wanted.iter().copied().zip(numbers).collect()),
            Answer::No => Answer::No,
            Answer::Unknown => Answer::Unknown,
        })
    }

    pub(super) fn by_bits(&mut self, terms: &mut Terms, formula: Term, time: Duration) -> io::Result<Answer<Term>> {
        Ok(match self.values(terms, formula, &terms.variables, time)? {
            Answer::Yes(model) => Answer::Yes(fixed(terms, formula, model)),
            Answer::No => Answer::No,
            Answer::Unknown => Answer::Unknown,
        })
    }

    pub(super) fn by_integers(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        time: Duration,
        is_linear: bool,
    ) -> io::Result<Answer<Term>> {
        let (script, variables) = integers::encode(terms, formula, is_linear);
        let (variables, names): (Vec<Term>, Vec<String>) = variables.into_iter().unzip();
        Ok(match self.ask(&script, &names, time)? {
            Answer::Yes(numbers) => {
                let guess = fixed(terms, formula, variables.into_iter().zip(numbers));
                let guess = propagated(terms, guess);
                if let found @ Answer::Yes(_) = self.by_bits(terms, guess, time)? { found } else { Answer::Unknown }
            }
            Answer::No => Answer::No,
            Answer::Unknown => Answer::Unknown,
        })
    }

    /// Tries each value of a power of two or of a shift's distance.
    fn by_cases(&mut self, terms: &mut Terms, formula: Term, time: Duration, end: Instant) -> io::Result<Answer<Term>> {
        let Some((term, values)) = few_values(terms, formula) else { return Ok(Answer::Unknown) };
        for value in values {
            let case = terms.with_number(Equal, term, value);
            let case = terms.and(formula, case);
            let case = propagated(terms, case);
            let answer = match few_values(terms, case) {
                _ if case == FALSE => Answer::No,
                _ if Instant::now() > end => Answer::Unknown,
                Some((next, _)) if next != term => {
                    stacker::maybe_grow(1 << 18, 1 << 22, || self.by_cases(terms, case, time, end))?
                }
                _ => match self.by_bits(terms, case, time)? {
                    Answer::Unknown => self.by_integers(terms, case, time, false)?,
                    answer => answer,
                },
            };
            if !matches!(answer, Answer::No) {
                return Ok(answer);
            }
        }
        Ok(Answer::No)
    }
}

/// A variable that can only help a formula to hold by being false may as well be false, as most flags may.
fn without_one_sided(terms: &mut Terms, formula: Term) -> Term {
    let (mut pending, mut seen) = (vec![(formula, true)], FxHashSet::default());
    while let Some((term, helps)) = pending.pop() {
        match &terms[term] {
            _ if !seen.insert((term, helps)) => {}
            Node::Apply(Not, operands) => pending.push((operands[0], !helps)),
            Node::Apply(And, operands) => pending.extend(operands.iter().map(|&operand| (operand, helps))),
            Node::Apply(_, operands) => pending.extend(operands.iter().flat_map(|&own| [(own, true), (own, false)])),
            _ => {}
        }
    }
    let is_idle = |&variable: &Term| seen.contains(&(variable, false)) && !seen.contains(&(variable, true));
    let idle = Vec::from_iter(terms.variables.iter().copied().filter(is_idle));
    let formula = idle.into_iter().fold(formula, |all, variable| terms.unless(all, variable));
    propagated(terms, formula)
}

fn fixed(terms: &mut Terms, formula: Term, model: impl IntoIterator<Item = (Term, BigInt)>) -> Term {
    model.into_iter().fold(formula, |all, (variable, number)| {
        let value =
            if matches!(terms.sort(variable), Sort::Bool) { (!number.is_zero()).into() } else { terms.number(number) };
        let holds = terms.apply(Equal, &[variable, value]);
        terms.and(all, holds)
    })
}

fn few_values(terms: &Terms, formula: Term) -> Option<(Term, Vec<BigInt>)> {
    if let Some([term]) = terms.conjuncts(formula).into_iter().find_map(|own| terms.parts(own, IsPowerOfTwo)) {
        return Some((term, (0..terms.range(term).high.bits()).map(power).collect()));
    }
    let (mut pending, mut seen) = (vec![formula], FxHashSet::default());
    while let Some(term) = pending.pop() {
        match &terms[term] {
            Node::Apply(ShiftLeft | ShiftRight, operands) => {
                let most = u32::try_from(&terms.range(operands[1]).high).ok()?;
                return Some((operands[1], (0..=most).map(BigInt::from).collect()));
            }
            Node::Apply(_, operands) => pending.extend(operands.iter().filter(|&&operand| seen.insert(operand))),
            _ => {}
        }
    }
    None
}

/// The same conjunction, where each part is simplified by what the others say. A fact changes only terms that were
/// made after its own, so no two parts can explain each other away.
pub(super) fn propagated(terms: &mut Terms, mut formula: Term) -> Term {
    for _ in 0..8 {
        let (mut changes, mut facts) = (FxHashMap::default(), Vec::new());
        let mut conjuncts = terms.conjuncts(formula);
        conjuncts.sort();
        for &conjunct in &conjuncts {
            let fact = match (terms.parts(conjunct, Not), terms.parts(conjunct, Equal)) {
                (Some([inner]), _) => (inner, FALSE),
                (_, Some([term, number])) if terms.known(number).is_some() => (term, number),
                (_, Some([exact, wrapped])) if matches!(terms[wrapped], Node::Apply(Signed(_) | Unsigned(_), _)) => {
                    (wrapped, exact)
                }
                _ => (conjunct, TRUE),
            };
            let fact = if changes.contains_key(&fact.0) { (conjunct, TRUE) } else { fact };
            changes.insert(fact.0, fact.1);
            facts.push(fact);
        }
        let simpler = Vec::from_iter(facts.into_iter().map(|(term, value)| {
            let term = terms.replace_inside(term, &mut changes);
            terms.apply(Equal, &[term, value])
        }));
        if simpler == conjuncts {
            break;
        }
        formula = terms.all(simpler);
    }
    formula
}
