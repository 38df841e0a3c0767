//! Going over IR that is not in the cache.

use super::direct::prefetch;
use super::{Block, Op, Value};

/// An op, or a block's argument.
#[derive(Clone, Copy)]
pub enum Part {
    Op(Op),
    Argument(Value),
}

/// Whether a test holds for a part of some ops. They are tested in no order: IR that is not in the cache comes several
/// times as fast as in order, because many lists are followed at once.
#[inline(always)]
pub fn any_part_within<E>(tops: &[Op], mut test: impl FnMut(Part) -> Result<bool, E>) -> Result<bool, E> {
    #[inline(always)]
    fn add_block(blocks: &mut Vec<Block>, block: Option<Block>) {
        block.inspect(|block| [0, 64].into_iter().for_each(|offset| prefetch(block.0.addr().get() + offset)));
        blocks.extend(block);
    }
    let (mut ops, mut blocks, mut next_blocks) = (Vec::<Op>::with_capacity(64), Vec::with_capacity(64), Vec::new());
    let mut arguments = Vec::with_capacity(64);
    tops.iter().flat_map(|top| top.regions()).for_each(|region| add_block(&mut blocks, region.first()));
    // Each round uses what the last has asked for.
    while !(ops.is_empty() && blocks.is_empty() && arguments.is_empty()) {
        let mut kept = 0;
        for position in 0..ops.len() {
            let op = ops[position];
            if let Some(next) = op.next() {
                next.prefetch();
                (ops[kept], kept) = (next, kept + 1);
            }
            op.regions().for_each(|region| add_block(&mut next_blocks, region.first()));
            if test(Part::Op(op))? {
                return Ok(true);
            }
        }
        ops.truncate(kept);
        while let Some(argument) = arguments.pop() {
            if test(Part::Argument(argument))? {
                return Ok(true);
            }
        }
        while let Some(block) = blocks.pop() {
            add_block(&mut next_blocks, block.next());
            arguments.extend(block.arguments().inspect(|own| prefetch(own.0.addr().get())));
            ops.extend(block.first().inspect(|op| op.prefetch()));
        }
        std::mem::swap(&mut blocks, &mut next_blocks);
    }
    Ok(false)
}

/// Gets the first parts of some ops into the cache, with the attribute that each most likely has.
pub fn fetch(tops: &[Op], mut count: usize) {
    _ = any_part_within::<()>(tops, |part| {
        if let Part::Op(op) = part {
            op.property_words().next().inspect(|&word| prefetch(word as usize));
        }
        count -= 1;
        Ok(count == 0)
    });
}

/// Gets the first uses of the arguments of some ops' bodies into the cache.
pub fn fetch_uses(tops: impl Iterator<Item = Op>) {
    const USES: usize = 32;
    let blocks = Vec::from_iter(tops.filter_map(|top| top.region(0)?.first()));
    blocks.iter().for_each(|block| prefetch(block.0.addr().get() + 48));
    let arguments = Vec::from_iter(blocks.iter().flat_map(|block| block.arguments()));
    arguments.iter().for_each(|argument| prefetch(argument.0.addr().get()));
    let mut uses = Vec::from_iter(arguments.iter().filter_map(|argument| argument.newest_use()));
    for _ in 0..USES {
        uses.iter().for_each(|own| prefetch(own.0.addr().get()));
        uses.retain_mut(|own| own.next().map(|next| *own = next).is_some());
    }
}
