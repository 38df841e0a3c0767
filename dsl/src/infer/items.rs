//! Declares the items of a program, then checks their bodies.

use std::rc::Rc;

use meliorate_tables::{Arity, OptionKind, Part};

use super::Inferrer;
use super::frame::Frame;
use super::patterns::Rebinding;
use crate::base::Diagnostic;
use crate::ods::{Case, Enum};
use crate::resolve::{FunctionId, OptionId, RuleItem, prelude, require_distinct};
use crate::syntax::ast::{self, Body, ExprKind, Literal, Role, RuleKind};
use crate::typed::{Family, Function, FunctionBody, OpId, PassOption, RESERVED, Record, Rule, Ty, enum_index};

impl<'a> Inferrer<'a> {
    pub(super) fn declare_items(&mut self) {
        let items = self.items;
        let names = items.records.values().map(|own| &own.name).chain(items.enums.values().map(|own| &own.name));
        for name in names.chain(items.families.values().map(|own| &own.name)) {
            if RESERVED.iter().any(|(own, _)| *own == name.text) {
                self.error(name.span, format!("`{}` is a type of the language", name.text));
            }
        }
        for (id, record) in items.records.iter() {
            self.program.records.insert(id, Record { name: record.name.text.clone(), fields: Rc::new([]) });
        }
        for (id, ast::Enum { name, cases }) in items.enums.iter() {
            require_distinct(cases, self.report);
            let case = |(case, value): (&ast::Text, i64)| Case {
                name: case.text.clone(),
                text: case.text.replace('_', "-"),
                value,
            };
            let own = Enum {
                name: name.text.clone(),
                cases: cases.iter().zip(0..).map(case).collect(),
                separator: None,
                spelling: Default::default(),
            };
            self.enums.insert(id, self.program.enums.alloc(own));
        }
        items.ops.iter().for_each(|op| self.declare_op(op));
        for (id, _) in items.families.iter() {
            let known = self.family(id);
            self.program.families.insert(id, Family { known, ..Family::default() });
        }
        for (id, record) in items.records.iter() {
            self.program.records[id].fields = self.parameters(&record.fields, Self::resolve_type);
        }
        let mut builtins = 0;
        for (id, function) in items.functions.iter() {
            let declared = self.declare_function(function, &mut builtins);
            self.program.functions.insert(id, declared);
        }
        self.frame = Frame::default();
        items.options.iter().for_each(|(id, _)| self.declare_option(id));
    }

    fn parameters(
        &mut self,
        parameters: &[ast::Parameter],
        resolve: fn(&mut Self, &ast::TypeName) -> Ty,
    ) -> Rc<[(String, Ty)]> {
        require_distinct(parameters.iter().map(|parameter| &parameter.name), self.report);
        parameters.iter().map(|parameter| (parameter.name.text.clone(), resolve(self, &parameter.ty))).collect()
    }

    fn declare_function(&mut self, function: &ast::Function, builtins: &mut usize) -> Function {
        let generics: Rc<[Rc<str>]> = function.generics.iter().map(|name| name.text.as_str().into()).collect();
        require_distinct(&function.generics, self.report);
        self.frame.generics = generics.clone();
        let resolve = if function.role == Role::Function { Self::parameter_type } else { Self::resolve_type };
        let parameters = self.parameters(&function.parameters, resolve);
        let result = function.result.as_ref().map_or(Ty::Unit, |result| self.resolve_type(result));
        let name = function.name.clone();
        let body = match (&function.body, prelude::builtin(function)) {
            (Body::Builtin(effects), Some(builtin)) => {
                if !self.in_prelude(name.span) {
                    let error = Diagnostic::error(name.span, "only the prelude has built-ins");
                    self.report.add(error.help("for a Rust function, write `extern fn`"));
                }
                let position = *builtins;
                *builtins += usize::from(builtin.is_run);
                FunctionBody::Builtin(position, builtin.name, effects.iter().map(|word| word.text.clone()).collect())
            }
            (Body::Extern, _) => self.extern_signature(function, &parameters, &result),
            _ => FunctionBody::Unchecked,
        };
        let is_place = |ty: &Ty| matches!(ty, Ty::Op(_) | Ty::Block | Ty::Generic(_) | Ty::Body(_));
        if function.is_shared
            && (!result.fits(&Ty::Value) || parameters.iter().any(|(_, ty)| self.program.holds(ty, is_place)))
        {
            self.error(name.span, "a `shared fn` gives a `Value`, and takes no op, block, body or generic");
        }
        Function { name, role: function.role, is_shared: function.is_shared, generics, parameters, result, body }
    }

    fn extern_signature(&mut self, function: &ast::Function, parameters: &[(String, Ty)], result: &Ty) -> FunctionBody {
        let name = &function.name;
        if matches!(name.text.as_str(), "_" | "cx" | "rt" | "crate" | "self" | "Self" | "super") {
            self.error(name.span, format!("an `extern fn` cannot be named `{}`", name.text));
        }
        let mut rust = |ty: &Ty, span: crate::base::Span, is_result: bool| {
            rust_type(ty, is_result).unwrap_or_else(|| {
                let role = if is_result { "return" } else { "take" };
                self.error(span, format!("an `extern fn` cannot {role} {}", self.show(ty)));
                String::new()
            })
        };
        let parameters =
            parameters.iter().zip(&function.parameters).map(|((_, ty), own)| rust(ty, own.ty.span, false)).collect();
        FunctionBody::Extern(
            parameters,
            rust(result, function.result.as_ref().map_or(name.span, |result| result.span), true),
        )
    }

    fn declare_option(&mut self, id: OptionId) {
        let option = &self.items.options[id].syntax;
        let ty = self.resolve_type(&option.ty);
        let kind = match if let Ty::List(item) = &ty { item } else { &ty } {
            Ty::Bool => OptionKind::Flag,
            Ty::Int => OptionKind::Number,
            Ty::Enum(id) => OptionKind::Choice(enum_index(*id)),
            Ty::Str | Ty::Error => OptionKind::Text,
            _ => {
                self.error(
                    option.ty.span,
                    "an option is a `Bool`, an `Int`, a `Str`, an enum, or a list of one of them",
                );
                OptionKind::Text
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
        self.program
            .options
            .insert(id, PassOption { name: option.name.clone(), ty, kind, default: default.unwrap_or_default() });
    }

    pub(super) fn check_bodies(&mut self) {
        for (id, function) in self.items.functions.iter() {
            self.frame = Frame::default();
            if let Some(body) = self.function_body(id, function) {
                self.program.functions[id].body = body;
            }
        }
        for (id, item) in self.items.rules.iter() {
            let rule = self.rule(item);
            self.program.rules.insert(id, rule);
        }
        self.check_meanings();
        self.frame = Frame::default();
    }

    fn function_body(&mut self, id: FunctionId, function: &ast::Function) -> Option<FunctionBody> {
        let Function { generics, parameters, result, .. } = &self.program.functions[id];
        self.frame.generics = generics.clone();
        let (parameters, result) = (parameters.clone(), result.clone());
        let named = function.parameters.iter().map(|own| &own.name).zip(parameters.iter().map(|(_, ty)| ty));
        match &function.body {
            Body::Block(code) => {
                let locals = named.map(|(name, ty)| self.bind(&name.text, ty.clone(), name.span)).collect();
                Some(FunctionBody::Code(locals, self.expect(code, &result)))
            }
            Body::Match(pattern, clauses) => {
                let pattern = self.pattern(pattern, &result, Rebinding::Hides);
                let clauses = clauses.iter().map(|clause| self.clause(clause)).collect();
                let part = |(name, ty): (&ast::Text, &Ty)| {
                    self.expect(&ast::Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }, ty)
                };
                Some(FunctionBody::View(pattern, clauses, named.map(part).collect()))
            }
            Body::Builtin(_) | Body::Extern => None,
        }
    }

    pub(super) fn rule(&mut self, item: &'a RuleItem) -> Rule {
        let (rule, mut name) = (&*item.syntax, item.syntax.name.clone());
        self.frame = Frame::default();
        self.frame.pass = item.pass;
        if let (Some(table), Some(row)) = (&rule.table, item.row) {
            require_distinct(&table.names, self.report);
            self.frame.row = table.names.iter().map(|name| name.text.as_str()).zip(&table.rows[row]).collect();
            name.text += &format!("({})", self.report.sources.excerpt(table.rows[row][0].span));
        }
        let (subject, wanted) = match rule.kind {
            RuleKind::Rewrite => (Ty::Op(None), Some(Ty::Outcome)),
            RuleKind::Verify => (Ty::Op(None), Some(Ty::Unit)),
            RuleKind::Type => (Ty::Type, Some(Ty::Types)),
            RuleKind::Meaning => (Ty::Op(None), None),
        };
        let pattern = self.pattern(&rule.pattern, &subject, Rebinding::Hides);
        let parent = rule.parent.as_ref().map(|parent| {
            if rule.kind == RuleKind::Type {
                self.error(parent.span, "a type has no parent");
            }
            self.part(parent, &Ty::Op(None).optional()).0
        });
        let clauses = rule.clauses.iter().map(|clause| self.clause(clause)).collect();
        let has_result = |&op: &OpId| self.program.ops[op].parts(Part::Result).any(|(_, arity)| arity == Arity::One);
        self.frame.root_has_result = pattern.roots().is_some_and(|roots| roots.ops.iter().all(has_result));
        Rule {
            kind: rule.kind,
            name,
            benefit: rule.benefit,
            pattern,
            parent,
            clauses,
            body: match wanted {
                Some(wanted) => self.expect(&rule.body, &wanted),
                None => self.infer(&rule.body),
            },
        }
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
