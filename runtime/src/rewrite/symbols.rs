//! Symbols: looking them up, and declaring them once.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Spot;
use super::{Reach, Rewriter};
use crate::mlir::{Block, Name, Op, Owned, Trait};
use crate::value::{Done, fault};

#[derive(Default)]
pub struct Symbols {
    /// For each symbol table that was asked: its ops by name, and the names that were declared since.
    tables: FxHashMap<Op, Table>,
    pub declarations: Vec<Declaration>,
    /// Whether a table was asked that rewrites can change. Those around a unit cannot be.
    may_change: bool,
    outer: Option<SharedTable>,
}

#[derive(Default)]
struct Table {
    ops: Index,
    declared: FxHashSet<Vec<u8>>,
    /// The symbols of each kind of op that was asked for since the table last changed.
    kinds: FxHashMap<Vec<u8>, Vec<Op>>,
}

type Index = FxHashMap<&'static [u8], Op>;

fn index(table: Op) -> Index {
    table.blocks().flat_map(Block::ops).filter_map(|op| Some((symbol_name(op)?, op))).collect()
}

/// A symbol table that nothing changes for now, and its index once that is needed.
pub type SharedTable = (Op, Arc<OnceLock<Index>>);

/// Lets the runs of a nested pass on the functions of one module share its index.
///
/// A pass manager goes over all siblings before anything can change their table. So an index holds until the
/// pass comes to a sibling for the second time, or to a new one.
#[derive(Default)]
pub struct Surroundings(FxHashMap<Op, Round>);

#[derive(Default)]
struct Round {
    unvisited: FxHashSet<(Op, Name)>,
    index: Arc<OnceLock<Index>>,
}

impl Surroundings {
    pub fn visit(&mut self, anchor: Op) -> Option<SharedTable> {
        let table =
            anchor.parent().filter(|parent| parent.has(Trait::SymbolTable) && !anchor.has(Trait::SymbolTable))?;
        let round = self.0.entry(table).or_default();
        if !round.unvisited.remove(&(anchor, anchor.name())) {
            let siblings = table.blocks().flat_map(Block::ops).filter(|&op| op != anchor);
            *round = Round { unvisited: siblings.map(|op| (op, op.name())).collect(), index: Arc::default() };
        }
        Some((table, round.index.clone()))
    }
}

/// What one `declare` built. It waits in a module of its own, since other threads read the table.
pub struct Declaration {
    table: Op,
    name: Vec<u8>,
    holder: Owned,
}

fn symbol_name(op: Op) -> Option<&'static [u8]> {
    op.attribute(b"sym_name")?.string()
}

impl Symbols {
    pub fn new(outer: Option<SharedTable>) -> Symbols {
        Symbols { outer, ..Symbols::default() }
    }

    /// To be called when others may have changed the tables.
    pub fn forget_tables(&mut self) {
        (self.tables, self.may_change) = Default::default();
    }

    /// Whether an op is in a declaration that waits, which this thread must not change.
    pub fn is_waiting(&self, op: Op) -> bool {
        !self.declarations.is_empty() && op.ancestors().any(|op| self.is_holder(op))
    }

    pub(super) fn is_holder(&self, op: Op) -> bool {
        self.declarations.iter().any(|declaration| declaration.holder.0 == op)
    }

    fn table(&mut self, op: Op) -> &mut Table {
        self.tables.entry(op).or_insert_with(|| Table { ops: index(op), ..Table::default() })
    }

    /// Takes back the declarations that hold any of these ops, so that their names can be declared again.
    pub fn withdraw(&mut self, ops: &[Op]) -> Vec<Declaration> {
        let holds = |found: &mut Declaration| ops.iter().any(|op| op.parent() == Some(found.holder.0));
        let withdrawn: Vec<Declaration> = self.declarations.extract_if(.., holds).collect();
        for Declaration { table, name, .. } in &withdrawn {
            self.table(*table).declared.remove(name);
        }
        withdrawn
    }

    /// The table that an op is a symbol of, if that was asked, and its name.
    fn entry(&mut self, op: Op) -> Option<(&mut Table, &'static [u8])> {
        Some((self.tables.get_mut(&op.parent()?)?, symbol_name(op)?))
    }

    /// Keeps the tables true when an op is about to go.
    #[inline]
    pub(super) fn forget(&mut self, op: Op) {
        if self.may_change {
            self.tables.remove(&op);
            if let Some((table, name)) = self.entry(op) {
                table.kinds.clear();
                if table.ops.get(name) == Some(&op) {
                    table.ops.remove(name);
                }
            }
        }
    }

    /// Keeps the tables true when ops have come.
    #[inline]
    pub fn add(&mut self, ops: &[Op]) {
        for &op in if self.may_change { ops } else { &[] } {
            if let Some((table, name)) = self.entry(op) {
                table.ops.insert(name, op);
                table.kinds.clear();
            }
        }
    }
}

/// Moves declarations to the start of their tables. Of two with one name, the first stays.
pub fn insert(declarations: impl IntoIterator<Item = Declaration>) {
    let (mut seen, mut starts) = (FxHashSet::default(), FxHashMap::default());
    for Declaration { table, name, holder } in declarations {
        let Some(block) = table.blocks().next().filter(|_| seen.insert((table, name))) else { continue };
        let start = *starts.entry(table).or_insert(block.first());
        for op in Vec::from_iter(holder.0.blocks().flat_map(Block::ops)) {
            op.detach();
            block.insert(op, start);
        }
    }
}

impl Rewriter<'_> {
    fn nearest_table(&self) -> Option<Op> {
        self.root.parent()?.ancestors().find(|&op| self.has(op, Trait::SymbolTable))
    }

    /// The symbol table around the root, which is kept true from now on.
    fn consult(&mut self) -> Option<(Op, &mut Table)> {
        self.widen(Reach::Regions);
        let table = self.nearest_table()?;
        self.symbols.may_change |= self.unit.is_none_or(|unit| unit.ancestors().all(|op| op != table));
        Some((table, self.symbols.table(table)))
    }

    pub fn lookup(&mut self, name: &[u8]) -> Option<Op> {
        self.widen(Reach::Regions);
        if let Some((table, shared)) = &self.symbols.outer
            && self.nearest_table() == Some(*table)
        {
            return shared.get_or_init(|| index(*table)).get(name).copied();
        }
        self.consult()?.1.ops.get(name).copied()
    }

    pub fn lookup_all(&mut self, op_name: &[u8]) -> Vec<Op> {
        let Some((holder, table)) = self.consult() else { return Vec::new() };
        let is_wanted = |op: &Op| op.name().bytes() == op_name && symbol_name(*op).is_some();
        let find = || holder.blocks().flat_map(Block::ops).filter(is_wanted).collect();
        table.kinds.entry(op_name.into()).or_insert_with(find).clone()
    }

    /// Starts building a declaration, unless the name is there already.
    pub fn begin_declaration(&mut self, name: &[u8]) -> Done<bool> {
        let is_ours = |table: &Op| self.setup.settings.is_pattern || table.is_within(self.setup.anchor);
        let Some(table) = self.nearest_table().filter(is_ours) else {
            return fault("it declares a symbol, so its pass must run on a module");
        };
        if self.lookup(name).is_some() || self.symbols.table(table).declared.contains(name) {
            return Ok(false);
        }
        self.symbols.table(table).declared.insert(name.into());
        let holder = Owned::plain("builtin.module", &[], 1, self.edit.location);
        let block = holder.0.region(0).expect("a module has a region").add_block(None, &mut self.pool);
        self.push_spot(Spot { place: (block, None), is_near: false, is_isolated: true });
        self.symbols.declarations.push(Declaration { table, name: name.into(), holder });
        Ok(true)
    }

    /// Puts in place the declarations for tables that no other thread can be reading.
    #[inline]
    pub(super) fn insert_own_declarations(&mut self) {
        if !self.symbols.declarations.is_empty() {
            let is_own =
                |found: &mut Declaration| self.unit.is_none_or(|unit| found.table.ancestors().any(|op| op == unit));
            insert(self.symbols.declarations.extract_if(.., is_own));
        }
    }
}
