//! Copying and moving ops.
//!
//! The first copy of a block of the root is only promised. If the root is then replaced, the ops move, in time that
//! does not depend on what is in them. If it stays, or the rule looks at the copy, the copy is made after all.

use rustc_hash::FxHashMap;

use super::{Reach, Rewriter};
use crate::mlir::{Block, Location, Op, Owned, Place, Trait, Type, Value, for_each_nested};
use crate::value::{Done, Store, fault};

/// A copy that is promised.
pub struct Pending {
    /// A marker that stands for the ops of a block, or else the op that is to have the root's regions.
    pub anchor: Op,
    /// That block, and what its arguments become.
    block: Option<(Block, Values)>,
}

impl Pending {
    pub fn is_in(&self, block: Block) -> bool {
        self.block.is_some() && self.anchor.block() == Some(block)
    }
}

type Values = smallvec::SmallVec<[Value; 4]>;
type Mapping = FxHashMap<Value, Value>;

fn mapped(value: Value, mapping: &Mapping) -> Value {
    mapping.get(&value).copied().unwrap_or(value)
}

/// The values that a new block takes must be those that the old one did.
fn require_fit(name: &str, block: Block, arguments: &[Value], more: &[(Value, Value)]) -> Done {
    if block.argument_count() != arguments.len() {
        return fault(format_args!(
            "`{name}` is given {} values for a block of {} arguments",
            arguments.len(),
            block.argument_count()
        ));
    }
    let mut pairs = block.arguments().zip(arguments.iter().copied()).chain(more.iter().copied());
    pairs.find(|(old, new)| old.ty() != new.ty()).map_or(Ok(()), |(old, new)| {
        fault(format_args!("`{name}` is given a value of type `{}` for one of type `{}`", new.ty(), old.ty()))
    })
}

impl Rewriter<'_> {
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Op> {
        block.last().filter(|&op| {
            self.has(op, Trait::Terminator) || op.result_count() == 0 && self.has(op, Trait::Unregistered)
        })
    }

    /// Claims blocks of the root for a move to the current place, if that is sure to be right.
    fn claim(&mut self, blocks: impl Iterator<Item = Block> + Clone, is_isolated: bool) -> bool {
        let (spot, structure) = (self.spot(), &mut self.edit.structure);
        let is_free = self.may_move
            && spot.is_near
            && !structure.is_inside_root
            && blocks.clone().all(|block| !structure.claimed.contains(block));
        let is_claimed = is_free && self.has(self.root, Trait::IsolatedFromAbove) == (spot.is_isolated || is_isolated);
        if is_claimed {
            blocks.for_each(|block| self.edit.structure().claimed.insert(block));
            self.edit.impure += 1;
        }
        is_claimed
    }

    fn require_intact(&self, source: Option<Op>) -> Done {
        match self.edit.structure.has_emptied_root
            && source.is_some_and(|op| op == self.root || self.root.is_within(op))
        {
            true => fault("it uses the regions of its root after it has moved one"),
            false => Ok(()),
        }
    }

    /// Lets the rule see all that is in an op, at any depth.
    pub fn look_through(&mut self, op: Op) -> Done {
        let is_root = op == self.root;
        self.expose(|_| !is_root)?;
        self.look_into(op)
    }

    /// Builds a block's ops, and gives what its terminator's operands became.
    pub fn inline(
        &mut self,
        block: Block,
        arguments: &[Value],
        replaced: &[(Value, Value)],
        store: &mut Store,
    ) -> Done<Values> {
        block.parent().map_or(Ok(()), |parent| self.look_through(parent))?;
        if self.edit.structure.has_emptied_root && self.edit.structure.claimed.contains(block) {
            self.require_intact(block.parent())?;
        }
        require_fit("inline", block, arguments, replaced)?;
        let is_only = block.region().first() == Some(block) && block.next().is_none();
        let is_whole = block.parent() == Some(self.root) && is_only && replaced.is_empty();
        let (before, results) = (self.edit.created.len(), self.terminator(block).into_iter().flat_map(Op::operands));
        if is_whole && arguments.iter().copied().all(self.sight()) && self.claim([block].into_iter(), false) {
            let given =
                |value: Value| value.as_argument().filter(|own| own.0 == block).map_or(value, |own| arguments[own.1]);
            let (results, anchor) =
                (results.map(given).collect(), self.cast(&[], &[], self.edit.location, self.place()));
            store.spend(16 * arguments.len())?;
            self.edit.structure.pending.push(Pending { anchor, block: Some((block, arguments.into())) });
            return Ok(results);
        }
        if self.place().0.holders().any(|holder| holder.block() == Some(block)) {
            return fault("`inline` copies a block into itself");
        }
        self.edit.structure().has_copied = true;
        let mut mapping =
            Mapping::from_iter(block.arguments().zip(arguments.iter().copied()).chain(replaced.iter().copied()));
        self.copy_ops(block, &mut mapping, self.place())?;
        store.spend(16 * (self.edit.created.len() - before + mapping.len()))?;
        Ok(results.map(|value| mapped(value, &mapping)).collect())
    }

    /// Whether no block that the rule has inlined is copied.
    pub fn has_only_promised(&self) -> bool {
        !self.edit.structure.has_copied
    }

    /// Copies the ops of a block whose results `mapping` lacks, and adds those.
    fn copy_ops(&mut self, block: Block, mapping: &mut Mapping, (target, before): Place) -> Done {
        let is_replaced = |op: Op| op.result_count() > 0 && op.results().all(|result| mapping.contains_key(&result));
        let end = self.terminator(block);
        let ops = Vec::from_iter(block.ops().filter(|&op| Some(op) != end && !is_replaced(op)));
        let (from, to): (Vec<Value>, Vec<Value>) = mapping.iter().unzip();
        let copies = target.add_copies(&ops, &from, &to, before);
        for (&op, &copy) in ops.iter().zip(&copies) {
            // Nested ops were copied whether replaced or not. Both walks pass the same ops in the same order.
            let (mut originals, mut nested) = (Vec::new(), Vec::new());
            for_each_nested(op, &mut |inner, _| originals.push(inner));
            for_each_nested(copy, &mut |inner, _| nested.push(inner));
            for (original, inner) in
                originals.into_iter().zip(nested).rev().filter(|(original, _)| is_replaced(*original))
            {
                original.results().zip(inner.results()).for_each(|(old, own)| own.replace_with(mapping[&old]));
                self.graveyard.bury(inner, drop);
            }
        }
        mapping.extend(ops.iter().zip(&copies).flat_map(|(op, copy)| op.results().zip(copy.results())));
        copies.into_iter().try_for_each(|copy| self.add_copy(copy))
    }

    fn add_copy(&mut self, copy: Op) -> Done {
        self.edit.impure += usize::from(!copy.has(Trait::NoMemoryEffect));
        self.add_created(copy, false)?;
        self.add_copied_content(copy)
    }

    /// Records the ops in the regions of a copy, and checks the values that they take from outside.
    fn add_copied_content(&mut self, copy: Op) -> Done {
        self.edit.has_unsettled = true;
        let (first, mut height) = (self.edit.created.len(), 0);
        for_each_nested(copy, &mut |op, depth| {
            self.edit.created.push(op);
            height = height.max(depth);
        });
        self.require_shallow(copy, height)?;
        let strays = |op: &&Op| {
            op.operands().any(|value| op.block().is_some_and(|block| !self.can_see(value, (block, Some(**op)))))
        };
        match std::iter::once(&copy).chain(&self.edit.created[first..]).find(strays) {
            Some(op) => fault(format_args!("its copy of '{}' uses a value that is not defined there", op.name())),
            None => Ok(()),
        }
    }

    /// Gives a new op the regions of the one that it is like.
    pub fn adopt_regions(&mut self, original: Op, op: Op, store: &mut Store) -> Done {
        self.look_through(original)?;
        self.require_intact(Some(original))?;
        if original == self.root
            && self.claim(Vec::from_iter(original.blocks()).into_iter(), op.has(Trait::IsolatedFromAbove))
        {
            self.edit.structure().pending.push(Pending { anchor: op, block: None });
            return Ok(());
        }
        if op.is_within(original) {
            return fault("it copies an op into itself");
        }
        let before = self.edit.created.len();
        op.copy_regions_from(original);
        self.add_copied_content(op)?;
        store.spend(8 * (self.edit.created.len() - before))
    }

    /// Builds an op like another.
    pub fn copy(&mut self, original: Op, operands: &[Value], types: &[Type], store: &mut Store) -> Done<Op> {
        self.check_operands(&original.name().to_string(), operands, &Vec::from_iter(original.successors()))?;
        let location = if self.edit.structure.locations.is_empty() { original.location() } else { self.edit.location };
        let op = original.like(location, types, operands, self.place());
        (self.edit.has_unsettled, self.edit.impure) = (true, self.edit.impure + 1);
        self.add_built(op, true)?;
        if original.region_count() > 0 {
            self.adopt_regions(original, op, store)?;
        }
        Ok(op)
    }

    /// The root with other result types. It takes the regions, so the root must go.
    pub fn reshape_root(&mut self, types: &[Type]) -> Done<Op> {
        self.copy_pending()?;
        self.require_intact(Some(self.root))?;
        let op = self.root.like(self.edit.location, types, &Vec::from_iter(self.root.operands()), self.place());
        op.take_regions_from(self.root);
        let structure = self.edit.structure();
        (structure.has_moved, structure.has_emptied_root) = (true, true);
        structure.unfinished.push(op);
        self.edit.created.push(op);
        Ok(op)
    }

    /// Ends the current block with a region's entry, and puts its other blocks after it. It gives the ways out.
    pub fn splice(
        &mut self,
        original: Block,
        arguments: &[Value],
        caller: Option<Location>,
        store: &mut Store,
    ) -> Done<Vec<Op>> {
        self.copy_pending()?;
        original.parent().map_or(Ok(()), |parent| self.look_through(parent))?;
        let (block, None) = self.place() else {
            return fault("a region can only be spliced at the end of a block, as in `branches`");
        };
        if original.next().is_some() {
            self.branching_block()?;
        }
        let arguments = Vec::from_iter(arguments.iter().map(|&value| mapped(value, &self.edit.structure.renamed)));
        require_fit("splice", original, &arguments, &[])?;
        self.check_operands("splice", &arguments, &[])?;
        let blocks = Vec::from_iter(original.region().blocks());
        let is_moved = original.parent() == Some(self.root) && self.claim(blocks.iter().copied(), false);
        let is_converting = self.setup.is(meliorate_tables::Driver::Conversion);
        if let Some(new) = block.parent().filter(|_| is_moved && is_converting && self.spot().is_isolated) {
            // Its verifier would go through all that moves in, which is still to be converted.
            if new.quietly_verifies(false) {
                self.edit.unverified.retain(|&op| op != new);
            }
            self.edit.structure.unfinished.push(new);
        }
        let holder = (!is_moved).then(|| Owned::plain("builtin.module", &[], 1, self.edit.location));
        let mut region = original.region();
        if let Some(copy) = holder.as_ref().and_then(|holder| holder.0.region(0)) {
            if self.edit.structure.claimed.contains(original) {
                self.require_intact(original.parent())?;
            }
            copy.copy_from(std::mem::replace(&mut region, copy));
        }
        let blocks = Vec::from_iter(region.blocks());
        let ops = Vec::from_iter(blocks.iter().filter(|_| !is_moved || caller.is_some()).flat_map(|block| block.ops()));
        let is_exit = |op: &Op| op.successor_count() == 0 && !op.name().bytes().ends_with(b".unreachable");
        let exits = blocks.iter().filter_map(|&block| self.terminator(block)).filter(is_exit).collect();
        blocks[0].arguments().zip(arguments).for_each(|(old, new)| old.replace_with(new));
        blocks[0].move_followers(block);
        blocks[0].move_ops(None, (block, None));
        blocks[1..].iter().chain([&block]).for_each(|&block| _ = self.adopt(block));
        if let Some(caller) = caller {
            let relocate = &mut |op: Op, _| op.set_location(op.location().called_at(caller));
            ops.iter().for_each(|&op| (relocate(op, 0), for_each_nested(op, relocate)).1);
            blocks[1..]
                .iter()
                .flat_map(|block| block.arguments())
                .for_each(|own| own.set_argument_location(own.location().called_at(caller)));
        }
        let (before, structure) = (self.edit.created.len(), self.edit.structure());
        (structure.has_moved, structure.has_emptied_root) = (true, structure.has_emptied_root || is_moved);
        ops.into_iter().filter(|_| !is_moved).try_for_each(|op| self.add_copy(op))?;
        store.spend(16 * (self.edit.created.len() - before + blocks.len())).map(|()| exits)
    }

    /// Moves an op that takes these values from outside.
    pub fn move_op(&mut self, op: Op, inputs: &[Value]) -> Done {
        self.copy_pending()?;
        let (place @ (block, before), name) = (self.place(), op.name().to_string());
        op.block().map_or(Ok(()), |home| self.look_at(home, Reach::Anywhere))?;
        if before == Some(op) || op.block() == Some(block) && op.next() == before {
            return Ok(());
        }
        if op.block().is_none()
            || op.has(Trait::Terminator)
            || block.holders().any(|holder| holder == op)
            || op != self.root && self.root.is_within(op)
        {
            return fault(format_args!("it cannot move '{name}', which ends a block or holds the place or the root"));
        }
        self.check_operands(&name, inputs, &[])?;
        self.symbols.forget(op);
        op.detach();
        place.0.insert(op, before);
        self.symbols.add(&[op]);
        (self.edit.structure().has_moved, self.sharing.is_spoiled) = (true, true);
        self.edit.impure += 1;
        let is_blind = |value: Value| {
            value.users().any(|user| user.block().is_some_and(|block| !self.can_see(value, (block, Some(user)))))
        };
        if op.results().any(is_blind) {
            fault(format_args!("it moves '{name}' out of sight of its users"))
        } else {
            Ok(())
        }
    }

    /// The block and the op that will define a value.
    pub(super) fn future_place(&self, value: Value) -> Option<Place> {
        let structure = &self.edit.structure;
        if !self.edit.has_structure {
            return Some((value.block()?, value.definition()));
        }
        let value = if structure.is_inside_root { value } else { mapped(value, &structure.renamed) };
        let home = self.successor_of(value).block()?;
        match structure.pending.iter().find(|pending| matches!(pending.block, Some((own, _)) if own == home)) {
            Some(pending) => Some((pending.anchor.block()?, Some(pending.anchor))),
            None => Some((home, value.definition())),
        }
    }

    /// Makes the promised copies if the rule is about to see one.
    #[inline]
    pub(super) fn expose(&mut self, is_seen: impl Fn(&Pending) -> bool) -> Done {
        if self.edit.structure.pending.iter().any(is_seen) { self.copy_pending() } else { Ok(()) }
    }

    pub(super) fn copy_pending(&mut self) -> Done {
        let mut all = std::mem::take(&mut self.edit.structure.pending);
        all.reverse();
        while let Some(Pending { anchor, block }) = all.pop() {
            self.edit.structure.has_copied = true;
            let (Some((block, arguments)), Some(target)) = (block, anchor.block()) else {
                anchor.copy_regions_from(self.root);
                self.add_copied_content(anchor)?;
                continue;
            };
            let mut mapping = Mapping::from_iter(block.arguments().zip(arguments));
            self.copy_ops(block, &mut mapping, (target, Some(anchor)))?;
            let structure = &mut self.edit.structure;
            let pairs = Vec::from_iter(mapping.into_iter().map(|(old, new)| (old, mapped(new, &structure.renamed))));
            structure.renamed.extend(pairs);
            self.remove_marker(anchor);
        }
        Ok(())
    }

    fn remove_marker(&mut self, marker: Op) {
        self.spots().filter(|spot| spot.place.1 == Some(marker)).for_each(|spot| spot.place.1 = marker.next());
        // SAFETY: no rule has seen it, and no place is before it any more.
        #[allow(unsafe_code)]
        unsafe {
            marker.free_plain(&mut self.pool);
        }
    }

    /// Keeps the promises, now that it is known whether the root goes.
    pub(super) fn settle_pending(&mut self, is_replaced: bool) -> Done {
        if !is_replaced {
            self.copy_pending()?;
        }
        let (root, mut renamed) = (self.root, std::mem::take(&mut self.edit.structure.renamed));
        let is_outside = |op: &&Op| !(renamed.is_empty() || self.edit.structure.is_inside_root && op.is_within(root));
        for op in self.edit.created.iter().filter(is_outside) {
            op.operands()
                .enumerate()
                .for_each(|(position, value)| _ = renamed.get(&value).inspect(|&&copy| op.set_operand(position, copy)));
        }
        let mut pending = std::mem::take(&mut self.edit.structure.pending);
        for Pending { anchor, block } in pending.drain(..) {
            self.edit.structure.has_moved = true;
            let (Some((block, arguments)), Some(target)) = (block, anchor.block()) else {
                anchor.take_regions_from(root);
                self.edit
                    .structure
                    .unfinished
                    .extend(self.setup.is(meliorate_tables::Driver::Conversion).then_some(anchor));
                continue;
            };
            for (old, new) in block.arguments().zip(arguments) {
                old.replace_with(mapped(new, &renamed));
                renamed.insert(old, mapped(new, &renamed));
            }
            block.move_ops(self.terminator(block), (target, Some(anchor)));
            self.remove_marker(anchor);
        }
        self.edit.values.iter_mut().for_each(|value| *value = mapped(*value, &renamed));
        renamed.clear();
        (self.edit.structure.pending, self.edit.structure.renamed) = (pending, renamed);
        Ok(())
    }
}
