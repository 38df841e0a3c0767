//! One rewrite: where it builds, what it has built, and which values it can see.

use smallvec::SmallVec;

use crate::cx::{Cx, Done};
use crate::drivers::for_each_nested;
use crate::limits;
use crate::raw::{Block, Location, Op, Trait, Use, Value};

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
    /// How many of those ops may have a memory effect.
    pub impure: usize,
    /// Whether it has built in a region of its root, which must then stay.
    pub is_inside_root: bool,
    /// Those that have the root's name, and were not copied with a region.
    pub namesakes: Vec<Op>,
    pub unverified: Vec<Op>,
    /// The blocks that were made or cut.
    pub blocks: Vec<Block>,
    /// What replaces the root's results.
    pub values: Vec<Value>,
    /// The newest use of each result of the root before the rule built, which tells if it adds one.
    pub uses: SmallVec<[Option<Use>; 2]>,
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
            impure: 0,
            is_inside_root: false,
            namesakes: Vec::new(),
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
        (self.has_unsettled, self.is_inside_root) = (false, false);
        self.namesakes.clear();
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

    /// Makes the places at the end of one block those at the end of another.
    pub fn move_end(&mut self, old: Block, new: Block) {
        self.outer.iter_mut().filter(|place| **place == (old, None)).for_each(|place| place.0 = new);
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
        !is_later || block.parent().is_some_and(|parent| parent.has(Trait::MayBeGraph)) || !is_reachable(block)
    }
}

/// In a block that never runs, MLIR lets ops stand in any order.
#[cold]
pub fn is_reachable(block: Block) -> bool {
    let mut pending = Vec::from_iter(block.region().first());
    let mut seen = rustc_hash::FxHashSet::from_iter(pending.clone());
    while let Some(next) = pending.pop() {
        pending.extend(next.last().into_iter().flat_map(Op::successors).filter(|&successor| seen.insert(successor)));
    }
    seen.contains(&block)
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
        let nested = Some(self.setup.anchor).filter(|anchor| self.setup.pass().is_some() && anchor.parent().is_some());
        let Some(unit) = self.unit.or(nested) else { return Ok(()) };
        let is_declared = || op.ancestors().last().is_some_and(|top| self.symbols.is_holder(top));
        if op == self.root || op.ancestors().any(|ancestor| ancestor == unit) || is_declared() {
            return Ok(());
        }
        if op.ancestors().all(|ancestor| ancestor != self.setup.anchor) {
            let name = op.name();
            return self.fault(format_args!("it looks into '{name}', outside the op that the pass runs on"));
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
}
