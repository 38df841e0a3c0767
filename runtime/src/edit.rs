//! One rewrite: where it builds, what it has built, and the checks before it replaces its root.

use smallvec::SmallVec;

use crate::cx::{Cx, Done};
use crate::drivers::for_each_nested;
use crate::limits;
use crate::raw::{Block, Location, Op, Trait, Use, Value};
use crate::val::Val;

/// A block, and the op in it to build before.
pub type Place = (Block, Option<Op>);

/// How far a rule has gone from its root. Close to it, every value that it can hold may be used.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Operands,
    /// It may hold values of other regions.
    Regions,
    /// It may hold values that are defined later in a block, or build earlier.
    Anywhere,
}

/// How many ops a check of order passes before it leaves the question to MLIR's verifier.
const ORDER_WINDOW: usize = 128;

pub struct Edit {
    pub location: Location,
    place: Option<Place>,
    /// The places to return to.
    outer: Vec<Place>,
    pub reach: Reach,
    /// In the order of their making, with the ops in them.
    pub created: Vec<Op>,
    /// Whether the pass may have rules for one of those ops, or find it illegal.
    pub has_unsettled: bool,
    pub unverified: Vec<Op>,
    /// The blocks that were made or cut.
    pub blocks: Vec<Block>,
    /// What replaces the root's results.
    pub values: Vec<Value>,
    /// The newest use of each result of the root before the rule built, which tells if it adds one.
    uses: SmallVec<[Option<Use>; 2]>,
}

impl Edit {
    pub fn new(anchor: Op) -> Edit {
        let (outer, created, unverified, blocks, values, uses) = Default::default();
        Edit {
            location: anchor.location(),
            place: None,
            outer,
            reach: Reach::Operands,
            has_unsettled: false,
            created,
            unverified,
            blocks,
            values,
            uses,
        }
    }

    #[inline]
    pub fn start(&mut self, root: Op) {
        (self.location, self.place) = (root.location(), root.block().map(|block| (block, Some(root))));
        self.has_unsettled = false;
        self.outer.clear();
        self.created.clear();
        self.unverified.clear();
        self.blocks.clear();
        self.uses.clear();
        for result in root.results() {
            self.uses.push(result.newest_use());
        }
    }

    #[inline]
    pub fn place(&self) -> Place {
        self.place.expect("a rule that builds has a root in a block")
    }

    /// The block, if ops are being built right before `op`.
    #[inline]
    pub fn block_before(&self, op: Op) -> Option<Block> {
        self.place.filter(|(_, before)| *before == Some(op)).map(|(block, _)| block)
    }

    pub fn move_to(&mut self, place: Place) {
        self.place = Some(place);
    }

    pub fn enter(&mut self, place: Place) {
        self.outer.extend(self.place.replace(place));
    }

    pub fn leave(&mut self) {
        // A split may have moved the op of the outer place to another block.
        self.place = self.outer.pop().map(|(block, before)| (before.and_then(Op::block).unwrap_or(block), before));
    }

    #[inline]
    pub fn widen(&mut self, reach: Reach) {
        if reach > self.reach {
            self.reach = reach;
        }
    }

    #[inline]
    pub fn may_stray(&self) -> bool {
        self.reach > Reach::Operands
    }

    /// Whether an op at the place can use the value. Between two blocks of one region, it does not know.
    pub fn can_see(&self, value: Value, (mut block, mut before): Place) -> bool {
        let (Some(home), mut holder) = (value.block(), None) else { return false };
        while block != home {
            if block.region() == home.region() {
                return true;
            }
            holder = block.parent().filter(|parent| !parent.has(Trait::IsolatedFromAbove));
            let Some(outer) = holder.and_then(Op::block) else { return false };
            (block, before) = (outer, holder);
        }
        let Some(definition) = value.definition() else { return true };
        let is_later =
            holder == Some(definition) || self.reach == Reach::Anywhere && is_at_or_after(definition, before);
        !is_later || block.parent().is_some_and(|parent| parent.has(Trait::MayBeGraph))
    }
}

fn is_at_or_after(op: Op, mark: Option<Op>) -> bool {
    let onward =
        |start: Option<Op>| std::iter::successors(start, |op| op.next()).map(Some).chain(std::iter::repeat(None));
    let mut steps = onward(mark).zip(onward(op.next())).take(ORDER_WINDOW);
    steps
        .find(|&(from_mark, from_op)| from_mark.is_none_or(|own| own == op) || from_op == mark)
        .is_some_and(|(from_mark, _)| from_mark == Some(op))
}

impl Cx<'_> {
    /// Lets the rule see the blocks of an op, unless another thread may be changing them.
    pub(crate) fn look_into(&mut self, op: Op) -> Done {
        self.edit.widen(Reach::Regions);
        let Some(unit) = self.unit else { return Ok(()) };
        let is_declared = || op.ancestors().last().is_some_and(|top| self.symbols.is_holder(top));
        if op == self.root || op.ancestors().any(|ancestor| ancestor == unit) || is_declared() {
            return Ok(());
        }
        self.fault(format_args!(
            "it looks into '{}', outside its own function; a pass that does so must say `sequential;`",
            op.name()
        ))
    }

    pub(crate) fn require_shallow(&mut self, op: Op, height: usize) -> Done {
        if op.ancestors().count() + height > limits::REGION_DEPTH {
            return self
                .fault(format_args!("it nests regions deeper than the limit of {} levels", limits::REGION_DEPTH));
        }
        Ok(())
    }

    /// Records the ops in the regions of a copy, and checks the values that they take from outside.
    pub(crate) fn add_copied_content(&mut self, copy: Op) -> Done {
        self.edit.has_unsettled = true;
        let (first, mut height) = (self.edit.created.len(), 0);
        for_each_nested(copy, &mut |op, depth| {
            self.edit.created.push(op);
            height = height.max(depth);
        });
        if self.edit.created.len() > first {
            self.require_shallow(copy, height)?;
            self.spend(8 * (self.edit.created.len() - first))?;
        }
        let copies = std::iter::once(&copy).chain(&self.edit.created[first..]);
        let strays = |op: &&Op| {
            op.operands().any(|value| op.block().is_some_and(|block| !self.edit.can_see(value, (block, Some(**op)))))
        };
        match copies.clone().find(strays) {
            Some(op) => self.fault(format_args!("its copy of '{}' uses a value that is not defined there", op.name())),
            None => Ok(()),
        }
    }

    /// Checks what a rule built. Unless it keeps its root, `edit.values` then holds the replacement.
    #[inline]
    pub(crate) fn check_rewrite(&mut self, outcome: Val) -> Done {
        if !matches!(outcome, Val::Keep) {
            self.check_replacement(outcome)?;
        }
        let ends_block =
            !matches!(outcome, Val::Keep) && self.root.next().is_none() && self.root.has(Trait::Terminator);
        if self.edit.unverified.is_empty() && self.edit.blocks.is_empty() && !ends_block {
            return Ok(());
        }
        // A new terminator is only valid once the old one is out of the way.
        let Some(block) = self.root.block().filter(|_| ends_block) else { return self.verify_created() };
        self.edit.blocks.push(block);
        self.root.detach();
        let verified = self.verify_created();
        block.insert(self.root, None);
        verified
    }

    fn check_replacement(&mut self, outcome: Val) -> Done {
        let root = self.root;
        self.edit.values.clear();
        match outcome {
            Val::Value(value) => self.edit.values.push(value),
            Val::Op(op) => self.edit.values.extend(op.results()),
            _ => self.edit.values.extend(outcome.spread().iter().map(|value| value.value())),
        }
        let (given, wanted) = (self.edit.values.len(), self.edit.uses.len());
        for (position, result) in root.results().enumerate() {
            if result.newest_use() != self.edit.uses[position] || self.edit.values.contains(&result) {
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
                return self.fault(format_args!(
                    "it replaces a result of type `{}` with a value of type `{found}`",
                    result.ty()
                ));
            }
        }
        Ok(())
    }

    /// In MLIR's order: ops before what is in them, and what their regions must hold last.
    #[cold]
    fn verify_created(&mut self) -> Done {
        if let Some(block) = self.edit.blocks.iter().find(|block| block.lacks_terminator()) {
            return self.fault(format_args!("it leaves {} without a terminator", self.describe((*block).into())));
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
