//! Running rules: one attempt on one op, with the built-ins that its code calls.

mod attempts;
pub mod builtins;
mod calls;
mod conversion;
mod external;
mod fields;
mod outcomes;
mod replay;
mod signatures;
pub mod view;

use std::panic::{AssertUnwindSafe, catch_unwind};

use meliorate_tables::{Driver, RuleId, Tables};

pub use self::calls::{call, deeper, once, remembered, shared};
pub use self::external::{Argument, Call, Returned, external};
pub use self::fields::{build, field, operand, rebuild};
pub use self::replay::replayed;
use crate::access::Reader;
use crate::convert::Converter;
use crate::mlir::{AffineExpr, Block, ExprKind, Op};
use crate::program::{Selector, Setup};
use crate::report::{Observer, Reporter, panic_message};
use crate::rewrite::Rewriter;
use crate::rewrite::symbols::{SharedTable, Symbols};
use crate::value::{Done, Store, Val};

/// A back end: the tables of a program, and the code of its rules.
pub trait Code: Send + Sync {
    /// The tables.
    fn tables(&self) -> &Tables<'_>;
    /// The shared library that registers the tables' own dialects.
    fn library(&self) -> &[u8];
    /// Runs the rule at this index of the tables on an op or a type.
    fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Done<Val>;
}

/// All that the threads of one stage share.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub setup: &'a Setup<'a>,
    pub code: &'a dyn Code,
    pub observer: Option<&'a Observer>,
    /// The symbols around an anchor that is no symbol table, which its siblings share.
    pub outer_table: Option<&'a SharedTable>,
}

/// What rules run in, on one thread. One lasts for many rules, and holds what they have computed and made before.
pub struct Cx<'a> {
    pub(crate) setup: &'a Setup<'a>,
    pub(crate) job: Job<'a>,
    pub(crate) store: Store,
    pub(crate) reporter: Reporter<'a>,
    pub(crate) selector: Selector<'a>,
    reader: Reader<'a>,
    pub(crate) rewriter: Rewriter<'a>,
    pub(crate) converter: Converter,
    recipes: replay::Recipes,
    options: Vec<Val>,

    /// The rule being tried.
    pub(crate) rule: RuleId,
    /// Whether it has passed its `=>`.
    has_matched: bool,
    /// Whether rules stop at their `=>`.
    pub(crate) only_matches: bool,
    depth: usize,
    /// How many of the values that replace the root go to each result, unless each has one.
    shares: Vec<usize>,
    /// The op whose data layout the remembered results follow, and the block that it was found for.
    layout: (Op, Option<Block>),
    /// The affine expression that was taken apart last.
    last_expression: Option<(AffineExpr, ExprKind)>,
}

impl<'a> Cx<'a> {
    pub(crate) fn new(job @ Job { setup, observer, outer_table, .. }: Job<'a>) -> Cx<'a> {
        // A trace shows the root as it was. MLIR's drivers need a rewrite that can be undone, and `retype` the old ops.
        let may_move =
            !setup.settings.is_pattern && !setup.is(Driver::Retype) && !observer.is_some_and(Observer::traces);
        let replays = may_move && setup.is(Driver::Conversion) && observer.is_none() && !setup.settings.verifies_all;
        let (store, recipes) = (Store::default(), replay::Recipes::new(replays));
        Cx {
            setup,
            job,
            options: setup.settings.options.iter().map(|option| option.to_val(&store.lasting)).collect(),
            store,
            reporter: Reporter { observer, ..Reporter::default() },
            selector: Selector::new(setup),
            reader: Reader::new(setup.tables),
            rewriter: Rewriter::new(setup, Symbols::new(outer_table.cloned()), may_move),
            converter: Converter::default(),
            recipes,
            rule: 0,
            has_matched: false,
            only_matches: false,
            depth: 0,
            shares: Vec::new(),
            layout: (setup.anchor, None),
            last_expression: None,
        }
    }

    /// Turns to an op, and forgets what the last rule made.
    #[inline(always)]
    pub(crate) fn begin(&mut self, op: Op) {
        (self.depth, self.has_matched) = (0, false);
        self.rewriter.begin(op);
        // SAFETY: only drivers call this, and they hold no value of the language from one rule to the next.
        #[allow(unsafe_code)]
        unsafe {
            self.store.begin();
        }
        if self.selector.layouts_vary {
            self.enter_layout(op.block());
        }
    }

    /// Forgets what followed from the data layout, if that of a block is another.
    #[inline(never)]
    pub(crate) fn enter_layout(&mut self, block: Option<Block>) {
        if std::mem::replace(&mut self.layout.1, block) == block {
            return;
        }
        let anchor = self.setup.anchor;
        let layout = block
            .into_iter()
            .flat_map(Block::holders)
            .find(|&op| op == anchor || op.has_layout_spec())
            .unwrap_or(anchor);
        if std::mem::replace(&mut self.layout.0, layout) != layout {
            self.store.forget_results();
            self.converter.forget_types();
            self.forget_recipes();
        }
    }

    /// Runs work that C++ called, and reports its fault. No panic unwinds from it.
    pub(crate) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Done<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            Err(self
                .reporter
                .halt(self.setup.anchor, format!("Meliorate has a bug; please report it: {}", panic_message(&*panic))))
        });
        self.give_up_recording();
        outcome
            .map_err(|stop| self.reporter.fault(stop, self.setup.tables.rules.get(self.rule), self.rewriter.root))
            .ok()
    }
}
