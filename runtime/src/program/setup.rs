//! What all threads share while one stage of a pass runs.

use meliorate_tables::{Driver, OpId, OpSet, Plan, Stage, Tables};
use rustc_hash::FxHashMap;

use super::options::OptionValue;
use crate::mlir::{self, Attr, Context, Name, Op, TraitId};

/// What the user has asked for.
#[derive(Clone, Default)]
pub struct Settings {
    /// A value for each option of the tables.
    pub options: Vec<OptionValue>,
    /// Whether to say why ops were left alone.
    pub remarks: bool,
    /// Whether each op that is built is verified, and not only the first of its kind.
    pub verifies_all: bool,
    /// Whether one of MLIR's drivers runs the rules.
    pub is_pattern: bool,
}

pub struct Setup<'a> {
    pub tables: &'a Tables<'a>,
    /// Patterns that stand alone have none.
    pub stage: Option<&'a Stage<'a>>,
    pub settings: Settings,
    pub context: Context,
    /// The op that the pass runs on.
    pub anchor: Op,
    /// The name of each op of the tables.
    pub names: Vec<Name>,
    /// That of `unrealized_conversion_cast`.
    pub cast_name: Name,
    /// The empty dictionary.
    pub no_attributes: Option<Attr>,
    ids: FxHashMap<Name, OpId>,
    traits: Vec<TraitId>,
    /// The stage's plan for each op of the tables.
    pub(super) plans: Vec<Option<&'a Plan<'a>>>,
}

impl<'a> Setup<'a> {
    pub fn new(tables: &'a Tables<'a>, stage: Option<&'a Stage<'a>>, anchor: Op, settings: Settings) -> Setup<'a> {
        mlir::assert_layout();
        let context = anchor.context();
        let names = Vec::from_iter(tables.ops.iter().map(|op| context.name(op.name)));
        let ids = names.iter().enumerate().map(|(id, name)| (*name, OpId(id))).collect();
        let traits = tables.traits.iter().map(|name| TraitId::named(name)).collect();
        let cast_name = context.name("builtin.unrealized_conversion_cast");
        let no_attributes = context.dictionary(std::iter::empty::<(&str, Attr)>());
        let plans = Vec::new();
        let mut setup =
            Setup { tables, stage, settings, context, anchor, names, cast_name, no_attributes, ids, traits, plans };
        stage.inspect(|stage| setup.enter(stage));
        setup
    }

    pub fn enter(&mut self, stage: &'a Stage<'a>) {
        (self.stage, self.plans) = (Some(stage), vec![None; self.tables.ops.len()]);
        for (roots, plan) in stage.plans {
            roots.iter().for_each(|id| self.plans[id.0] = Some(plan));
        }
    }

    #[inline]
    pub fn is(&self, driver: Driver) -> bool {
        self.stage.is_some_and(|stage| stage.driver == driver)
    }

    pub fn has_signatures(&self) -> bool {
        self.stage.is_some_and(|stage| stage.signatures)
    }

    /// Whether the rules are applied until none changes anything.
    #[inline]
    pub fn repeats_rules(&self) -> bool {
        self.settings.is_pattern || self.is(Driver::Fixpoint)
    }

    /// Which op of the tables this is, if the rules name it.
    #[inline]
    pub fn id(&self, op: Op) -> Option<OpId> {
        self.ids.get(&op.name()).copied()
    }

    /// Whether an op's properties are known to be plain bytes.
    #[inline]
    pub fn is_plain(&self, op: Op) -> bool {
        self.id(op).is_some_and(|id| self.tables.ops[id.0].is_plain) || op.name() == self.cast_name
    }

    /// Whether an op, which has this id, is in a set.
    #[inline]
    pub fn is_among(&self, op: Op, id: Option<OpId>, set: OpSet) -> bool {
        id.is_some_and(|id| set.ops.binary_search(&id).is_ok())
            || set.traits.iter().any(|&own| op.has_id(self.traits[own]))
    }
}
