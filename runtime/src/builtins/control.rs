//! What matching, loops and calls lower to.

use crate::cx::{Cx, Outcome, Stop};
use crate::limits;
use crate::val::Val;

#[inline]
pub fn commit(cx: &mut Cx) -> Outcome {
    cx.has_matched = true;
    if cx.only_matches {
        return Err(Stop);
    }
    cx.edit.start(cx.root);
    cx.first_finding = cx.findings.len();
    Ok(Val::None)
}

#[inline]
pub fn no_match(_: &mut Cx) -> Outcome {
    Err(Stop)
}

#[inline]
pub fn wants_reasons(cx: &mut Cx) -> Outcome {
    Ok(cx.wants_reasons.into())
}

#[inline]
pub fn miss(check: Val, found: Val, cx: &mut Cx) -> Outcome {
    if cx.wants_reasons {
        cx.note_miss(check.index(), found);
    }
    Ok(Val::None)
}

pub fn refuse(check: Val, reason: Val, cx: &mut Cx) -> Outcome {
    cx.note_refusal(check.index(), reason.string());
    Ok(Val::None)
}

pub fn unmatched(check: Val, found: Val, cx: &mut Cx) -> Outcome {
    let (check, found) = (&cx.tables.checks[check.index()], cx.describe(found));
    cx.fault(format_args!("`{}` ({}) does not match {found}", check.text, check.place))
}

#[inline]
pub fn option(index: Val, cx: &mut Cx) -> Outcome {
    Ok(cx.options[index.index()])
}

#[inline]
pub fn is_some(value: Val, _: &mut Cx) -> Outcome {
    Ok(value.some().is_some().into())
}

#[inline]
pub fn not(truth: Val, _: &mut Cx) -> Outcome {
    Ok((!truth.is_true()).into())
}

#[inline]
pub fn equal(left: Val, right: Val, cx: &mut Cx) -> Outcome {
    cx.is_equal(left, right).map(Val::truth)
}

/// The items that a loop runs over.
#[inline]
pub fn each<'a>(list: Val, cx: &mut Cx) -> Result<&'a [Val], Stop> {
    cx.spend(list.items().len()).map(|()| list.items())
}

/// The numbers of the ways in which a pattern can match.
#[inline]
pub fn ways(count: usize, cx: &mut Cx) -> Result<impl Iterator<Item = Val> + use<>, Stop> {
    cx.spend(count).map(|()| (0..count).map(Val::from))
}

/// Runs the body of a function that may recurse, on as much stack as that takes.
pub fn deeper(cx: &mut Cx, body: &mut dyn FnMut(&mut Cx) -> Outcome) -> Outcome {
    if cx.depth >= limits::CALL_DEPTH {
        return cx.fault(format_args!("its calls nest deeper than the limit of {} levels", limits::CALL_DEPTH));
    }
    cx.spend(8)?;
    cx.depth += 1;
    let outcome = stacker::maybe_grow(1 << 20, 8 << 20, || body(cx));
    cx.depth -= 1;
    outcome
}
