//! What a local rule or function did once, replayed as a recipe wherever it would do the same.

mod book;
mod functions;
mod recording;
mod rules;

use meliorate_tables::RuleId;

use self::book::Book;
pub use self::functions::replayed;
pub(super) use self::recording::Deed;
use self::recording::Recording;
use super::Cx;
use crate::mlir::{Run, Stamp, Type, Value};
use crate::value::{Done, Handle};

/// A recipe has at most this many inputs.
const MOST_INPUTS: usize = 32;

/// Where a recipe keeps a value, or a block. The first hold its inputs, and the successors of its root.
type Slot = u8;

#[derive(Clone, Copy)]
enum Step {
    /// The slots of its operands and of its successors, and that of its first result.
    Build(Stamp, Run<Slot>, Run<Slot>, Slot),
    Convert(Slot, Type, Slot),
    Cast(Slot, Type, Slot),
    NewBlock(Slot),
    Split(Slot),
    /// For a block.
    Argument(Slot, Type, Slot),
    Resume(Slot),
    /// A region of the root, the slots of its arguments, and that of the first value that it gives.
    Inline(usize, Run<Slot>, Slot),
}

/// It is good until its book is cleared.
#[derive(Clone, Copy)]
pub struct Recipe {
    steps: Run<Step>,
    /// The slot and the old type of each result.
    results: Run<(Slot, Type)>,
    rule: RuleId,
    /// Whether it only builds ops at one place.
    is_plain: bool,
    /// Whether its rule would use values again that others have built.
    shares: bool,
    /// Whether one of its ops may have a memory effect.
    is_impure: bool,
}

pub struct Recipes {
    /// Whether the driver, the settings and the observer allow them.
    pub is_on: bool,
    of_rules: Book,
    of_functions: Book,
    values: Box<[Option<Value>; 256]>,
    blocks: Box<[Option<Handle>; 256]>,
    /// The values that the last key was made from, for a function or for an op with regions.
    inputs: Vec<Value>,
    recording: Recording,
}

impl Recipes {
    pub fn new(is_on: bool) -> Recipes {
        let (values, blocks) = (Box::new([None; 256]), Box::new([None; 256]));
        let (of_rules, of_functions, inputs, recording) = Default::default();
        Recipes { is_on, of_rules, of_functions, values, blocks, inputs, recording }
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
    fn put(&mut self, mut slot: Slot, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.values[usize::from(slot)] = Some(value);
            slot = slot.wrapping_add(1);
        }
    }
}

/// The word in a key for an input: its type, or an address that tells which earlier one is the same.
#[inline(always)]
fn input_word(earlier: &[Value], value: Value) -> u64 {
    earlier.iter().position(|&own| own == value).map_or(value.ty().identity(), |position| 8 * position as u64)
}

impl Cx<'_> {
    pub(super) fn forget_recipes(&mut self) {
        self.forget_recipes_of_rules();
        self.recipes.of_functions.clear();
    }

    /// Prototypes refer to them, so those go too.
    fn forget_recipes_of_rules(&mut self) {
        self.give_up_recording();
        self.recipes.of_rules.clear();
        self.rewriter.forget_prototypes();
    }

    fn follow(&mut self, steps: Run<Step>) -> Done {
        self.store.spend(8 * steps.items().len())?;
        for step in steps.items() {
            let Cx { recipes, rewriter, .. } = self;
            match *step {
                Step::Build(ref stamp, operands, successors, first) => {
                    let operands = operands.items().iter().map(|&slot| recipes.value(slot));
                    let successors = successors.items().iter().map(|&slot| recipes.block(slot));
                    let op = rewriter.stamp(stamp, operands, successors)?;
                    recipes.put(first, op.results());
                }
                Step::Convert(source, ty, target) => {
                    let value = self.converted_to(self.recipes.value(source), ty)?;
                    self.recipes.put(target, [value]);
                }
                _ => self.take_rare(step),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn take_rare(&mut self, step: &Step) {
        let Cx { recipes, rewriter, .. } = self;
        match *step {
            Step::Build(..) | Step::Convert(..) => unreachable!(),
            Step::Cast(source, ty, target) => {
                let value = self.cast_here(self.recipes.value(source), ty);
                self.recipes.put(target, [value]);
            }
            Step::NewBlock(target) => recipes.blocks[usize::from(target)] = Some(rewriter.replay_new_block()),
            Step::Split(target) => recipes.blocks[usize::from(target)] = Some(rewriter.replay_split()),
            Step::Argument(block, ty, target) => recipes.put(target, [rewriter.add_argument(recipes.block(block), ty)]),
            Step::Resume(block) => rewriter.replay_resume(recipes.block(block)),
            Step::Inline(region, arguments, first) => {
                let end = rewriter.replay_inline(region, arguments.items().iter().map(|&own| recipes.value(own)));
                recipes.put(first, end.operands());
            }
        }
    }
}
