//! Writing down what a local rule or function does, as a recipe.
//!
//! A value is known by its address, so a recording is given up where one value comes from two sources.

use smallvec::SmallVec;

use super::{Recipe, Recipes, Slot, Step};
use crate::eval::Cx;
use crate::mlir::{Heap, Op, Run, Stamp, Type, Value};
use crate::value::Handle;
use crate::value::keys::Key;

#[derive(Clone, Copy)]
pub enum Subject {
    /// With its root.
    Rule(Op),
    /// With the number of ops that the rewrite had before.
    Function(usize),
}

#[derive(Default)]
pub struct Recording {
    subject: Option<Subject>,
    key: Key,
    values: Vec<Value>,
    blocks: Vec<Handle>,
    /// How many of those are the root's successors.
    successors: usize,
    /// The values at the borders of the root's regions. The key says which of these and of the operands are the same.
    inner: Vec<Value>,
    steps: Vec<Step>,
    /// How many of the rewrite's ops have a step, or came before.
    built: usize,
}

/// What a rule has done besides building an op.
pub enum Deed<'v> {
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

fn slots_of<T: PartialEq>(all: &[T], wanted: impl ExactSizeIterator<Item = T>, heap: &Heap) -> Option<Run<Slot>> {
    let mut is_whole = true;
    let slots = heap.run(
        wanted.map(|own| slot_of(all, own)).inspect(|own| is_whole &= own.is_some()).map(Option::unwrap_or_default),
    );
    is_whole.then_some(slots)
}

/// Gives a slot to something that none holds.
fn add<T: Copy + PartialEq>(all: &mut Vec<T>, new: T) -> Option<Slot> {
    let slot = Slot::try_from(all.len()).ok().filter(|_| !all.contains(&new))?;
    all.push(new);
    Some(slot)
}

impl Recipes {
    #[inline(never)]
    pub(super) fn start_recording(&mut self, key: Key, subject: Subject) {
        let own = &mut self.recording;
        (own.key, own.built, own.successors) = (key, 0, 0);
        own.values.clear();
        own.blocks.clear();
        own.inner.clear();
        own.steps.clear();
        own.subject = match subject {
            Subject::Rule(root) => own.add_root(root, &self.inputs).map(|()| subject),
            Subject::Function(built) => {
                own.values.extend(&self.inputs);
                own.built = built;
                Some(subject)
            }
        };
    }
}

impl Recording {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.subject.is_some()
    }

    #[inline(always)]
    pub fn stop(&mut self) -> Option<Subject> {
        self.subject.take()
    }

    /// `inputs` are those of the root, if it has regions.
    fn add_root(&mut self, root: Op, inputs: &[Value]) -> Option<()> {
        self.successors = root.successor_count();
        root.successors().try_for_each(|block| add(&mut self.blocks, Handle(block)).map(drop))?;
        if root.region_count() == 0 {
            return root.operands().try_for_each(|value| add(&mut self.values, value).map(drop));
        }
        self.values.extend(root.operands());
        self.inner.extend(&inputs[root.operand_count()..]);
        Some(())
    }

    fn add_value(&mut self, value: Value) -> Option<Slot> {
        add(&mut self.values, value).filter(|_| !self.inner.contains(&value))
    }

    fn add_deed(&mut self, deed: Deed, root: Op, heap: &Heap) -> Option<()> {
        // Only the root's successors are in slots and were not made by the rule.
        let made = |block: Handle| slot_of(&self.blocks, block).filter(|&slot| usize::from(slot) >= self.successors);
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
                let arguments = slots_of(&self.values, arguments.iter().copied(), heap)?;
                let first = self.values.len() as Slot;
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
        Step::Build(_, slots, ..) | Step::Inline(_, slots, _) => slots.items().contains(&slot),
        Step::Convert(source, ..) | Step::Cast(source, ..) => *source == slot,
        Step::NewBlock(_) | Step::Split(_) | Step::Argument(..) | Step::Resume(_) => false,
    }
}

impl Cx<'_> {
    #[inline(always)]
    pub(in crate::eval) fn record<'v>(&mut self, deed: impl FnOnce() -> Deed<'v>) {
        if let Some(subject) = self.recipes.recording.subject {
            self.add_deed(subject, deed());
        }
    }

    #[cold]
    fn add_deed(&mut self, subject: Subject, deed: Deed) {
        let root = self.rewriter.root;
        if self.caught_up(subject).and_then(|(recording, heap)| recording.add_deed(deed, root, heap)).is_none() {
            self.give_up_recording();
        }
    }

    /// The recording with a step for each op that was built, and the heap of its book.
    fn caught_up(&mut self, subject: Subject) -> Option<(&mut Recording, &Heap)> {
        let Cx { recipes: Recipes { recording: own, of_rules, of_functions, .. }, rewriter, selector, .. } = self;
        let heap = if let Subject::Rule(_) = subject { &of_rules.heap } else { &of_functions.heap };
        while let Some(&op) = rewriter.edit.created.get(own.built) {
            // SAFETY: ODS says that its properties are plain.
            #[allow(unsafe_code)]
            let stamp = selector.treatment(op).is_plain.then(|| unsafe { Stamp::of(op, heap) })??;
            let successors = slots_of(&own.blocks, op.successors().map(|block| rewriter.handles.of(block)), heap)?;
            let operands = slots_of(&own.values, op.operands(), heap)?;
            own.steps.push(Step::Build(stamp, operands, successors, own.values.len() as Slot));
            op.results().try_for_each(|result| own.add_value(result).map(drop))?;
            own.built += 1;
        }
        Some((own, heap))
    }

    /// For a rule that does, or looks at, what no recipe can hold.
    #[inline]
    pub(in crate::eval) fn give_up_recording(&mut self) {
        self.recipes.recording.stop();
    }

    /// The recipe of the recording that has just stopped, for results with their old types.
    pub(super) fn draft(
        &mut self,
        subject: Subject,
        results: impl Iterator<Item = (Value, Type)>,
    ) -> Option<(Key, Recipe)> {
        let rule = self.rule;
        let (Recording { key, values, steps, .. }, heap) = self.caught_up(subject)?;
        let results = results.map(|(value, ty)| Some((slot_of(values, value)?, ty)));
        let results = results.collect::<Option<SmallVec<[(Slot, Type); 4]>>>()?;
        for position in (0..steps.len()).rev() {
            if let Step::Cast(.., target) = steps[position]
                && !(results.iter().any(|own| own.0 == target) || steps.iter().any(|step| reads(step, target)))
            {
                steps.remove(position);
            }
        }
        let is_plain = steps.iter().all(|step| matches!(step, Step::Build(..) | Step::Convert(..) | Step::Cast(..)));
        let (steps, results) = (heap.run(steps.iter().copied()), heap.run(results.into_iter()));
        Some((*key, Recipe { steps, results, rule, is_plain, shares: false, is_impure: false }))
    }
}
