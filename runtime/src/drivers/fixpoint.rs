//! The `fixpoint` driver: applies rules until none does, and erases dead ops.

use std::collections::BTreeSet;

use meliorate_dsl::tables::RuleId;

use super::traverse::Scope;
use crate::cx::{Cx, Done, Stop};
use crate::edit::Reach;
use crate::limits;
use crate::raw::{Op, Severity, Trait, Value};
use crate::vetting::reaches_a_cycle;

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
        self.spent += 1 + cx.edit.created.len();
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
            .map(|&rule| format!("`{}` ({})", cx.tables.rules[rule].name, cx.tables.rules[rule].place));
        let rules = rules.collect::<Vec<_>>().join(", ");
        let message = format!(
            "the rules do not settle on '{}' within the limit of {} ops; these keep firing: {rules}",
            cx.root.name(),
            self.limit
        );
        cx.report(Severity::Error, cx.root, message);
        Err(Stop)
    }
}

/// Sweeps over the ops in order. What a rewrite makes, or leaves unused, is seen to at once; its
/// users come later in the sweep anyway. A sweep that changes nothing ends it.
///
/// Most rules settle in the first sweep. In later ones, a rewrite's neighbours are tried again at once,
/// so that a change which travels backwards does not take a sweep for each step.
pub fn run(cx: &mut Cx, scope: Scope) -> Done<bool> {
    let mut ops = Vec::new();
    let mut is_ordered = is_in_order(scope.top);
    scope.inner_first(|op| {
        if op.region_count() > 0 {
            is_ordered &= is_in_order(op);
            cx.treatment(op);
        }
        ops.push(op);
    });
    let mut sweep = Sweep {
        budget: Budget::new(ops.len()),
        pending: Vec::new(),
        erased: Vec::new(),
        is_changed: false,
        is_first: true,
        is_ordered,
    };
    loop {
        let outcome = ops.iter().try_for_each(|&op| sweep.settle(cx, op));
        sweep.erased.drain(..).for_each(Op::erase);
        outcome?;
        if !std::mem::take(&mut sweep.is_changed) {
            break;
        }
        (sweep.is_first, sweep.is_ordered) = (false, false);
        sweep.budget.spent += ops.len() / 4;
        ops.clear();
        scope.inner_first(|op| ops.push(op));
    }
    for &op in ops.iter().filter(|_| cx.setup.remarks) {
        cx.treatment(op).plan.map_or(Ok(()), |plan| cx.remark_on(op, plan))?;
    }
    Ok(!sweep.is_first)
}

/// Whether each value in an op's own regions stands before its uses.
fn is_in_order(op: Op) -> bool {
    !op.has(Trait::MayBeGraph) && op.regions().all(|region| region.blocks().nth(1).is_none())
}

struct Sweep {
    budget: Budget,
    /// Ops to come back to, and whether to try the rules on them or only to see if they are dead.
    pending: Vec<(Op, bool)>,
    /// Out of their blocks, and freed after the sweep. So a stale entry is told by its having no block.
    erased: Vec<Op>,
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
            if op.results().all(|result| result.newest_use().is_none()) && op.has(Trait::TriviallyDead) {
                cx.symbols.update(Some(op), &[]);
                self.erase(op);
            } else if tries_rules
                && let Some(plan) = cx.treatment(op).plan
                // Sound rules can go round a cycle of values for ever, so in the end they leave it.
                && !((self.budget.is_late() || cx.round > 1) && reaches_a_cycle(op))
                && let Some(outcome) = cx.try_plan(op, plan)?
            {
                let is_replaced = cx.finish_rewrite(outcome)?;
                if !is_replaced && cx.edit.created.is_empty() {
                    continue;
                }
                self.budget.spend(cx)?;
                self.is_ordered &= cx.edit.reach < Reach::Anywhere && cx.edit.blocks.is_empty();
                (self.is_changed, cx.last_fired) = (true, cx.rule);
                if !self.is_first {
                    self.pending.push((op, true));
                    self.pending.extend(op.results().flat_map(Value::users).map(|user| (user, true)));
                }
                // Declarations may be in a table that this thread must not change.
                let is_ours =
                    |op: &&Op| cx.symbols.declarations.is_empty() || !op.ancestors().any(|op| cx.symbols.is_holder(op));
                self.pending.extend(cx.edit.created.iter().rev().filter(is_ours).map(|&op| (op, true)));
                if is_replaced {
                    cx.replace_results(op);
                    self.erase(op);
                }
            }
        }
        if self.is_ordered {
            self.erased.drain(..).for_each(Op::erase);
        }
        Ok(())
    }

    fn erase(&mut self, op: Op) {
        let first = self.erased.len();
        if op.region_count() > 0 {
            Scope::whole(op).inner_first(|inner| self.erased.push(inner));
        }
        self.erased.push(op);
        for op in &self.erased[first..] {
            self.pending.extend(
                op.operands().filter_map(|operand| operand.definition()).map(|definition| (definition, !self.is_first)),
            );
        }
        op.drop_references();
        self.erased[first..].iter().for_each(|op| op.detach());
        self.is_changed = true;
    }
}
