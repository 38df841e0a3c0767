//! The ops that a program can name: from ODS, or declared in the rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::Checker;
use super::names::{Entity, Space};
use super::ty::{Ty, op_set};
use crate::diagnostic::Diagnostic;
use crate::ods::{self, Dialect, OpDefinition};
use crate::source::Span;
use crate::syntax::ast::{Item, Member, OpDeclaration, Text, TypeName};
use crate::tables::{Absence, Arity, Attribute, Codec, Enum, Field, FieldKind, OpId, OpSchema, Part, Results};

#[derive(Default)]
pub struct Dialects {
    /// A dialect that failed to load is `None`, so that its ops cause no further errors.
    loaded: BTreeMap<String, Option<Arc<Dialect>>>,
    declared: BTreeMap<String, (Arc<OpDefinition>, Span)>,
    /// The dialects that the user's files name.
    pub used: BTreeSet<String>,
    ids: HashMap<String, OpId>,
    /// The definition of each op in the tables.
    pub definitions: Vec<Arc<OpDefinition>>,
}

impl Dialects {
    pub fn is_declared(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    /// Whether a dialect in use has an op of this name.
    fn is_defined(&self, name: &str) -> bool {
        let dialect = name.split('.').next().filter(|dialect| self.used.contains(*dialect));
        dialect
            .and_then(|dialect| self.loaded.get(dialect)?.as_ref())
            .is_some_and(|dialect| dialect.ops.contains_key(name))
    }

    /// The ops that the user's files can name.
    fn known(&self) -> impl Iterator<Item = &Arc<OpDefinition>> {
        let loaded = self.used.iter().filter_map(|name| self.loaded.get(name)?.as_ref());
        loaded.flat_map(|dialect| dialect.ops.values()).chain(self.declared.values().map(|(op, _)| op))
    }
}

impl Checker<'_> {
    pub fn load_dialects(&mut self, items: &[Item], inputs: &mut Vec<PathBuf>) {
        let uses = items.iter().filter_map(|item| match item {
            Item::UseDialect { name, file, includes } => Some((name, file, includes)),
            _ => None,
        });
        // A dialect from the user's own file takes the place of an installed one.
        let (own, installed): (Vec<_>, Vec<_>) = uses.partition(|(_, file, _)| file.is_some());
        let names = installed.iter().map(|(name, ..)| name.text.as_str());
        ods::preload(names.filter(|name| own.iter().all(|(own, ..)| own.text != *name)).collect());
        for (name, file, includes) in own.into_iter().chain(installed) {
            if !self.in_prelude(name.span) {
                self.dialects.used.insert(name.text.clone());
            }
            if !self.dialects.loaded.contains_key(&name.text) && !self.report.is_full() {
                let dialect = self.load_dialect(name, file.as_ref(), includes, inputs);
                let dialect = dialect.map_err(|error| self.report.add(*error)).ok();
                self.dialects.loaded.insert(name.text.clone(), dialect);
            }
        }
    }

    fn load_dialect(
        &self,
        name: &Text,
        file: Option<&Text>,
        includes: &[Text],
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Arc<Dialect>, Box<Diagnostic>> {
        let path = |path: &Text| self.report.sources.get(path.span.file).path.with_file_name("").join(&path.text);
        if let Some(file) = file {
            let includes: Vec<PathBuf> = includes.iter().map(path).collect();
            let dialect = ods::from_file(&name.text, &path(file), &includes, inputs);
            return Ok(Arc::new(dialect.map_err(|message| Diagnostic::error(file.span, message))?));
        }
        ods::installed(&name.text).map_err(|message| Diagnostic::error(name.span, message))?.ok_or_else(|| {
            Diagnostic::error(name.span, format!("MLIR has no dialect `{}`", name.text))
                .help(format!("for one of your own, write `use dialect {} from \"file.td\";`", name.text))
                .suggest(&name.text, ods::installed_dialects())
                .into()
        })
    }

    /// The op of this name. It reports an op that does not exist.
    pub fn resolve_op(&mut self, name: &str, span: Span) -> Option<OpId> {
        let dialect = name.split('.').next().unwrap_or_default();
        let is_visible = self.dialects.used.contains(dialect) || self.in_prelude(span);
        if let Some((definition, _)) = self.dialects.declared.get(name).filter(|_| !self.in_prelude(span)) {
            return Some(self.intern_op(definition.clone(), &[]));
        }
        let error = match self.dialects.loaded.get(dialect).filter(|_| is_visible).cloned() {
            Some(None) => return None,
            Some(Some(loaded)) if loaded.ops.contains_key(name) => {
                return Some(self.intern_op(loaded.ops[name].clone(), &loaded.enums));
            }
            None if ods::installed_dialects().contains(&dialect) => {
                // One missing `use` is one mistake, however many ops it affects.
                self.dialects.used.insert(dialect.into());
                self.dialects.loaded.entry(dialect.into()).or_insert(None);
                Diagnostic::error(span, format!("the dialect `{dialect}` is not in use"))
                    .help(format!("add `use dialect {dialect};`"))
            }
            _ => Diagnostic::error(span, format!("no op is named `{name}`"))
                .suggest(name, self.dialects.known().map(|op| &op.schema.name)),
        };
        self.report.add(error);
        None
    }

    fn intern_op(&mut self, definition: Arc<OpDefinition>, enums: &[Enum]) -> OpId {
        if let Some(&id) = self.dialects.ids.get(&definition.schema.name) {
            return id;
        }
        let mut schema = definition.schema.clone();
        for field in &mut schema.fields {
            let FieldKind::Attribute(attribute) = &mut field.kind else { continue };
            let mut codec = &mut attribute.codec;
            while let Codec::Array(item) = codec {
                codec = item;
            }
            if let Codec::IntEnum(id, _) | Codec::TextEnum(id, ..) = codec {
                *id = self.intern_enum(&enums[*id]);
            }
        }
        self.dialects.ids.insert(schema.name.clone(), self.tables.ops.len());
        self.dialects.definitions.push(definition);
        self.tables.ops.push(schema);
        self.tables.ops.len() - 1
    }

    fn intern_enum(&mut self, wanted: &Enum) -> usize {
        self.tables.enums.iter().position(|known| known.name == wanted.name).unwrap_or_else(|| {
            self.tables.enums.push(wanted.clone());
            self.tables.enums.len() - 1
        })
    }

    /// The type that a dotted name stands for: an enum of a dialect, or an op.
    pub fn dialect_type(&mut self, name: &str, span: Span) -> Ty {
        let dialects: Vec<Arc<Dialect>> = self.dialects.loaded.values().flatten().cloned().collect();
        let is_near = |own: &&Enum| own.name.split('.').next() == name.split('.').next();
        let enums: Vec<&Enum> = dialects.iter().flat_map(|dialect| &dialect.enums).filter(is_near).collect();
        if let Some(found) = enums.iter().find(|own| own.name == name) {
            return Ty::Enum(self.intern_enum(found));
        }
        if !enums.is_empty() && name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase)) {
            let error = Diagnostic::error(span, format!("no enum is named `{name}`"));
            self.report.add(error.suggest(name, enums.iter().map(|own| &own.name)));
            return Ty::Error;
        }
        self.resolve_op(name, span).map_or(Ty::Error, |op| Ty::Op(Some([op].into())))
    }

    pub fn family(&mut self, members: &[Member]) -> Ty {
        let mut ops = Vec::new();
        for member in members {
            let (names, span): (Vec<String>, Span) = match member {
                Member::Op(name) if !name.text.contains('.') => match self.lookup(Space::Type, &name.text, name.span) {
                    Some(Entity::Type(Ty::Op(Some(members)))) => {
                        ops.extend(members.iter());
                        continue;
                    }
                    _ => {
                        self.error(name.span, format!("no family of ops named `{}` stands before this one", name.text));
                        return Ty::Error;
                    }
                },
                Member::Op(name) => (vec![name.text.clone()], name.span),
                Member::Trait(name) => {
                    let having = self.dialects.known().filter(|op| op.has_trait(&name.text));
                    (having.map(|op| op.schema.name.clone()).collect(), name.span)
                }
            };
            if let (Member::Trait(name), []) = (member, &names[..]) {
                let message = format!("no op of the dialects in use has the trait or interface `{}`", name.text);
                let known: BTreeSet<&String> = self.dialects.known().flat_map(|op| &op.traits).collect();
                self.report.add(Diagnostic::error(span, message).suggest(&name.text, known));
                return Ty::Error;
            }
            for name in names {
                let Some(op) = self.resolve_op(&name, span) else { return Ty::Error };
                ops.push(op);
            }
        }
        Ty::Op(Some(op_set(ops)))
    }

    /// Whether `illegal` can name this: an op, or a dialect that has one.
    pub fn check_op_or_dialect(&mut self, name: &Text) {
        let prefix = format!("{}.", name.text);
        if name.text.contains('.') {
            self.resolve_op(&name.text, name.span);
        } else if !self.dialects.used.contains(&name.text)
            && !self.dialects.declared.keys().any(|op| op.starts_with(&prefix))
        {
            let error = Diagnostic::error(name.span, format!("the dialect `{}` is not in use", name.text));
            self.report.add(error.suggest(&name.text, &self.dialects.used));
        }
    }

    pub fn declare_op(&mut self, op: &OpDeclaration) {
        let name = &op.name;
        if !name.text.contains('.') {
            return self.error(name.span, "an op's name starts with its dialect, as in `toy.add`");
        }
        if let Some((_, first)) = self.dialects.declared.get(&name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
            return self.report.add(error.related(*first, "first declared here"));
        }
        if self.dialects.is_defined(&name.text) {
            return self.error(name.span, format!("`{}` is defined by its dialect already", name.text));
        }
        self.require_distinct(op.fields.iter().map(|field| &field.name));
        let mut schema = OpSchema { name: name.text.clone(), ..OpSchema::default() };
        for field in &op.fields {
            schema.fields.push(Field {
                name: field.name.text.clone(),
                kind: self.declared_field(&field.ty),
                kinds: None,
            });
        }
        if let Some(results) = &op.results {
            self.declared_results(results, &mut schema);
        }
        let varies = |part: Part| schema.parts(part).filter(|(_, arity)| **arity != Arity::One).count() > 1;
        if varies(Part::Result) {
            self.error(name.span, "at most one result can be a list or optional");
        }
        schema.has_operand_segments = varies(Part::Operand);
        let mut traits = Vec::new();
        match &op.property {
            Some(word) if word.text == "commutative" => traits.push("Commutative".into()),
            Some(word) => self.error(word.span, "expected `commutative`"),
            None => {}
        }
        let definition = OpDefinition { schema, traits, results: Results::Given, terminator: None };
        self.dialects.declared.insert(name.text.clone(), (Arc::new(definition), name.span));
    }

    fn declared_results(&mut self, results: &TypeName, schema: &mut OpSchema) {
        let ty = self.resolve_type(results, &[]);
        let types = if let Ty::Tuple(items) = &ty { items } else { std::slice::from_ref(&ty) };
        for (position, ty) in types.iter().enumerate() {
            let Some(arity) = arity_of(ty, &Ty::Value) else {
                return self.error(results.span, "a result is a `Value`, `Value?` or `[Value]`");
            };
            let name = if position == 0 { "result".into() } else { format!("result{position}") };
            schema.fields.push(Field { name, kind: FieldKind::Part(Part::Result, arity), kinds: None });
        }
    }

    fn declared_field(&mut self, name: &TypeName) -> FieldKind {
        let ty = self.resolve_type(name, &[]);
        if let Some(arity) = arity_of(&ty, &Ty::Value) {
            return FieldKind::Part(Part::Operand, arity);
        } else if ty == Ty::Block.list() {
            return FieldKind::Part(Part::Region, Arity::One);
        } else if ty == Ty::Block {
            return FieldKind::Part(Part::Successor, Arity::One);
        }
        let codec = codec_of(ty.required()).unwrap_or_else(|| {
            self.error(name.span, format!("an op cannot hold {}", self.show(&ty)));
            Codec::Any
        });
        let absence = if matches!(ty, Ty::Optional(_)) { Absence::Optional } else { Absence::Required };
        FieldKind::Attribute(Attribute { codec, absence, is_native: false })
    }
}

fn arity_of(ty: &Ty, item: &Ty) -> Option<Arity> {
    match ty {
        Ty::List(inner) if **inner == *item => Some(Arity::Variadic),
        Ty::Optional(inner) if **inner == *item => Some(Arity::Optional),
        _ => (ty == item).then_some(Arity::One),
    }
}

fn codec_of(ty: &Ty) -> Option<Codec> {
    Some(match ty {
        Ty::Attr | Ty::Error => Codec::Any,
        Ty::Bool => Codec::Bool,
        Ty::Int => Codec::Int("i64".into()),
        Ty::Float => Codec::Float("f64".into()),
        Ty::Str => Codec::Str,
        Ty::Type => Codec::Type,
        Ty::AffineMap => Codec::Map,
        Ty::List(item) => Codec::Array(Box::new(codec_of(item)?)),
        _ => return None,
    })
}
