//! The `fixpoint` driver: applies rules until none does, and erases dead ops.

use std::collections::BTreeSet;

use meliorate_tables::RuleId;

use super::Round;
use crate::eval::Cx;
use crate::mlir::{Op, Scope, Trait, Value};
use crate::rewrite::{Reach, reaches_a_cycle};
use crate::value::{Done, limits};

/// Counts the ops that rules build and replace, so that rules which never settle are stopped.
pub struct Budget {
    limit: usize,
    spent: usize,
    /// The rules that fired in the second half of the budget.
    late_rules: BTreeSet<RuleId>,
}

impl Budget {
    pub fn new(ops: usize) -> Budget {
        Budget { limit: limits::REWRITES + limits::REWRITES_PER_OP * ops, spent: 0, late_rules: BTreeSet::new() }
    }

    #[inline]
    fn is_late(&self) -> bool {
        self.spent > self.limit / 2
    }

    /// Pays for the rewrite that `cx` has just built.
    #[inline]
    pub fn spend(&mut self, cx: &mut Cx) -> Done {
        let is_late = self.is_late();
        self.spent += 1 + cx.rewriter.edit.created.len();
        if !is_late {
            // One rule may build more than the whole budget, and that alone is no sign of a cycle.
            self.spent = self.spent.min(self.limit / 2 + 1);
            return Ok(());
        }
        self.late_rules.insert(cx.rule);
        if self.spent <= self.limit {
            return Ok(());
        }
        let rules = self
            .late_rules
            .iter()
            .map(|&rule| format!("`{}` ({})", cx.setup.tables.rules[rule].name, cx.setup.tables.rules[rule].place));
        let rules = rules.collect::<Vec<_>>().join(", ");
        let message = format!(
            "the rules do not settle on '{}' within the limit of {} ops; these keep firing: {rules}",
            cx.rewriter.root.name(),
            self.limit
        );
        Err(cx.reporter.halt(cx.rewriter.root, message))
    }
}

/// Sweeps over the ops in order. What a rewrite makes, or leaves unused, is seen to at once; its
/// users come later in the sweep anyway. A sweep that changes nothing ends it.
///
/// Most rules settle in the first sweep. In later ones, a rewrite's neighbours are tried again at once,
/// so that a change which travels backwards does not take a sweep for each step.
///
/// If values stand before their uses, and rules have only followed operands and replaced their roots, then each op was
/// tried on all that it will ever see, and the first sweep is the last.
pub fn run(cx: &mut Cx, scope: Scope, round: Round) -> Done<Option<RuleId>> {
    let mut ops = Vec::new();
    let mut is_ordered = is_in_order(scope.top);
    scope.inner_first(|op| {
        if op.region_count() > 0 {
            is_ordered &= is_in_order(op);
            cx.selector.treatment(op);
        }
        ops.push(op);
    });
    let (budget, pending) = (Budget::new(ops.len()), Vec::new());
    let mut sweep = Sweep { budget, pending, round, last_fired: 0, is_changed: false, is_first: true, is_ordered };
    (cx.rewriter.revisits_roots, cx.rewriter.has_looked_around) = (true, cx.setup.settings.verifies_all);
    loop {
        ops.iter().try_for_each(|&op| sweep.settle(cx, op))?;
        cx.rewriter.free_erased();
        if !std::mem::take(&mut sweep.is_changed) {
            break;
        }
        let is_settled = sweep.is_ordered && !cx.rewriter.has_looked_around && !cx.setup.settings.remarks;
        (sweep.is_first, sweep.is_ordered) = (false, false);
        if is_settled {
            break;
        }
        sweep.budget.spent += ops.len() / 4;
        ops.clear();
        scope.inner_first(|op| ops.push(op));
    }
    for &op in ops.iter().filter(|_| cx.setup.settings.remarks) {
        let treatment = cx.selector.treatment(op);
        cx.remark_on(op, treatment)?;
    }
    Ok((!sweep.is_first).then_some(sweep.last_fired))
}

/// Whether each value in an op's own regions stands before its uses.
fn is_in_order(op: Op) -> bool {
    !op.has(Trait::MayBeGraph) && op.regions().all(|region| region.blocks().nth(1).is_none())
}

#[inline]
fn is_dead_if_unused(op: Op, cx: &mut Cx) -> bool {
    cx.selector.treatment(op).is_pure && op.region_count() == 0 || op.has(Trait::TriviallyDead)
}

struct Sweep {
    budget: Budget,
    /// Ops to come back to, and whether to try the rules on them or only to see if they are dead.
    pending: Vec<(Op, bool)>,
    round: Round,
    last_fired: RuleId,
    is_changed: bool,
    is_first: bool,
    /// Whether all erased ops are behind the sweep. They are then freed at once, while they are in the cache.
    is_ordered: bool,
}

impl Sweep {
    #[inline]
    fn settle(&mut self, cx: &mut Cx, first: Op) -> Done {
        let mut next = Some((first, true));
        while let Some((op, tries_rules)) = next.take().or_else(|| self.pending.pop()) {
            if op.block().is_none() {
                continue;
            }
            if op.results().all(|result| result.newest_use().is_none()) && is_dead_if_unused(op, cx) {
                cx.rewriter.erase(op, |op| self.notice(op));
            } else if tries_rules
                && let treatment = cx.selector.treatment(op)
                && treatment.has_rules
                // Sound rules can go round a cycle of values for ever, so in the end they leave it.
                && !((self.budget.is_late() || self.round > 1) && reaches_a_cycle(op))
                && let Some(outcome) = cx.try_rules(op, treatment)?
            {
                let is_replaced = cx.finish(outcome)?;
                if !is_replaced && !cx.rewriter.edit.is_change() {
                    continue;
                }
                self.budget.spend(cx)?;
                cx.rewriter.has_looked_around |= !is_replaced;
                let rewriter = &cx.rewriter;
                self.is_ordered &= rewriter.reach < Reach::Anywhere && !rewriter.edit.has_reordered();
                (self.is_changed, self.last_fired) = (true, cx.rule);
                if !self.is_first {
                    self.pending.push((op, true));
                    self.pending.extend(op.results().flat_map(Value::users).map(|user| (user, true)));
                }
                self.pending.extend(
                    rewriter
                        .edit
                        .created
                        .iter()
                        .rev()
                        .filter(|&&op| !rewriter.symbols.is_waiting(op))
                        .map(|&op| (op, true)),
                );
                cx.conclude(is_replaced, |op| self.notice(op));
            }
        }
        if self.is_ordered {
            cx.rewriter.free_erased();
        }
        Ok(())
    }

    /// What an erased op has used may be dead now.
    #[inline]
    fn notice(&mut self, op: Op) {
        self.pending.extend(op.operands().filter_map(Value::definition).map(|definition| (definition, !self.is_first)));
        self.is_changed = true;
    }
}
