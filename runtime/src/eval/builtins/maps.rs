//! Maps.
//!
//! A map is its size and the root of a tree. Each level of the tree goes by one bit of a key's hash. A `put` copies
//! one path, so the old map stays as it was.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::*;
use crate::value::Map;

/// A key, its value, how many keys came before it, and the nodes below.
type Node = (Val, Val, Int, Val, Val);

/// Longer keys are told apart by their start.
const HASHED_WORDS: usize = 256;

pub(super) fn hash_of(key: Val, cx: &mut Cx) -> Done<u64> {
    fn add(value: Val, hasher: &mut FxHasher, room: &mut usize) {
        value.words().hash(hasher);
        let items = if let Val::List(list) = value { list.items() } else { &[] };
        let bytes = if let Val::Str(text) | Val::Big(text) = value { text.items() } else { &[] };
        bytes[..bytes.len().min(8 * *room)].hash(hasher);
        *room = room.saturating_sub(1 + bytes.len() / 8);
        for &item in items {
            if *room == 0 {
                break;
            }
            add(item, hasher, room);
        }
    }
    let (mut hasher, mut room) = (FxHasher::default(), HASHED_WORDS);
    add(key, &mut hasher, &mut room);
    cx.store.spend(HASHED_WORDS - room + 1).map(|()| hasher.finish())
}

/// The nodes on the way to a key, each with whether the way goes right, and the key's own node.
fn search(mut next: Val, key: Val, cx: &mut Cx) -> Done<(Vec<(Node, bool)>, Option<Node>)> {
    let (hash, mut path) = (hash_of(key, cx)?, Vec::new());
    while let Some(node @ (own, .., left, right)) = next.to::<Option<Node>>() {
        if cx.store.spend(8).and_then(|()| cx.store.is_equal(own, key))? {
            return Ok((path, Some(node)));
        }
        let goes_right = hash.rotate_right(path.len() as u32) & 1 == 1;
        path.push((node, goes_right));
        next = if goes_right { right } else { left };
    }
    Ok((path, None))
}

pub fn map_of<K: Data, V: Data>(entries: List<(K, V)>, cx: &mut Cx) -> Done<Map<K, V>> {
    entries.iter().try_fold(cast((Int::Small(0), Val::None), cx), |map, (key, value)| put(map, key, value, cx))
}

pub fn get<K: Data, V: Data>(map: Map<K, V>, key: K, cx: &mut Cx) -> Done<Option<V>> {
    Ok(search(map.0.items()[1], pack(key, cx), cx)?.1.and_then(|(_, value, ..)| value.to()))
}

pub fn put<K: Data, V: Data>(map: Map<K, V>, key: K, value: V, cx: &mut Cx) -> Done<Map<K, V>> {
    let ((size, root), key) = (cast::<_, (Int, Val)>(map, cx), pack(key, cx));
    let (path, found) = search(root, key, cx)?;
    let (.., order, left, right) = found.unwrap_or((key, key, size, Val::None, Val::None));
    let leaf = pack((key, value, order, left, right), cx);
    let root = path.into_iter().rfold(leaf, |below, ((key, value, order, left, right), goes_right)| {
        pack(if goes_right { (key, value, order, left, below) } else { (key, value, order, below, right) }, cx)
    });
    Ok(cast((Int::from(size.index() + usize::from(found.is_none())), root), cx))
}

pub fn entries<K: Data, V: Data>(map: Map<K, V>, cx: &mut Cx) -> Done<List<(K, V)>> {
    let (size, root) = cast::<_, (Int, Val)>(map, cx);
    let (mut pending, mut all) = (vec![root], vec![(Val::None, Val::None); size.index()]);
    while let Some(next) = pending.pop() {
        if let Some((key, value, order, left, right)) = next.to::<Option<Node>>() {
            all[order.index()] = (key, value);
            pending.extend([left, right]);
        }
    }
    Ok(Val::List(cx.store.list(all)?.0).to())
}
