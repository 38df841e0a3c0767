//! What matching, loops and calls lower to.

use super::*;
use crate::mlir::Heap;
use crate::value::Stop;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pack<T: Data>(value: T, cx: &Cx) -> Val {
    value.pack(&cx.store.heap)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unpack<T: Data>(value: Val) -> T {
    T::unpack(value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cast<F: Data, T: Data>(value: F, cx: &Cx) -> T {
    pack(value, cx).to()
}

#[inline]
pub fn pack_fields(fields: &[Val], heap: &Heap) -> Val {
    Val::List(heap.run(fields.iter().copied()))
}

#[inline]
pub fn step(cx: &mut Cx) -> Done {
    cx.store.spend(1)
}

#[inline]
pub fn commit(cx: &mut Cx) -> Done {
    cx.has_matched = true;
    if cx.only_matches {
        return Err(Stop::DECLINE);
    }
    cx.rewriter.start();
    cx.reporter.first_finding = cx.reporter.findings.len();
    Ok(())
}

#[inline]
pub fn wants_reasons(cx: &mut Cx) -> Done<bool> {
    Ok(cx.reporter.wants_reasons)
}

#[inline]
pub fn miss(order: usize, check: &str, found: impl Data, cx: &mut Cx) {
    if cx.reporter.wants_reasons {
        note_miss(order, check, None, pack(found, cx), cx);
    }
}

#[inline]
pub fn false_guard(order: usize, check: &str, names: &[&str], values: impl Data, cx: &mut Cx) {
    if cx.reporter.wants_reasons {
        note_miss(order, check, Some(names), pack(values, cx), cx);
    }
}

#[cold]
fn note_miss(order: usize, check: &str, names: Option<&[&str]>, found: Val, cx: &mut Cx) {
    cx.reporter.note_miss(order, || match names {
        None => format!("{check} does not match {}", describe(found)),
        Some([]) => format!("{check} is false"),
        Some(names) => {
            let values = names.iter().zip(found.items()).map(|(name, &value)| format!("{name} = {}", describe(value)));
            format!("{check} is false for {}", Vec::from_iter(values).join(", "))
        }
    });
}

pub fn refuse(check: Str, reason: Str, cx: &mut Cx) -> Done {
    cx.reporter.note_reason(Some(check.string()), || reason.string());
    Ok(())
}

pub fn fault_here(reason: Str, _: &mut Cx) -> Done {
    fault(reason.string())
}

pub fn unmatched<T: Data>(check: Str, found: T, cx: &mut Cx) -> Done {
    fault(format_args!("{} does not match {}", check.string(), describe(pack(found, cx))))
}

#[inline]
pub fn option<T: Data>(index: usize, cx: &Cx) -> T {
    cx.options[index].to()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn equal<T: Data>(left: T, right: T, cx: &mut Cx) -> Done<bool> {
    cx.store.is_equal(pack(left, cx), pack(right, cx))
}

/// The items that a loop runs over.
#[inline]
pub fn each<T: Data>(list: List<T>, cx: &mut Cx) -> Done<impl Iterator<Item = T> + use<T>> {
    cx.store.spend(list.len()).map(|()| list.iter())
}

/// The numbers of the ways in which a pattern can match.
#[inline]
pub fn ways(count: usize, cx: &mut Cx) -> Done<std::ops::Range<usize>> {
    cx.store.spend(count).map(|()| 0..count)
}

/// `pairs` has each case's number, and then its namesake's.
pub fn recast(case: Int, pairs: List<Int>, is_flags: bool, _: &mut Cx) -> Done<Option<Int>> {
    let (case, number) = (case.small()?, |own: Val| own.to::<Int>().small().unwrap_or_default());
    let pairs = pairs.0.items().chunks(2).map(|pair| [number(pair[0]), number(pair[1])]);
    let mut found = pairs.filter(|pair| if is_flags { case & pair[0] != 0 } else { case == pair[0] });
    if !is_flags {
        return Ok(found.next().map(|pair| Int::Small(pair[1])));
    }
    let (covered, flags) = found.fold((0, 0), |(covered, flags), pair| (covered | pair[0], flags | pair[1]));
    Ok((covered == case).then_some(Int::Small(flags)))
}
