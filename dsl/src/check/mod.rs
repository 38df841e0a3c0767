//! The checker: resolves names, checks types against ODS, and lowers to the core form.

mod build;
mod calls;
mod control;
mod dialects;
mod effects;
mod exhaustive;
mod expressions;
mod fields;
mod items;
mod lints;
mod matcher;
mod names;
mod op_patterns;
mod passes;
mod patterns;
mod rules;
mod ty;
mod views;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;

use self::dialects::Dialects;
use self::effects::Use;
use self::items::{Record, Signature};
use self::names::{Frame, Names};
use self::rules::CheckedRule;
use self::ty::Ty;
use crate::core::{Expr, Function, Program};
use crate::diagnostic::{Diagnostic, Report};
use crate::source::Span;
use crate::syntax::ast::Item;
use crate::tables::{Check, FunctionId, OpId, Tables};

pub fn check(items: &[Item], report: &mut Report, inputs: &mut Vec<PathBuf>) -> Option<Program> {
    let mut checker = Checker {
        report,
        tables: Tables::default(),
        dialects: Dialects::default(),
        names: Names::default(),
        records: Vec::new(),
        signatures: Vec::new(),
        functions: Vec::new(),
        takes_ir: Vec::new(),
        rules: Vec::new(),
        uses: Vec::new(),
        branches: Vec::new(),
        strings: HashMap::new(),
        field_sites: HashMap::new(),
        op_sets: HashMap::new(),
        frame: Frame::default(),
    };
    checker.load_dialects(items, inputs);
    let bodies = checker.declare_items(items);
    checker.check_bodies(bodies);
    checker.check_effects();
    checker.check_passes(items);
    checker.finish()
}

pub struct Checker<'a> {
    report: &'a mut Report,
    tables: Tables,
    dialects: Dialects,
    names: Names,
    records: Vec<Record>,
    signatures: Vec<Signature>,
    functions: Vec<Option<Function>>,
    /// For each function, whether a parameter can hold a part of the IR.
    takes_ir: Vec<bool>,
    rules: Vec<CheckedRule>,
    uses: Vec<Use>,
    branches: Vec<Check>,
    /// Where the items of three of the tables are.
    strings: HashMap<String, usize>,
    field_sites: HashMap<Vec<(OpId, usize)>, usize>,
    op_sets: HashMap<Vec<OpId>, usize>,
    frame: Frame,
}

impl Checker<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report.add(Diagnostic::error(span, message));
    }

    fn string(&mut self, text: &str) -> Expr {
        Expr::Str(intern(text.into(), &mut self.strings, &mut self.tables.strings))
    }

    fn describe(&self, span: Span) -> Check {
        Check { place: self.report.sources.place(span), text: self.report.sources.excerpt(span), names: Vec::new() }
    }

    fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(None);
        self.takes_ir.push(false);
        self.functions.len() - 1
    }

    /// Fills in a reserved function. `build` gets the locals of the parameters.
    fn define_function(
        &mut self,
        frame: Frame,
        (name, span): (&str, Span),
        parameters: &[Ty],
        build: impl FnOnce(&mut Self) -> Expr,
    ) {
        let outer = std::mem::replace(&mut self.frame, frame);
        self.frame.locals.resize(parameters.len(), String::new());
        let body = self.scoped(build);
        let Frame { function, locals, .. } = std::mem::replace(&mut self.frame, outer);
        self.takes_ir[function] = parameters.iter().any(|ty| self.holds_ir(ty));
        self.functions[function] = Some(Function {
            name: name.into(),
            place: self.report.sources.place(span),
            parameters: parameters.len(),
            locals,
            body,
            is_cached: false,
            is_shared: false,
            is_recursive: false,
        });
    }

    /// Drops what no rule reaches.
    fn finish(mut self) -> Option<Program> {
        if self.report.has_errors() {
            return None;
        }
        let reached = self.reachable(self.tables.rules.iter().map(|rule| rule.function));
        let mut dialects = std::collections::BTreeSet::new();
        for (id, function) in self.functions.iter_mut().enumerate() {
            let Some(kept) = function.as_ref().filter(|_| reached.contains(&id)) else {
                *function = None;
                continue;
            };
            kept.body.walk(&mut |code| {
                if let Expr::Build(builder, _) = code {
                    let name = &self.tables.ops[self.tables.builders[*builder].op].name;
                    dialects.extend(name.split('.').next().map(String::from));
                }
            });
        }
        // A dialect must not be loaded while threads run, so those that types and attributes may name come first.
        let installed = crate::ods::installed_dialects();
        for text in &self.tables.strings {
            let words = text.split(['!', '#']).skip(1).filter_map(|rest| rest.split(['.', '<']).next());
            dialects.extend(words.filter(|word| installed.contains(word)).map(String::from));
        }
        self.tables.dialects = dialects.into_iter().collect();
        self.tables.functions = self.functions.len();
        Some(Program { tables: self.tables, functions: self.functions, branches: self.branches })
    }
}

/// The index of an item in a table, to which it is added if it is new.
fn intern<T: Clone + Eq + Hash>(item: T, indices: &mut HashMap<T, usize>, table: &mut Vec<T>) -> usize {
    *indices.entry(item).or_insert_with_key(|item| {
        table.push(item.clone());
        table.len() - 1
    })
}
