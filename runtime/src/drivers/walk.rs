//! The drivers that come to each op once: `walk` and `verify`.

use super::traverse::{Scope, for_each_nested};
use crate::cx::{Cx, Done};

/// Inner ops go first, so that a rule which copies a region copies it rewritten.
pub fn rewrite(cx: &mut Cx, scope: Scope) -> Done<bool> {
    let mut ops = Vec::new();
    scope.inner_first(|op| ops.extend(cx.treatment(op).plan.map(|plan| (op, plan))));
    cx.sharing.is_on = true;
    for (op, plan) in ops {
        match cx.try_plan(op, plan)? {
            Some(outcome) if cx.finish_rewrite(outcome)? => {
                cx.replace_results(op);
                op.erase();
            }
            None if cx.setup.remarks => cx.remark_on(op, plan)?,
            _ => {}
        }
    }
    Ok(true)
}

/// Every rule runs on every op. A fault is one more finding, and the next rule still runs.
pub fn verify(cx: &mut Cx, scope: Scope) -> Done<bool> {
    let mut ops = vec![scope.top];
    for_each_nested(scope.top, &mut |op, _| ops.push(op));
    let mut faults = 0;
    for op in ops {
        let Some(plan) = cx.treatment(op).plan else { continue };
        if cx.setup.rules.observer().is_some() {
            cx.observed_matches(op, &plan.rules, false)?;
            continue;
        }
        // A rule that runs into a limit takes a while each time, so a few such faults are enough.
        faults += plan.rules.iter().filter(|&&rule| cx.try_rule(rule, op).is_err()).count();
        if faults >= MOST_FAULTS {
            break;
        }
    }
    Ok(false)
}

const MOST_FAULTS: usize = 10;
