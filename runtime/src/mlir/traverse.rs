//! Going over ops.

use std::collections::VecDeque;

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

/// An op, a block, or a block's argument.
#[derive(Clone, Copy)]
pub enum Part {
    Op(Op),
    Block(Block),
    Argument(Value),
}

/// All parts of some ops, in no order. IR that is not in the cache comes several times as fast as
/// in order, because many lists are followed at once.
pub fn parts_within(tops: &[Op]) -> impl Iterator<Item = Part> {
    #[inline(always)]
    fn add_block(queue: &mut VecDeque<Part>, block: Option<Block>) {
        if let Some(block) = block {
            [0, 64].into_iter().for_each(|offset| prefetch(block.0.addr().get() + offset));
            queue.push_back(Part::Block(block));
        }
    }
    let mut queue = VecDeque::with_capacity(32);
    tops.iter().flat_map(|top| top.regions()).for_each(|region| add_block(&mut queue, region.first()));
    std::iter::from_fn(move || {
        let part = queue.pop_front()?;
        let next = match part {
            Part::Op(op) => {
                op.regions().for_each(|region| add_block(&mut queue, region.first()));
                op.next()
            }
            Part::Block(block) => {
                add_block(&mut queue, block.next());
                for argument in block.arguments() {
                    prefetch(argument.0.addr().get());
                    queue.push_back(Part::Argument(argument));
                }
                block.first()
            }
            Part::Argument(_) => None,
        };
        if let Some(op) = next {
            op.prefetch();
            queue.push_back(Part::Op(op));
        }
        Some(part)
    })
}

/// The outermost units within an op, in order.
pub fn units(top: Op) -> Vec<Op> {
    let mut units = Vec::new();
    Scope { top, enters_units: false }
        .inner_first(|op| units.extend(Some(op).filter(|&op| op.region_count() > 0 && is_unit(op))));
    units
}
