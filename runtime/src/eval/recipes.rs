//! What a local rule did for one op, replayed for all that have its name, attributes and types.
//!
//! An op that a rule is about to build may have a recipe too. Then that is followed at once, and the op is never made.

use meliorate_tables::{OpId, RuleId};

use super::Cx;
use super::recording::Recording;
use crate::convert::Values;
use crate::mlir::{Op, Stamp, Type, Value};
use crate::program::Treatment;
use crate::rewrite::Rewriter;
use crate::value::keys::{Key, Keyed};
use crate::value::{Done, Handle, Val};

/// Past this many words of keys, the recipes are dropped.
const KEPT_WORDS: usize = 1 << 14;
/// The root of a recipe has at most this many inputs.
const MOST_INPUTS: usize = 32;

/// Where a recipe keeps a value, or a block. The first hold the root's operands, and its successors.
pub type Slot = u8;

pub type Slots = smallvec::SmallVec<[Slot; 8]>;

pub enum Step {
    /// The slots of its operands and of its successors, and that of its first result.
    Build(Stamp, Slots, Slots, Slot),
    Convert(Slot, Type, Slot),
    Cast(Slot, Type, Slot),
    NewBlock(Slot),
    Split(Slot),
    /// For a block.
    Argument(Slot, Type, Slot),
    Resume(Slot),
    /// A region of the root, the slots of its arguments, and that of the first value that it gives.
    Inline(usize, Slots, Slot),
}

pub struct Recipe {
    pub rule: RuleId,
    pub steps: Box<[Step]>,
    /// The slot and the old type of each result.
    pub results: Box<[(Slot, Type)]>,
    /// Whether it only builds ops before its root.
    pub is_plain: bool,
    /// Whether its rule would use values again that others have built.
    pub shares: bool,
}

#[derive(Clone, Copy)]
enum Entry {
    /// How many such ops have come.
    Seen(u32),
    Learned(u32),
}

pub struct Recipes {
    /// Whether the driver, the settings and the observer allow them.
    pub is_on: bool,
    all: Vec<Recipe>,
    known: Keyed<Entry>,
    values: Box<[Option<Value>; 256]>,
    blocks: Box<[Option<Handle>; 256]>,
    /// What a rule can hold of the last op with regions: its operands, and what its regions take and give.
    inputs: Vec<Value>,
    pub recording: Option<Box<Recording>>,
}

/// What has become of an op.
pub enum Replay {
    /// It has no recipe.
    Nothing,
    Replaced,
    /// The outcome of a rewrite that is still to be finished.
    Built(Val),
}

impl Recipes {
    pub fn new(is_on: bool) -> Recipes {
        let (values, blocks) = (Box::new([None; 256]), Box::new([None; 256]));
        Recipes { is_on, all: Vec::new(), known: Keyed::default(), values, blocks, inputs: Vec::new(), recording: None }
    }

    /// It is the same for two plain ops only if their names, attributes, properties and types are.
    #[inline(always)]
    pub(super) fn key(&mut self, op: Op, id: OpId) -> Key {
        let known = &mut self.known;
        let mut key = known.attributes(op, id.0);
        key = op.operands().fold(key, |key, value| known.word(key, value.ty().identity()));
        key = known.length(key, op.successor_count());
        op.results().fold(key, |key, value| known.word(key, value.ty().identity()))
    }

    /// Adds the types at the borders of an op's regions, and which of its inputs are the same.
    #[inline(never)]
    fn with_regions(&mut self, mut key: Key, op: Op, rewriter: &Rewriter) -> Option<Key> {
        self.inputs.clear();
        self.inputs.extend(op.operands());
        for region in op.regions() {
            let Some(block) = region.first() else {
                key = self.known.length(key, 0);
                continue;
            };
            let end = rewriter.terminator(block).filter(|_| block.next().is_none())?;
            if self.inputs.len() + block.argument_count() + end.operand_count() > MOST_INPUTS {
                return None;
            }
            self.inputs.extend(block.arguments());
            self.inputs.extend(end.operands());
            key = self.known.length(key, 1 + (block.argument_count() << 8 | end.operand_count()));
        }
        for (position, &value) in self.inputs.iter().enumerate() {
            key = match self.inputs[..position].iter().position(|&earlier| earlier == value) {
                Some(earlier) => self.known.word(key, earlier as u64),
                None => self.known.word(key, value.ty().identity()),
            };
        }
        Some(key)
    }

    #[inline(always)]
    fn value(&self, slot: Slot) -> Value {
        self.values[usize::from(slot)].expect("an earlier step has filled it")
    }

    #[inline(always)]
    fn block(&self, slot: Slot) -> Handle {
        self.blocks[usize::from(slot)].expect("an earlier step has filled it")
    }

    #[inline(always)]
    fn put(&mut self, first: Slot, values: impl Iterator<Item = Value>) {
        for (offset, value) in values.enumerate() {
            self.values[usize::from(first.wrapping_add(offset as Slot))] = Some(value);
        }
    }

    pub(super) fn add(&mut self, key: Key, recipe: Recipe) {
        *self.known.at(key) = Some(Entry::Learned(self.all.len() as u32));
        self.all.push(recipe);
    }
}

impl<'a> Cx<'a> {
    /// Prototypes refer to them, so those go too.
    pub(super) fn forget_recipes(&mut self) {
        self.recipes.all.clear();
        self.recipes.known.clear();
        self.recipes.recording = None;
        self.rewriter.forget_prototypes();
    }

    /// Follows an op's recipe. If it has none and is not the first of its kind, what its rule does is recorded.
    #[inline(always)]
    pub(crate) fn replay_on(&mut self, op: Op, treatment: Treatment) -> Done<Replay> {
        let is_sharing = self.rewriter.sharing.involves_others();
        let may_replay = self.recipes.is_on && treatment.has_local_rule && !(treatment.shares && is_sharing);
        let Some(id) = treatment.id().filter(|_| may_replay && op.operand_count() <= MOST_INPUTS) else {
            return Ok(Replay::Nothing);
        };
        if self.recipes.known.words() > KEPT_WORDS {
            self.forget_recipes();
        }
        let mut key = self.recipes.key(op, id);
        if treatment.may_share && self.rewriter.sharing.is_active() && !is_sharing {
            // A rule also shares with itself.
            key = self.recipes.known.word(key, 1);
        }
        if op.region_count() > 0 {
            let Some(whole) = self.recipes.with_regions(key, op, &self.rewriter) else {
                return Ok(Replay::Nothing);
            };
            key = whole;
        }
        let recipe = match self.recipes.known.at(key).get_or_insert(Entry::Seen(0)) {
            Entry::Learned(recipe) => *recipe as usize,
            Entry::Seen(count) => {
                *count = count.saturating_add(1);
                // What cannot be learned is tried ever less often.
                if *count > 1 && (*count < 8 || count.is_power_of_two()) {
                    self.recipes.recording = Recording::of(op, key, &self.recipes.inputs).map(Box::new);
                }
                return Ok(Replay::Nothing);
            }
        };
        let Recipe { rule, is_plain, shares, .. } = self.recipes.all[recipe];
        // An op that uses its own result is left to the checks of the long way.
        if shares && is_sharing || op.operands().any(|operand| operand.definition() == Some(op)) {
            return Ok(Replay::Nothing);
        }
        for (slot, block) in op.successors().enumerate() {
            if !self.is_converted(block)? {
                return Ok(Replay::Nothing);
            }
            self.recipes.blocks[slot] = Some(Handle(block));
        }
        (self.rule, self.has_matched) = (rule, true);
        self.rewriter.start();
        self.recipes.put(0, op.operands());
        self.follow(recipe)?;
        let Cx { recipes, converter, rewriter, store, .. } = self;
        let results = recipes.all[recipe].results.iter().map(|&(slot, _)| recipes.value(slot));
        if !is_plain || op.region_count() > 0 {
            return Ok(Replay::Built(Val::List(store.list(results)?.0)));
        }
        for (result, value) in op.results().zip(results) {
            match value {
                _ if result.newest_use().is_none() => {}
                value if value.ty() == result.ty() => result.replace_with(value),
                value => converter.replace(rewriter, result, value),
            }
        }
        rewriter.replace_root([].into_iter(), true, |op| converter.forget(op));
        Ok(Replay::Replaced)
    }

    /// The recipe for the op that was prepared last, with its slots filled, if it has one and the rule cannot tell.
    #[inline(always)]
    pub(super) fn fusable(&mut self, key: Key, id: OpId) -> Done<Option<usize>> {
        let Some(Entry::Learned(recipe)) = *self.recipes.known.at(key) else { return Ok(None) };
        if !self.recipes.all[recipe as usize].is_plain
            || self.setup.names[id.0] == self.rewriter.root.name()
            || !self.setup.tables.rules[self.rule].locality.may_fuse
            || !self.rewriter.is_near()
        {
            return Ok(None);
        }
        for slot in 0..self.rewriter.prepared().1.len() {
            let block = self.rewriter.prepared().1[slot];
            if !self.is_converted(block)? {
                return Ok(None);
            }
            self.recipes.blocks[slot] = Some(self.rewriter.handles.of(block));
        }
        self.recipes.put(0, self.rewriter.prepared().0.iter().copied());
        Ok(Some(recipe as usize))
    }

    /// Follows a recipe in place of building an op, and says how many results there are.
    #[inline(always)]
    pub(super) fn fuse(&mut self, recipe: usize) -> Done<usize> {
        self.follow(recipe).map(|()| self.recipes.all[recipe].results.len())
    }

    /// One of those results, under the type that the op would have given it.
    #[inline(always)]
    pub(super) fn fused_result(&mut self, recipe: usize, position: usize) -> Value {
        let (slot, ty) = self.recipes.all[recipe].results[position];
        let value = self.recipes.value(slot);
        if value.ty() == ty { value } else { self.cast_here(value, ty) }
    }

    fn follow(&mut self, recipe: usize) -> Done {
        let steps = std::mem::take(&mut self.recipes.all[recipe].steps);
        let outcome =
            self.store.spend(8 * steps.len()).and_then(|()| steps.iter().try_for_each(|step| self.take(step)));
        self.recipes.all[recipe].steps = steps;
        outcome
    }

    #[inline(always)]
    fn take(&mut self, step: &Step) -> Done {
        let recipes = &mut self.recipes;
        match *step {
            Step::Build(ref stamp, ref operands, ref successors, first) => {
                let (operands, successors) = (&operands[..], &successors[..]);
                let op =
                    self.rewriter.stamp(stamp, |n| recipes.value(operands[n]), |n| recipes.block(successors[n]))?;
                recipes.put(first, op.results());
            }
            Step::Convert(source, ty, target) => {
                let value = self.converted_to(self.recipes.value(source), ty)?;
                self.recipes.put(target, [value].into_iter());
            }
            _ => self.take_structural(step)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn take_structural(&mut self, step: &Step) -> Done {
        let Cx { recipes, rewriter, store, .. } = self;
        match *step {
            Step::Build(..) | Step::Convert(..) => unreachable!(),
            Step::Cast(source, ty, target) => {
                let value = self.cast_here(self.recipes.value(source), ty);
                self.recipes.put(target, [value].into_iter());
            }
            Step::NewBlock(target) | Step::Split(target) => {
                let block = if let Step::Split(_) = step { rewriter.split_block()? } else { rewriter.new_block()? };
                recipes.blocks[usize::from(target)] = Some(rewriter.handles.of(block));
            }
            Step::Argument(block, ty, target) => {
                let argument = rewriter.add_argument(recipes.block(block), ty);
                recipes.put(target, [argument].into_iter());
            }
            Step::Resume(block) => rewriter.resume(rewriter.handles.block(recipes.block(block)))?,
            Step::Inline(region, ref arguments, first) => {
                let block = rewriter.root.region(region).and_then(|region| region.first()).expect("the key says so");
                let arguments = Values::from_iter(arguments.iter().map(|&slot| recipes.value(slot)));
                recipes.put(first, rewriter.inline(block, &arguments, &[], store)?.iter().copied());
            }
        }
        Ok(())
    }
}
