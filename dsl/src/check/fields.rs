//! The fields of ops: their types, how arguments are assigned to them, and how they are read.

use super::names::{Entity, Space};
use super::ty::{Ty, Typed};
use super::{Checker, intern};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::Text;
use crate::tables::{Absence, Arity, Codec, Field, FieldKind, OpId, OpSchema, Part};

pub fn field_type(field: &Field) -> Ty {
    match &field.kind {
        FieldKind::Attribute(attribute) if attribute.absence == Absence::Optional => {
            codec_type(&attribute.codec).optional()
        }
        FieldKind::Attribute(attribute) => codec_type(&attribute.codec),
        FieldKind::Part(part, arity) => {
            let item = match part {
                Part::Operand | Part::Result => Ty::Value,
                Part::Region => Ty::Block.list(),
                Part::Successor => Ty::Block,
            };
            match arity {
                Arity::One => item,
                Arity::Optional => item.optional(),
                Arity::Variadic => item.list(),
                Arity::Groups(_) => item.list().list(),
            }
        }
    }
}

fn codec_type(codec: &Codec) -> Ty {
    match codec {
        Codec::Any => Ty::Attr,
        Codec::Unit | Codec::Bool => Ty::Bool,
        Codec::Int(_) => Ty::Int,
        Codec::Float(_) => Ty::Float,
        Codec::Str | Codec::Symbol => Ty::Str,
        Codec::Type => Ty::Type,
        Codec::Map => Ty::AffineMap,
        Codec::I32Array | Codec::I64Array => Ty::Int.list(),
        Codec::Array(item) => codec_type(item).list(),
        Codec::IntEnum(id, _) | Codec::TextEnum(id, ..) => Ty::Enum(*id),
    }
}

/// Whether an op cannot be built without this field.
pub fn is_required(schema: &OpSchema, field: &Field) -> bool {
    match &field.kind {
        FieldKind::Attribute(attribute) => {
            let is_group_sizes = schema
                .parts(Part::Operand)
                .any(|(_, arity)| matches!(arity, Arity::Groups(name) if *name == field.name));
            attribute.absence == Absence::Required && !is_group_sizes
        }
        FieldKind::Part(part, arity) => matches!(part, Part::Operand | Part::Successor) && *arity == Arity::One,
    }
}

/// The fields that arguments without a name go to: operands, required attributes and successors.
pub fn positional(schema: &OpSchema) -> Vec<&Field> {
    let is_positional = |field: &&Field| {
        is_required(schema, field)
            || matches!(field.kind, FieldKind::Part(Part::Operand | Part::Successor, Arity::Optional | Arity::Variadic))
    };
    schema.fields.iter().filter(is_positional).collect()
}

pub fn field_index(schema: &OpSchema, name: &str) -> Option<usize> {
    schema.fields.iter().position(|field| field.name == name)
}

/// Whether the op always has exactly one result.
pub fn has_one_result(schema: &OpSchema) -> bool {
    schema.parts(Part::Result).map(|(_, arity)| arity).eq([&Arity::One])
}

impl Checker<'_> {
    /// How an op is written with all its positional arguments, for messages.
    pub fn usage(&self, op: OpId) -> String {
        let schema = &self.tables.ops[op];
        let names: Vec<&str> = positional(schema).iter().map(|field| field.name.as_str()).collect();
        format!("it is written `{}({})`", schema.name, names.join(", "))
    }

    /// The position that this operand has in each of the ops, if it is the same and never varies.
    pub fn fixed_operand(&self, ops: &[OpId], name: &str) -> Option<usize> {
        let mut positions = ops.iter().map(|&op| {
            let schema = &self.tables.ops[op];
            let mut leading = schema.parts(Part::Operand).take_while(|(_, arity)| **arity == Arity::One);
            // No verifier has counted the operands of a declared op, so the runtime must.
            leading
                .position(|(field, _)| schema.fields[field].name == name)
                .filter(|_| !self.dialects.is_declared(&schema.name))
        });
        let first = positions.next()??;
        positions.all(|position| position == Some(first)).then_some(first)
    }

    /// Reads a field that all of the ops have, with one type.
    pub fn read_field(&mut self, ops: &[OpId], name: &str, op: Expr) -> Option<Typed> {
        let site: Vec<(OpId, usize)> =
            ops.iter().map(|&op| Some((op, field_index(&self.tables.ops[op], name)?))).collect::<Option<_>>()?;
        let ty = site
            .iter()
            .try_fold(Ty::Never, |ty, &(op, field)| ty.join(&field_type(&self.tables.ops[op].fields[field])))?;
        if let Some(position) = self.fixed_operand(ops, name) {
            return Some(Typed(Expr::builtin("operand", [op, Expr::index(position)]), ty));
        }
        let id = intern(site, &mut self.field_sites, &mut self.tables.fields);
        Some(Typed(Expr::builtin("field", [op, Expr::index(id)]), ty))
    }

    pub fn report_unknown_field(&mut self, ty: &Ty, name: &Text, builtins: bool) {
        let mut known: Vec<String> = Vec::new();
        let mut message = format!("{} has no field `{}`", self.show(ty), name.text);
        match ty {
            Ty::Op(Some(ops)) => {
                let schemas = || ops.iter().map(|&op| &self.tables.ops[op]);
                known.extend(schemas().flat_map(|schema| &schema.fields).map(|field| field.name.clone()));
                if known.contains(&name.text) {
                    message = match schemas().find(|schema| field_index(schema, &name.text).is_none()) {
                        Some(schema) => format!("this may be `{}`, which has no field `{}`", schema.name, name.text),
                        None => format!("the field `{}` has different types in {}", name.text, self.show(ty)),
                    };
                    return self.error(name.span, message);
                }
            }
            Ty::Record(record) => known.extend(self.records[*record].fields.iter().map(|(name, _)| name.clone())),
            _ => {}
        }
        if builtins {
            let prefix = self.field_prefix(ty);
            known.extend(
                self.names.visible(Space::Field).filter_map(|field| field.strip_prefix(&prefix)).map(String::from),
            );
        }
        known.sort();
        known.dedup();
        let mut error = Diagnostic::error(name.span, message);
        if matches!(ty, Ty::Optional(_)) {
            error = error.help("it may be `none`: match it with `some(..)` first");
        } else if (1..20).contains(&known.len()) {
            error = error.help(format!("its fields are {}", known.join(", ")));
        }
        self.report.add(error.suggest(&name.text, &known));
    }

    fn field_prefix(&self, ty: &Ty) -> String {
        format!("{}.", self.show(if let Ty::Op(_) = ty { &Ty::Op(None) } else { ty }))
    }

    /// `value.name`. An op's own fields come before those that every op has.
    pub fn field(&mut self, Typed(code, ty): Typed, name: &Text) -> Typed {
        match &ty {
            Ty::Error => return Typed::ERROR,
            Ty::Op(Some(ops)) if ops.iter().all(|&op| field_index(&self.tables.ops[op], &name.text).is_some()) => {
                if let Some(read) = self.read_field(ops, &name.text, code.clone()) {
                    return read;
                }
            }
            Ty::Record(record) => {
                let mut fields = self.records[*record].fields.iter().enumerate();
                if let Some((position, (_, ty))) = fields.find(|(_, (own, _))| *own == name.text) {
                    return Typed(code.part(position), ty.clone());
                }
            }
            _ => {}
        }
        let Some(Entity::Callable(signature)) =
            self.lookup(Space::Field, &(self.field_prefix(&ty) + &name.text), name.span)
        else {
            self.report_unknown_field(&ty, name, true);
            return Typed::ERROR;
        };
        let signature = self.signatures[signature].clone();
        Typed(self.invoke(&signature.target, name.span, vec![code], &[ty]), signature.result)
    }

    pub fn is_op(&mut self, op: Expr, ops: &[OpId]) -> Expr {
        if let [only] = ops {
            return Expr::builtin("is_op", [op, Expr::index(*only)]);
        }
        let id = intern(ops.to_vec(), &mut self.op_sets, &mut self.tables.op_sets);
        Expr::builtin("is_op_of", [op, Expr::index(id)])
    }
}
