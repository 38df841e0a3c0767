//! The only code that changes IR. It builds one rewrite, checks it, and tells every cache of each op that goes.

mod blocks;
mod emit;
mod erasing;
mod moves;
mod places;
mod prototypes;
mod replaying;
mod sharing;
pub mod symbols;
mod vetting;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::blocks::Handles;
use self::moves::Pending;
pub use self::places::Reach;
use self::places::Spot;
use self::prototypes::Prototypes;
pub use self::prototypes::RecipeKey;
use self::sharing::Sharing;
use self::symbols::Symbols;
pub use self::vetting::reaches_a_cycle;
use crate::mlir::{Block, Graveyard, Location, Op, PatternRewriter, Pool, Traits, Use, Value};
use crate::program::Setup;
use crate::value::LazySet;

pub struct Rewriter<'a> {
    setup: &'a Setup<'a>,
    /// The op that a rule is being tried on.
    pub root: Op,
    /// The isolated op that rules are confined to, since other threads may be in the others.
    pub unit: Option<Op>,
    pub reach: Reach,
    /// Whether some rule has gone further than `Reach::Operands`, since a driver last cleared this.
    pub has_looked_around: bool,
    pub edit: Edit,
    pub handles: Handles,
    pub sharing: Sharing,
    pub symbols: Symbols,
    /// One of MLIR's drivers, which then erases the ops.
    pub driver: Option<PatternRewriter>,
    /// Whether the content of a root may be moved where a rule copies it.
    pub may_move: bool,
    /// Whether the driver may come to a root again after it is replaced.
    pub revisits_roots: bool,
    prototypes: Prototypes,
    graveyard: Graveyard,
    pool: Pool,
    traits: Traits,
    /// How many regions were entered since the depth was last counted.
    uncounted_regions: usize,
}

/// One rewrite.
pub struct Edit {
    pub location: Location,
    spot: Option<Spot>,
    /// In the order of their making, with the ops in them.
    pub created: Vec<Op>,
    /// Whether the pass may have rules for one of those ops, or find it illegal.
    pub has_unsettled: bool,
    /// How many of those ops may have a memory effect.
    pub impure: usize,
    /// Those that have the root's name, and were not copied with a region.
    pub namesakes: Vec<Op>,
    unverified: Vec<Op>,
    /// What replaces the root's results.
    pub values: Vec<Value>,
    /// The newest use of each result of the root before the rule built, which tells if it adds one.
    uses: SmallVec<[Option<Use>; 2]>,
    /// Whether `structure` may hold anything.
    has_structure: bool,
    structure: Structure,
}

/// What a rewrite has done besides building ops before its root.
#[derive(Default)]
struct Structure {
    /// The spots and the locations to return to.
    outer: Vec<Spot>,
    locations: Vec<Location>,
    /// The blocks that were made or cut.
    blocks: Vec<Block>,
    /// The blocks in which all that the root sees is seen.
    near: LazySet<Block>,
    /// Whether it has built in a region of its root, which must then stay.
    is_inside_root: bool,
    /// Whether it has changed ops that it did not make.
    has_moved: bool,
    /// Whether it has taken the content of its root, which must then go.
    has_emptied_root: bool,
    /// The blocks of the root that a move has claimed, and the moves that are still to be made.
    claimed: LazySet<Block>,
    pending: Vec<Pending>,
    /// Whether it has copied the ops of a block.
    has_copied: bool,
    /// The copy of each value whose move became a copy.
    renamed: FxHashMap<Value, Value>,
    /// Block arguments that stay for the rule's sake, each with what takes its place.
    ghosts: Vec<(Value, Value)>,
    /// The ops that `erase` was given.
    doomed: Vec<Op>,
    /// New ops whose regions still have the old types.
    unfinished: Vec<Op>,
}

impl<'a> Rewriter<'a> {
    pub fn new(setup: &'a Setup<'a>, symbols: Symbols, may_move: bool) -> Rewriter<'a> {
        let (created, namesakes, unverified, values, uses, structure) = Default::default();
        let (handles, sharing, prototypes, graveyard) = Default::default();
        let (location, spot, has_unsettled, impure, has_structure) = (setup.anchor.location(), None, false, 0, false);
        let edit = Edit {
            location,
            spot,
            created,
            has_unsettled,
            impure,
            namesakes,
            unverified,
            values,
            uses,
            has_structure,
            structure,
        };
        let (root, unit, reach, driver, revisits_roots, uncounted_regions) =
            (setup.anchor, None, Reach::Operands, None, false, 0);
        Rewriter {
            setup,
            root,
            unit,
            reach,
            has_looked_around: false,
            edit,
            handles,
            sharing,
            symbols,
            driver,
            may_move,
            revisits_roots,
            prototypes,
            graveyard,
            pool: Pool::default(),
            traits: Traits::default(),
            uncounted_regions,
        }
    }

    /// Turns to an op, for a rule to match.
    #[inline(always)]
    pub fn begin(&mut self, root: Op) {
        (self.root, self.reach) = (root, Reach::Operands);
        self.handles.reset();
    }

    /// Starts a rewrite of the root.
    #[inline]
    pub fn start(&mut self) {
        self.start_unchecked();
        self.edit.uses.clear();
        for result in self.root.results() {
            self.edit.uses.push(result.newest_use());
        }
    }

    /// Starts a rewrite whose outcome will not be checked.
    #[inline(always)]
    pub fn start_unchecked(&mut self) {
        let (root, edit) = (self.root, &mut self.edit);
        (edit.location, edit.has_unsettled) = (root.location(), false);
        edit.spot = root.block().map(|block| Spot { place: (block, Some(root)), is_near: true, is_isolated: false });
        edit.namesakes.clear();
        edit.created.clear();
        edit.unverified.clear();
        if std::mem::take(&mut edit.has_structure) {
            edit.structure.clear();
        }
    }
}

impl Structure {
    /// It keeps its room, unless a large rewrite has made that slow to clear.
    fn clear(&mut self) {
        if self.renamed.capacity() > 256 {
            *self = Structure::default();
        }
        (self.is_inside_root, self.has_moved, self.has_emptied_root, self.has_copied) = Default::default();
        self.outer.clear();
        self.locations.clear();
        self.blocks.clear();
        self.near.clear();
        self.claimed.clear();
        self.pending.clear();
        self.renamed.clear();
        self.ghosts.clear();
        self.doomed.clear();
        self.unfinished.clear();
    }
}

impl Edit {
    /// How many of the ops are still to be verified.
    pub fn unverified(&self) -> usize {
        self.unverified.len()
    }

    fn structure(&mut self) -> &mut Structure {
        self.has_structure = true;
        &mut self.structure
    }

    /// Whether the IR is other than it was, apart from the root.
    #[inline]
    pub fn is_change(&self) -> bool {
        !self.created.is_empty() || self.structure.has_moved
    }

    /// Whether ops may now stand in another order, or in other blocks.
    #[inline]
    pub fn has_reordered(&self) -> bool {
        self.has_structure && (self.structure.has_moved || !self.structure.blocks.is_empty())
    }
}
