//! The drivers that come to each op once: `walk` and `verify`.

use super::{Round, threads};
use crate::eval::Cx;
use crate::mlir::{Op, Scope, for_each_nested};
use crate::report::Finding;
use crate::value::{Done, Stop};

/// Inner ops go first, so that a rule which copies a region copies it rewritten.
pub fn rewrite(cx: &mut Cx, scope: Scope, _: Round) -> Done<Option<usize>> {
    let mut ops = Vec::new();
    scope.inner_first(|op| {
        ops.extend(Some((op, cx.selector.treatment(op))).filter(|(_, treatment)| treatment.has_rules))
    });
    (cx.rewriter.sharing.is_on, cx.rewriter.sharing.is_spoiled) = (true, false);
    for (op, treatment) in ops.into_iter().filter(|(op, _)| op.block().is_some()) {
        match cx.try_rules(op, treatment)? {
            Some(outcome) => cx.finish(outcome).map(|is_replaced| cx.conclude(is_replaced, drop))?,
            None => cx.remark_on(op, treatment)?,
        }
    }
    Ok(None)
}

/// A rule that runs into a limit takes a while each time, so a few faults are enough.
const MOST_FAULTS: usize = 10;

/// Every rule runs on every op. A fault is one more finding, and the next rule still runs.
pub fn verify(cx: &mut Cx, scope: Scope, _: Round) -> Done<Option<usize>> {
    let (mut ops, apart) = (vec![scope.top], verify_apart(cx, scope.top));
    if apart.is_none() {
        for_each_nested(scope.top, &mut |op, _| ops.push(op));
    }
    verify_each(cx, &ops)?;
    cx.reporter.findings.extend(apart.into_iter().flatten());
    Ok(None)
}

/// It gives the number of faults.
fn verify_each(cx: &mut Cx, ops: &[Op]) -> Done<usize> {
    let mut faults = 0;
    for &op in ops {
        let rules = cx.setup.rules(cx.selector.treatment(op));
        cx.observed_match(op, rules, |cx, outcome| {
            faults += usize::from(cx.guarded(|_| outcome).is_none());
            Ok(None)
        })?;
        if faults >= MOST_FAULTS {
            break;
        }
    }
    Ok(faults)
}

/// The findings for the ops within another, from several threads. A rule that looks into another function has a fault
/// there. After any fault this gives nothing, and one thread does all.
fn verify_apart(cx: &mut Cx, top: Op) -> Option<Vec<Finding>> {
    let children = (threads::count(cx.job) > 1).then(|| threads::children_apart(top))?.filter(|all| all.len() > 1)?;
    let findings = threads::map_confined(cx, &children, Vec::new, |cx, ops, child| {
        ops.clear();
        ops.push(child);
        for_each_nested(child, &mut |op, _| ops.push(op));
        if verify_each(cx, ops)? == 0 { Ok(std::mem::take(&mut cx.reporter.findings)) } else { Err(Stop::DECLINE) }
    })?;
    Some(findings.into_iter().flatten().collect())
}
