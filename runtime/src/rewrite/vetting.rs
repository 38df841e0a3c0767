//! The checks on a rewrite that is built, before it replaces its root.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewriter;
use super::emit::cannot_build;
use crate::mlir::{Block, Op, Trait, Value};
use crate::value::{Done, Val, describe, fault};

impl Rewriter<'_> {
    /// Takes the value of a rule's body. It is true if `edit.values` is to replace the root.
    #[inline]
    pub fn take_outcome(&mut self, outcome: Val, notice: impl FnMut(Op)) -> Done<bool> {
        let root = self.root;
        self.edit.values.clear();
        if let Val::Keep = outcome {
            return if self.edit.structure.has_emptied_root {
                fault("it keeps an op whose region it has moved")
            } else {
                Ok(false)
            };
        }
        if self.edit.structure.is_inside_root {
            return fault("it builds inside the op that it replaces");
        }
        outcome.for_each_value(|value| self.edit.values.push(value));
        if root
            .results()
            .zip(&self.edit.uses)
            .any(|(result, &before)| result.newest_use() != before || self.edit.values.contains(&result))
        {
            // Where values may form a cycle, an operand can be the op's own result. That is no fault of the rule's.
            if depends_on_itself(root) && self.undo(notice) {
                return Ok(false);
            }
            return fault("it uses a result of the op that it replaces; `keep` leaves an op in place");
        }
        let is_unseen = |value: &&Value| root.block().is_some_and(|block| !self.can_see(**value, (block, Some(root))));
        if self.may_stray()
            && let Some(&value) = self.edit.values.iter().find(is_unseen)
        {
            return fault(format_args!(
                "its replacement, {}, is not defined where the op is",
                describe(Val::Value(value))
            ));
        }
        Ok(true)
    }

    /// Does what waited for the end of the rule, and verifies the new ops. `forget` sees each argument that goes.
    #[inline]
    pub fn settle(&mut self, is_replaced: bool, forget: impl FnMut(Value)) -> Done {
        if self.edit.has_structure {
            self.settle_pending(is_replaced)?;
            self.lay_ghosts(forget);
            self.detach_doomed(is_replaced)?;
        }
        let ends_block = is_replaced && self.root.next().is_none() && self.has(self.root, Trait::Terminator);
        match self.root.block().filter(|_| ends_block) {
            None if self.edit.unverified.is_empty() && self.edit.structure.blocks.is_empty() => {}
            None => self.verify_created()?,
            // A new terminator is only valid once the old one is out of the way.
            Some(block) => {
                self.edit.structure().blocks.push(block);
                self.root.detach();
                let verified = self.verify_created();
                block.insert(self.root, None);
                verified?;
            }
        }
        self.insert_own_declarations();
        self.symbols.add(&self.edit.created);
        Ok(())
    }

    /// Undoes a rewrite that only built its root again, which is no change.
    #[inline]
    pub fn undo_repetition(&mut self, outcome: Val, notice: impl FnMut(Op)) -> Done<bool> {
        let Some(&fresh) = self.edit.namesakes.last().filter(|_| !matches!(outcome, Val::Keep)) else {
            return Ok(false);
        };
        let mut values = smallvec::SmallVec::<[Value; 4]>::new();
        outcome.for_each_value(|value| values.push(value));
        let may_be_same = |(new, old): (Value, Value)| {
            new == old || new.definition().is_some_and(|op| self.edit.created.contains(&op))
        };
        if !fresh.results().eq(values.iter().copied())
            || fresh.block() != self.root.block()
            || !fresh.operands().zip(self.root.operands()).all(may_be_same)
        {
            return Ok(false);
        }
        self.copy_pending()?;
        if !fresh.repeats(self.root, &self.edit.created) {
            return Ok(false);
        }
        // It is as valid as the op that it repeats.
        self.edit.unverified.retain(|&op| op != fresh);
        Ok(self.undo(notice))
    }

    /// In MLIR's order: ops before what is in them, and what their regions must hold last.
    fn verify_created(&mut self) -> Done {
        let structure = &self.edit.structure;
        let is_ended = |block: Block| block.last().is_some_and(|last| self.has(last, Trait::Terminator));
        if let Some(&block) = structure.blocks.iter().find(|&&block| !is_ended(block) && block.lacks_terminator()) {
            return fault(format_args!(
                "it leaves {} without a terminator",
                describe(Val::Block(self.handles.of(block)))
            ));
        }
        if self.edit.unverified.is_empty() {
            return Ok(());
        }
        let is_structural = |op: &&Op| {
            (op.region_count() > 0 || self.has(**op, Trait::Terminator)) && !structure.unfinished.contains(op)
        };
        let new: FxHashSet<Op> =
            self.edit.unverified.iter().chain(self.edit.created.iter().filter(is_structural)).copied().collect();
        let ops = self.edit.created.iter().filter(|op| new.contains(op) && op.block().is_some());
        let finished = ops.clone().rev().filter(|op| !structure.unfinished.contains(op));
        let mut checks = ops.map(|&op| (op, false)).chain(finished.map(|&op| (op, true)));
        let Some((op, message)) = checks.find_map(|(op, after_regions)| Some((op, op.verify(after_regions).err()?)))
        else {
            return Ok(());
        };
        // Its prototype must not pass for verified.
        self.forget_prototypes();
        cannot_build(&op.name().to_string(), &message)
    }
}

/// Whether an op uses, through any others, a value that depends on itself.
#[cold]
pub fn reaches_a_cycle(root: Op) -> bool {
    let is_unordered = |op: Op| {
        op.block()
            .is_some_and(|block| block.parent().is_some_and(|op| op.has(Trait::MayBeGraph)) || !block.is_reachable())
    };
    let (mut pending, mut is_done) = (vec![(root, false)], FxHashMap::default());
    pending.retain(|_| root.ancestors().any(is_unordered));
    while let Some((op, is_left)) = pending.pop() {
        match is_done.insert(op, is_left) {
            Some(false) if !is_left => return true,
            Some(_) => _ = is_done.insert(op, true),
            None => {
                pending.push((op, true));
                pending.extend(op.operands().filter_map(Value::definition).map(|definition| (definition, false)));
            }
        }
    }
    false
}

#[cold]
fn depends_on_itself(root: Op) -> bool {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    while let Some(op) = pending.pop().filter(|_| !seen.contains(&root)) {
        pending.extend(op.operands().filter_map(Value::definition).filter(|&definition| seen.insert(definition)));
    }
    seen.contains(&root)
}
