//! What a stage does with each kind of op, and which of its rules are worth trying on one.

use meliorate_tables::{Node, OpId, Plan, RuleId};
use rustc_hash::FxHashMap;

use super::Setup;
use crate::mlir::{Attr, Name, Op, Trait};

/// What a stage does with the ops of one name.
#[derive(Clone, Copy, Default)]
pub struct Treatment<'a> {
    /// Its rules, if they are planned.
    plan: Option<&'a Plan<'a>>,
    id: Option<u32>,
    /// Whether a rule can match.
    pub has_rules: bool,
    pub is_illegal: bool,
    /// Whether illegal ops may stay within it.
    pub is_haven: bool,
    /// Whether its properties are plain bytes.
    pub is_plain: bool,
    pub is_constant: bool,
    /// Whether it may go whenever nothing uses it. If not, MLIR must be asked.
    pub is_pure: bool,
    /// Whether a rule for it may be replayed.
    pub has_local_rule: bool,
    /// Whether all such rules use values again that others have built.
    pub shares: bool,
    /// Whether any of its rules does.
    pub may_share: bool,
    /// Whether it may have symbols or a data layout of its own.
    pub is_module: bool,
}

impl Treatment<'_> {
    /// Whether the stage has nothing to do with such an op.
    #[inline]
    pub fn is_settled(self) -> bool {
        !self.has_rules && !self.is_illegal
    }

    /// Which op of the tables it is, if the rules name it.
    #[inline]
    pub fn id(self) -> Option<OpId> {
        self.id.map(|id| OpId(id as usize))
    }
}

impl<'a> Setup<'a> {
    pub fn treatment(&self, op: Op) -> Treatment<'a> {
        let id = self.id(op);
        let covers = |listed: &&str| match op.name().bytes().strip_prefix(listed.as_bytes()) {
            Some(rest) => rest.is_empty() || rest[0] == b'.' && !listed.contains('.'),
            None => false,
        };
        let plan = id.and_then(|id| *self.plans.get(id.0)?);
        let may_match = |&rule: &RuleId| self.may_match(rule, op);
        let is_plain = self.is_plain(op);
        let replayable = || self.replayable(plan.map_or(&[], |plan| plan.rules), op);
        Treatment {
            plan,
            id: id.map(|id| id.0 as u32),
            has_rules: plan.is_some() || self.stage.is_some_and(|stage| stage.open_rules.iter().any(may_match)),
            is_illegal: self.stage.is_some_and(|stage| {
                let is_unlisted = !stage.legal.is_empty() && !stage.legal.iter().any(covers);
                is_unlisted || stage.illegal.iter().any(covers)
            }),
            is_haven: self.stage.is_some_and(|stage| stage.legal_within.iter().any(covers)),
            is_plain,
            is_constant: op.has(Trait::Constant),
            is_pure: id.is_some_and(|id| self.tables.ops[id.0].is_pure)
                && op.region_count() == 0
                && op.has(Trait::NoMemoryEffect)
                && ![Trait::Terminator, Trait::Symbol].into_iter().any(|own| op.has(own)),
            has_local_rule: is_plain && replayable().next().is_some(),
            shares: replayable().all(|rule| self.tables.rules[rule].locality.shares),
            may_share: (plan.map(|plan| plan.rules).or(self.stage.map(|stage| stage.open_rules)).unwrap_or_default())
                .iter()
                .any(|&rule| self.tables.rules[rule].locality.shares && may_match(&rule)),
            is_module: op.has(Trait::DataLayout) || op.has(Trait::SymbolTable),
        }
    }

    /// Whether a rule's root may be an op of this one's name.
    fn may_match(&self, rule: RuleId, op: Op) -> bool {
        self.tables.rules[rule].roots.is_none_or(|roots| self.is_among(op, self.id(op), roots))
    }

    /// Those of some rules for an op whose outcome follows from its name, attributes and types.
    pub fn replayable(&self, rules: &'a [RuleId], op: Op) -> impl Iterator<Item = RuleId> {
        let all = self.tables.rules;
        rules
            .iter()
            .copied()
            .filter(move |&rule| self.may_match(rule, op))
            .take_while(|&rule| all[rule].locality.matches_locally)
            .filter(|&rule| all[rule].locality.is_local)
    }

    /// The rules that can match such an op, in the order in which they are tried.
    #[inline]
    pub fn rules(&self, treatment: Treatment<'a>) -> &'a [RuleId] {
        match (treatment.plan, self.stage) {
            _ if !treatment.has_rules => &[],
            (Some(plan), _) => plan.rules,
            (None, stage) => stage.map_or(&[], |stage| stage.open_rules),
        }
    }
}

const RECENT: usize = 256;
/// The tree is asked about this many rules at a time.
pub const WINDOW: usize = 64;

/// An attribute, and the small integer in it.
type Number = (Attr, Option<i64>);

/// One thread's memory of treatments.
pub struct Selector<'a> {
    setup: &'a Setup<'a>,
    /// The latest, each in the one slot that its name leads to.
    recent: Box<[(Option<Name>, Treatment<'a>); RECENT]>,
    /// Each with the first op that it was asked about.
    all: FxHashMap<Name, (Treatment<'a>, Op)>,
    /// The same for the numbers in attributes.
    numbers: Box<[Option<Number>; RECENT]>,
    /// Whether an op below the anchor may have a data layout of its own.
    pub layouts_vary: bool,
}

/// Some rules of a plan, from a position on.
#[derive(Clone, Copy)]
struct Chosen {
    first: usize,
    bits: u64,
}

impl<'a> Selector<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Selector<'a> {
        Selector {
            setup,
            recent: Box::new([Default::default(); RECENT]),
            all: FxHashMap::default(),
            numbers: Box::new([None; RECENT]),
            layouts_vary: false,
        }
    }

    #[inline(always)]
    pub fn treatment(&mut self, op: Op) -> Treatment<'a> {
        let name = op.name();
        let slot = (name.identity().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize % RECENT;
        if self.recent[slot].0 != Some(name) {
            self.find_treatment(op, slot);
        }
        self.recent[slot].1
    }

    #[inline(never)]
    fn find_treatment(&mut self, op: Op, slot: usize) {
        let (treatment, _) = *self.all.entry(op.name()).or_insert_with(|| (self.setup.treatment(op), op));
        self.layouts_vary |= treatment.is_module;
        self.recent[slot] = (Some(op.name()), treatment);
    }

    /// An op of each name that it was asked about. Rewrites may have freed them.
    pub fn samples(&self) -> impl Iterator<Item = Op> {
        self.all.values().map(|(_, op)| *op)
    }

    /// The value of a constant op.
    #[inline(always)]
    pub fn constant(&mut self, op: Op) -> Option<Attr> {
        self.treatment(op).is_constant.then(|| op.constant_value())?
    }

    /// As `Attr::int`.
    #[inline(always)]
    pub fn int(&mut self, attribute: Attr) -> Option<i64> {
        match &mut self.numbers[attribute.identity() as usize / 8 % RECENT] {
            Some((own, number)) if *own == attribute => *number,
            slot => slot.insert((attribute, attribute.int())).1,
        }
    }

    /// Which of [`WINDOW`] rules of a treatment, from a position on, the decision tree leaves for an op.
    #[inline(always)]
    pub fn candidates(&mut self, op: Op, treatment: Treatment, first: usize) -> u64 {
        let Some(plan) = treatment.plan.filter(|plan| !plan.nodes.is_empty()) else { return u64::MAX };
        let mut chosen = Chosen { first, bits: 0 };
        self.accept(op, plan.nodes, 0, &mut chosen);
        chosen.bits
    }

    fn accept(&mut self, root: Op, nodes: &[Node], node: usize, chosen: &mut Chosen) {
        #[inline(always)]
        fn next<T: Copy + Ord>(answers: &[(T, usize)], answer: T) -> Option<usize> {
            match answers.len() {
                ..=8 => answers.iter().find(|(own, _)| *own == answer).map(|found| found.1),
                _ => answers.binary_search_by_key(&answer, |(own, _)| *own).ok().map(|found| answers[found].1),
            }
        }
        for position in nodes[node].accepts.iter().map(|position| position.wrapping_sub(chosen.first)) {
            chosen.bits |= if position < WINDOW { 1 << position } else { 0 };
        }
        for probe in nodes[node].probes {
            let Some(op) = probe.path.iter().try_fold(root, |op, &position| op.operand(position)?.definition()) else {
                continue;
            };
            let treatment = self.treatment(op);
            if let Some(node) = treatment.id().and_then(|id| next(probe.ops, id)) {
                self.accept(root, nodes, node, chosen);
            }
            if treatment.is_constant
                && !probe.constants.is_empty()
                && let Some(node) = self.number_of(op).and_then(|number| next(probe.constants, number))
            {
                self.accept(root, nodes, node, chosen);
            }
        }
    }

    #[inline(never)]
    fn number_of(&mut self, constant: Op) -> Option<i64> {
        constant.constant_value().and_then(|own| self.int(own).or_else(|| own.splat()?.int()))
    }
}
