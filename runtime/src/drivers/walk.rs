//! The drivers that come to each op once: `walk` and `verify`.

use super::Round;
use crate::eval::Cx;
use crate::mlir::{Scope, for_each_nested};
use crate::value::Done;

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
    let (mut ops, mut faults) = (vec![scope.top], 0);
    for_each_nested(scope.top, &mut |op, _| ops.push(op));
    for op in ops {
        let rules = cx.setup.rules(cx.selector.treatment(op));
        cx.observed_match(op, rules, |cx, outcome| {
            faults += usize::from(cx.guarded(|_| outcome).is_none());
            Ok(None)
        })?;
        if faults >= MOST_FAULTS {
            break;
        }
    }
    Ok(None)
}
