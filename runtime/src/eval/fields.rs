//! Reading the fields of ops, and building ops, by the tables.

use meliorate_tables::{Arity, FieldKind, FieldSite, Gives, OpId, Part, Slot};
use smallvec::SmallVec;

use super::Cx;
use super::builtins::{only_result, op_results, op_types, region_blocks};
use crate::access::Shortcut;
use crate::mlir::{Attr, Op, Value};
use crate::rewrite::RecipeKey;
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
        let builder = &self.setup.tables.builders[index];
        let prototype = self.rewriter.prepare(index, builder, arguments, &mut self.store)?;
        let recipe = *self.rewriter.recipe_key(prototype);
        if let RecipeKey::At(key) = recipe
            && let Some(result) = self.fuse(key, builder.op, builder.gives)?
        {
            return Ok(result);
        }
        let op = self.rewriter.build(prototype)?;
        if let RecipeKey::Unknown = recipe {
            *self.rewriter.recipe_key(prototype) = self.recipe_key(op);
        }
        if op.region_count() > 0
            && let Some(position) = builder.sources.iter().position(|source| *source == Some(0))
        {
            self.rewriter.adopt_regions(arguments[position].to(), op, &mut self.store)?;
        }
        match builder.gives {
            Gives::OneValue => only_result(op, self).map(Val::Value),
            Gives::Nothing => Ok(Val::None),
            Gives::TheOp => Ok(Val::Op(op)),
            Gives::AllValues => Ok(Val::List(op_results(op, self)?.0)),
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
                (Slot::Original, _) => Val::Op(op),
                (_, Some(source)) => given[*source],
                (Slot::Operands(field) | Slot::Successors(field), None) => self.read_field(op, builder.op, field)?,
                (_, None) => Val::List(op_types(op, self)?.0),
            });
        }
        self.build(index, &arguments)
    }

    #[inline(never)]
    fn read_field(&mut self, op: Op, id: OpId, field: usize) -> Done<Val> {
        let found = match *self.reader.shortcut(id, field) {
            Shortcut::Attribute(slot, absent, number) => {
                slot.read(op).map_or(absent, |stored| self.store.recent(number, &[Val::Attr(stored)]))
            }
            Shortcut::Operands(before, after) => return self.read_operands(op, id, field, before, after),
            Shortcut::Any(slot) => slot.read(op).map(Val::Attr),
            Shortcut::Map(slot) => slot.read(op).and_then(Attr::map).map(Val::Map),
            Shortcut::Operand(position, least) => {
                op.operand(position).filter(|_| op.operand_count() >= least).map(Val::Value)
            }
            Shortcut::None => None,
        };
        found.map_or_else(|| self.read_by_definition(op, id, field), Ok)
    }

    #[inline(never)]
    fn read_operands(&mut self, op: Op, id: OpId, field: usize, before: usize, after: usize) -> Done<Val> {
        match op.operand_count().checked_sub(after).and_then(|end| op.some_operands(before..end)) {
            Some(operands) => Ok(Val::List(self.store.list(operands)?.0)),
            None => self.read_by_definition(op, id, field),
        }
    }

    #[inline(never)]
    fn read_by_definition(&mut self, op: Op, id: OpId, field: usize) -> Done<Val> {
        let (name, kind) = self.setup.tables.ops[id.0].fields[field];
        let found = match kind {
            FieldKind::Listed(Part::Operand, arity @ (Arity::One | Arity::AtMostOne | Arity::Variadic)) => {
                let positions = self.reader.positions(op, id, field, Part::Operand, arity);
                match positions.and_then(|positions| op.some_operands(positions)) {
                    Some(operands) if arity == Arity::Variadic => Some(Val::List(self.store.list(operands)?.0)),
                    operands => operands.map(|mut own| own.next().map_or(Val::None, Val::Value)),
                }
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
