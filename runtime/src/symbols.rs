//! Symbols: looking them up, and declaring them once.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cx::{Cx, Done};
use crate::edit::Reach;
use crate::raw::{Block, Description, Name, Op, Owned, Trait};

#[derive(Default)]
pub struct Symbols {
    /// For each symbol table that was asked: its ops by name, and the names that were declared since.
    tables: FxHashMap<Op, Table>,
    pub declarations: Vec<Declaration>,
    /// Whether a table was asked that rewrites can change. Those around a unit cannot be.
    may_change: bool,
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
    pub fn is_holder(&self, op: Op) -> bool {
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

    /// Keeps the tables true when `root` is about to go, and `created` have come.
    #[inline]
    pub fn update(&mut self, root: Option<Op>, created: &[Op]) {
        if !self.may_change {
            return;
        }
        if let Some(root) = root {
            if let (Some(table), Some(name)) =
                (root.parent().and_then(|parent| self.tables.get_mut(&parent)), symbol_name(root))
            {
                table.ops.remove(name);
                table.kinds.clear();
            }
            if root.region_count() > 0 {
                self.tables.retain(|table, _| table.ancestors().all(|ancestor| ancestor != root));
            }
        }
        for &op in created {
            if let (Some(table), Some(name)) =
                (op.parent().and_then(|parent| self.tables.get_mut(&parent)), symbol_name(op))
            {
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

impl Cx<'_> {
    fn nearest_table(&self) -> Option<Op> {
        self.root.parent()?.ancestors().find(|op| op.has(Trait::SymbolTable))
    }

    /// The symbol table around the root, which is kept true from now on.
    fn consult(&mut self) -> Option<(Op, &mut Table)> {
        self.edit.widen(Reach::Regions);
        let table = self.nearest_table()?;
        self.symbols.may_change |= self.unit.is_none_or(|unit| unit.ancestors().all(|op| op != table));
        Some((table, self.symbols.table(table)))
    }

    pub(crate) fn lookup(&mut self, name: &[u8]) -> Option<Op> {
        if let Some((table, shared)) = &self.setup.outer_table
            && self.nearest_table() == Some(*table)
        {
            self.edit.widen(Reach::Regions);
            return shared.get_or_init(|| index(*table)).get(name).copied();
        }
        self.consult()?.1.ops.get(name).copied()
    }

    pub(crate) fn lookup_all(&mut self, op_name: &[u8]) -> Vec<Op> {
        let Some((holder, table)) = self.consult() else { return Vec::new() };
        let is_wanted = |op: &Op| op.name().bytes() == op_name && symbol_name(*op).is_some();
        let find = || holder.blocks().flat_map(Block::ops).filter(is_wanted).collect();
        table.kinds.entry(op_name.into()).or_insert_with(find).clone()
    }

    /// Starts building a declaration, unless the name is there already.
    pub(crate) fn begin_declaration(&mut self, name: &[u8]) -> Done<bool> {
        let is_ours = |table: &Op| self.setup.pass().is_none() || table.ancestors().any(|op| op == self.setup.anchor);
        let Some(table) = self.nearest_table().filter(is_ours) else {
            return self.fault("it declares a symbol, so its pass must run on a module");
        };
        if self.lookup(name).is_some() || self.symbols.table(table).declared.contains(name) {
            return Ok(false);
        }
        self.symbols.table(table).declared.insert(name.into());
        let description = Description {
            name: "builtin.module".into(),
            settings: [][..].into(),
            original: None,
            results: [][..].into(),
            operands: [][..].into(),
            regions: 1,
        };
        let holder = self.or_fault("declare", Owned::make(self.edit.location, &description))?;
        self.edit.enter((holder.0.region(0).expect("a module has a region").add_block(None), None));
        self.symbols.declarations.push(Declaration { table, name: name.into(), holder });
        Ok(true)
    }

    /// Puts in place the declarations for tables that no other thread can be reading.
    #[inline]
    pub(crate) fn insert_own_declarations(&mut self) {
        if !self.symbols.declarations.is_empty() {
            let is_own =
                |found: &mut Declaration| self.unit.is_none_or(|unit| found.table.ancestors().any(|op| op == unit));
            insert(self.symbols.declarations.extract_if(.., is_own));
        }
    }
}
