//! Declares the items of a program, then checks their bodies.

use std::rc::Rc;

use super::Checker;
use super::effects::{Effects, Phase};
use super::matcher::{Matcher, Rebinding};
use super::names::{Entity, Frame, Space, Variable};
use super::ty::{NAMED, Ty, Typed};
use crate::core::{Expr, Extern};
use crate::diagnostic::Diagnostic;
use crate::prelude;
use crate::syntax::ast::{self, Body, ExprKind, Item, Literal, Role, Text};
use crate::tables::{Case, Enum, FunctionId, OptionKind, PassOption};

pub struct Record {
    pub name: String,
    pub fields: Rc<[(String, Ty)]>,
}

/// A function, a named pattern or a built-in field.
#[derive(Clone)]
pub struct Signature {
    pub generics: Vec<Rc<str>>,
    /// For a pattern, the parts that it gives.
    pub parameters: Rc<[(String, Ty)]>,
    /// For a pattern, the type that it takes apart.
    pub result: Ty,
    pub target: Target,
}

#[derive(Clone)]
pub enum Target {
    Function(FunctionId),
    Builtin(String, Effects),
    Extern(Box<Extern>),
}

/// An item whose body is yet to be checked.
pub enum Pending<'a> {
    Function(&'a ast::Function, usize),
    Constant(&'a ast::Constant, FunctionId, Ty),
    Rule(&'a ast::Rule),
}

impl Checker<'_> {
    pub fn declare_items<'a>(&mut self, items: &'a [Item]) -> Vec<Pending<'a>> {
        for item in items {
            if let Item::Op(op) = item {
                self.declare_op(op);
            }
        }
        let mut records = Vec::new();
        for item in items {
            let (name, ty) = match item {
                Item::Record { name, fields } => {
                    records.push(fields);
                    self.records.push(Record { name: name.text.clone(), fields: Rc::new([]) });
                    (name, Ty::Record(self.records.len() - 1))
                }
                Item::Enum { name, cases } => (name, self.declare_enum(name, cases)),
                Item::Family { name, members } => (name, self.family(members)),
                _ => continue,
            };
            if NAMED.iter().any(|(own, _)| *own == name.text) {
                self.error(name.span, format!("`{}` is a type of the language", name.text));
            }
            self.define(Space::Type, name, Entity::Type(ty));
        }
        for (record, fields) in records.into_iter().enumerate() {
            self.records[record].fields = self.parameters(fields, &[]);
        }
        let mut rules = 0;
        items.iter().filter_map(|item| self.declare_item(item, &mut rules)).collect()
    }

    fn declare_item<'a>(&mut self, item: &'a Item, rules: &mut usize) -> Option<Pending<'a>> {
        match item {
            Item::Function(function) => return Some(Pending::Function(function, self.declare_function(function))),
            Item::Constant(constant) => {
                let (function, ty) = (self.reserve_function(), self.resolve_type(&constant.ty, &[]));
                self.define(Space::Value, &constant.name, Entity::Constant(function, ty.clone()));
                return Some(Pending::Constant(constant, function, ty));
            }
            Item::Rule(rule) => {
                self.define(Space::Rule, &rule.name, Entity::Rule(*rules));
                *rules += 1;
                return Some(Pending::Rule(rule));
            }
            Item::Option(option) => self.declare_option(option),
            Item::Group { name, rules } => self.define(Space::Rule, name, Entity::Group(rules.clone().into())),
            _ => {}
        }
        None
    }

    fn declare_enum(&mut self, name: &Text, cases: &[Text]) -> Ty {
        self.require_distinct(cases);
        let case =
            |(case, value): (&Text, i64)| Case { name: case.text.clone(), text: case.text.replace('_', "-"), value };
        self.tables.enums.push(Enum {
            name: name.text.clone(),
            cases: cases.iter().zip(0..).map(case).collect(),
            separator: None,
        });
        Ty::Enum(self.tables.enums.len() - 1)
    }

    fn parameters(&mut self, parameters: &[ast::Parameter], generics: &[Rc<str>]) -> Rc<[(String, Ty)]> {
        self.require_distinct(parameters.iter().map(|parameter| &parameter.name));
        parameters
            .iter()
            .map(|parameter| (parameter.name.text.clone(), self.resolve_type(&parameter.ty, generics)))
            .collect()
    }

    fn declare_function(&mut self, function: &ast::Function) -> usize {
        let generics: Vec<Rc<str>> = function.generics.iter().map(|name| name.text.as_str().into()).collect();
        let parameters = self.parameters(&function.parameters, &generics);
        let result = function.result.as_ref().map_or(Ty::Unit, |result| self.resolve_type(result, &generics));
        let mut name = function.name.clone();
        let target = match &function.body {
            Body::Builtin(effects) => {
                if !self.in_prelude(name.span) {
                    self.report.add(
                        Diagnostic::error(name.span, "only the prelude has built-ins")
                            .help("for a Rust function, write `extern fn`"),
                    );
                }
                Target::Builtin(prelude::builtin_name(function), Effects::named(effects))
            }
            Body::Extern => Target::Extern(Box::new(self.extern_signature(function, &parameters, &result))),
            _ => Target::Function(self.reserve_function()),
        };
        let space = match function.role {
            Role::Function => Space::Function,
            Role::Pattern => Space::Pattern,
            Role::Field => {
                name.text = format!("{}.{}", self.show(&parameters[0].1), name.text);
                Space::Field
            }
        };
        self.define(space, &name, Entity::Callable(self.signatures.len()));
        self.signatures.push(Signature { generics, parameters, result, target });
        self.signatures.len() - 1
    }

    fn extern_signature(&mut self, function: &ast::Function, parameters: &[(String, Ty)], result: &Ty) -> Extern {
        let name = &function.name;
        if matches!(name.text.as_str(), "_" | "cx" | "crate" | "self" | "Self" | "super") {
            self.error(name.span, format!("an `extern fn` cannot be named `{}`", name.text));
        }
        let mut rust = |ty: &Ty, span, is_result: bool| {
            rust_type(ty, is_result).unwrap_or_else(|| {
                let role = if is_result { "return" } else { "take" };
                self.error(span, format!("an `extern fn` cannot {role} {}", self.show(ty)));
                String::new()
            })
        };
        Extern {
            name: name.text.clone(),
            parameters: parameters
                .iter()
                .zip(&function.parameters)
                .map(|((_, ty), own)| rust(ty, own.ty.span, false))
                .collect(),
            result: rust(result, function.result.as_ref().map_or(name.span, |result| result.span), true),
        }
    }

    fn declare_option(&mut self, option: &ast::Constant) {
        let ty = self.resolve_type(&option.ty, &[]);
        self.define(Space::Value, &option.name, Entity::Option(self.tables.options.len(), ty.clone()));
        let (item, is_list) = if let Ty::List(item) = &ty { (&**item, true) } else { (&ty, false) };
        let kind = match item {
            Ty::Bool => OptionKind::Bool,
            Ty::Int => OptionKind::Int,
            Ty::Enum(id) => OptionKind::Enum(*id),
            Ty::Str | Ty::Error => OptionKind::Str,
            _ => {
                self.error(
                    option.ty.span,
                    "an option is a `Bool`, an `Int`, a `Str`, an enum, or a list of one of them",
                );
                OptionKind::Str
            }
        };
        if option.name.text == "remarks" {
            self.error(option.name.span, "every pass has an option `remarks` already");
        }
        let default = match &option.value.kind {
            ExprKind::List(items) if items.is_empty() => Some(String::new()),
            ExprKind::Literal(Literal::Bool(value)) => Some(value.to_string()),
            ExprKind::Literal(Literal::Int(value)) => Some(value.to_string()),
            ExprKind::Literal(Literal::Str(value)) => Some(value.clone()),
            ExprKind::Literal(Literal::Case(name)) => Some(name.clone()),
            _ => None,
        };
        match default {
            Some(_) => drop(self.expect(&option.value, &ty)),
            None => self.error(option.value.span, "the default of an option is a literal, an enum case or `[]`"),
        }
        let (name, doc) = (option.name.text.replace('_', "-"), option.doc.clone());
        self.tables.options.push(PassOption { name, doc, kind, is_list, default: default.unwrap_or_default() });
    }

    pub fn check_bodies(&mut self, bodies: Vec<Pending>) {
        for body in bodies {
            match body {
                _ if self.report.is_full() => return,
                Pending::Rule(rule) => self.check_rule(rule),
                Pending::Function(function, signature) => {
                    self.check_function(function, self.signatures[signature].clone())
                }
                Pending::Constant(constant, function, ty) => {
                    let (frame, name) = (Frame::new(function, Some(Phase::Constant)), &constant.name);
                    self.define_function(frame, (&name.text, name.span), &[], |checker| {
                        checker.expect(&constant.value, &ty)
                    });
                }
            }
        }
    }

    fn check_function(&mut self, function: &ast::Function, signature: Signature) {
        let Target::Function(id) = signature.target else { return };
        let name = (function.name.text.as_str(), function.name.span);
        match &function.body {
            Body::Block(body) => {
                let mut frame = Frame::new(id, None);
                frame.generics = signature.generics;
                let types: Vec<Ty> = signature.parameters.iter().map(|(_, ty)| ty.clone()).collect();
                self.define_function(frame, name, &types, |checker| {
                    for (local, (parameter, ty)) in function.parameters.iter().zip(types.clone()).enumerate() {
                        let (name, span) = (parameter.name.text.clone(), parameter.name.span);
                        checker.frame.locals[local].clone_from(&name);
                        checker.frame.bind(Variable { name, local, ty, span, is_used: false });
                    }
                    checker.expect(body, &signature.result)
                });
                if function.is_shared {
                    self.share_function(id, function, &types, &signature.result);
                }
            }
            Body::Match(pattern, clauses) => {
                let subject = std::slice::from_ref(&signature.result);
                self.define_function(Frame::new(id, Some(Phase::Matching)), name, subject, |checker| {
                    let mut matcher = Matcher::default();
                    checker.pattern(
                        pattern,
                        Typed(Expr::Get(0), signature.result.clone()),
                        Rebinding::Hides,
                        &mut matcher,
                    );
                    for clause in clauses {
                        checker.clause(clause, &mut matcher);
                    }
                    let parts = function.parameters.iter().zip(signature.parameters.iter()).map(|(part, (_, ty))| {
                        let part = ast::Expr { kind: ExprKind::Name(part.name.text.clone()), span: part.name.span };
                        checker.expect(&part, ty)
                    });
                    let mut parts: Vec<Expr> = parts.collect();
                    let parts = if signature.gives_bare_part() { parts.remove(0) } else { Expr::List(parts) };
                    checker.first_match(vec![(matcher, parts)], Expr::None)
                });
            }
            Body::Builtin(_) | Body::Extern => {}
        }
    }

    fn share_function(&mut self, id: FunctionId, function: &ast::Function, parameters: &[Ty], result: &Ty) {
        let is_place = |ty: &Ty| matches!(ty, Ty::Op(_) | Ty::Block | Ty::Generic(_));
        if !result.fits(&Ty::Value) || parameters.iter().any(|ty| self.holds(ty, is_place)) {
            self.error(function.name.span, "a `shared fn` gives a `Value`, and takes no op, block or generic");
        }
        if let Some(own) = &mut self.functions[id] {
            own.is_shared = true;
        }
    }

    pub fn holds_ir(&self, ty: &Ty) -> bool {
        self.holds(ty, |ty| matches!(ty, Ty::Value | Ty::Op(_) | Ty::Block | Ty::Generic(_)))
    }

    /// Whether a part of a type, or of a record in it, passes a test.
    fn holds(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], std::collections::HashSet::new());
        while let Some(ty) = pending.pop() {
            match ty {
                _ if test(ty) => return true,
                Ty::Record(record) if seen.insert(record) => {
                    pending.extend(self.records[*record].fields.iter().map(|(_, ty)| ty))
                }
                _ => pending.extend(ty.children()),
            }
        }
        false
    }
}

impl Signature {
    /// A pattern gives `none` or a list of its parts. One part that cannot be `none` needs no list.
    pub fn gives_bare_part(&self) -> bool {
        matches!(&self.parameters[..], [(_, ty)] if !matches!(ty, Ty::Optional(_)))
    }
}

fn rust_type(ty: &Ty, is_result: bool) -> Option<String> {
    let melior = |name: &str| Some(format!("::meliorate::melior::ir::{name}"));
    match ty {
        Ty::Unit | Ty::Error => Some("()".into()),
        Ty::Bool => Some("bool".into()),
        Ty::Int => Some("i64".into()),
        Ty::Float => Some("f64".into()),
        Ty::Str => Some("::std::string::String".into()),
        Ty::Type => melior("Type<'_>"),
        Ty::Attr => melior("Attribute<'_>"),
        Ty::Value if !is_result => Some("::meliorate::view::Value<'_>".into()),
        Ty::Op(_) if !is_result => Some("::meliorate::view::Op<'_>".into()),
        Ty::List(item) => Some(format!("::std::vec::Vec<{}>", rust_type(item, is_result)?)),
        Ty::Optional(inner) => Some(format!("::std::option::Option<{}>", rust_type(inner, is_result)?)),
        _ => None,
    }
}
