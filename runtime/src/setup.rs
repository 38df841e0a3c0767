//! What all threads share while one pass runs.

use std::sync::OnceLock;

use meliorate_dsl::tables::{Driver, OpId, Pass};
use rustc_hash::FxHashMap;

use crate::fields::Access;
use crate::options::OptionValue;
use crate::raw::{Attr, Context, Name, Op};
use crate::rules::Rules;
use crate::symbols::SharedTable;

pub struct Setup {
    pub rules: Rules,
    /// Its index in the tables. Rules that run as melior patterns have none.
    pass: Option<usize>,
    pub context: Context,
    /// The op that the pass runs on.
    pub anchor: Op,
    /// The anchor and its attributes, which tell whether a later anchor has the same data layout.
    pub identity: (Op, Attr),
    /// A value for each option of the tables.
    pub options: Vec<OptionValue>,
    /// Whether to say why ops were left alone.
    pub remarks: bool,
    /// The name of each op of the tables, and how to read its fields, which is learned from the first such op.
    pub ops: Vec<(Name, OnceLock<Access>)>,
    ids: FxHashMap<Name, OpId>,
    /// The symbols around an anchor that is no symbol table, which its siblings share.
    pub outer_table: Option<SharedTable>,
}

impl Setup {
    pub fn new(rules: Rules, pass: Option<usize>, anchor: Op, options: Vec<OptionValue>, remarks: bool) -> Setup {
        let context = anchor.context();
        let ops: Vec<_> = rules.tables().ops.iter().map(|op| (context.name(&op.name), OnceLock::new())).collect();
        let ids = ops.iter().enumerate().map(|(id, (name, _))| (*name, id)).collect();
        Setup {
            rules,
            pass,
            context,
            anchor,
            identity: (anchor, anchor.discardable_attributes()),
            options,
            remarks,
            ops,
            ids,
            outer_table: None,
        }
    }

    pub fn pass(&self) -> Option<&Pass> {
        self.pass.map(|pass| &self.rules.tables().passes[pass])
    }

    /// Whether the rules are applied until none changes anything.
    pub fn repeats_rules(&self) -> bool {
        self.pass().is_none_or(|pass| pass.driver == Driver::Fixpoint)
    }

    /// Whether the IR may be malformed.
    pub fn is_verifier(&self) -> bool {
        self.pass().is_some_and(|pass| pass.driver == Driver::Verify)
    }

    /// Which op of the tables this is, if the rules name it.
    #[inline]
    pub fn id(&self, op: Op) -> Option<OpId> {
        self.ids.get(&op.name()).copied()
    }
}
