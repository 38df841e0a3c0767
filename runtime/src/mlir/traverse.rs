//! Going over ops.

use super::direct::prefetch;
use super::{Block, Op, Trait, Value};

/// The ops within an op, without that op.
#[derive(Clone, Copy)]
pub struct Scope {
    pub top: Op,
    /// Whether the bodies of units are included.
    pub enters_units: bool,
}

/// A unit is an op, such as a function, whose body a thread can rewrite without meeting another.
pub fn is_unit(op: Op) -> bool {
    op.has(Trait::IsolatedFromAbove) && !op.has(Trait::SymbolTable)
}

/// What a traversal does with each op: before the ops within it, and after.
pub trait Visitor {
    fn enter(&mut self, _: Op) {}
    fn leave(&mut self, _: Op) {}
}

impl Scope {
    fn whole(top: Op) -> Scope {
        Scope { top, enters_units: true }
    }

    pub fn visit(self, visitor: &mut impl Visitor) {
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            for block in self.top.blocks() {
                for op in Block::ops(block) {
                    op.prefetch_followers();
                    visitor.enter(op);
                    if op.region_count() > 0 && (self.enters_units || !is_unit(op)) {
                        Scope { top: op, ..self }.visit(visitor);
                    }
                    visitor.leave(op);
                }
            }
        });
    }

    /// Calls `visit` on each op, after the ops within it.
    pub fn inner_first(self, visit: impl FnMut(Op)) {
        struct After<F>(F);
        impl<F: FnMut(Op)> Visitor for After<F> {
            fn leave(&mut self, op: Op) {
                self.0(op);
            }
        }
        self.visit(&mut After(visit));
    }
}

/// Calls `visit` on each op within `top`, before the ops within it, with its depth below `top`.
#[inline]
pub fn for_each_nested(top: Op, visit: &mut dyn FnMut(Op, usize)) {
    struct Before<'a>(&'a mut dyn FnMut(Op, usize), usize);
    impl Visitor for Before<'_> {
        fn enter(&mut self, op: Op) {
            self.1 += 1;
            self.0(op, self.1);
        }
        fn leave(&mut self, _: Op) {
            self.1 -= 1;
        }
    }
    if top.region_count() > 0 {
        Scope::whole(top).visit(&mut Before(visit, 0));
    }
}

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

/// Gets the first uses of the arguments of some ops into the cache, in the same way.
pub fn fetch_uses(tops: impl Iterator<Item = Op>, rounds: usize) {
    let blocks =
        Vec::from_iter(tops.filter_map(|top| top.region(0)?.first()).inspect(|own| prefetch(own.0.addr().get() + 48)));
    let arguments =
        Vec::from_iter(blocks.iter().flat_map(|own| own.arguments()).inspect(|own| prefetch(own.0.addr().get())));
    let mut uses = Vec::from_iter(arguments.iter().filter_map(|own| own.newest_use()));
    for _ in 0..rounds {
        uses.iter().for_each(|own| prefetch(own.0.addr().get()));
        uses.retain_mut(|own| own.next().map(|next| *own = next).is_some());
    }
}

/// The outermost units within an op, in order.
pub fn units(top: Op) -> Vec<Op> {
    let mut units = Vec::new();
    Scope { top, enters_units: false }
        .inner_first(|op| units.extend(Some(op).filter(|&op| op.region_count() > 0 && is_unit(op))));
    units
}
