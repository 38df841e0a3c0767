//! Writing down what a local rule does, as a recipe.
//!
//! A value is known by its address, so a recording is given up where one value comes from two sources.

use super::Cx;
use super::recipes::{Recipe, Slot, Slots, Step};
use crate::mlir::{Op, Stamp, Type, Value};
use crate::program::Treatment;
use crate::value::keys::Key;
use crate::value::{Handle, Val};

pub struct Recording {
    key: Key,
    values: Vec<Value>,
    blocks: Vec<Handle>,
    /// The values at the borders of the root's regions. The key says which of these and of the operands are the same.
    inner: Vec<Value>,
    steps: Vec<Step>,
    /// How many of the rewrite's ops have a step.
    built: usize,
}

/// What a rule has done besides building an op.
pub(super) enum Deed<'v> {
    Converted(Value, Value),
    Cast(Value, Value),
    NewBlock(Handle),
    Split(Handle),
    Argument(Handle, Value),
    Resume(Handle),
    /// A block, its arguments, and what it gave.
    Inline(Handle, &'v [Value], &'v [Value]),
}

fn slot_of<T: PartialEq>(all: &[T], wanted: T) -> Option<Slot> {
    all.iter().position(|own| *own == wanted).map(|slot| slot as Slot)
}

/// Gives a slot to something that none holds.
fn add<T: Copy + PartialEq>(all: &mut Vec<T>, new: T) -> Option<Slot> {
    let slot = Slot::try_from(all.len()).ok().filter(|_| !all.contains(&new))?;
    all.push(new);
    Some(slot)
}

impl Recording {
    /// `inputs` are those of the root, if it has regions.
    pub fn of(root: Op, key: Key, inputs: &[Value]) -> Option<Recording> {
        let inner = if root.region_count() > 0 { inputs[root.operand_count()..].to_vec() } else { Vec::new() };
        let (values, steps) = (Vec::with_capacity(32), Vec::with_capacity(8));
        let mut own = Recording { key, values, blocks: Vec::new(), inner, steps, built: 0 };
        root.successors().try_for_each(|block| add(&mut own.blocks, Handle(block)).map(drop))?;
        if root.region_count() > 0 {
            own.values.extend(root.operands());
        } else {
            root.operands().try_for_each(|value| add(&mut own.values, value).map(drop))?;
        }
        Some(own)
    }

    fn slots(&self, values: impl Iterator<Item = Value>) -> Option<Slots> {
        values.map(|value| slot_of(&self.values, value)).collect()
    }

    fn add_value(&mut self, value: Value) -> Option<Slot> {
        add(&mut self.values, value).filter(|_| !self.inner.contains(&value))
    }

    fn add_ops(&mut self, cx: &mut Cx) -> Option<()> {
        while let Some(&op) = cx.rewriter.edit.created.get(self.built) {
            // SAFETY: ODS says that its properties are plain.
            #[allow(unsafe_code)]
            let stamp = cx.selector.treatment(op).is_plain.then(|| unsafe { Stamp::of(op) })??;
            let successors = op.successors().map(|block| slot_of(&self.blocks, cx.rewriter.handles.of(block)));
            let (operands, successors) = (self.slots(op.operands())?, successors.collect::<Option<_>>()?);
            self.steps.push(Step::Build(stamp, operands, successors, self.values.len() as Slot));
            op.results().try_for_each(|result| self.add_value(result).map(drop))?;
            self.built += 1;
        }
        Some(())
    }

    fn add_deed(&mut self, deed: Deed, root: Op) -> Option<()> {
        // Only the root's successors are in slots and were not made by the rule.
        let made =
            |block: Handle| slot_of(&self.blocks, block).filter(|&slot| usize::from(slot) >= root.successor_count());
        let step = match deed {
            Deed::Converted(old, new) => {
                let (old, ty) = (slot_of(&self.values, old)?, new.ty());
                let explains = |step: &Step| match *step {
                    Step::Convert(source, _, target) => (source, self.values[usize::from(target)]) == (old, new),
                    Step::Cast(source, _, target) => (target, self.values[usize::from(source)]) == (old, new),
                    _ => false,
                };
                if self.steps.iter().any(explains) {
                    return Some(());
                }
                Step::Convert(old, ty, self.add_value(new)?)
            }
            Deed::Cast(value, cast) => Step::Cast(slot_of(&self.values, value)?, cast.ty(), self.add_value(cast)?),
            Deed::NewBlock(block) => Step::NewBlock(add(&mut self.blocks, block)?),
            Deed::Split(block) => Step::Split(add(&mut self.blocks, block)?),
            Deed::Argument(block, argument) => Step::Argument(made(block)?, argument.ty(), self.add_value(argument)?),
            Deed::Resume(block) => Step::Resume(made(block)?),
            Deed::Inline(block, arguments, results) => {
                let region = root.regions().position(|region| region.first() == Some(block.0))?;
                let (arguments, first) = (self.slots(arguments.iter().copied())?, self.values.len() as Slot);
                self.values.extend(results);
                Slot::try_from(self.values.len()).ok()?;
                Step::Inline(region, arguments, first)
            }
        };
        self.steps.push(step);
        Some(())
    }
}

/// Whether a step reads the value in a slot.
fn reads(step: &Step, slot: Slot) -> bool {
    match step {
        Step::Build(_, slots, ..) | Step::Inline(_, slots, _) => slots.contains(&slot),
        Step::Convert(source, ..) | Step::Cast(source, ..) => *source == slot,
        Step::NewBlock(_) | Step::Split(_) | Step::Argument(..) | Step::Resume(_) => false,
    }
}

impl<'a> Cx<'a> {
    #[inline(always)]
    pub(super) fn record<'v>(&mut self, deed: impl FnOnce() -> Deed<'v>) {
        if self.recipes.recording.is_some() {
            self.add_deed(deed());
        }
    }

    #[cold]
    fn add_deed(&mut self, deed: Deed) {
        let Some(mut recording) = self.recipes.recording.take() else { return };
        let is_added = recording.add_ops(self).and_then(|()| recording.add_deed(deed, self.rewriter.root));
        self.recipes.recording = is_added.map(|()| recording);
    }

    /// For a rule that does, or looks at, what no recipe can hold.
    #[inline]
    pub(super) fn give_up_recording(&mut self) {
        self.recipes.recording = None;
    }

    /// Ends the recording, if there is one, with the outcome of the rule that has matched.
    #[inline(always)]
    pub(crate) fn draft_recipe(
        &mut self,
        outcome: Option<Val>,
        treatment: Treatment<'a>,
    ) -> Option<Box<(Key, Recipe)>> {
        let recording = self.recipes.recording.take()?;
        self.draft(*recording, outcome?, treatment).map(Box::new)
    }

    #[cold]
    fn draft(&mut self, mut recording: Recording, outcome: Val, treatment: Treatment<'a>) -> Option<(Key, Recipe)> {
        let (root, edit, shares) =
            (self.rewriter.root, &self.rewriter.edit, self.setup.tables.rules[self.rule].locality.shares);
        if matches!(outcome, Val::Keep)
            || !self.setup.replayable(self.setup.rules(treatment), root).any(|rule| rule == self.rule)
            || shares && self.rewriter.sharing.involves_others()
            || edit.has_unsettled
            || !self.rewriter.has_only_promised()
            || !edit.namesakes.is_empty()
        {
            return None;
        }
        recording.add_ops(self)?;
        let mut values = Vec::new();
        outcome.for_each_value(|value| values.push(value));
        let slots = recording.slots(values.into_iter()).filter(|slots| slots.len() == root.result_count())?;
        let results: Box<[(Slot, Type)]> = slots.iter().copied().zip(root.results().map(Value::ty)).collect();
        let mut steps = recording.steps;
        for position in (0..steps.len()).rev() {
            if let Step::Cast(.., target) = steps[position]
                && !(slots.contains(&target) || steps.iter().any(|step| reads(step, target)))
            {
                steps.remove(position);
            }
        }
        let is_plain = steps.iter().all(|step| matches!(step, Step::Build(..) | Step::Convert(..) | Step::Cast(..)));
        Some((recording.key, Recipe { rule: self.rule, steps: steps.into(), results, is_plain, shares }))
    }

    /// Keeps the recipe of a rewrite that has passed its checks.
    #[cold]
    pub(crate) fn learn(&mut self, (key, recipe): (Key, Recipe)) {
        if self.shares.iter().all(|&share| share == 1) {
            self.recipes.add(key, recipe);
        }
    }
}
