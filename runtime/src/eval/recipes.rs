//! What local rules have built for one op, replayed for all that have its name, attributes and types.
//!
//! An op that a rule is about to build may have a recipe too. Then that is followed at once, and the op is never made.

use smallvec::SmallVec;

use super::Cx;
use crate::convert::{Conversion, Values};
use crate::mlir::{Block, Op, Stamp, Type, Value};
use crate::program::Treatment;
use crate::rewrite::push_recipe_key;
use crate::value::Done;
use crate::value::keys::{self, Keyed};

/// Each op with the slots of its operands, and each result's slot with its type.
type Steps = (Vec<(Stamp, Vec<usize>)>, Vec<(usize, Type)>);

/// Past this many words of keys, the recipes are dropped.
const KEPT_WORDS: usize = 1 << 13;
/// A recipe has at most this many operands, and as many ops.
const MOST_PARTS: usize = 64;

#[derive(Default)]
pub struct Recipes {
    /// Whether the driver, the settings and the observer allow them.
    pub is_on: bool,
    all: Vec<Recipe>,
    known: Keyed<usize>,
    key: Vec<u64>,
    /// The hashes of some keys that have come once, each in the slot that it leads to.
    seen: Vec<u64>,
    /// The values so far: the operands, those that are converted, and the results of each op.
    slots: Vec<Value>,
}

struct Recipe {
    /// Some operands, with their new types.
    conversions: Vec<(usize, Type)>,
    /// Each op, with the slots of its operands and then the positions of its successors.
    ops: Vec<(Stamp, Vec<usize>)>,
    /// The slot and the old type of each result.
    results: Vec<(usize, Type)>,
    /// Whether its rule would use values again that others have built.
    shares: bool,
}

impl Recipes {
    #[inline]
    fn find(&mut self, op: Op) -> Option<usize> {
        self.key.clear();
        push_recipe_key(op, &mut self.key);
        self.known.get(&self.key).copied()
    }

    /// Whether an op has no recipe, and is the second of its kind. Many kinds come only once.
    fn is_wanted(&mut self, op: Op) -> bool {
        const SEEN: usize = 1024;
        self.seen.resize(SEEN, 0);
        let (is_known, hash) = (self.find(op).is_some(), keys::hash(&self.key));
        !is_known && std::mem::replace(&mut self.seen[hash as usize % SEEN], hash) == hash
    }
}

impl<'a> Cx<'a> {
    /// Prototypes refer to them, so those go too.
    pub(super) fn forget_recipes(&mut self) {
        self.recipes.all.clear();
        self.recipes.known.clear();
        self.rewriter.forget_prototypes();
    }

    /// Replaces an op by its recipe, if it has one.
    #[inline]
    pub(crate) fn replay_on(&mut self, op: Op, treatment: Treatment) -> Done<bool> {
        let found = (self.recipes.is_on && treatment.has_local_rule && op.is_flat()).then(|| self.recipes.find(op));
        let Some(recipe) =
            found.flatten().filter(|&own| !(self.recipes.all[own].shares && self.rewriter.sharing.is_on))
        else {
            return Ok(false);
        };
        let successors = SmallVec::<[Block; 2]>::from_iter(op.successors());
        // An op that uses its own result is left to the checks of the long way.
        if op.operands().any(|operand| operand.definition() == Some(op)) || !self.are_converted(&successors)? {
            return Ok(false);
        }
        self.rewriter.start();
        self.recipes.slots.clear();
        self.recipes.slots.extend(op.operands());
        self.follow(recipe, &successors)?;
        let Cx { recipes, converter, rewriter, .. } = self;
        for (result, &(slot, _)) in op.results().zip(&recipes.all[recipe].results) {
            match recipes.slots[slot] {
                _ if result.newest_use().is_none() => {}
                value if value.ty() == result.ty() => result.replace_with(value),
                value => result.replace_with(converter.cast_back(rewriter, &[value], result, rewriter.place())),
            }
        }
        rewriter.replace_root([].into_iter(), true, |op| converter.forget(op));
        Ok(true)
    }

    /// What replaces the op that was prepared last, if it has a recipe and the rule cannot tell.
    #[inline]
    pub(super) fn fused(&mut self, prototype: usize, is_namesake: bool) -> Done<Option<Values>> {
        if !self.recipes.is_on
            || is_namesake
            || !self.setup.tables.rules[self.rule].locality.may_fuse
            || !self.rewriter.is_near()
        {
            return Ok(None);
        }
        let own = self.rewriter.prototype(prototype);
        own.recipe = own.recipe.or_else(|| self.recipes.known.get(&own.recipe_key).copied());
        let Some(recipe) = own.recipe else { return Ok(None) };
        let (operands, successors) = self.rewriter.prepared();
        let successors = SmallVec::<[Block; 2]>::from_slice(successors);
        self.recipes.slots.clear();
        self.recipes.slots.extend_from_slice(operands);
        if !self.are_converted(&successors)? {
            return Ok(None);
        }
        self.follow(recipe, &successors)?;
        let (Cx { recipes, converter, rewriter, .. }, mut results) = (self, Values::new());
        for &(slot, ty) in &recipes.all[recipe].results {
            let (value, location, place) = (recipes.slots[slot], rewriter.edit.location, rewriter.place());
            match value.ty() == ty {
                true => results.push(value),
                false => results.extend(converter.cast(rewriter, &[value], &[ty], location, place).result(0)),
            }
        }
        Ok(Some(results))
    }

    #[inline]
    fn are_converted(&mut self, blocks: &[Block]) -> Done<bool> {
        blocks.iter().try_fold(true, |all, &block| Ok(all && self.is_converted(block)?))
    }

    /// Builds the ops of a recipe from the operands in the slots.
    #[inline]
    fn follow(&mut self, recipe: usize, successors: &[Block]) -> Done {
        let Recipes { all, slots, .. } = &mut self.recipes;
        for &(operand, ty) in &all[recipe].conversions {
            slots.push(self.converter.converted(&mut self.rewriter, slots[operand], ty)?);
        }
        for (stamp, sources) in &all[recipe].ops {
            let (operands, targets) = sources.split_at(stamp.operand_count());
            let (mut values, mut blocks) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[Block; 2]>::new());
            operands.iter().for_each(|&slot| values.push(slots[slot]));
            targets.iter().for_each(|&position| blocks.push(successors[position]));
            self.rewriter.stamp(stamp, &values, &blocks)?.results().for_each(|result| slots.push(result));
        }
        self.store.spend(8 * all[recipe].ops.len())
    }

    /// Learns from a rewrite that is built and checked, and is about to replace its root.
    #[inline]
    pub(crate) fn learn(&mut self, treatment: Treatment<'a>) -> Done {
        let may_learn = self.recipes.is_on && treatment.has_local_rule && self.rewriter.root.is_flat();
        let shares = self.setup.tables.rules[self.rule].locality.shares;
        if may_learn && !(shares && self.rewriter.sharing.is_on) {
            self.try_to_learn(treatment, shares)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn try_to_learn(&mut self, treatment: Treatment<'a>, shares: bool) -> Done {
        let (root, edit) = (self.rewriter.root, &self.rewriter.edit);
        if !self.setup.replayable(self.setup.rules(treatment)).any(|rule| rule == self.rule)
            || !edit.is_plain
            || edit.has_unsettled
            || !edit.namesakes.is_empty()
            || edit.created.len().max(root.operand_count()) > MOST_PARTS
            || edit.values.len() != root.result_count()
            || self.shares.iter().any(|&share| share != 1)
            || !self.recipes.is_wanted(root)
        {
            return Ok(());
        }
        let (mut slots, mut conversions) = (Vec::from_iter(root.operands()), Vec::new());
        for (position, operand) in root.operands().enumerate() {
            match self.conversion(operand.ty())? {
                Conversion::One(ty) if ty == operand.ty() => {}
                Conversion::One(ty) => {
                    slots.push(self.converter.converted(&mut self.rewriter, operand, ty)?);
                    conversions.push((position, ty));
                }
                _ => return Ok(()),
            }
        }
        if let Some((ops, results)) = self.steps(slots) {
            if self.recipes.known.words() > KEPT_WORDS {
                self.forget_recipes();
            }
            self.recipes.known.insert(&self.recipes.key, self.recipes.all.len());
            self.recipes.all.push(Recipe { conversions, ops, results, shares });
        }
        Ok(())
    }

    /// The ops and the results of the rewrite, if each value and block that they use has exactly one source.
    fn steps(&mut self, mut slots: Vec<Value>) -> Option<Steps> {
        fn only<T: PartialEq>(list: &[T], wanted: T) -> Option<usize> {
            let position = list.iter().position(|own| *own == wanted);
            position.filter(|_| position == list.iter().rposition(|own| *own == wanted))
        }
        let (root, edit) = (self.rewriter.root, &self.rewriter.edit);
        let (blocks, mut ops) = (Vec::from_iter(root.successors()), Vec::new());
        for &op in &edit.created {
            let sources =
                op.operands().map(|value| only(&slots, value)).chain(op.successors().map(|block| only(&blocks, block)));
            // SAFETY: ODS says that its properties are plain.
            #[allow(unsafe_code)]
            let stamp = self.selector.treatment(op).is_plain.then(|| unsafe { Stamp::of(op) });
            ops.push((stamp.flatten()?, sources.collect::<Option<_>>()?));
            slots.extend(op.results());
        }
        let results =
            edit.values.iter().zip(root.results()).map(|(&value, old)| Some((only(&slots, value)?, old.ty())));
        Some((ops, results.collect::<Option<_>>()?))
    }
}
