//! Keeps matching and building apart, by following what each function may do.

use std::collections::BTreeSet;
use std::ops::BitOr;

use super::Checker;
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::Text;
use crate::tables::FunctionId;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Effects(u8);

impl Effects {
    pub const EMITS: Effects = Effects(1);
    pub const DECLINES: Effects = Effects(2);
    pub const REPORTS: Effects = Effects(4);
    /// Its result depends on more than its arguments and the pass's options.
    pub const READS: Effects = Effects(8);
    /// Worth remembering the result of.
    pub const COSTLY: Effects = Effects(16);
    pub const CONVERTS: Effects = Effects(32);

    pub fn named(words: &[Text]) -> Effects {
        let names = ["emits", "declines", "reports", "reads", "costly", "converts"];
        let bits = words.iter().filter_map(|word| names.iter().position(|name| *name == word.text));
        Effects(bits.map(|bit| 1 << bit).fold(0, BitOr::bitor))
    }

    pub fn has_any(self, wanted: Effects) -> bool {
        self.0 & wanted.0 != 0
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Matching,
    Building,
    Verifying,
    Constant,
}

/// A place that has an effect, or calls a function that may have one.
pub struct Use {
    owner: FunctionId,
    phase: Option<Phase>,
    span: Span,
    effects: Effects,
    callee: Option<FunctionId>,
}

impl Checker<'_> {
    pub fn note_effect(&mut self, span: Span, effects: Effects) {
        self.uses.push(Use { owner: self.frame.function, phase: self.frame.phase, span, effects, callee: None });
    }

    pub fn call_function(&mut self, span: Span, callee: FunctionId, arguments: Vec<Expr>) -> Expr {
        let (owner, phase) = (self.frame.function, self.frame.phase);
        self.uses.push(Use { owner, phase, span, effects: Effects::default(), callee: Some(callee) });
        Expr::Call(callee, arguments)
    }

    pub fn check_effects(&mut self) {
        let mut callers = vec![Vec::new(); self.functions.len()];
        let mut effects = vec![Effects::default(); self.functions.len()];
        for found in &self.uses {
            effects[found.owner] = effects[found.owner] | found.effects;
            if let Some(callee) = found.callee {
                callers[callee].push(found.owner);
            }
        }
        let mut pending: Vec<FunctionId> = (0..effects.len()).collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                if effects[caller] | effects[callee] != effects[caller] {
                    effects[caller] = effects[caller] | effects[callee];
                    pending.push(caller);
                }
            }
        }
        self.report_forbidden(&effects);
        let is_recursive = may_recurse(&callers);
        for (id, function) in self.functions.iter_mut().enumerate() {
            let Some(function) = function else { continue };
            let is_pure =
                !effects[id].has_any(Effects::EMITS | Effects::REPORTS | Effects::READS) && !self.takes_ir[id];
            function.is_cached = is_pure && effects[id].has_any(Effects::COSTLY);
            function.is_recursive = is_recursive[id];
        }
        for rule in &mut self.tables.rules {
            rule.is_pattern &= !effects[rule.function].has_any(Effects::CONVERTS);
        }
    }

    fn report_forbidden(&mut self, effects: &[Effects]) {
        let effects_of = |found: &Use| found.callee.map_or(found.effects, |callee| effects[callee]);
        for found in &self.uses {
            let Some(phase) = found.phase.filter(|_| !self.report.is_full()) else { continue };
            let (forbidden, place): (&[Effects], &str) = match phase {
                Phase::Matching => (&[Effects::EMITS, Effects::REPORTS], "matching"),
                Phase::Building => (&[Effects::DECLINES], "building"),
                Phase::Verifying => (&[Effects::EMITS], "a verify rule"),
                Phase::Constant => (&[Effects::EMITS, Effects::REPORTS, Effects::DECLINES], "a constant"),
            };
            let Some(&effect) = forbidden.iter().find(|&&effect| effects_of(found).has_any(effect)) else { continue };
            let action = match effect {
                Effects::EMITS => "emit ops",
                Effects::DECLINES => "decline",
                _ => "report findings",
            };
            let mut error = Diagnostic::error(found.span, format!("{place} cannot {action}"));
            let (mut cause, mut seen) = (found, BTreeSet::new());
            while let Some(callee) = cause.callee.filter(|&callee| seen.insert(callee)) {
                let inner = self.uses.iter().filter(|inner| inner.owner == callee && effects_of(inner).has_any(effect));
                match inner.min_by_key(|inner| inner.callee.is_some()).filter(|inner| !self.in_prelude(inner.span)) {
                    Some(inner) => cause = inner,
                    None => break,
                }
            }
            if cause.span != found.span {
                error = error.related(cause.span, "it does so here");
            }
            self.report.add(match phase {
                Phase::Matching => {
                    error.help("patterns, guards and type rules only look; a rule builds after its `=>`")
                }
                Phase::Building => error.help("decide before the `=>`, in an `if` or a `let`"),
                _ => error,
            });
        }
    }

    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            let Some(function) = self.functions[id].as_ref().filter(|_| seen.insert(id)) else { continue };
            function.body.walk(&mut |code| {
                if let Expr::Call(callee, _) = code {
                    pending.push(*callee);
                }
            });
        }
        seen
    }
}

/// For each function, whether the calls below it can go deep: through a cycle, or a long chain.
fn may_recurse(callers: &[Vec<FunctionId>]) -> Vec<bool> {
    const SHALLOW: usize = 12;
    let mut unfinished_callees = vec![0_usize; callers.len()];
    for &caller in callers.iter().flatten() {
        unfinished_callees[caller] += 1;
    }
    let mut height = vec![0_usize; callers.len()];
    let mut finished: Vec<FunctionId> = (0..callers.len()).filter(|&id| unfinished_callees[id] == 0).collect();
    while let Some(callee) = finished.pop() {
        for &caller in &callers[callee] {
            height[caller] = height[caller].max(height[callee] + 1);
            unfinished_callees[caller] -= 1;
            if unfinished_callees[caller] == 0 {
                finished.push(caller);
            }
        }
    }
    unfinished_callees.iter().zip(height).map(|(&unfinished, height)| unfinished > 0 || height > SHALLOW).collect()
}
