//! Gives each item of a program its id.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use la_arena::{Arena, Idx};

use super::load::{self, Files, ROOT_FILE, Root};
pub use super::scopes::require_distinct;
use super::scopes::{Def, Owner, Scopes, Space};
use crate::base::{Report, Span};
use crate::syntax::ast::{self, Item, ItemKind, Role, Text};

pub type FunctionId = Idx<ast::Function>;
pub type RecordId = Idx<ast::Record>;
pub type EnumItemId = Idx<ast::Enum>;
pub type FamilyId = Idx<ast::Family>;
pub type OptionId = Idx<OptionItem>;
pub type RuleId = Idx<RuleItem>;
pub type GroupId = Idx<Vec<RuleId>>;
pub type PassId = Idx<PassItem>;

/// The items of all files, in source order.
#[derive(Default)]
pub struct Items {
    pub dialects: Vec<ast::UseDialect>,
    pub ops: Vec<ast::OpDeclaration>,
    pub records: Arena<ast::Record>,
    pub enums: Arena<ast::Enum>,
    pub families: Arena<ast::Family>,
    pub functions: Arena<ast::Function>,
    pub options: Arena<OptionItem>,
    pub rules: Arena<RuleItem>,
    /// One for each row of a table.
    pub meanings: Vec<RuleItem>,
    pub groups: Arena<Vec<RuleId>>,
    pub passes: Arena<PassItem>,
    pub scopes: Scopes,
    /// Whether a file or an item is so broken that any name may be missing.
    pub is_partial: bool,
    /// The folder of each library, with those that Cargo was asked for.
    pub libraries: BTreeMap<String, PathBuf>,
    pub only_reads: bool,
}

pub struct OptionItem {
    pub syntax: ast::PassOption,
    pub doc: String,
}

pub struct RuleItem {
    pub syntax: Rc<ast::Rule>,
    /// The row of its table that it stands for.
    pub row: Option<usize>,
    pub pass: Option<PassId>,
    /// Where the name of the `rules` around it stands.
    pub group: Option<Span>,
    /// Whether it is in the root file's namespace, and so no library's.
    pub is_own: bool,
}

pub struct PassItem {
    pub syntax: ast::Pass,
    pub doc: String,
    /// The rules in its braces.
    pub rules: Vec<RuleId>,
    pub illegal: Vec<Text>,
    pub legal: Vec<Text>,
    pub legal_within: Vec<Text>,
    pub settings: Vec<Text>,
    /// Whether the program offers it. A private one, or a library's, only serves in sequences.
    pub is_offered: bool,
}

/// Reads a program's files. Each file that comes from the disk is added to `inputs`.
pub fn resolve(root: Root, files: &Files, report: &mut Report, inputs: &mut Vec<PathBuf>) -> Items {
    let loaded = load::load(root, files, report, inputs);
    let (scopes, is_partial) = (Scopes::new(loaded.modules), loaded.is_partial);
    let own = if scopes.modules.len() > ROOT_FILE { scopes.reached(ROOT_FILE, true) } else { Default::default() };
    let (libraries, only_reads) = (loaded.libraries, files.only_reads);
    let mut items = Items { scopes, is_partial, libraries, only_reads, ..Items::default() };
    for item in loaded.items {
        let is_own = own.contains(&item.span.file);
        items.add(item, Owner::Namespace, is_own, report);
    }
    items.scopes.close(report);
    items
}

impl RuleItem {
    fn rows(rule: ast::Rule, pass: Option<PassId>, is_own: bool) -> impl Iterator<Item = RuleItem> {
        let rows = rule.table.as_ref().map_or(vec![None], |table| (0..table.rows.len()).map(Some).collect());
        let syntax = Rc::new(rule);
        rows.into_iter().map(move |row| RuleItem { syntax: syntax.clone(), row, pass, group: None, is_own })
    }
}

impl PassItem {
    /// The dialects and ops after `illegal` and `legal`.
    pub fn legality(&self) -> impl Iterator<Item = &Text> {
        self.illegal.iter().chain(&self.legal).chain(&self.legal_within)
    }
}

impl Items {
    /// It gives the rules that the item is.
    fn add(&mut self, item: Item, around: Owner, is_own: bool, report: &mut Report) -> Vec<RuleId> {
        let pass = if let Owner::Pass(pass) = around { Some(pass) } else { None };
        let owner = if item.is_private && pass.is_none() { Owner::File } else { around };
        let (space, name, def) = match item.kind {
            ItemKind::Record(record) => (Space::Type, record.name.clone(), Def::Record(self.records.alloc(record))),
            ItemKind::Enum(own) => (Space::Type, own.name.clone(), Def::Enum(self.enums.alloc(own))),
            ItemKind::Family(family) => (Space::Type, family.name.clone(), Def::Family(self.families.alloc(family))),
            ItemKind::Function(function) => {
                let space = match function.role {
                    Role::Function => Space::Function,
                    Role::Constant => Space::Value,
                    Role::Pattern => Space::Pattern,
                    Role::Field => Space::Field,
                };
                (space, function.name.clone(), Def::Function(self.functions.alloc(function)))
            }
            ItemKind::Option(syntax) => (
                Space::Value,
                syntax.name.clone(),
                Def::Option(self.options.alloc(OptionItem { syntax, doc: item.doc })),
            ),
            ItemKind::Rule(rule) => {
                let name = rule.name.clone();
                let rules = RuleItem::rows(*rule, pass, is_own).map(|row| self.rules.alloc(row));
                (Space::Rule, name, Def::Group(self.groups.alloc(rules.collect())))
            }
            ItemKind::Meaning(meaning) => {
                self.meanings.extend(RuleItem::rows(*meaning, None, is_own));
                return Vec::new();
            }
            ItemKind::Group(name, members) => {
                let rules = members
                    .iter()
                    .filter_map(|own| if let ItemKind::Rule(rule) = &own.kind { Some(&rule.name) } else { None });
                require_distinct(rules.filter(|_| !item.is_private), report);
                let rules: Vec<RuleId> = members
                    .into_iter()
                    .flat_map(|member| {
                        self.add(Item { is_private: item.is_private, ..member }, Owner::Group, is_own, report)
                    })
                    .collect();
                rules.iter().for_each(|&rule| self.rules[rule].group = Some(name.span));
                (Space::Rule, name, Def::Group(self.groups.alloc(rules)))
            }
            ItemKind::Pass(syntax, members) => {
                let name = Text { text: syntax.name.text.replace('-', "_"), span: syntax.name.span };
                let (rules, illegal, legal, legal_within, settings) = Default::default();
                let is_offered = is_own && !item.is_private;
                let id = self.passes.alloc(PassItem {
                    syntax,
                    doc: item.doc,
                    rules,
                    illegal,
                    legal,
                    legal_within,
                    settings,
                    is_offered,
                });
                self.passes[id].rules =
                    members.into_iter().flat_map(|member| self.add(member, Owner::Pass(id), is_own, report)).collect();
                (Space::Pass, name, Def::Pass(id))
            }
            other => {
                self.add_nameless(other, pass, report);
                return Vec::new();
            }
        };
        self.scopes.define(space, &name, def, owner, report);
        if let Def::Group(group) = def { self.groups[group].clone() } else { Vec::new() }
    }

    fn add_nameless(&mut self, item: ItemKind, pass: Option<PassId>, report: &mut Report) {
        match (item, pass) {
            (ItemKind::UseDialect(dialect), _) => self.dialects.push(dialect),
            (ItemKind::Op(op), _) => self.ops.push(op),
            (ItemKind::Illegal(names), Some(pass)) => self.passes[pass].illegal.extend(names),
            (ItemKind::Legal(names), Some(pass)) => self.passes[pass].legal.extend(names),
            (ItemKind::LegalWithin(names), Some(pass)) => self.passes[pass].legal_within.extend(names),
            (ItemKind::Setting(name), Some(pass)) => self.passes[pass].settings.push(name),
            (ItemKind::Broken(Some(name)), _) => {
                for space in [Space::Type, Space::Function, Space::Pattern, Space::Value, Space::Rule] {
                    self.scopes.define(space, &name, Def::Broken, Owner::Namespace, report);
                }
            }
            _ => self.is_partial = true,
        }
    }
}
