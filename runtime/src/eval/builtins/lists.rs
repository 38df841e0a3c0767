//! Lists.

use super::*;

#[inline]
pub fn list<T: Data>(items: &[T], cx: &mut Cx) -> Done<List<T>> {
    cx.store.list(items.iter().copied())
}

/// A list of items that are packed already.
#[inline]
fn packed<T: Data>(items: impl ExactSizeIterator<Item = Val>, cx: &mut Cx) -> Done<List<T>> {
    Ok(Val::List(cx.store.list(items)?.0).to())
}

#[inline]
pub fn begin_list(cx: &mut Cx) -> Done<Int> {
    Ok(cx.store.collected.len().into())
}

#[inline]
pub fn collect<T: Data>(item: T, cx: &mut Cx) -> Done {
    cx.store.collected.push(pack(item, cx));
    Ok(())
}

#[inline]
pub fn end_list<T: Data>(start: Int, cx: &mut Cx) -> Done<List<T>> {
    Ok(cx.store.take_collected(start.index()))
}

#[inline]
pub fn len<T: Data>(list: List<T>, _: &mut Cx) -> Done<Int> {
    Ok(list.len().into())
}

#[inline]
pub fn item<T: Data>(list: List<T>, position: Int, _: &mut Cx) -> Done<T> {
    list.0.items().get(position.index()).map_or_else(|| out_of_range(position, list.len()), |item| Ok(item.to()))
}

#[inline]
pub fn item_from_end<T: Data>(list: List<T>, distance: Int, _: &mut Cx) -> Done<T> {
    Ok(list.0.items()[list.len() - distance.index()].to())
}

pub fn middle<T: Data>(list: List<T>, before: Int, after: Int, cx: &mut Cx) -> Done<List<T>> {
    slice(list, before, (list.len() - after.index()).into(), cx)
}

#[cold]
fn out_of_range<T>(position: Int, length: usize) -> Done<T> {
    fault(format_args!("the index {position} is out of range for a list of {length}"))
}

pub fn slice<T: Data>(list: List<T>, start: Int, end: Int, cx: &mut Cx) -> Done<List<T>> {
    match list.0.items().get(start.index()..end.index()) {
        Some(items) if items.len() == list.len() => Ok(list),
        Some(items) => packed(items.iter().copied(), cx),
        None => fault(format_args!("the slice {start}..{end} is out of range for a list of {}", list.len())),
    }
}

pub fn range(start: Int, end: Int, cx: &mut Cx) -> Done<List<Int>> {
    let (start, length) = (start.small()?, end.small()?.saturating_sub(start.small()?).max(0) as usize);
    cx.store.list((0..length).map(|step| Int::Small(start + step as i64)))
}

pub fn reverse<T: Data>(list: List<T>, cx: &mut Cx) -> Done<List<T>> {
    packed(list.0.items().iter().rev().copied(), cx)
}

pub fn repeat<T: Data>(item: T, count: Int, cx: &mut Cx) -> Done<List<T>> {
    match usize::try_from(count.small()?) {
        Ok(count) => packed(std::iter::repeat_n(pack(item, cx), count), cx),
        Err(_) => fault(format_args!("a list cannot have {count} items")),
    }
}

pub fn flatten<T: Data>(lists: List<List<T>>, cx: &mut Cx) -> Done<List<T>> {
    cx.store.flatten(lists.0.items()).map(Val::to)
}

/// A list of pairs of items that are packed already.
#[inline]
fn pairs<T: Data>(items: impl ExactSizeIterator<Item = (Val, Val)>, cx: &mut Cx) -> Done<List<T>> {
    Ok(Val::List(cx.store.list(items)?.0).to())
}

pub fn zip<A: Data, B: Data>(left: List<A>, right: List<B>, cx: &mut Cx) -> Done<List<(A, B)>> {
    if left.len() != right.len() {
        return fault(format_args!("`zip` is given lists of {} and of {} items", left.len(), right.len()));
    }
    pairs(left.0.items().iter().copied().zip(right.0.items().iter().copied()), cx)
}

pub fn enumerate<T: Data>(list: List<T>, cx: &mut Cx) -> Done<List<(Int, T)>> {
    pairs(list.0.items().iter().enumerate().map(|(position, &item)| (Val::Int(position as i64), item)), cx)
}

fn find(items: &[Val], wanted: Val, cx: &mut Cx) -> Done<Option<usize>> {
    for (position, &item) in items.iter().enumerate() {
        cx.store.spend(1)?;
        if cx.store.is_equal(item, wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

pub fn position<T: Data>(list: List<T>, wanted: T, cx: &mut Cx) -> Done<Option<Int>> {
    Ok(find(list.0.items(), pack(wanted, cx), cx)?.map(Int::from))
}

pub fn contains<T: Data>(list: List<T>, wanted: T, cx: &mut Cx) -> Done<bool> {
    Ok(position(list, wanted, cx)?.is_some())
}

pub fn first<T: Data>(list: List<T>, _: &mut Cx) -> Done<Option<T>> {
    Ok(list.0.items().first().and_then(|item| item.to()))
}

pub fn unique<T: Data>(list: List<T>, cx: &mut Cx) -> Done<List<T>> {
    let (mut kept, mut by_hash) = (Vec::new(), rustc_hash::FxHashMap::<u64, Vec<Val>>::default());
    for &item in list.0.items() {
        let alike = by_hash.entry(super::maps::hash_of(item, cx)?).or_default();
        if find(alike, item, cx)?.is_none() {
            alike.push(item);
            kept.push(item);
        }
    }
    packed(kept.into_iter(), cx)
}

pub fn known<T: Data>(list: List<Option<T>>, cx: &mut Cx) -> Done<Option<List<T>>> {
    cx.store.spend(list.len())?;
    Ok(list.0.items().iter().all(|item| !matches!(item, Val::None)).then(|| Val::List(list.0).to()))
}

pub fn all(list: List<bool>, cx: &mut Cx) -> Done<bool> {
    Ok(each(list, cx)?.all(|truth| truth))
}

pub fn any(list: List<bool>, cx: &mut Cx) -> Done<bool> {
    Ok(each(list, cx)?.any(|truth| truth))
}

pub fn updated<T: Data>(list: List<T>, changes: List<(Int, T)>, cx: &mut Cx) -> Done<List<T>> {
    let mut items = list.0.items().to_vec();
    for (position, new) in each(changes, cx)? {
        let Some(item) = items.get_mut(position.index()) else { return out_of_range(position, list.len()) };
        *item = pack(new, cx);
    }
    packed(items.into_iter(), cx)
}
