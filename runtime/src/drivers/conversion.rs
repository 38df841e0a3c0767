//! The `conversion` driver: rewrites ops to new types, with casts at the borders.

use smallvec::SmallVec;

use super::Round;
use super::fixpoint::Budget;
use crate::eval::Cx;
use crate::mlir::{Op, Scope, Severity, Visitor, fetch_uses};
use crate::program::Treatment;
use crate::value::Done;

/// The rule for a function replaces its arguments. Their uses are fetched for this many functions at once.
const FETCHED: usize = 16;

/// An op to see to, and whether it is in the block of the entry before it.
type Entry<'a> = (Op, Treatment<'a>, bool);

struct Collector<'a, 'b> {
    cx: &'b mut Cx<'a>,
    entries: SmallVec<[Entry<'a>; 128]>,
    takes_all: bool,
}

impl Visitor for Collector<'_, '_> {
    #[inline]
    fn enter(&mut self, op: Op) {
        let treatment = self.cx.selector.treatment(op);
        // The converter sees to its own casts.
        if (self.takes_all || !treatment.is_settled())
            && !(self.cx.rewriter.is_cast(op) && self.cx.converter.casts.contains(op))
        {
            self.entries.push((
                op,
                treatment,
                self.entries.last().is_some_and(|(last, ..)| last.block() == op.block()),
            ));
        }
    }
}

/// Outer ops go first, so that a rule sees the ops in its root's regions as they were written. An op that only moves
/// keeps its turn.
pub fn run(cx: &mut Cx, scope: Scope, _: Round) -> Done<Option<usize>> {
    let signatures = cx.setup.has_signatures();
    let mut collector = Collector { cx, entries: SmallVec::new(), takes_all: signatures };
    scope.visit(&mut collector);
    let Collector { cx, entries, .. } = &mut collector;
    let mut conversion = Conversion { signatures, budget: Budget::new(entries.len()), fresh: Vec::new() };
    cx.rewriter.sharing.is_spoiled = false;
    for run in entries.chunk_by(|_, (.., follows)| *follows) {
        // The ops of two blocks may have moved into one, in any order.
        cx.rewriter.sharing.leave_block();
        cx.rewriter.sharing.is_alone = run.iter().filter(|(_, treatment, _)| treatment.may_share).nth(1).is_none();
        for (position, &(op, treatment, _)) in run.iter().enumerate() {
            if !scope.enters_units && position % FETCHED == 0 {
                fetch_uses(run[position..].iter().take(FETCHED).map(|entry| entry.0).filter(|op| op.block().is_some()));
            }
            cx.rewriter.sharing.is_on = true;
            conversion.convert(cx, op, treatment, false)?;
            cx.rewriter.sharing.is_on = false;
            while let Some((op, treatment)) = conversion.fresh.pop() {
                conversion.convert(cx, op, treatment, true)?;
            }
        }
    }
    Ok(None)
}

struct Conversion<'a> {
    signatures: bool,
    budget: Budget,
    /// Ops that rules built or copied and that need converting themselves, last first.
    fresh: Vec<(Op, Treatment<'a>)>,
}

impl<'a> Conversion<'a> {
    /// Converts an op that is not erased, or reports why it cannot be.
    #[inline]
    fn convert(&mut self, cx: &mut Cx<'a>, op: Op, treatment: Treatment<'a>, is_fresh: bool) -> Done {
        if op.block().is_none() {
            return Ok(());
        }
        cx.begin(op);
        if !cx.replay_on(op, treatment)? {
            return self.apply(cx, op, treatment, is_fresh);
        }
        if self.signatures {
            self.queue_created(cx);
        }
        Ok(())
    }

    /// Rewrites an op by the first rule that matches.
    #[inline(never)]
    fn apply(&mut self, cx: &mut Cx<'a>, op: Op, treatment: Treatment<'a>, is_fresh: bool) -> Done {
        let obstacle = cx.obstacle_of(op)?;
        let outcome = if treatment.has_rules && obstacle.is_none() { cx.try_rules(op, treatment)? } else { None };
        let recipe = cx.draft_recipe(outcome, treatment);
        if let Some(outcome) = outcome {
            let is_replaced = cx.finish(outcome)?;
            if is_fresh {
                self.budget.spend(cx)?;
            }
            if let Some(recipe) = recipe.filter(|_| is_replaced) {
                cx.learn(recipe);
            }
            cx.conclude(is_replaced, drop);
            // A rule may have prepared an illegal op for another.
            let is_prepared = !is_replaced && treatment.is_illegal && cx.rewriter.edit.is_change();
            self.fresh.extend(is_prepared.then_some((op, treatment)));
            if self.signatures || cx.rewriter.edit.has_unsettled {
                self.queue_created(cx);
            }
            if is_replaced || is_prepared || !treatment.is_illegal {
                return Ok(());
            }
        }
        self.leave(cx, op, treatment, obstacle)
    }

    #[inline]
    fn queue_created(&mut self, cx: &mut Cx<'a>) {
        let (finished, rewriter) = (cx.converter.finished.take(), &mut cx.rewriter);
        for &op in rewriter.edit.created.iter().rev() {
            let mut treatment = cx.selector.treatment(op);
            // A rule that builds its root again, with the new types, has finished with it.
            if rewriter.edit.namesakes.pop_if(|namesake| *namesake == op).is_some() && !treatment.is_illegal {
                treatment.has_rules = false;
            }
            if (self.signatures || !treatment.is_settled())
                && !rewriter.symbols.is_waiting(op)
                && (finished != Some(op) || treatment.is_illegal)
            {
                self.fresh.push((op, treatment));
            }
        }
    }

    /// An op that no rule replaced: it takes the new types if it only passes values on, and may be an error.
    #[cold]
    fn leave(&self, cx: &mut Cx<'a>, op: Op, treatment: Treatment<'a>, obstacle: Option<String>) -> Done {
        let (outdated, declined) = self.signatures.then(|| cx.outdated_type(op)).transpose()?.flatten().unzip();
        let is_illegal = treatment.is_illegal && op.ancestors().skip(1).all(|op| !cx.selector.treatment(op).is_haven);
        if !is_illegal && outdated.is_none() {
            return cx.remark_on(op, treatment);
        }
        let reason = match declined.flatten().or(obstacle) {
            Some(reason) => reason,
            None if !is_illegal && cx.pass_new_types(op)? => return Ok(()),
            None => match (cx.reasons(op, treatment)?, outdated) {
                ((reasons, _), _) if !reasons.is_empty() => reasons.join("; "),
                ((_, accounts), _) if !accounts.is_empty() => accounts.join("; "),
                (_, Some(ty)) => format!("no rule converts it, and the type `{ty}` cannot stay"),
                (_, None) => "no rule converts it".into(),
            },
        };
        cx.reporter.report(Severity::Error, op, format!("'{}' cannot be converted: {reason}", op.name()));
        Ok(())
    }
}
