//! What names mean: the items of the program, and the locals of the function being checked.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::Checker;
use super::effects::Phase;
use super::ty::Ty;
use crate::core::{Expr, Label, Local};
use crate::diagnostic::Diagnostic;
use crate::load::ROOT_FILE;
use crate::source::Span;
use crate::syntax::ast::Text;
use crate::tables::{FunctionId, RuleId};

/// Names of different spaces do not clash: a function and a pattern often share one.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Space {
    Type,
    Function,
    Pattern,
    Field,
    Value,
    Rule,
}

#[derive(Clone)]
pub enum Entity {
    Type(Ty),
    /// An index into the checker's signatures.
    Callable(usize),
    Constant(FunctionId, Ty),
    Option(usize, Ty),
    Rule(RuleId),
    Group(Rc<[Text]>),
}

struct Definition {
    entity: Entity,
    span: Span,
    is_used: bool,
}

/// The items, by space and by whether they are the prelude's. A user's item hides the prelude's, so
/// that a later prelude cannot break a program.
#[derive(Default)]
pub struct Names(BTreeMap<(Space, bool), BTreeMap<String, Definition>>);

impl Names {
    pub fn visible(&self, space: Space) -> impl Iterator<Item = &str> {
        [false, true]
            .into_iter()
            .filter_map(move |level| self.0.get(&(space, level)))
            .flat_map(BTreeMap::keys)
            .map(String::as_str)
    }

    /// The root file's functions, patterns, constants and options that nothing uses.
    pub fn unused(&self) -> impl Iterator<Item = (&String, Span)> {
        let spaces = [Space::Function, Space::Pattern, Space::Value].into_iter();
        (spaces.filter_map(|space| self.0.get(&(space, false))).flatten())
            .filter(|(name, found)| !found.is_used && found.span.file == ROOT_FILE && !name.starts_with('_'))
            .map(|(name, found)| (name, found.span))
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub local: Local,
    pub ty: Ty,
    pub span: Span,
    pub is_used: bool,
}

/// The function being checked.
#[derive(Default)]
pub struct Frame {
    pub function: FunctionId,
    pub locals: Vec<String>,
    pub generics: Vec<Rc<str>>,
    /// What the code may do. In a function, its callers decide.
    pub phase: Option<Phase>,
    /// Whether it is a rule whose root surely has a result.
    pub root_has_result: bool,
    /// The variables read since it was last cleared.
    pub mentions: Vec<(String, Local)>,
    scope: Vec<Variable>,
    /// For each name, its positions in `scope`, innermost last.
    positions: HashMap<String, Vec<usize>>,
    labels: usize,
}

impl Frame {
    pub fn new(function: FunctionId, phase: Option<Phase>) -> Frame {
        Frame { function, phase, ..Frame::default() }
    }

    pub fn local(&mut self, name: &str) -> Local {
        self.locals.push(name.into());
        self.locals.len() - 1
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    /// Code that can be evaluated again and again for the value, after `setup` has run.
    pub fn share(&mut self, value: Expr, setup: impl FnOnce(Expr)) -> Expr {
        if let Expr::Get(_) = value {
            return value;
        }
        let local = self.local("");
        setup(Expr::set(local, value));
        Expr::Get(local)
    }

    pub fn bind(&mut self, variable: Variable) {
        self.positions.entry(variable.name.clone()).or_default().push(self.scope.len());
        self.scope.push(variable);
    }

    /// The innermost variable of this name, and its depth.
    pub fn find(&mut self, name: &str) -> Option<(usize, &mut Variable)> {
        let position = *self.positions.get(name)?.last()?;
        Some((position, &mut self.scope[position]))
    }

    pub fn depth(&self) -> usize {
        self.scope.len()
    }

    /// Takes the variables above a depth out of scope.
    pub fn unbind(&mut self, depth: usize) -> Vec<Variable> {
        let variables = self.scope.split_off(depth);
        for variable in &variables {
            self.positions.get_mut(&variable.name).and_then(Vec::pop);
        }
        variables
    }

    pub fn visible(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().map(|variable| variable.name.as_str())
    }
}

impl Checker<'_> {
    pub fn in_prelude(&self, span: Span) -> bool {
        self.report.sources.get(span.file).is_prelude
    }

    pub fn define(&mut self, space: Space, name: &Text, entity: Entity) {
        let level = self.names.0.entry((space, self.in_prelude(name.span))).or_default();
        if let Some(first) = level.get(&name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` is defined twice", name.text));
            return self.report.add(error.related(first.span, "first defined here"));
        }
        level.insert(name.text.clone(), Definition { entity, span: name.span, is_used: false });
    }

    /// What a name means at a place.
    pub fn lookup(&mut self, space: Space, name: &str, at: Span) -> Option<Entity> {
        let levels: &[bool] = if self.in_prelude(at) { &[true] } else { &[false, true] };
        levels.iter().find_map(|&level| {
            let found = self.names.0.get_mut(&(space, level))?.get_mut(name)?;
            found.is_used = true;
            Some(found.entity.clone())
        })
    }

    /// Runs `check` in a scope of its own.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.frame.depth();
        let checked = check(self);
        for variable in self.frame.unbind(depth) {
            if !variable.is_used && !variable.name.starts_with('_') {
                let warning = Diagnostic::warning(variable.span, format!("`{}` is never used", variable.name));
                self.report.add(warning.help(format!("write `_` or `_{}` if that is meant", variable.name)));
            }
        }
        checked
    }

    /// Reports the second of two equal names in a list.
    pub fn require_distinct<'a>(&mut self, names: impl IntoIterator<Item = &'a Text>) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::error(name.span, format!("`{}` stands twice", name.text));
                self.report.add(error.related(first, "first here"));
            }
        }
    }
}
