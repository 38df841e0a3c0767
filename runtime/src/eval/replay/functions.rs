//! The recipes of functions, each for all calls that differ only in which values of one type they are given.

use super::book::Advice;
use super::recording::Subject;
use super::{MOST_INPUTS, Recipe, Recipes, input_word};
use crate::eval::Cx;
use crate::mlir::Value;
use crate::value::keys::Key;
use crate::value::{Data, Done, Val};

/// How many items the lists among the arguments of a call may have.
const KEY_ITEMS: usize = 64;

/// What a call is to do.
enum Plan {
    /// It is done, with these values.
    Replayed(Val),
    Run,
    Record(Before),
}

/// What the rewrite had before a call.
struct Before {
    has_unsettled: bool,
    unverified: usize,
    impure: usize,
}

/// Runs the body of a function that gives one value or a list of them, or follows its recipe.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn replayed<R: Data>(
    function: usize,
    gives_list: bool,
    arguments: &[Val],
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
    let is_planned = cx.recipes.is_on && !cx.recipes.of_functions.passes_over(function);
    let before = match if is_planned { cx.plan_call(function, gives_list, arguments)? } else { Plan::Run } {
        Plan::Replayed(result) => return Ok(result.to()),
        Plan::Run => None,
        Plan::Record(before) => Some(before),
    };
    let outcome = body(cx);
    if let Some(before) = before {
        cx.learn_call(before, outcome.as_ref().ok().map(|result| result.pack(&cx.store.heap)));
    }
    outcome
}

impl Recipes {
    #[inline(always)]
    fn add_arguments(&mut self, mut key: Key, arguments: &[Val], room: &mut usize) -> Option<Key> {
        for &argument in arguments {
            let keys = &mut self.of_functions.keys;
            key = match argument {
                Val::Value(value) => {
                    let word = input_word(&self.inputs, value);
                    self.inputs.push(value);
                    keys.word(key, word)
                }
                Val::List(list) => self.add_list(key, list.items(), room)?,
                _ => keys.value(key, argument, room)?,
            };
        }
        Some(key)
    }

    #[inline(never)]
    fn add_list(&mut self, key: Key, items: &[Val], room: &mut usize) -> Option<Key> {
        *room = room.checked_sub(items.len())?;
        let key = self.of_functions.keys.length(key, items.len());
        self.add_arguments(key, items, room)
    }
}

impl Cx<'_> {
    #[inline(never)]
    fn plan_call(&mut self, function: usize, gives_list: bool, arguments: &[Val]) -> Done<Plan> {
        // What is fused depends on the root's name.
        let setting = if self.may_fuse() { self.rewriter.root.name().identity() } else { 0 };
        let Cx { recipes, rewriter, .. } = self;
        if recipes.of_functions.is_full() && !recipes.recording.is_on() {
            recipes.of_functions.clear();
        }
        let start = recipes.of_functions.keys.start(function);
        let key = recipes.of_functions.keys.word(start, setting);
        recipes.inputs.clear();
        let key = recipes.add_arguments(key, arguments, &mut { KEY_ITEMS });
        let Some(key) = key.filter(|_| recipes.inputs.len() <= MOST_INPUTS) else { return Ok(Plan::Run) };
        match recipes.of_functions.advice(key, function) {
            // The long way names the op that cannot use a value.
            Advice::Follow(recipe) if !rewriter.may_stray() || rewriter.first_unseen(&recipes.inputs).is_none() => {
                self.replay_call(recipe, gives_list).map(Plan::Replayed)
            }
            Advice::Record if !recipes.recording.is_on() => {
                let edit = &mut rewriter.edit;
                recipes.start_recording(key, Subject::Function(edit.created.len()));
                let has_unsettled = std::mem::take(&mut edit.has_unsettled);
                Ok(Plan::Record(Before { has_unsettled, unverified: edit.unverified(), impure: edit.impure }))
            }
            _ => Ok(Plan::Run),
        }
    }

    #[inline(always)]
    fn replay_call(&mut self, recipe: Recipe, gives_list: bool) -> Done<Val> {
        let Recipes { values, inputs, .. } = &mut self.recipes;
        values.iter_mut().zip(inputs).for_each(|(slot, input)| *slot = Some(*input));
        self.follow(recipe.steps)?;
        self.rewriter.edit.impure += usize::from(recipe.is_impure);
        let mut results = recipe.results.items().iter().map(|&(slot, _)| self.recipes.value(slot));
        Ok(if gives_list {
            Val::List(self.store.list(results)?.0)
        } else {
            results.next().map_or(Val::None, Val::Value)
        })
    }

    #[cold]
    fn learn_call(&mut self, before: Before, result: Option<Val>) -> Option<()> {
        let edit = &mut self.rewriter.edit;
        let (is_final, is_impure) =
            (!edit.has_unsettled && edit.unverified() == before.unverified, edit.impure != before.impure);
        edit.has_unsettled |= before.has_unsettled;
        let (subject, result) = (self.recipes.recording.stop()?, result.filter(|_| is_final)?);
        let results = result.spread().iter().map(|own| own.to::<Value>()).map(|own| (own, own.ty()));
        let (key, recipe) = self.draft(subject, results).filter(|(_, recipe)| recipe.is_plain)?;
        self.recipes.of_functions.add(key, Recipe { is_impure, ..recipe });
        Some(())
    }
}
