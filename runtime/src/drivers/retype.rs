//! The `retype` driver: gives new types to whole groups of values, or leaves them as they are.
//!
//! Rules build beside the old ops, which stay until the end. So a rule sees the same IR when it
//! builds as it did when the groups were planned.

use rustc_hash::FxHashMap;

use super::groups::{self, Member};
use super::traverse::Scope;
use crate::cx::{Cx, Done, Stop};
use crate::raw::{Op, Severity, Type, Value};

pub fn run(cx: &mut Cx, scope: Scope) -> Done<bool> {
    let changes = groups::plan(cx, scope.top)?;
    let values = || {
        changes.members.iter().filter_map(|member| if let Member::Value(value) = member { Some(*value) } else { None })
    };
    cx.converter.changing = Some(values().collect());

    let (mut replaced, mut replacements) = (Vec::new(), FxHashMap::default());
    for &(op, rule) in changes.rewrites.iter().filter(|(_, rule)| !cx.tables.rules[*rule].keeps) {
        let Some(outcome) = cx.try_rule(rule, op)? else {
            cx.fault =
                Some("it matched when the groups were planned, but does not after other rules have built".into());
            return Err(cx.report_fault());
        };
        if cx.finish_rewrite(outcome)? {
            replaced.push(op);
            for (result, &value) in op.results().zip(&cx.edit.values) {
                replacements.insert(result, value);
                cx.converter.stand_ins.insert(result, value);
            }
        }
    }

    cx.begin(scope.top);
    retype_signatures(cx, &changes.members)?;
    let new_types: Vec<Type> = values().map(|value| cx.converted_type(value)).collect::<Done<_>>()?;
    values().zip(new_types).for_each(|(value, ty)| value.set_type(ty));
    for result in replaced.iter().flat_map(|op| op.results()) {
        result.replace_with(final_value(cx, result, &mut replacements)?);
    }
    // Each cast is now from a type to the same type.
    for cast in cx.converter.casts.drain() {
        cast.results().zip(cast.operands()).for_each(|(result, input)| result.replace_with(input));
        cast.erase();
    }
    replaced.iter().for_each(|op| op.drop_references());
    replaced.into_iter().for_each(Op::erase);
    Ok(true)
}

/// A replacement may be a result that is itself replaced.
fn final_value(cx: &mut Cx, result: Value, replacements: &mut FxHashMap<Value, Value>) -> Done<Value> {
    let chain: Vec<Value> = std::iter::successors(Some(result), |value| replacements.get(value).copied())
        .take(replacements.len() + 2)
        .collect();
    let last = chain[chain.len() - 1];
    if replacements.contains_key(&last) {
        cx.report(
            Severity::Error,
            result.definition().unwrap_or(cx.root),
            "the rules replace values by each other, in a cycle".into(),
        );
        return Err(Stop);
    }
    replacements.extend(chain[..chain.len() - 1].iter().map(|&value| (value, last)));
    Ok(last)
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
        let mut types = [&inputs[..], &results].concat();
        for slot in slots {
            types[slot] = cx.convert_or_decline(types[slot])?;
        }
        let signature = Type::function(cx.setup.context, &types[..inputs.len()], &types[inputs.len()..]);
        if !function.set_signature(signature) {
            cx.report(Severity::Error, function, format!("'{}' cannot have the type `{signature}`", function.name()));
            return Err(Stop);
        }
    }
    Ok(())
}
