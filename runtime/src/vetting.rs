//! The checks on a rewrite that is built, before it replaces its root.

use crate::cx::{Cx, Done};
use crate::edit::is_reachable;
use crate::raw::{Op, Trait, Value};
use crate::val::Val;

impl Cx<'_> {
    /// Checks what a rule built. It is true if `edit.values` is to replace the root.
    #[inline]
    pub(crate) fn check_rewrite(&mut self, outcome: Val) -> Done<bool> {
        let is_replaced = !matches!(outcome, Val::Keep) && self.check_replacement(outcome)?;
        let ends_block = is_replaced && self.root.next().is_none() && self.root.has(Trait::Terminator);
        if self.edit.unverified.is_empty() && self.edit.blocks.is_empty() && !ends_block {
            return Ok(is_replaced);
        }
        // A new terminator is only valid once the old one is out of the way.
        let Some(block) = self.root.block().filter(|_| ends_block) else {
            return self.verify_created().map(|()| is_replaced);
        };
        self.edit.blocks.push(block);
        self.root.detach();
        let verified = self.verify_created();
        block.insert(self.root, None);
        verified.map(|()| is_replaced)
    }

    fn check_replacement(&mut self, outcome: Val) -> Done<bool> {
        let root = self.root;
        if self.edit.is_inside_root {
            return self.fault("it builds inside the op that it replaces");
        }
        self.edit.values.clear();
        match outcome {
            Val::Value(value) => self.edit.values.push(value),
            Val::Op(op) => self.edit.values.extend(op.results()),
            _ => self.edit.values.extend(outcome.spread().iter().map(|value| value.value())),
        }
        let (given, wanted) = (self.edit.values.len(), self.edit.uses.len());
        for (position, result) in root.results().enumerate() {
            if result.newest_use() != self.edit.uses[position] || self.edit.values.contains(&result) {
                // Where values may form a cycle, an operand can be the op's own result. That is no fault of the rule's.
                if depends_on_itself(root) && self.undo() {
                    return Ok(false);
                }
                return self.fault("it uses a result of the op that it replaces; `keep` leaves an op in place");
            }
        }
        if given == 0 && self.edit.uses.iter().any(Option::is_some) {
            return self.fault("it gives no replacement, but the op's result is used");
        }
        if given != 0 && given != wanted {
            return self.fault(format_args!("it gives {given} values, but the op has {wanted} results"));
        }
        if self.edit.may_stray()
            && let Some(block) = root.block()
            && let Some(&value) = self.edit.values.iter().find(|&&value| !self.edit.can_see(value, (block, Some(root))))
        {
            return self.fault(format_args!(
                "its replacement, {}, is not defined where the op is",
                self.describe(value.into())
            ));
        }
        for position in 0..given {
            let (Some(result), found) = (root.result(position), self.edit.values[position].ty()) else { continue };
            if !self.may_replace(result, found)? {
                let (old, new) = (result.ty(), self.converted_type(result)?);
                let change = if new == old { String::new() } else { format!(", which becomes `{new}`,") };
                return self.fault(format_args!(
                    "it replaces a result of type `{old}`{change} with a value of type `{found}`"
                ));
            }
        }
        Ok(true)
    }

    /// Erases what the rule has built, and all that later rules would find of it. It cannot, and is false, if the
    /// rule cut a block.
    pub(crate) fn undo(&mut self) -> bool {
        let is_new = |op: Op| self.edit.created.contains(&op) || self.symbols.is_holder(op);
        let is_last = |block| self.root.block() == Some(block) && self.edit.blocks.len() == 1;
        if self.edit.blocks.iter().any(|&block| !block.parent().is_some_and(is_new) && !is_last(block)) {
            return false;
        }
        self.edit.created.iter().for_each(|op| op.drop_references());
        self.edit.created.iter().for_each(|&op| self.converter.erase_casts_of(op));
        let declarations = self.symbols.withdraw(&self.edit.created);
        self.edit.created.drain(..).rev().for_each(Op::erase);
        drop(declarations);
        self.sharing.leave_block();
        if !self.edit.unverified.is_empty() {
            self.prototypes = Default::default();
        }
        self.edit.unverified.clear();
        self.edit.blocks.clear();
        true
    }

    /// Undoes a rewrite that only built its root again, which is no change.
    #[inline]
    pub(crate) fn undo_repetition(&mut self, outcome: Val) -> bool {
        let Some(&fresh) = self.edit.namesakes.last() else { return false };
        let is_replacement = match outcome {
            Val::Keep => false,
            Val::Op(op) => op == fresh,
            _ => fresh.results().eq(outcome.spread().iter().map(|value| value.value())),
        };
        if !is_replacement || fresh.block() != self.root.block() || !fresh.repeats(self.root, &self.edit.created) {
            return false;
        }
        // It is as valid as the op that it repeats.
        self.edit.unverified.retain(|&op| op != fresh);
        self.undo()
    }

    /// In MLIR's order: ops before what is in them, and what their regions must hold last.
    #[cold]
    fn verify_created(&mut self) -> Done {
        if let Some(block) = self.edit.blocks.iter().find(|block| block.lacks_terminator()) {
            return self.fault(format_args!("it leaves {} without a terminator", self.describe(self.handle(*block))));
        }
        if self.edit.unverified.is_empty() {
            return Ok(());
        }
        let structural = self.edit.created.iter().filter(|op| op.region_count() > 0 || op.has(Trait::Terminator));
        let new: rustc_hash::FxHashSet<Op> = self.edit.unverified.iter().chain(structural).copied().collect();
        let ops = self.edit.created.iter().filter(|op| new.contains(op));
        let mut checks = ops.clone().map(|&op| (op, false)).chain(ops.rev().map(|&op| (op, true)));
        match checks.find_map(|(op, after_regions)| Some((op, op.verify(after_regions).err()?))) {
            Some((op, message)) => {
                // Its prototype must not pass for verified.
                self.prototypes = Default::default();
                self.cannot_build(&op.name().to_string(), &message)
            }
            None => Ok(()),
        }
    }
}

/// Whether an op uses, through any others, a value that depends on itself.
#[cold]
pub fn reaches_a_cycle(root: Op) -> bool {
    let is_unordered = |op: Op| {
        op.block()
            .is_some_and(|block| block.parent().is_some_and(|op| op.has(Trait::MayBeGraph)) || !is_reachable(block))
    };
    let (mut pending, mut is_done) = (vec![(root, false)], rustc_hash::FxHashMap::default());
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
    let (mut pending, mut seen) = (vec![root], rustc_hash::FxHashSet::default());
    while let Some(op) = pending.pop().filter(|_| !seen.contains(&root)) {
        pending.extend(op.operands().filter_map(Value::definition).filter(|&definition| seen.insert(definition)));
    }
    seen.contains(&root)
}
