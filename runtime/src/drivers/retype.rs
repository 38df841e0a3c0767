//! The `retype` driver: gives new types to whole groups of values, or leaves them as they are.
//!
//! Rules build beside the old ops, which stay until the end. So a rule sees the same IR when it
//! builds as it did when the groups were planned.

use std::sync::atomic::{AtomicBool, Ordering};

use meliorate_tables::RuleId;
use rustc_hash::FxHashMap;

use super::groups::{self, Member};
use super::{Round, threads};
use crate::eval::Cx;
use crate::mlir::{Attr, Block, Op, Part, Scope, Trait, Type, Value, any_part_within};
use crate::value::{Done, fault};

pub fn run(cx: &mut Cx, scope: Scope, _: Round) -> Done<Option<RuleId>> {
    // An observer counts the type rules once.
    if !cx.setup.settings.remarks && cx.job.observer.is_none() && !has_outdated_type(cx, scope) {
        cx.selector.has_seen_all = true;
        return Ok(None);
    }
    let changes = groups::plan(cx, scope.top)?;
    let values = || {
        changes.members.iter().filter_map(|member| if let Member::Value(value) = member { Some(*value) } else { None })
    };
    cx.converter.changing = Some(values().collect());

    let (mut replaced, mut replacements) = (Vec::new(), Vec::new());
    for &(op, rule) in changes.rewrites.iter().filter(|(_, rule)| !cx.setup.tables.rules[*rule].keeps) {
        op.prefetch_followers();
        if rebuild(cx, op, rule, &mut replacements)? {
            replaced.push(op);
        }
    }

    cx.begin(scope.top);
    retype_signatures(cx, &changes.members)?;
    let new_types: Vec<Type> = values()
        .map(|value| {
            cx.enter_layout(value.block());
            cx.converted_type(value)
        })
        .collect::<Done<_>>()?;
    values().zip(new_types).for_each(|(value, ty)| value.set_type(ty));
    let mut replacements = replacements.into_iter();
    for op in replaced {
        op.prefetch_followers();
        for (result, value) in op.results().zip(&mut replacements) {
            value.inspect(|&value| result.replace_with(value));
            if result.newest_use().is_some() {
                return Err(cx
                    .reporter
                    .halt(op, format!("one rule erases '{}', and another uses its result", op.name())));
            }
        }
        if op.block().is_some() {
            cx.rewriter.erase(op, |op| _ = cx.converter.casts.remove(op));
        }
    }
    remove_casts(cx).map(|()| None)
}

/// Whether a value, a signature or a symbol has a type that would change. It is much quicker to tell than the groups.
fn has_outdated_type(cx: &mut Cx, scope: Scope) -> bool {
    let (top, is_outdated) = (scope.top, AtomicBool::new(false));
    if !top.has(Trait::SymbolTable) || top.blocks().any(|block| block.argument_count() > 0) {
        return true;
    }
    let samples = threads::share(cx.job, &Vec::from_iter(top.blocks().flat_map(Block::ops)), |cx, runs| {
        // The long way reports a fault.
        let mut runs = runs.take_while(|_| !is_outdated.load(Ordering::Relaxed));
        if cx.guarded(|cx| any(&mut runs, |(_, ops)| holds_outdated_type(cx, ops))) != Some(false) {
            is_outdated.store(true, Ordering::Relaxed);
        }
        std::mem::take(&mut cx.selector.samples)
    });
    cx.selector.samples = samples;
    is_outdated.into_inner()
}

/// The same for some ops of a symbol table.
fn holds_outdated_type(cx: &mut Cx, ops: &[Op]) -> Done<bool> {
    cx.begin(cx.setup.anchor);
    // Some types that stay, each in the slot that it leads to.
    let mut staying = [None; 64];
    let mut changes = |ty: Type, cx: &mut Cx| {
        if staying[ty.identity() as usize / 8 % 64].replace(ty) == Some(ty) { Ok(false) } else { cx.changes(ty) }
    };
    let held =
        ops.iter().filter(|op| op.result_count() == 0).flat_map(|op| op.attributes()).filter_map(Attr::held_type);
    if any(held, |ty| changes(ty, cx))? {
        return Ok(true);
    }
    let mut test = |part: Part| match part {
        Part::Argument(argument) => changes(argument.ty(), cx),
        // An op that may have symbols or a data layout of its own is left to the long way.
        Part::Op(op) if cx.selector.treatment(op).is_module && op.region_count() > 0 => Ok(true),
        Part::Op(op) => any(op.results(), |result| changes(result.ty(), cx)),
    };
    Ok(any(ops.iter(), |&op| test(Part::Op(op)))? || any_part_within(ops, test)?)
}

#[inline(always)]
fn any<T>(items: impl Iterator<Item = T>, mut test: impl FnMut(T) -> Done<bool>) -> Done<bool> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Runs a rule. If it replaces the op, this adds what each result is to become, and is true.
fn rebuild(cx: &mut Cx, op: Op, rule: RuleId, replacements: &mut Vec<Option<Value>>) -> Done<bool> {
    let Some(outcome) = cx.try_rule(rule, op)? else {
        return fault("it matched when the groups were planned, but does not after other rules have built");
    };
    if !cx.finish(outcome)? {
        return Ok(false);
    }
    for (position, result) in op.results().enumerate() {
        let mut value = cx.rewriter.edit.values.get(position).copied();
        let is_new =
            |value: &Value| value.definition().is_some_and(|definition| cx.rewriter.edit.created.contains(&definition));
        if let (Some(old), Some(block)) = (value.filter(|value| !is_new(value)), op.block()) {
            // This value may be replaced in its turn. A cast of it follows such a change, as any user does.
            value = Some(cx.converter.cast_back(&mut cx.rewriter, &[old], old, (block, Some(op))));
        }
        cx.converter.stand_ins.extend(value.filter(|value| value.ty() != result.ty()).map(|value| (result, value)));
        replacements.push(value);
    }
    Ok(true)
}

/// Each cast is now from a type to the same type.
fn remove_casts(cx: &mut Cx) -> Done {
    for cast in std::mem::take(&mut cx.converter.casts).iter() {
        if cast.result(0) == cast.operand(0) {
            return Err(cx.reporter.halt(cast, "the rules replace values by each other, in a cycle".into()));
        }
        cast.results().zip(cast.operands()).for_each(|(result, input)| result.replace_with(input));
        cx.rewriter.erase_cast(cast);
    }
    Ok(())
}

fn retype_signatures(cx: &mut Cx, members: &[Member]) -> Done {
    let mut functions: Vec<(Op, Vec<usize>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for member in members {
        let &Member::Signature(function, slot) = member else { continue };
        let position = *positions.entry(function).or_insert_with(|| {
            functions.push((function, Vec::new()));
            functions.len() - 1
        });
        functions[position].1.push(slot);
    }
    for (function, slots) in functions {
        let Some((inputs, results)) = function.signature().and_then(Type::function_parts) else { continue };
        cx.enter_layout(function.block());
        let mut types = [&inputs[..], &results].concat();
        for slot in slots {
            types[slot] = cx.convert(types[slot])?;
        }
        let signature = Type::function(cx.setup.context, &types[..inputs.len()], &types[inputs.len()..]);
        if !function.set_signature(signature) {
            return Err(cx
                .reporter
                .halt(function, format!("'{}' cannot have the type `{signature}`", function.name())));
        }
    }
    Ok(())
}
