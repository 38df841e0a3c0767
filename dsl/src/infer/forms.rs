//! The types and attributes of dialects, as functions and as patterns.

use la_arena::{Idx, RawIdx};
use meliorate_tables::{Absence, Sort};

use super::Inferrer;
use crate::base::Diagnostic;
use crate::ods::{Dialect, FormDefinition, FormParameter};
use crate::resolve::FunctionId;
use crate::syntax::ast::{Role, Text};
use crate::typed::{Function, FunctionBody, Ty, enum_id, enum_index};

impl Inferrer<'_> {
    /// Nothing, unless a dotted name is a type's or an attribute's. Then its function or pattern, or a reported error.
    ///
    /// An op, a type and an attribute may share a name. They are taken in this order, unless one kind is `wanted`.
    pub(super) fn form(&mut self, name: &Text, role: Role, wanted: Option<&Ty>) -> Option<Option<FunctionId>> {
        let (home, _) = name.text.split_once('.').filter(|(home, _)| self.dialects.used.contains(*home))?;
        let dialect = self.dialects.loaded.get(home)?.clone()?;
        let is_op = self.dialects.known().any(|op| op.name == name.text);
        let kinds = [(Ty::Type, '!'), (Ty::Attr, '#')];
        let is_wanted =
            |ty: &Ty| wanted.is_some_and(|own| own.required() == ty || (own, ty) == (&Ty::Types, &Ty::Type));
        let candidates = kinds.iter().filter(|(ty, _)| is_wanted(ty)).chain(kinds.iter().filter(|_| !is_op));
        for (ty, sigil) in candidates {
            let full_name = format!("{sigil}{}", name.text);
            let key = (full_name.clone(), role == Role::Pattern);
            if let Some(known) = self.dialects.forms.get(&key).copied().or_else(|| self.prelude_form(name, role, ty)) {
                return Some(Some(known));
            }
            let Some(form) = dialect.forms.iter().find(|form| form.name == full_name) else { continue };
            if form.format.is_none() {
                let error = format!("the syntax of `{full_name}` is written in C++, so its parameters cannot be named");
                let function = if *ty == Ty::Type { "type" } else { "attr" };
                self.report
                    .add(Diagnostic::error(name.span, error).help(format!("write `{function}(\"{full_name}<…>\")`")));
                return Some(None);
            }
            let function = self.declare_form(name, role, ty, form.clone(), &dialect);
            self.dialects.forms.insert(key, function);
            return Some(Some(function));
        }
        let (ty, sigil) = kinds.iter().find(|(ty, _)| is_wanted(ty)).filter(|_| !is_op)?;
        let (noun, known) = (if *ty == Ty::Type { "type" } else { "attribute" }, dialect.forms.iter());
        let error = Diagnostic::error(name.span, format!("no {noun} is named `{}`", name.text));
        self.report.add(error.suggest(&name.text, known.filter_map(|form| form.name.strip_prefix(*sigil))));
        Some(None)
    }

    /// The prelude has some whose syntax is written in C++, with `_` for the dot.
    fn prelude_form(&self, name: &Text, role: Role, ty: &Ty) -> Option<FunctionId> {
        let wanted = format!("form_{}", name.text.replace('.', "_"));
        let is_it = |own: &Function| own.name.text == wanted && own.role == role && own.result == *ty;
        self.program.functions.iter().find(|(_, own)| is_it(own) && self.in_prelude(own.name.span)).map(|(id, _)| id)
    }

    fn declare_form(
        &mut self,
        name: &Text,
        role: Role,
        ty: &Ty,
        mut form: FormDefinition,
        dialect: &Dialect,
    ) -> FunctionId {
        for parameter in &mut form.parameters {
            if let Sort::Case(index) = &mut parameter.sort {
                *index = enum_index(self.intern_enum(&dialect.enums[*index]));
            }
        }
        let function = Function {
            name: Text { text: name.text.replace(['.', '-'], "_"), span: name.span },
            role,
            is_shared: false,
            generics: Default::default(),
            parameters: form
                .parameters
                .iter()
                .map(|own| (own.name.clone(), self.parameter_of_form(own, role)))
                .collect(),
            result: ty.clone(),
            body: FunctionBody::Form(self.program.forms.len()),
        };
        let id = Idx::from_raw(RawIdx::from_u32((self.items.functions.len() + self.program.forms.len()) as u32));
        self.program.forms.push(form);
        self.program.functions.insert(id, function);
        id
    }

    /// One that has a default can be left out of a call, and a pattern finds the default.
    fn parameter_of_form(&self, parameter: &FormParameter, role: Role) -> Ty {
        let item = match parameter.sort {
            Sort::Integer => Ty::Int,
            Sort::Truth => Ty::Bool,
            Sort::Real => Ty::Float,
            Sort::Quoted | Sort::Raw => Ty::Str,
            Sort::OfType => Ty::Type,
            Sort::OfAttr => Ty::Attr,
            Sort::OfMap => Ty::AffineMap,
            Sort::Case(index) => self.program.enum_type(enum_id(index)),
        };
        let ty = if parameter.is_list { item.list() } else { item };
        match (parameter.absence, role) {
            (Absence::Required, _) | (Absence::Defaults(_) | Absence::Filled, Role::Pattern) => ty,
            _ => ty.optional(),
        }
    }
}
