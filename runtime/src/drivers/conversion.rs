//! The `conversion` driver: rewrites ops to new types, with casts at the borders.
//!
//! The IR is valid after each rewrite. A result whose type changes is cast back for its users, and
//! `converted` looks through that cast, so casts between two converted ops end up unused and go.

use rustc_hash::FxHashSet;

use super::fixpoint::Budget;
use super::select::Treatment;
use super::traverse::{Scope, Visitor, for_each_nested};
use crate::convert::CAST;
use crate::cx::{Cx, Done};
use crate::raw::{Block, Op, Severity, Trait, Type, Value};

/// An op to see to, and how many of the entries after it are within it.
type Entry<'a> = (Op, Treatment<'a>, usize);

struct Collector<'a, 'b> {
    cx: &'b mut Cx<'a>,
    entries: Vec<Entry<'a>>,
    takes_all: bool,
}

impl Visitor for Collector<'_, '_> {
    type Mark = Option<usize>;

    #[inline]
    fn enter(&mut self, op: Op) -> Option<usize> {
        let treatment = self.cx.treatment(op);
        (self.takes_all || !treatment.is_settled()).then(|| {
            self.entries.push((op, treatment, 0));
            self.entries.len()
        })
    }

    #[inline]
    fn leave(&mut self, _: Op, mark: Option<usize>) {
        if let Some(after) = mark {
            self.entries[after - 1].2 = self.entries.len() - after;
        }
    }
}

/// Outer ops go first, so that a rule sees the ops in its root's regions as they were written.
pub fn run(cx: &mut Cx, scope: Scope) -> Done<bool> {
    let signatures = cx.setup.pass().is_some_and(|pass| pass.signatures);
    let mut collector = Collector { cx, entries: Vec::new(), takes_all: signatures };
    scope.visit(&mut collector);
    let entries = collector.entries;
    let mut conversion = Conversion { signatures, budget: Budget::new(entries.len()), fresh: Vec::new() };
    let mut position = 0;
    while let Some(&(op, treatment, within)) = entries.get(position) {
        cx.sharing.is_on = true;
        position += 1 + if conversion.convert(cx, op, treatment, false)? { within } else { 0 };
        cx.sharing.is_on = false;
        while let Some((op, treatment)) = conversion.fresh.pop() {
            conversion.convert(cx, op, treatment, true)?;
        }
    }
    Ok(true)
}

struct Conversion<'a> {
    signatures: bool,
    budget: Budget,
    /// Ops that rules built or copied and that need converting themselves, last first.
    fresh: Vec<(Op, Treatment<'a>)>,
}

impl<'a> Conversion<'a> {
    /// Converts an op or reports why it cannot be. It is true if the op is gone.
    #[inline]
    fn convert(&mut self, cx: &mut Cx<'a>, op: Op, treatment: Treatment<'a>, is_fresh: bool) -> Done<bool> {
        cx.begin(op);
        let obstacle = cx.unconvertible_type(op).map_err(|_| cx.report_fault())?;
        if let (Some(plan), None) = (treatment.plan, obstacle)
            && let Some(outcome) = cx.try_plan(op, plan)?
        {
            let is_replaced = cx.finish_rewrite(outcome)?;
            if is_fresh {
                self.budget.spend(cx)?;
            }
            if is_replaced {
                self.replace(cx, op).map_err(|_| cx.report_fault())?;
            }
            if self.signatures || cx.edit.has_unsettled {
                self.queue_created(cx);
            }
            if is_replaced || !treatment.is_illegal {
                return Ok(is_replaced);
            }
        }
        self.leave(cx, op, treatment, obstacle).map_err(|_| cx.report_fault())?;
        Ok(false)
    }

    #[inline]
    fn queue_created(&mut self, cx: &mut Cx<'a>) {
        for position in (0..cx.edit.created.len()).rev() {
            let op = cx.edit.created[position];
            let mut treatment = cx.treatment(op);
            // A rule that builds its root again, with the new types, has finished with it.
            if cx.edit.namesakes.pop_if(|namesake| *namesake == op).is_some() && !treatment.is_illegal {
                treatment.plan = None;
            }
            let is_waiting = || op.ancestors().any(|op| cx.symbols.is_holder(op));
            if (self.signatures || !treatment.is_settled()) && !is_waiting() {
                self.fresh.push((op, treatment));
            }
        }
    }

    fn replace(&mut self, cx: &mut Cx, root: Op) -> Done {
        for position in 0..cx.edit.values.len() {
            let (Some(result), mut value, Some(block)) =
                (root.result(position), cx.edit.values[position], root.block())
            else {
                continue;
            };
            if value.ty() != result.ty() {
                // A user that came first was given a cast of the old result.
                cx.converter.stand_ins.get(&result).inspect(|early| early.replace_with(value));
                if result.newest_use().is_none() {
                    continue;
                }
                value = cx.cast(value, result.ty(), (block, Some(root)))?;
            }
            result.replace_with(value);
        }
        root.results().for_each(|result| _ = cx.converter.stand_ins.remove(&result));
        if root.region_count() > 0 {
            let mut gone = FxHashSet::from_iter([root]);
            for_each_nested(root, &mut |op, _| _ = gone.insert(op));
            for &op in &gone {
                cx.converter.casts.remove(&op);
                op.results()
                    .chain(op.blocks().flat_map(Block::arguments))
                    .for_each(|value| _ = cx.converter.stand_ins.remove(&value));
            }
            self.fresh.retain(|(op, _)| !gone.contains(op));
            cx.edit.created.retain(|op| !gone.contains(op));
            cx.edit.namesakes.retain(|op| !gone.contains(op));
        }
        cx.converter.casts.remove(&root);
        root.erase();
        Ok(())
    }

    /// An op that no rule replaced: it takes the new types if it only passes values on, and may be an error.
    #[cold]
    fn leave(&self, cx: &mut Cx, op: Op, mut treatment: Treatment, mut obstacle: Option<Type>) -> Done {
        let mut changes = None;
        if self.signatures && op.name().bytes() != CAST.as_bytes() {
            for ty in op.operands().chain(defined_by(op)).map(Value::ty).chain(op.signature()) {
                match cx.convert(ty)? {
                    Some(new) if new == ty => {}
                    Some(_) => changes = Some(ty),
                    None => (changes, obstacle) = (Some(ty), Some(ty)),
                }
            }
        }
        if treatment.is_illegal && op.ancestors().skip(1).any(|op| cx.treatment(op).is_haven) {
            treatment.is_illegal = false;
        }
        if !treatment.is_illegal && changes.is_none() {
            return treatment.plan.filter(|_| cx.setup.remarks).map_or(Ok(()), |plan| cx.remark_on(op, plan));
        }
        if !treatment.is_illegal && obstacle.is_none() && passes_values_on(op) && cx.retype_in_place(op)? {
            return Ok(());
        }
        let reason = match (obstacle, cx.reasons(op, treatment.plan.filter(|_| obstacle.is_none()))?) {
            (Some(ty), _) => cx.why_unconvertible(ty),
            (_, (reasons, _)) if !reasons.is_empty() => reasons.join("; "),
            (_, (_, accounts)) if !accounts.is_empty() => accounts.join("; "),
            _ => changes.map_or("no rule converts it".into(), |ty| {
                format!("no rule converts it, and the type `{ty}` cannot stay")
            }),
        };
        cx.report(Severity::Error, op, format!("'{}' cannot be converted: {reason}", op.name()));
        Ok(())
    }
}

fn defined_by(op: Op) -> impl Iterator<Item = Value> {
    op.results().chain(op.blocks().flat_map(Block::arguments))
}

/// The positions of the operands that an op does not pass on, and the block arguments that it makes itself.
fn controls_of(op: Op) -> (Vec<usize>, Vec<Value>) {
    if op.has(Trait::Select) {
        return (vec![0], Vec::new());
    }
    let parent = op.parent().filter(|parent| op.has(Trait::Terminator) && parent.has(Trait::RegionBranch));
    let flows = match parent {
        _ if op.has(Trait::Branch) || op.has(Trait::RegionBranch) => op.flows(),
        Some(parent) if op.has(Trait::ReturnLike) => parent.flows(),
        _ => return Default::default(),
    };
    let passed: FxHashSet<usize> = flows.iter().filter(|flow| flow.user == op).map(|flow| flow.operand).collect();
    let reached: FxHashSet<Value> = flows.iter().map(|flow| flow.target).collect();
    let arguments = op.regions().filter_map(|region| region.first()).flat_map(Block::arguments);
    // A terminator that names none of its operands as passed on still gives them to its parent.
    let is_plain = parent.is_some() && passed.is_empty() && op.name().bytes() != b"scf.condition";
    (
        (0..op.operand_count()).filter(|position| !is_plain && !passed.contains(position)).collect(),
        arguments.filter(|argument| !reached.contains(argument)).collect(),
    )
}

fn passes_values_on(op: Op) -> bool {
    let is_function_pointer = op.has(Trait::Constant) && op.results().all(|result| result.ty().is_function());
    let flows = [Trait::Function, Trait::Call, Trait::ReturnLike, Trait::Branch, Trait::RegionBranch, Trait::Select];
    is_function_pointer || flows.into_iter().any(|flow| op.has(flow))
}

impl Cx<'_> {
    #[inline]
    fn unconvertible_type(&mut self, op: Op) -> Done<Option<Type>> {
        let mut last = None;
        for ty in op.operands().chain(op.results()).map(Value::ty) {
            if last.replace(ty) != Some(ty) && self.convert(ty)?.is_none() {
                return Ok(Some(ty));
            }
        }
        Ok(None)
    }

    /// Gives an op, and the arguments of its blocks, the new types. It is false for a function that cannot have them.
    fn retype_in_place(&mut self, op: Op) -> Done<bool> {
        if let Some(signature) = op.signature()
            && !op.set_signature(self.convert_or_decline(signature)?)
        {
            return Ok(false);
        }
        let (mut controls, mut counters) = controls_of(op);
        let old = Vec::from_iter(op.operands());
        let set_operands = |cx: &mut Self, controls: &[usize]| {
            old.iter().enumerate().try_for_each(|(position, &operand)| {
                op.set_operand(position, if controls.contains(&position) { operand } else { cx.converted(operand)? });
                Ok(())
            })
        };
        // A loop's bounds and counters change together, if the loop can count in the new type.
        if op.has(Trait::Loop) && !controls.is_empty() && !counters.is_empty() {
            set_operands(self, &[])?;
            if op.quietly_verifies(false) {
                (controls, counters) = Default::default();
            }
        }
        set_operands(self, &controls)?;
        for value in Vec::from_iter(defined_by(op).filter(|value| !counters.contains(value))) {
            let (old, new) = (value.ty(), self.convert_or_decline(value.ty())?);
            let Some(block) = value.block().filter(|_| new != old) else { continue };
            let back = self.cast(value, old, (block, value.definition().map_or(block.first(), Op::next)))?;
            value.replace_with(back);
            value.set_type(new);
            back.definition().inspect(|cast| cast.set_operand(0, value));
            self.converter.stand_ins.remove(&value).inspect(|early| early.replace_with(value));
        }
        Ok(true)
    }
}
