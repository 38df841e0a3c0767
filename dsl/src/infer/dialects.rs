//! The ops that a program can name: from ODS, or declared in the rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use meliorate_tables::{Absence, Arity, Codec, FieldKind, Part, Results, Scalar};

use super::Inferrer;
use crate::base::{Diagnostic, Fix, Span};
use crate::ods::{self, Dialect, Enum, Field, OpDefinition};
use crate::resolve::{FunctionId, Target, require_distinct};
use crate::syntax::ast::{OpDeclaration, Text, TypeName};
use crate::typed::{EnumId, OpId, OpSet, Ty, enum_index};

#[derive(Default)]
pub struct Dialects {
    /// A dialect that failed to load is `None`, so that its ops cause no further errors.
    pub loaded: BTreeMap<String, Option<Arc<Dialect>>>,
    declared: BTreeMap<String, (Arc<OpDefinition>, Span)>,
    /// The dialects that the user's files name.
    pub used: BTreeSet<String>,
    ids: HashMap<String, OpId>,
    /// The function or the pattern of each type and attribute that the rules name.
    pub forms: HashMap<(String, bool), FunctionId>,
}

impl Dialects {
    /// The ops that the user's files can name.
    pub fn known(&self) -> impl Iterator<Item = &Arc<OpDefinition>> {
        let loaded = self.used.iter().filter_map(|name| self.loaded.get(name)?.as_ref());
        loaded.flat_map(|dialect| dialect.ops.values()).chain(self.declared.values().map(|(op, _)| op))
    }

    /// The types and attributes that they can name, without their sigils.
    pub fn form_names(&self) -> impl Iterator<Item = &str> {
        let loaded = self.used.iter().filter_map(|name| self.loaded.get(name)?.as_ref());
        loaded.flat_map(|dialect| &dialect.forms).map(|form| &form.name[1..])
    }
}

impl Inferrer<'_> {
    pub(super) fn load_dialects(&mut self, inputs: &mut Vec<PathBuf>) {
        let uses = self.items.dialects.iter().flat_map(|item| item.names.iter().map(move |name| (name, item)));
        // A dialect from the user's own file takes the place of an installed one.
        let (own, installed): (Vec<_>, Vec<_>) = uses.partition(|(_, item)| item.file.is_some());
        let names = installed.iter().map(|(name, _)| name.text.as_str());
        ods::preload(names.filter(|name| own.iter().all(|(own, _)| own.text != *name)).collect());
        let mut units = Vec::new();
        for (name, item) in own.into_iter().chain(installed) {
            if !self.in_prelude(name.span) {
                self.dialects.used.insert(name.text.clone());
            }
            if !self.dialects.loaded.contains_key(&name.text) && !self.report.is_full() {
                let dialect = match &item.file {
                    Some(file) => self.read_own_dialect(name, file, item, &mut units, inputs),
                    None => Self::installed_dialect(name),
                };
                let dialect = dialect.map_err(|error| self.report.add(*error)).ok();
                self.dialects.loaded.insert(name.text.clone(), dialect);
            }
        }
        self.build_own_dialects(units, inputs);
    }

    fn installed_dialect(name: &Text) -> Result<Arc<Dialect>, Box<Diagnostic>> {
        ods::installed(&name.text).map_err(|message| Diagnostic::error(name.span, message))?.ok_or_else(|| {
            Diagnostic::error(name.span, format!("MLIR has no dialect `{}`", name.text))
                .help(format!("for one of your own, write `use dialect {} from \"file.td\";`", name.text))
                .suggest(&name.text, ods::installed_dialects())
                .into()
        })
    }

    /// The op of this name. It reports an op that does not exist.
    pub(super) fn resolve_op(&mut self, name: &str, span: Span) -> Option<OpId> {
        self.refer(span, Target::Op(name.into()));
        let dialect = name.split('.').next().unwrap_or_default();
        let is_visible = self.dialects.used.contains(dialect) || self.in_prelude(span);
        if let Some((definition, _)) = self.dialects.declared.get(name).filter(|_| !self.in_prelude(span)) {
            return Some(self.intern_op(&definition.clone(), &[]));
        }
        let error = match self.dialects.loaded.get(dialect).filter(|_| is_visible).cloned() {
            Some(Some(loaded)) if loaded.ops.contains_key(name) => {
                return Some(self.intern_op(&loaded.ops[name], &loaded.enums));
            }
            Some(None) => return None,
            _ if self.items.is_partial => return None,
            None if ods::installed_dialects().contains(&dialect) => {
                // One missing `use` is one mistake, however many ops it affects.
                self.dialects.used.insert(dialect.into());
                self.dialects.loaded.entry(dialect.into()).or_insert(None);
                Diagnostic::error(span, format!("the dialect `{dialect}` is not in use"))
                    .fix(Fix::Add(format!("use dialect {dialect};")))
            }
            _ => Diagnostic::error(span, format!("no op is named `{name}`"))
                .suggest(name, self.dialects.known().map(|op| &*op.name).chain(self.dialects.form_names())),
        };
        self.report.add(error);
        None
    }

    pub(super) fn intern_op(&mut self, definition: &OpDefinition, enums: &[Enum]) -> OpId {
        if let Some(&id) = self.dialects.ids.get(&definition.name) {
            return id;
        }
        let mut own = definition.clone();
        for field in &mut own.fields {
            field.kind = field.kind.map_enum(|index| enum_index(self.intern_enum(&enums[index])));
        }
        let id = self.program.ops.alloc(own);
        self.dialects.ids.insert(definition.name.clone(), id);
        id
    }

    pub(super) fn intern_enum(&mut self, wanted: &Enum) -> EnumId {
        let known = self.program.enums.iter().find(|(_, known)| *known == wanted).map(|(id, _)| id);
        known.unwrap_or_else(|| self.program.enums.alloc(wanted.clone()))
    }

    /// The type that a dotted name stands for: an enum of a dialect, or an op.
    pub(super) fn dialect_type(&mut self, name: &str, span: Span) -> Ty {
        let dialects: Vec<Arc<Dialect>> = self.dialects.loaded.values().flatten().cloned().collect();
        let is_near = |own: &&Enum| own.name.split('.').next() == name.split('.').next();
        let enums: Vec<&Enum> = dialects.iter().flat_map(|dialect| &dialect.enums).filter(is_near).collect();
        if let Some(found) = enums.iter().find(|own| own.name == name) {
            let id = self.intern_enum(found);
            return self.program.enum_type(id);
        }
        if !enums.is_empty() && name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase)) {
            let error = Diagnostic::error(span, format!("no enum is named `{name}`"));
            self.report.add(error.suggest(name, enums.iter().map(|own| &own.name)));
            return Ty::Error;
        }
        self.resolve_op(name, span).map_or(Ty::Error, |op| Ty::Op(Some(OpSet::of(op))))
    }

    /// Whether `illegal` can name this: an op, or a dialect that has one.
    pub(super) fn check_op_or_dialect(&mut self, name: &Text) {
        let prefix = format!("{}.", name.text);
        if name.text.contains('.') {
            self.resolve_op(&name.text, name.span);
        } else if !self.items.is_partial
            && !self.dialects.used.contains(&name.text)
            && !self.dialects.declared.keys().any(|op| op.starts_with(&prefix))
        {
            let error = Diagnostic::error(name.span, format!("the dialect `{}` is not in use", name.text));
            self.report.add(error.suggest(&name.text, &self.dialects.used));
        }
    }

    pub(super) fn declare_op(&mut self, op: &OpDeclaration) {
        let name = &op.name;
        if !name.text.contains('.') {
            return self.error(name.span, "an op's name starts with its dialect, as in `toy.add`");
        }
        if let Some((_, first)) = self.dialects.declared.get(&name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
            return self.report.add(error.related(*first, "first declared here"));
        }
        if self.dialects.known().any(|known| known.name == name.text) {
            return self.error(name.span, format!("`{}` is defined by its dialect already", name.text));
        }
        require_distinct(op.fields.iter().map(|field| &field.name), self.report);
        let field = |field: &crate::syntax::ast::Parameter| Field {
            name: field.name.text.clone(),
            kind: self.declared_field(&field.ty),
            guard: None,
            default: None,
        };
        let mut fields = Vec::from_iter(op.fields.iter().map(field));
        fields.extend(op.results.iter().flat_map(|results| self.declared_results(results)));
        let varies = |part: Part| {
            meliorate_tables::parts(fields.iter().map(|field| field.kind), part)
                .filter(|(_, arity)| *arity != Arity::One)
                .count()
                > 1
        };
        if varies(Part::Result) {
            self.error(name.span, "at most one result can be a list or optional");
        }
        let (segmented, mut traits) = (Vec::from_iter(varies(Part::Operand).then_some(Part::Operand)), Vec::new());
        match &op.property {
            Some(word) if word.text == "commutative" => traits.push("Commutative".into()),
            Some(word) => self.error(word.span, "expected `commutative`"),
            None => {}
        }
        let (results, terminator, doc) = (Results::Given, None, Default::default());
        let definition = OpDefinition {
            name: name.text.clone(),
            fields,
            segmented,
            traits,
            results,
            terminator,
            doc,
            is_declared: true,
        };
        self.dialects.declared.insert(name.text.clone(), (Arc::new(definition), name.span));
    }

    fn declared_results(&mut self, results: &TypeName) -> Vec<Field> {
        let ty = self.resolve_type(results);
        let types = if let Ty::Tuple(items) = &ty { items } else { std::slice::from_ref(&ty) };
        let field = |(position, ty): (usize, &Ty)| {
            let name = if position == 0 { "result".into() } else { format!("result{position}") };
            Some(Field { name, kind: FieldKind::Listed(Part::Result, arity_of(ty)?), guard: None, default: None })
        };
        types.iter().enumerate().map(field).collect::<Option<_>>().unwrap_or_else(|| {
            self.error(results.span, "a result is a `Value`, `Value?` or `[Value]`");
            Vec::new()
        })
    }

    fn declared_field(&mut self, name: &TypeName) -> FieldKind {
        let ty = self.resolve_type(name);
        if let Some(arity) = arity_of(&ty) {
            return FieldKind::Listed(Part::Operand, arity);
        } else if ty == Ty::Block.list() {
            return FieldKind::Listed(Part::Region, Arity::One);
        } else if ty == Ty::Block {
            return FieldKind::Listed(Part::Successor, Arity::One);
        }
        let (codec, depth) = codec_of(ty.required()).unwrap_or_else(|| {
            self.error(name.span, format!("an op cannot hold {}", self.show(&ty)));
            (Codec::AnyAttr, 0)
        });
        FieldKind::Stored(
            codec,
            depth,
            if matches!(ty, Ty::Optional(_)) { Absence::Optional } else { Absence::Required },
        )
    }
}

fn arity_of(ty: &Ty) -> Option<Arity> {
    match ty {
        Ty::List(item) if **item == Ty::Value => Some(Arity::Variadic),
        Ty::Optional(inner) if **inner == Ty::Value => Some(Arity::AtMostOne),
        _ => (*ty == Ty::Value).then_some(Arity::One),
    }
}

fn codec_of(ty: &Ty) -> Option<(Codec, u8)> {
    let codec = match ty {
        Ty::Attr | Ty::Error => Codec::AnyAttr,
        Ty::Bool => Codec::BoolAttr,
        Ty::Int => Codec::IntAttr(Scalar::I(64)),
        Ty::Float => Codec::FloatAttr(Scalar::F(64)),
        Ty::Str => Codec::StrAttr,
        Ty::Type => Codec::TypeAttr,
        Ty::AffineMap => Codec::MapAttr,
        Ty::List(item) => return codec_of(item).and_then(|(codec, depth)| Some((codec, depth.checked_add(1)?))),
        _ => return None,
    };
    Some((codec, 0))
}
