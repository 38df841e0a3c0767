//! The recipes of rules, each for all ops that have one name, and the same attributes and types.
//!
//! An op that a rule is about to build may have a recipe too. Then that is followed at once, and the op is never made.

use meliorate_tables::{Gives, OpId};

use super::book::Advice;
use super::recording::Subject;
use super::{MOST_INPUTS, Recipe, Recipes, input_word};
use crate::convert::Values;
use crate::eval::Cx;
use crate::mlir::{Op, Value};
use crate::program::Treatment;
use crate::rewrite::{RecipeKey, Rewriter};
use crate::value::keys::Key;
use crate::value::{Done, Handle, Val, fault};

impl Recipes {
    /// It is the same for two plain ops only if their names, attributes, properties and types are.
    #[inline(always)]
    fn key(&mut self, op: Op, id: OpId) -> Key {
        let keys = &mut self.of_rules.keys;
        let start = keys.start(id.0);
        let mut key = keys.attributes(start, op);
        for value in op.operands() {
            key = keys.word(key, value.ty().identity());
        }
        key = keys.length(key, op.successor_count());
        for value in op.results() {
            key = keys.word(key, value.ty().identity());
        }
        key
    }

    /// Adds the types at the borders of an op's regions, and which of its inputs are the same.
    #[inline(never)]
    fn with_regions(&mut self, mut key: Key, op: Op, rewriter: &Rewriter) -> Option<Key> {
        let (keys, inputs) = (&mut self.of_rules.keys, &mut self.inputs);
        inputs.clear();
        inputs.extend(op.operands());
        for region in op.regions() {
            let Some(block) = region.first() else {
                key = keys.length(key, 0);
                continue;
            };
            let end = rewriter.terminator(block).filter(|_| block.next().is_none())?;
            if inputs.len() + block.argument_count() + end.operand_count() > MOST_INPUTS {
                return None;
            }
            inputs.extend(block.arguments());
            inputs.extend(end.operands());
            key = keys.length(key, 1 + (block.argument_count() << 8 | end.operand_count()));
        }
        Some((0..inputs.len()).fold(key, |key, own| keys.word(key, input_word(&inputs[..own], inputs[own]))))
    }
}

impl<'a> Cx<'a> {
    /// Replaces an op by its recipe. If it has none this is false, and what its rule then does may be recorded.
    #[inline(always)]
    pub(crate) fn replay_on(&mut self, op: Op, treatment: Treatment) -> Done<bool> {
        let is_sharing = self.rewriter.sharing.involves_others();
        let may_replay = self.recipes.is_on && treatment.has_local_rule && !(treatment.shares && is_sharing);
        let Some(id) = treatment.id().filter(|_| may_replay && op.operand_count() <= MOST_INPUTS) else {
            return Ok(false);
        };
        if self.recipes.of_rules.is_full() {
            self.forget_recipes_of_rules();
        }
        let mut key = self.recipes.key(op, id);
        if treatment.may_share && self.rewriter.sharing.is_active() && !is_sharing {
            // A rule also shares with itself.
            key = self.recipes.of_rules.keys.word(key, 1);
        }
        if op.region_count() > 0 {
            let Some(whole) = self.recipes.with_regions(key, op, &self.rewriter) else { return Ok(false) };
            key = whole;
        }
        let recipe = match self.recipes.of_rules.advice(key, id.0) {
            Advice::Follow(recipe) => recipe,
            Advice::Record => {
                self.recipes.start_recording(key, Subject::Rule(op));
                return Ok(false);
            }
            Advice::Nothing => return Ok(false),
        };
        // An op that uses its own result, or whose block cannot be cut, is left to the checks of the long way.
        if recipe.shares && is_sharing
            || op.operands().any(|operand| operand.definition() == Some(op))
            || !recipe.is_plain && !self.rewriter.can_branch()
        {
            return Ok(false);
        }
        for (slot, block) in op.successors().enumerate() {
            if !self.is_converted(block)? {
                return Ok(false);
            }
            self.recipes.blocks[slot] = Some(Handle(block));
        }
        (self.rule, self.has_matched) = (recipe.rule, true);
        self.rewriter.start_unchecked();
        self.recipes.put(0, op.operands());
        self.follow(recipe.steps)?;
        let Cx { recipes, converter, rewriter, .. } = self;
        for (result, &(slot, _)) in op.results().zip(recipe.results.items()) {
            match recipes.value(slot) {
                _ if result.newest_use().is_none() => {}
                value if value.ty() == result.ty() => result.replace_with(value),
                value => converter.replace(rewriter, result, value),
            }
        }
        rewriter.edit.values.clear();
        rewriter.lay_ghosts(|ghost| _ = converter.stand_ins.remove(&ghost));
        rewriter.symbols.add(&rewriter.edit.created);
        rewriter.replace_root([].into_iter(), true, |op| converter.forget(op));
        Ok(true)
    }

    /// For all ops like one that a rule has built.
    #[inline(never)]
    pub(in crate::eval) fn recipe_key(&mut self, op: Op) -> RecipeKey {
        let treatment = self.selector.treatment(op);
        let id = treatment.id().filter(|_| self.recipes.is_on && treatment.has_local_rule && op.region_count() == 0);
        id.map_or(RecipeKey::Never, |id| RecipeKey::At(self.recipes.key(op, id)))
    }

    /// Whether the rule could not tell that an op which it builds here was replaced at once.
    #[inline(always)]
    pub(super) fn may_fuse(&self) -> bool {
        self.setup.tables.rules[self.rule].locality.may_fuse && self.rewriter.is_near()
    }

    /// Follows the recipe for the op that was prepared last, if it may, and gives what building the op would.
    #[inline(never)]
    pub(in crate::eval) fn fuse(&mut self, key: Key, id: OpId, gives: Gives) -> Done<Option<Val>> {
        if !self.may_fuse() || self.setup.names[id.0] == self.rewriter.root.name() {
            return Ok(None);
        }
        let Some(recipe) = self.recipes.of_rules.recipe(key, id.0).filter(|own| own.is_plain) else { return Ok(None) };
        for slot in 0..self.rewriter.prepared().1.len() {
            let block = self.rewriter.prepared().1[slot];
            if !self.is_converted(block)? {
                return Ok(None);
            }
            self.recipes.blocks[slot] = Some(self.rewriter.handles.of(block));
        }
        self.recipes.put(0, self.rewriter.prepared().0.iter().copied());
        self.follow(recipe.steps)?;
        // Each result has the type that the op would have given it.
        let mut results = recipe.results.items().iter().map(|&(slot, ty)| match self.recipes.value(slot) {
            value if value.ty() == ty => value,
            value => self.cast_here(value, ty),
        });
        Ok(Some(match (gives, results.len()) {
            (Gives::OneValue, 1) => results.next().map_or(Val::None, Val::Value),
            (Gives::OneValue | Gives::TheOp, _) => {
                return fault("it takes one result of an op that has another number");
            }
            (Gives::AllValues, _) => {
                let results = Values::from_iter(results);
                Val::List(self.store.list(results)?.0)
            }
            (Gives::Nothing, _) => Val::None,
        }))
    }

    /// Ends the recording, if there is one, with the outcome of the rule that has matched.
    #[inline(always)]
    pub(crate) fn draft_recipe(&mut self, outcome: Option<Val>, treatment: Treatment<'a>) -> Option<(Key, Recipe)> {
        self.recipes.recording.stop()?;
        self.draft_for_rule(outcome?, treatment)
    }

    #[cold]
    fn draft_for_rule(&mut self, outcome: Val, treatment: Treatment<'a>) -> Option<(Key, Recipe)> {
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
        let mut values = Values::new();
        outcome.for_each_value(|value| values.push(value));
        let types = (values.len() == root.result_count()).then(|| root.results().map(Value::ty))?;
        let (key, recipe) = self.draft(Subject::Rule(root), values.into_iter().zip(types))?;
        Some((key, Recipe { shares, ..recipe }))
    }

    /// Keeps the recipe of a rewrite that has passed its checks.
    #[cold]
    pub(crate) fn learn(&mut self, (key, recipe): (Key, Recipe)) {
        if self.shares.iter().all(|&share| share == 1) {
            self.recipes.of_rules.add(key, recipe);
        }
    }
}
