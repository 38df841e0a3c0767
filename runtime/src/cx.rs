//! The state of one thread while it runs rules.

use std::fmt;

use meliorate_dsl::tables::{RuleId, Tables};
use rustc_hash::FxHashMap;

use crate::convert::Converter;
use crate::drivers::Selector;
use crate::edit::Edit;
use crate::emit::Prototypes;
use crate::findings::Finding;
use crate::limits;
use crate::memo::Memo;
use crate::observe::Miss;
use crate::raw::{Block, Heap, Op, Severity};
use crate::setup::Setup;
use crate::sharing::Sharing;
use crate::splitting::Handles;
use crate::symbols::Symbols;
use crate::val::Val;

/// A rule stops: it declined, or it has a fault, which is then in the [`Cx`].
#[derive(Debug)]
pub struct Stop;

/// The value of an expression, unless the rule stops.
pub type Outcome = Result<Val, Stop>;

pub(crate) type Done<T = ()> = Result<T, Stop>;

/// What rules run in. One lasts for many rules, and holds what they have computed and made before.
pub struct Cx<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) tables: &'a Tables,
    /// For the lists and strings of one rule.
    pub(crate) heap: Heap,
    /// For literals, options and remembered results.
    pub(crate) lasting: Heap,
    strings: Vec<Val>,
    pub(crate) options: Vec<Val>,
    /// The items of the lists that `for` is making.
    pub(crate) collected: Vec<Val>,
    pub(crate) memo: Memo,
    pub(crate) sharing: Sharing,
    pub(crate) prototypes: Prototypes,
    pub(crate) selector: Selector<'a>,
    pub(crate) converter: Converter,
    pub(crate) symbols: Symbols,
    pub(crate) edit: Edit,
    pub(crate) handles: Handles,
    pub(crate) findings: Vec<Finding>,
    /// Where the findings of the current rule start.
    pub(crate) first_finding: usize,
    /// How deep each type and attribute that rules built from others nests, and how many parts it has.
    pub(crate) sizes: FxHashMap<u64, (usize, usize)>,

    /// The rule being tried, and the op that it is tried on.
    pub(crate) rule: RuleId,
    pub(crate) root: Op,
    /// Under `fixpoint`, the last rule that changed something.
    pub(crate) last_fired: RuleId,
    /// Under `fixpoint`, how often the driver has gone back from the functions to their module.
    pub(crate) round: usize,
    /// The isolated op that rules are confined to, since other threads may be in the others.
    pub(crate) unit: Option<Op>,
    /// The op whose data layout the remembered results follow.
    pub(crate) layout: Op,
    /// Whether an op below the anchor may have a data layout of its own.
    pub(crate) layouts_vary: bool,
    layout_block: Option<Block>,
    steps: i64,
    pub(crate) depth: usize,
    pub(crate) fault: Option<String>,
    /// Whether the rule has passed its `=>`.
    pub(crate) has_matched: bool,
    /// Whether rules stop at their `=>`.
    pub(crate) only_matches: bool,
    pub(crate) wants_reasons: bool,
    pub(crate) miss: Option<Miss>,
}

impl<'a> Cx<'a> {
    pub(crate) fn new(setup: &'a Setup) -> Cx<'a> {
        let (tables, lasting) = (setup.rules.tables(), Heap::default());
        Cx {
            setup,
            tables,
            heap: Heap::default(),
            strings: tables.strings.iter().map(|text| lasting.text(text.as_bytes()).into()).collect(),
            options: setup.options.iter().map(|option| option.to_val(&lasting)).collect(),
            lasting,
            collected: Vec::new(),
            memo: Memo::default(),
            sharing: Sharing::default(),
            prototypes: Prototypes::default(),
            selector: Selector::default(),
            converter: Converter::default(),
            symbols: Symbols::default(),
            edit: Edit::new(setup.anchor),
            handles: Handles::default(),
            findings: Vec::new(),
            first_finding: 0,
            sizes: FxHashMap::default(),
            rule: 0,
            last_fired: 0,
            round: 0,
            root: setup.anchor,
            unit: None,
            layout: setup.anchor,
            layouts_vary: false,
            layout_block: None,
            steps: limits::STEPS,
            depth: 0,
            fault: None,
            has_matched: false,
            only_matches: false,
            wants_reasons: false,
            miss: None,
        }
    }

    /// Runs a rule on an op. It gives the value of the rule's body, which is `none` under
    /// `only_matches`, or nothing if the rule does not match. A fault is reported before it returns.
    #[inline]
    pub(crate) fn attempt(&mut self, rule: RuleId, op: Op) -> Done<Option<Val>> {
        self.begin(op);
        self.rule = rule;
        match self.setup.rules.code().run(rule, op.into(), self) {
            Ok(outcome) => Ok(Some(outcome)),
            Err(Stop) if self.fault.is_some() => Err(self.report_fault()),
            Err(Stop) => Ok((self.has_matched && self.only_matches).then_some(Val::None)),
        }
    }

    /// Forgets what the last rule made, and gives the next its full number of steps.
    #[inline]
    pub(crate) fn begin(&mut self, op: Op) {
        (self.root, self.steps, self.depth, self.has_matched) = (op, limits::STEPS, 0, false);
        self.collected.clear();
        self.heap.reset();
        self.handles.reset();
        if self.layouts_vary {
            self.enter_layout(op.block());
        }
    }

    /// Forgets what followed from the data layout, if that of a block is another.
    pub(crate) fn enter_layout(&mut self, block: Option<Block>) {
        if std::mem::replace(&mut self.layout_block, block) == block {
            return;
        }
        let mut holders = block.and_then(Block::parent).into_iter().flat_map(Op::ancestors);
        let anchor = self.setup.anchor;
        let layout = holders.find(|&op| op == anchor || op.has_layout_spec()).unwrap_or(anchor);
        if std::mem::replace(&mut self.layout, layout) != layout {
            self.memo = Memo::default();
            self.converter.forget_types();
        }
    }

    /// Turns the fault into an error that names the rule and the op.
    #[cold]
    pub(crate) fn report_fault(&mut self) -> Stop {
        let Some(fault) = self.fault.take() else { return Stop };
        let rule = &self.tables.rules[self.rule];
        let message = format!("the rule `{}` ({}) failed on '{}': {fault}", rule.name, rule.place, self.root.name());
        self.report(Severity::Error, self.root, message);
        Stop
    }

    #[cold]
    pub(crate) fn fault<T>(&mut self, message: impl fmt::Display) -> Done<T> {
        self.fault.get_or_insert_with(|| message.to_string());
        Err(Stop)
    }

    /// Makes a fault of an error of MLIR's. `action` says what was tried.
    #[inline]
    pub(crate) fn or_fault<T>(&mut self, action: &str, result: Result<T, String>) -> Done<T> {
        result.or_else(|message| self.fault(format_args!("cannot {action}: {message}")))
    }

    /// The string literal at this index of the tables.
    #[inline]
    pub fn string(&self, index: usize) -> Val {
        self.strings[index]
    }

    /// Counts work, so that every rule ends.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps -= steps as i64;
        if self.steps < 0 { self.exhausted() } else { Ok(()) }
    }

    #[cold]
    fn exhausted(&mut self) -> Done {
        self.fault(format_args!("it takes more than the limit of {} steps", limits::STEPS))
    }

    #[inline]
    pub(crate) fn require_length(&mut self, length: usize) -> Done {
        if length > limits::LENGTH { self.too_long(length) } else { Ok(()) }
    }

    #[cold]
    fn too_long(&mut self, length: usize) -> Done {
        self.fault(format_args!("a list or a string of length {length} is past the limit of {}", limits::LENGTH))
    }

    #[inline]
    pub(crate) fn list<T: Into<Val>>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Outcome {
        let items = items.into_iter();
        self.require_length(items.len())?;
        self.spend(items.len() + 1)?;
        Ok(self.heap.list(items.map(Into::into)).into())
    }

    /// A list of items whose number is not known beforehand.
    pub(crate) fn gather<T: Into<Val>>(&mut self, items: impl Iterator<Item = T>) -> Outcome {
        self.list(items.collect::<smallvec::SmallVec<[T; 16]>>())
    }

    pub(crate) fn block(&self, value: Val) -> Block {
        self.handles.block(value.handle())
    }

    pub(crate) fn handle(&self, block: impl Into<Option<Block>>) -> Val {
        block.into().map(|block| self.handles.of(block)).into()
    }

    pub(crate) fn handle_list(&mut self, blocks: impl Iterator<Item = Block>) -> Outcome {
        self.map(blocks, |cx, block| Ok(cx.handle(block)))
    }

    /// A list of the results of a function that may itself make lists.
    pub(crate) fn map<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Outcome,
    ) -> Outcome {
        let items: smallvec::SmallVec<[Val; 8]> =
            items.into_iter().map(|item| make(self, item)).collect::<Done<_>>()?;
        self.list(items)
    }

    pub(crate) fn text(&mut self, bytes: &[u8]) -> Outcome {
        self.require_length(bytes.len())?;
        self.spend(bytes.len() / 8 + 1)?;
        Ok(self.heap.text(bytes).into())
    }

    /// Accounts for a type or an attribute made of others. MLIR prints those by recursion, part by part.
    pub(crate) fn nest(&mut self, whole: Val, parts: impl IntoIterator<Item = Val>) -> Outcome {
        let sizes = parts.into_iter().map(|part| self.sizes.get(&part.words()[1]).copied().unwrap_or((0, 1)));
        let (depth, count) =
            sizes.fold((1, 1), |(depth, count), (own_depth, own_count)| (depth.max(own_depth + 1), count + own_count));
        if depth > limits::DATA_DEPTH || count > limits::LENGTH {
            let (depth, count) = (limits::DATA_DEPTH, limits::LENGTH);
            return self
                .fault(format_args!("a type or an attribute is past the limit of {depth} levels or {count} parts"));
        }
        self.sizes.insert(whole.words()[1], (depth, count));
        Ok(whole)
    }
}
