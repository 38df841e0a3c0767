//! Going over ops.

use super::{Block, Op, Trait};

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

/// The outermost units within an op, in order.
pub fn units(top: Op) -> Vec<Op> {
    let mut units = Vec::new();
    Scope { top, enters_units: false }
        .inner_first(|op| units.extend(Some(op).filter(|&op| op.region_count() > 0 && is_unit(op))));
    units
}
