//! Lists.

use crate::cx::{Cx, Done, Outcome};
use crate::val::Val;

#[inline]
pub fn list(items: &[Val], cx: &mut Cx) -> Outcome {
    cx.list(items.iter().copied())
}

#[inline]
pub fn begin_list(cx: &mut Cx) -> Outcome {
    Ok(cx.collected.len().into())
}

#[inline]
pub fn collect(item: Val, cx: &mut Cx) -> Outcome {
    cx.collected.push(item);
    Ok(Val::None)
}

#[inline]
pub fn end_list(start: Val, cx: &mut Cx) -> Outcome {
    Ok(cx.heap.list(cx.collected.drain(start.index()..)).into())
}

#[inline]
pub fn len(list: Val, _: &mut Cx) -> Outcome {
    Ok(list.items().len().into())
}

#[inline]
pub fn item(list: Val, position: Val, cx: &mut Cx) -> Outcome {
    match list.items().get(position.index()) {
        Some(&item) => Ok(item),
        None => out_of_range(list, position, cx),
    }
}

#[cold]
fn out_of_range<T>(list: Val, position: Val, cx: &mut Cx) -> Done<T> {
    cx.fault(format_args!("the index {} is out of range for a list of {}", position.int(), list.items().len()))
}

pub fn slice(list: Val, start: Val, end: Val, cx: &mut Cx) -> Outcome {
    match list.items().get(start.index()..end.index()) {
        Some(items) => self::list(items, cx),
        None => cx.fault(format_args!(
            "the slice {}..{} is out of range for a list of {}",
            start.int(),
            end.int(),
            list.items().len()
        )),
    }
}

pub fn range(start: Val, end: Val, cx: &mut Cx) -> Outcome {
    let (start, length) = (start.int(), end.int().saturating_sub(start.int()).max(0) as usize);
    cx.list((0..length).map(|step| start + step as i64))
}

pub fn reverse(list: Val, cx: &mut Cx) -> Outcome {
    cx.list(list.items().iter().rev().copied())
}

pub fn repeat(item: Val, count: Val, cx: &mut Cx) -> Outcome {
    match usize::try_from(count.int()) {
        Ok(count) => cx.list(std::iter::repeat_n(item, count)),
        Err(_) => cx.fault(format_args!("a list cannot have {} items", count.int())),
    }
}

pub fn flatten(lists: Val, cx: &mut Cx) -> Outcome {
    cx.spend(lists.items().len())?;
    let mut items = lists.items().iter().flat_map(|list| list.items()).copied();
    let length: usize = lists.items().iter().map(|list| list.items().len()).sum();
    cx.list((0..length).map(|_| items.next()))
}

/// A list of pairs. Each pair is paid for here, so that they can be made while the list is.
#[inline]
fn pairs(items: impl ExactSizeIterator<Item = [Val; 2]>, cx: &mut Cx) -> Outcome {
    cx.spend(3 * items.len())?;
    Ok(cx.heap.list(items.map(|pair| cx.heap.list(pair.into_iter()).into())).into())
}

pub fn zip(left: Val, right: Val, cx: &mut Cx) -> Outcome {
    let (left, right) = (left.items(), right.items());
    if left.len() != right.len() {
        return cx.fault(format_args!("`zip` is given lists of {} and of {} items", left.len(), right.len()));
    }
    pairs(left.iter().zip(right).map(|(&left, &right)| [left, right]), cx)
}

pub fn enumerate(list: Val, cx: &mut Cx) -> Outcome {
    pairs(list.items().iter().enumerate().map(|(position, &item)| [position.into(), item]), cx)
}

pub fn position(list: Val, wanted: Val, cx: &mut Cx) -> Outcome {
    for (position, &item) in list.items().iter().enumerate() {
        cx.spend(1)?;
        if cx.is_equal(item, wanted)? {
            return Ok(position.into());
        }
    }
    Ok(Val::None)
}

pub fn updated(list: Val, changes: Val, cx: &mut Cx) -> Outcome {
    cx.spend(changes.items().len())?;
    let mut items = list.items().to_vec();
    for change in changes.items().iter().map(|change| change.items()) {
        match items.get_mut(change[0].index()) {
            Some(item) => *item = change[1],
            None => return out_of_range(list, change[0], cx),
        }
    }
    cx.list(items)
}
