//! The variables of the body being checked.

use std::collections::HashMap;

use super::Inferrer;
use crate::base::Span;
use crate::resolve::{PassId, Target};
use crate::syntax::ast;
use crate::typed::{Local, LocalId, Ty};

#[derive(Default)]
pub struct Frame<'a> {
    pub pass: Option<PassId>,
    pub generics: std::rc::Rc<[std::rc::Rc<str>]>,
    /// For a rule over a table: what each of its names stands for.
    pub row: Vec<(&'a str, &'a ast::Expr)>,
    /// Whether it is a rule whose root surely has a result.
    pub root_has_result: bool,
    /// The scope's depth where the current pattern starts. A name above it stands a second time.
    pub pattern_start: usize,
    /// The only name that the current pattern may hide, if it may not hide all.
    pub may_hide: Option<String>,
    /// How many commutative ops and or-patterns with names the current head has.
    pub choices: usize,
    /// The variables that `-> name` bound.
    pub result_names: Vec<LocalId>,
    scope: Vec<LocalId>,
    /// For each name, its positions in `scope`, innermost last.
    positions: HashMap<String, Vec<usize>>,
}

impl<'a> Frame<'a> {
    /// The innermost variable of this name, and its depth.
    pub fn find(&self, name: &str) -> Option<(usize, LocalId)> {
        let position = *self.positions.get(name)?.last()?;
        Some((position, self.scope[position]))
    }

    pub fn depth(&self) -> usize {
        self.scope.len()
    }

    pub fn cell(&self, name: &str) -> Option<&'a ast::Expr> {
        self.row.iter().find(|(own, _)| *own == name).map(|(_, cell)| *cell)
    }

    /// The name of an op, if that is what a name of the table stands for. Any other name stays.
    pub fn op_name(&self, name: &ast::Text) -> ast::Text {
        match self.cell(&name.text).map(|cell| &cell.kind) {
            Some(ast::ExprKind::Name(text)) => ast::Text { text: text.clone(), span: name.span },
            _ => name.clone(),
        }
    }
}

impl Inferrer<'_> {
    pub(super) fn bind(&mut self, name: &str, ty: Ty, span: Span) -> LocalId {
        let local = self.program.locals.alloc(Local { name: name.into(), ty, span, is_used: false });
        self.frame.positions.entry(name.into()).or_default().push(self.frame.scope.len());
        self.frame.scope.push(local);
        local
    }

    /// Takes the variables above a depth out of scope.
    pub(super) fn unbind(&mut self, depth: usize) -> Vec<LocalId> {
        let locals = self.frame.scope.split_off(depth);
        for &local in &locals {
            self.frame.positions.get_mut(&self.program.locals[local].name).and_then(Vec::pop);
        }
        locals
    }

    /// Notes a use of a variable, and gives its type.
    pub(super) fn mention(&mut self, local: LocalId, span: Span) -> Ty {
        self.program.locals[local].is_used = true;
        self.refer(span, Target::Local(self.program.locals[local].span));
        self.program.locals[local].ty.clone()
    }

    pub(super) fn variables(&self) -> Vec<String> {
        self.frame.scope.iter().map(|&local| self.program.locals[local].name.clone()).collect()
    }

    /// Runs `check` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, choices) = (self.frame.depth(), std::mem::take(&mut self.frame.choices));
        let checked = check(self);
        self.unbind(depth);
        self.frame.choices = choices;
        checked
    }
}
