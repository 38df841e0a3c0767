//! Erasing ops. Each goes through one place, which tells the rewriter's caches and then the caller's `notice`.

#![allow(unsafe_code)]

use super::{Reach, Rewriter};
use crate::mlir::{Op, Value};
use crate::value::{Done, fault};

impl Rewriter<'_> {
    /// Takes an op and all in it out of the IR. Their handles stay good until `free_erased`.
    pub fn erase(&mut self, op: Op, mut notice: impl FnMut(Op)) {
        let mut tell = |op: Op| {
            self.sharing.forget(op);
            self.symbols.forget(op);
            notice(op);
        };
        match self.driver {
            None => self.graveyard.bury(op, tell),
            Some(driver) => {
                crate::mlir::for_each_nested(op, &mut |inner, _| tell(inner));
                tell(op);
                // SAFETY: the rule has ended, and the caches are told.
                unsafe { driver.replace(op, &[], Some(&[])) }
            }
        }
    }

    /// Replaces the root. It has a value for each result that is used. `is_plain` is its treatment's.
    #[inline]
    pub fn replace_root(
        &mut self,
        values: impl Iterator<Item = Option<Value>>,
        is_plain: bool,
        mut notice: impl FnMut(Op),
    ) {
        let root = self.root;
        if let Some(driver) = self.driver {
            // SAFETY: the rule has ended, and the caches do not outlast this rewrite.
            return unsafe { driver.replace(root, &[], Some(&Vec::from_iter(values.flatten()))) };
        }
        root.results().zip(values).for_each(|(result, value)| _ = value.inspect(|&value| result.replace_with(value)));
        if self.revisits_roots || root.region_count() > 0 {
            return self.erase(root, notice);
        }
        self.sharing.forget(root);
        self.symbols.forget(root);
        notice(root);
        // SAFETY: the driver has passed the root, and the caches are told.
        unsafe { if is_plain { root.free_plain(&mut self.pool) } else { root.free() } }
    }

    /// Frees a cast that nothing uses. To be called only when no driver holds it.
    pub fn erase_cast(&mut self, cast: Op) {
        assert!(cast.results().all(|result| result.newest_use().is_none()));
        self.sharing.leave_block();
        // SAFETY: no rule is running, and the converter has given it up.
        unsafe { cast.free_plain(&mut self.pool) }
    }

    /// Tells one of MLIR's drivers of new ops.
    pub fn announce(&self, ops: impl Iterator<Item = Op>) {
        let ops = Vec::from_iter(ops.filter(|op| op.block().is_some()));
        // SAFETY: nothing is replaced.
        self.driver.inspect(|driver| unsafe { driver.replace(self.setup.anchor, &ops, None) });
    }

    /// To be called only by a driver, when it holds no op that is erased.
    #[inline]
    pub fn free_erased(&mut self) {
        if !self.graveyard.is_empty() {
            self.empty_graveyard();
        }
    }

    #[inline(never)]
    fn empty_graveyard(&mut self) {
        // SAFETY: no rule is running, the caches were told, and the driver holds none.
        unsafe { self.graveyard.empty(&mut self.pool, |op| self.setup.is_plain(op)) }
    }

    /// Erases an op when the rule ends.
    pub fn doom(&mut self, op: Op) -> Done {
        op.block().map_or(Ok(()), |block| self.look_at(block, Reach::Regions))?;
        let is_beside = op.block().is_some_and(|block| self.edit.structure.near.contains(block)) && op != self.root;
        if op.block().is_none() || !is_beside && self.root.is_within(op) || op == self.setup.anchor {
            return fault(format_args!("it cannot erase '{}', which is or holds the root", op.name()));
        }
        self.edit.structure().doomed.push(op);
        self.edit.structure.has_moved = true;
        Ok(())
    }

    /// Takes the doomed ops out of their blocks, if nothing that stays uses them.
    pub(super) fn detach_doomed(&mut self, is_replaced: bool) -> Done {
        if self.edit.structure.doomed.is_empty() {
            return Ok(());
        }
        let (root, structure) = (self.root, &mut self.edit.structure);
        let doomed = indexmap::IndexSet::<Op, rustc_hash::FxBuildHasher>::from_iter(structure.doomed.drain(..));
        let goes = |user: Op| user.ancestors().any(|op| doomed.contains(&op) || is_replaced && op == root);
        let is_used = |value: Value| self.edit.values.contains(&value) && is_replaced || !value.users().all(goes);
        if let Some(op) = doomed.iter().find(|op| op.results().any(is_used)) {
            return fault(format_args!("it erases '{}', whose result is still used", op.name()));
        }
        for op in doomed {
            structure.blocks.extend(
                op.block().filter(|_| op.next().is_none() && !op.parent().is_some_and(|op| is_replaced && op == root)),
            );
            self.symbols.forget(op);
            op.detach();
            structure.doomed.push(op);
        }
        Ok(())
    }

    #[inline]
    pub fn erase_doomed(&mut self, mut notice: impl FnMut(Op)) {
        if !self.edit.structure.doomed.is_empty() {
            let doomed = std::mem::take(&mut self.edit.structure.doomed);
            // MLIR's drivers erase at once, so no doomed op may still use another.
            doomed.iter().filter(|_| self.driver.is_some()).for_each(|op| op.drop_references());
            doomed.into_iter().for_each(|op| self.erase(op, &mut notice));
        }
    }

    /// Erases what the rule has built, and all that later rules would find of it. It cannot, and is false, if the
    /// rule has changed what was there.
    pub fn undo(&mut self, mut notice: impl FnMut(Op)) -> bool {
        let is_new = |op: Op| self.edit.created.contains(&op) || self.symbols.is_holder(op);
        let blocks = &self.edit.structure.blocks;
        let is_last = |block| self.root.block() == Some(block) && blocks.len() == 1;
        let has_cut = blocks.iter().any(|&block| !block.parent().is_some_and(is_new) && !is_last(block));
        if has_cut || self.edit.structure.has_moved || self.copy_pending().is_err() {
            return false;
        }
        let (declarations, driver) = (self.symbols.withdraw(&self.edit.created), self.driver.take());
        let mut gone = std::mem::take(&mut self.edit.created);
        gone.iter().for_each(|op| op.drop_references());
        while let Some(op) = gone.pop() {
            if op.block().is_some() {
                // What still uses a new value is a cast of it.
                gone.extend(op.defined_values().flat_map(Value::users));
                self.erase(op, &mut notice);
            }
        }
        drop(declarations);
        self.sharing.leave_block();
        if !self.edit.unverified.is_empty() {
            self.forget_prototypes();
        }
        self.driver = driver;
        self.start();
        true
    }
}
