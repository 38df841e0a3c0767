//! Reading the fields of ops, and building ops, by the tables.

use meliorate_tables::{Arity, FieldKind, FieldSite, Gives, OpId, Part, Slot};
use smallvec::SmallVec;

use super::Cx;
use super::builtins::{only_result, op_types, region_blocks};
use crate::mlir::{Attr, Op, Trait, Value};
use crate::value::{Data, Done, Val, fault};

/// The operand at a position.
#[inline]
pub fn operand(op: Op, position: usize, cx: &mut Cx) -> Done<Value> {
    op.operand(position).map_or_else(|| cx.malformed(op, "operands"), Ok)
}

/// A field of an op.
#[inline]
pub fn field<T: Data>(op: Op, site: FieldSite, cx: &mut Cx) -> Done<T> {
    let &(id, field) = match site {
        [only] => only,
        _ => {
            let id = cx.selector.treatment(op).id();
            site.iter().find(|(own, _)| Some(*own) == id).expect("the op is one of its type's")
        }
    };
    cx.read_field(op, id, field).map(T::unpack)
}

/// Builds an op, by the builder at this index of the tables.
#[inline]
pub fn build<T: Data>(index: usize, arguments: &[Val], cx: &mut Cx) -> Done<T> {
    cx.build(index, arguments).map(T::unpack)
}

/// Builds a copy of the first argument, by the one of these builders that is for its kind.
pub fn rebuild<T: Data>(builders: &[usize], arguments: &[Val], cx: &mut Cx) -> Done<T> {
    cx.rebuild(builders, arguments).map(T::unpack)
}

impl Cx<'_> {
    fn build(&mut self, index: usize, arguments: &[Val]) -> Done<Val> {
        let (builder, prototype) =
            (&self.setup.tables.builders[index], self.rewriter.prepare(index, arguments, &mut self.store)?);
        if !self.rewriter.prototype(prototype).is_settled
            && let Some(values) = self.fused(prototype, self.setup.names[builder.op.0] == self.rewriter.root.name())?
        {
            return match (builder.gives, &values[..]) {
                (Gives::OneValue, &[value]) => Ok(Val::Value(value)),
                (Gives::OneValue | Gives::TheOp, _) => fault("it takes one result of an op that has another number"),
                (Gives::AllValues, _) => Ok(Val::List(self.store.list(values)?.0)),
                (Gives::Nothing, _) => Ok(Val::None),
            };
        }
        let original = builder.sources.iter().position(|source| *source == Some(0));
        let op = self.rewriter.build(prototype, original.map(|own| arguments[own].items()[0].to()), &mut self.store)?;
        match builder.gives {
            Gives::Nothing => Ok(Val::None),
            Gives::TheOp => Ok(Val::Op(op)),
            Gives::AllValues => Ok(Val::List(self.store.list(op.results())?.0)),
            Gives::OneValue => only_result(op, self).map(Val::Value),
        }
    }

    fn rebuild(&mut self, builders: &[usize], given: &[Val]) -> Done<Val> {
        let (tables, op) = (self.setup.tables, given[0].to::<Op>());
        let id = self.selector.treatment(op).id();
        let Some(&index) = builders.iter().find(|&&index| Some(tables.builders[index].op) == id) else {
            return fault(format_args!("`with` does not know '{}'", op.name()));
        };
        let (builder, mut arguments) = (&tables.builders[index], SmallVec::<[Val; 8]>::new());
        for (slot, source) in builder.slots.iter().zip(builder.sources) {
            arguments.push(match (*slot, source) {
                (Slot::Original, _) => self.fingerprint(op, builder.op)?,
                (_, Some(source)) => given[*source],
                (Slot::Operands(field) | Slot::Successors(field), None) => self.read_field(op, builder.op, field)?,
                (_, None) => Val::List(op_types(op, self)?.0),
            });
        }
        self.build(index, &arguments)
    }

    /// An op, and then all that tells its attributes from another's.
    fn fingerprint(&mut self, op: Op, id: OpId) -> Done<Val> {
        let part = |own: Option<Attr>| own.map_or(Val::None, Val::Attr);
        let mut parts = SmallVec::<[Val; 12]>::from_slice(&[
            Val::Op(op),
            Val::Int(op.region_count() as i64),
            Val::Attr(op.discardable_attributes()),
            part(op.has(Trait::Unregistered).then(|| op.properties()).flatten()),
        ]);
        for (field, (_, kind)) in self.setup.tables.ops[id.0].fields.iter().enumerate() {
            if kind.attribute().is_some() {
                parts.push(part(self.reader.stored(op, id, field)));
            }
        }
        Ok(Val::List(self.store.list(parts.iter().copied())?.0))
    }

    #[inline]
    fn read_field(&mut self, op: Op, id: OpId, field: usize) -> Done<Val> {
        let (name, kind) = self.setup.tables.ops[id.0].fields[field];
        let found = match kind {
            FieldKind::Listed(Part::Operand, Arity::Variadic) => {
                let positions = self.reader.positions(op, id, field, Part::Operand, Arity::Variadic);
                positions
                    .map(|own| self.store.list(own.map(|position| op.operand(position))))
                    .transpose()?
                    .map(|own| Val::List(own.0))
            }
            FieldKind::Listed(part, arity) => self.read_part(op, id, field, part, arity)?,
            _ => self.reader.attribute(op, id, field, &mut self.store)?,
        };
        found.map_or_else(|| self.malformed(op, name), Ok)
    }

    #[inline(never)]
    fn read_part(&mut self, op: Op, id: OpId, field: usize, part: Part, arity: Arity) -> Done<Option<Val>> {
        let Some(mut positions) = self.reader.positions(op, id, field, part, arity) else { return Ok(None) };
        if matches!(part, Part::Region | Part::Successor) {
            self.rewriter.look_into(op)?;
        }
        let handles = &self.rewriter.handles;
        let item = |store: &mut _, position: usize| -> Done<Val> {
            let found = match part {
                Part::Operand => op.operand(position).map(Val::Value),
                Part::Result => op.result(position).map(Val::Value),
                Part::Successor => op.successor(position).map(|block| Val::Block(handles.of(block))),
                Part::Region => op
                    .region(position)
                    .map(|region| region_blocks(region, handles, store))
                    .transpose()?
                    .map(|blocks| Val::List(blocks.0)),
            };
            Ok(found.unwrap_or(Val::None))
        };
        Ok(Some(match arity {
            Arity::One | Arity::AtMostOne if positions.is_empty() => Val::None,
            Arity::One | Arity::AtMostOne => item(&mut self.store, positions.start)?,
            Arity::Variadic => Val::List(self.store.map(positions, item)?.0),
            Arity::Groups(sizes) => {
                let Some(sizes) = self.reader.groups(op, id, sizes, positions.len()) else { return Ok(None) };
                Val::List(self.store.map(sizes, |store, size| store.map(positions.by_ref().take(size), item))?.0)
            }
        }))
    }

    /// A malformed op does not match. Once a rule builds, that is too late, and it is a fault.
    #[cold]
    fn malformed<T>(&mut self, op: Op, field: &str) -> Done<T> {
        self.refuse(format!("'{}' is malformed, so its `{field}` cannot be read", op.name()))
    }
}
