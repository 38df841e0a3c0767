//! The `retype` driver: gives new types to whole groups of values, or leaves them as they are.
//!
//! Rules build beside the old ops, which stay until all that a rule can see is built. So it sees the same IR then as
//! it did when the groups were planned.

mod decision;
mod groups;
mod scan;

use meliorate_tables::RuleId;
use rustc_hash::FxHashMap;

use self::decision::{Changes, decide};
use self::groups::{Found, Member, Planner};
pub use self::scan::census_if_idle;
use super::{Round, threads, units};
use crate::eval::Cx;
use crate::mlir::{Op, Scope, Type, Value};
use crate::value::{Done, Stop, fault};

pub fn run(cx: &mut Cx, scope: Scope, _: Round) -> Done<Option<RuleId>> {
    let Some((children, found)) = plan_apart(cx, scope.top) else {
        let found = Planner::new().plan(cx, scope.top, false)?;
        return decide(cx, &[found])?.iter().try_for_each(|changes| change(cx, changes)).map(|()| None);
    };
    let (mut outside, mut inside) = (Changes::default(), FxHashMap::default());
    for (child, mut own) in children.into_iter().zip(decide(cx, &found)?) {
        outside.members.extend(own.members.extract_if(.., |member| !matches!(member, Member::Value(_))));
        outside.rewrites.extend(own.rewrites.extract_if(.., |(op, _)| *op == child));
        inside.insert(child, own);
    }
    let layouts_vary = found.iter().any(|own| own.layouts_vary);
    drop(found);
    let change_unit = |cx: &mut Cx, unit: Scope| {
        cx.selector.layouts_vary |= layouts_vary;
        change(cx, &inside[&unit.top])
    };
    if !units::run(change_unit, cx) {
        return Err(Stop::DECLINE);
    }
    change(cx, &outside).map(|()| None)
}

/// The ops of a module with what was found in each, if no rule that builds can leave its function. It is absent too
/// after a fault, as when a rule that only matches has looked into another function.
fn plan_apart(cx: &mut Cx, top: Op) -> Option<(Vec<Op>, Vec<Found>)> {
    let setup = cx.setup;
    let is_confined = |rule: &RuleId| setup.tables.rules[*rule].keeps || !setup.tables.rules[*rule].locality.escapes;
    let mut rules =
        setup.stage.iter().flat_map(|own| own.plans.iter().flat_map(|own| own.1.rules).chain(own.open_rules));
    if setup.settings.remarks || setup.settings.verifies_all || cx.job.observer.is_some() || !rules.all(is_confined) {
        return None;
    }
    let children = threads::children_apart(top)?;
    let found = threads::map_confined(cx, &children, Planner::new, |cx, planner, child| planner.plan(cx, child, true))?;
    Some((children, found))
}

fn change(cx: &mut Cx, changes: &Changes) -> Done {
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

    cx.begin(cx.setup.anchor);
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
    remove_casts(cx)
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
