//! Where a rewrite builds, and what it can see from there.

use super::Rewriter;
use crate::mlir::{Block, Location, Op, Place, Trait, Value};
use crate::value::{Done, fault, limits};

#[derive(Clone, Copy)]
pub struct Spot {
    pub place: Place,
    /// Whether the root's place leads there, so that it sees what the root does.
    pub is_near: bool,
    /// Whether it is in an isolated op that the rewrite made.
    pub is_isolated: bool,
}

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

/// The depth is counted once for this many new levels, so that deep IR does not take quadratic time.
const UNCOUNTED_REGIONS: usize = 64;

impl Rewriter<'_> {
    /// Whether an op has a trait that follows from its name.
    #[inline]
    pub fn has(&self, op: Op, wanted: Trait) -> bool {
        self.traits.has(op, wanted)
    }

    #[inline]
    pub(super) fn spot(&self) -> Spot {
        self.edit.spot.expect("a rule that builds has a root in a block")
    }

    #[inline]
    pub fn place(&self) -> Place {
        self.spot().place
    }

    /// Whether the current place follows from the root's, in the same function.
    #[inline]
    pub fn is_near(&self) -> bool {
        self.edit.spot.is_some_and(|spot| spot.is_near && !spot.is_isolated)
    }

    /// The block, if ops are being built right before the root.
    #[inline]
    pub fn block_before_root(&self) -> Option<Block> {
        self.edit.spot.filter(|spot| spot.place.1 == Some(self.root)).map(|spot| spot.place.0)
    }

    #[inline]
    pub fn widen(&mut self, reach: Reach) {
        if reach > self.reach {
            (self.reach, self.has_looked_around) = (reach, true);
        }
    }

    #[inline]
    pub fn may_stray(&self) -> bool {
        self.reach > Reach::Operands
    }

    pub(super) fn push_spot(&mut self, spot: Spot) {
        let outer = self.edit.spot.replace(spot);
        self.edit.structure().outer.extend(outer);
    }

    pub(super) fn spots(&mut self) -> impl Iterator<Item = &mut Spot> {
        self.edit.structure.outer.iter_mut().chain(&mut self.edit.spot)
    }

    /// Builds at a place until `leave`.
    pub fn enter_place(&mut self, place: Place) -> Done {
        self.open(place).map(|spot| self.push_spot(spot))
    }

    /// Builds at the start of a block from now on.
    pub fn resume(&mut self, block: Block) -> Done {
        self.open((block, block.first())).map(|spot| self.edit.spot = Some(spot))
    }

    pub fn leave(&mut self) {
        // A split may have moved the op of the outer place to another block.
        let follow = |(block, before): Place| (before.and_then(Op::block).unwrap_or(block), before);
        self.edit.spot = self.edit.structure.outer.pop().map(|spot| Spot { place: follow(spot.place), ..spot });
    }

    pub fn enter_location(&mut self, location: Location) {
        let outer = std::mem::replace(&mut self.edit.location, location);
        self.edit.structure().locations.push(outer);
    }

    pub fn leave_location(&mut self) {
        self.edit.location = self.edit.structure.locations.pop().unwrap_or(self.edit.location);
    }

    /// Whether the rule may build at a place.
    fn open(&mut self, place @ (block, before): Place) -> Done<Spot> {
        let (root, spot) = (self.root, self.spot());
        self.widen(Reach::Anywhere);
        if before.is_some_and(|op| op.block() != Some(block)) {
            return fault("it builds before an op that is not in the place's block");
        }
        if before.is_none() && block.last().is_some_and(|last| last != root && self.has(last, Trait::Terminator)) {
            return fault("it builds after the terminator of a block");
        }
        let is_beside = |other: Block| other.region() == block.region();
        if is_beside(spot.place.0) {
            return Ok(Spot { place, is_near: self.edit.structure.near.contains(block), ..spot });
        }
        if !root.block().is_some_and(is_beside) {
            block.parent().map_or(Ok(()), |parent| self.look_into(parent))?;
            if !self.setup.settings.is_pattern
                && !block.holders().any(|op| op == self.setup.anchor || self.symbols.is_holder(op))
            {
                return fault("it builds outside the op that the pass runs on");
            }
            if block.holders().any(|op| op == root) {
                self.edit.structure().is_inside_root = true;
                self.copy_pending()?;
            }
        }
        Ok(Spot { place, is_near: false, is_isolated: false })
    }

    /// Lets the rule see the blocks of an op, unless another thread may be changing them.
    pub fn look_into(&mut self, op: Op) -> Done {
        self.widen(Reach::Regions);
        self.expose(|pending| pending.anchor == op)?;
        self.require_own(op)
    }

    /// Lets the rule see the arguments of a block, and with `Reach::Anywhere` its ops.
    pub fn look_at(&mut self, block: Block, reach: Reach) -> Done {
        if reach == Reach::Anywhere {
            self.look_along(block)?;
        }
        block.parent().map_or(Ok(()), |parent| self.look_into(parent))
    }

    /// Lets the rule go from op to op in a block.
    pub fn look_along(&mut self, block: Block) -> Done {
        self.widen(Reach::Anywhere);
        self.expose(|pending| pending.is_in(block))
    }

    #[inline]
    pub fn require_own(&self, op: Op) -> Done {
        if op == self.root { Ok(()) } else { self.require_within_unit(op) }
    }

    fn require_within_unit(&self, op: Op) -> Done {
        let nested =
            Some(self.setup.anchor).filter(|anchor| !self.setup.settings.is_pattern && anchor.parent().is_some());
        let Some(unit) = self.unit.or(nested) else { return Ok(()) };
        let is_declared = || op.ancestors().last().is_some_and(|top| self.symbols.is_holder(top));
        let around = self.root.parent().filter(|_| self.root != unit);
        if op.ancestors().any(|own| own == unit || own == self.root || Some(own) == around) || is_declared() {
            return Ok(());
        }
        if !op.is_within(self.setup.anchor) {
            return fault(format_args!("it looks into '{}', outside the op that the pass runs on", op.name()));
        }
        fault(format_args!(
            "it looks into '{}', outside its own function; a pass that does so must say `sequential;`",
            op.name()
        ))
    }

    /// Accounts for regions that are this many levels deep in a new op.
    pub(super) fn require_shallow(&mut self, op: Op, height: usize) -> Done {
        self.uncounted_regions += height;
        if self.uncounted_regions >= UNCOUNTED_REGIONS {
            self.uncounted_regions = 0;
            if op.ancestors().count() + height > limits::REGION_DEPTH {
                return fault(format_args!(
                    "it nests regions deeper than the limit of {} levels",
                    limits::REGION_DEPTH
                ));
            }
        }
        Ok(())
    }

    /// Whether an op that is built now can use a value.
    #[inline(always)]
    pub(super) fn sight(&self) -> impl Fn(Value) -> bool {
        let Spot { place, is_near, is_isolated } = self.spot();
        let (region, any_order) = (place.0.region(), place.1.is_none() || self.reach < Reach::Anywhere);
        move |value| {
            value.block().is_some_and(|home| home.region() == region && (any_order || home != place.0))
                || is_near && !is_isolated && self.root.operands().take(8).any(|own| own == value)
                || self.can_see(value, place)
        }
    }

    /// Whether an op at the place can use the value. Between two blocks of one region, it does not know.
    pub(super) fn can_see(&self, value: Value, (mut block, mut before): Place) -> bool {
        let (Some((home, definition)), mut holder) = (self.future_place(value), None) else { return false };
        while block != home {
            if block.region() == home.region() {
                return true;
            }
            holder = block.parent().filter(|&parent| !self.has(parent, Trait::IsolatedFromAbove));
            let Some(outer) = holder.and_then(Op::block) else { return false };
            (block, before) = (outer, holder);
        }
        let Some(definition) = definition else { return true };
        let is_later =
            holder == Some(definition) || self.reach == Reach::Anywhere && is_at_or_after(definition, before);
        !is_later || block.parent().is_some_and(|parent| parent.has(Trait::MayBeGraph)) || !block.is_reachable()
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
