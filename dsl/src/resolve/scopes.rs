//! What names mean.
//!
//! A name is looked for in the pass, among the file's private items, in its namespace, in the libraries that it has
//! opened, and last in the prelude. So a later prelude or library cannot break a program.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::items::{EnumItemId, FamilyId, FunctionId, GroupId, OptionId, PassId, RecordId};
use super::load::Module;
use crate::base::{Diagnostic, Report, Span};
use crate::syntax::ast::Text;

/// Names of different spaces do not clash: a function and a pattern often share one.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Space {
    Type,
    Function,
    Pattern,
    Field,
    Value,
    Rule,
    Pass,
}

/// An item.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Def {
    Record(RecordId),
    Enum(EnumItemId),
    Family(FamilyId),
    Function(FunctionId),
    Option(OptionId),
    /// A rule is a group of one, or of one for each row of its table.
    Group(GroupId),
    Pass(PassId),
    /// An item whose mistake is reported already.
    Broken,
    /// A name that several passes or groups have.
    Ambiguous,
}

/// What a name in the source stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// An item, and where its name is defined.
    Item(Def, Span),
    /// A variable, by where it is bound.
    Local(Span),
    /// An op, by its name.
    Op(String),
}

/// One use of a name.
#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub target: Target,
}

/// Where a name stands.
#[derive(Clone, Copy)]
pub struct Place {
    pub file: usize,
    pub pass: Option<PassId>,
}

type Table = BTreeMap<Space, BTreeMap<String, (Def, Span)>>;

/// Who can see a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Namespace,
    File,
    Pass(PassId),
    /// A group of rules. As with a pass, its names are seen outside unless another has them too.
    Group,
}

#[derive(Default)]
pub struct Scopes {
    pub(super) modules: Vec<Module>,
    /// For each file, its items in order.
    defined: Vec<Vec<(Space, Text, Def, Owner)>>,
    private: Vec<Table>,
    passes: IndexMap<PassId, Table>,
    /// By the first file of each: the names that its files share, and those that only one of their passes has.
    namespaces: BTreeMap<usize, [Table; 2]>,
    /// For each file that is imported under a name, or opened.
    exported: BTreeMap<usize, [Table; 2]>,
}

impl Scopes {
    pub(super) fn new(modules: Vec<Module>) -> Scopes {
        Scopes {
            defined: vec![Vec::new(); modules.len()],
            private: vec![Table::new(); modules.len()],
            modules,
            ..Scopes::default()
        }
    }

    pub(super) fn define(&mut self, space: Space, name: &Text, def: Def, owner: Owner, report: &mut Report) {
        self.defined[name.span.file].push((space, name.clone(), def, owner));
        match owner {
            Owner::Namespace | Owner::Group => {}
            Owner::File => insert(&mut self.private[name.span.file], space, name, def, report),
            Owner::Pass(pass) => insert(self.passes.entry(pass).or_default(), space, name, def, report),
        }
    }

    /// Joins the names of the files, once all are defined.
    pub(super) fn close(&mut self, report: &mut Report) {
        for file in 0..self.modules.len() {
            let module = &self.modules[file];
            if module.namespace == file {
                let members = if file == 0 { (0..super::ROOT_FILE).collect() } else { self.reached(file, true) };
                self.namespaces.insert(file, self.join(&members, report));
            }
            for other in module.qualified.iter().map(|(_, other)| *other).chain(module.globs.iter().copied()) {
                self.exported.insert(other, self.join(&self.reached(other, false), report));
            }
            require_distinct(module.qualified.iter().map(|(name, _)| name), report);
        }
    }

    /// A file and all that its plain imports lead to.
    pub fn reached(&self, file: usize, takes_private: bool) -> IndexSet<usize> {
        let (mut files, mut next) = (IndexSet::from([file]), 0);
        while let Some(&file) = files.get_index(next) {
            let imports = self.modules[file].shared.iter().filter(|(_, is_private)| takes_private || !is_private);
            files.extend(imports.map(|(other, _)| *other));
            next += 1;
        }
        files
    }

    fn join(&self, files: &IndexSet<usize>, report: &mut Report) -> [Table; 2] {
        let [mut shared, mut loose] = [Table::new(), Table::new()];
        for (space, name, def, owner) in files.iter().rev().flat_map(|&file| &self.defined[file]) {
            match owner {
                Owner::Namespace => insert(&mut shared, *space, name, *def, report),
                Owner::Pass(_) | Owner::Group => {
                    let entry = loose.entry(*space).or_default().entry(name.text.clone());
                    entry.and_modify(|(def, _)| *def = Def::Ambiguous).or_insert((*def, name.span));
                }
                Owner::File => {}
            }
        }
        [shared, loose]
    }

    /// The tables in which a name is looked for, and what is left of the name.
    fn tables<'a>(&self, name: &'a str, at: Place) -> (Vec<&Table>, &'a str) {
        let module = &self.modules[at.file];
        if let Some((qualifier, own)) = name.split_once("::") {
            let other = module.qualified.iter().find(|(alias, _)| alias.text == qualifier);
            return (other.into_iter().flat_map(|(_, other)| &self.exported[other]).collect(), own);
        }
        let near = at.pass.and_then(|pass| self.passes.get(&pass)).into_iter().chain([&self.private[at.file]]);
        let opened = module.globs.iter().flat_map(|other| &self.exported[other]);
        (near.chain(&self.namespaces[&module.namespace]).chain(opened).chain([&self.namespaces[&0][0]]).collect(), name)
    }

    /// What a name means at a place, and where it is defined.
    pub fn lookup(&self, space: Space, name: &str, at: Place) -> Option<(Def, Span)> {
        let (tables, own) = self.tables(name, at);
        tables.into_iter().find_map(|table| table.get(&space)?.get(own)).copied()
    }

    /// The names that could stand where `name` does.
    pub fn visible(&self, space: Space, name: &str, at: Place) -> Vec<String> {
        let (tables, own) = self.tables(name, at);
        let known = tables.into_iter().filter_map(|table| table.get(&space)).flat_map(BTreeMap::keys);
        known.map(|known| format!("{}{known}", &name[..name.len() - own.len()])).collect()
    }

    /// Where a file other than this one keeps a name to itself.
    pub fn hidden(&self, space: Space, name: &str) -> Option<Span> {
        let own = name.rsplit("::").next()?;
        self.private[super::ROOT_FILE..].iter().find_map(|table| Some(table.get(&space)?.get(own)?.1))
    }

    /// The items of a file.
    pub fn defined_in(&self, file: usize) -> impl Iterator<Item = (Space, &Text, Def)> {
        self.defined.get(file).into_iter().flatten().map(|(space, name, def, _)| (*space, name, *def))
    }
}

fn insert(table: &mut Table, space: Space, name: &Text, def: Def, report: &mut Report) {
    let (first, span) = *table.entry(space).or_default().entry(name.text.clone()).or_insert((def, name.span));
    if first == Def::Broken {
        table.entry(space).or_default().insert(name.text.clone(), (def, name.span));
    } else if span != name.span && def != Def::Broken {
        let error = Diagnostic::error(name.span, format!("`{}` is defined twice", name.text));
        report.add(error.related(span, "first defined here"));
    }
}

/// Reports the second of two equal names in a list.
pub fn require_distinct<'a>(names: impl IntoIterator<Item = &'a Text>, report: &mut Report) {
    let mut seen = std::collections::HashMap::new();
    for name in names {
        if let Some(first) = seen.insert(&name.text, name.span) {
            let error = Diagnostic::error(name.span, format!("`{}` stands twice", name.text));
            report.add(error.related(first, "first here"));
        }
    }
}
