//! Builds ops, each as a copy of the prototype for its builder, attributes and types.

use meliorate_tables::{Builder, Results, Slot};

use super::Rewriter;
use super::prototypes::{Model, Prototypes, RecipeKey, Standing};
use crate::mlir::{Attr, Block, Location, Op, Owned, Place, Stamp, Trait, Type, Value};
use crate::value::keys::{Key, Keyed};
use crate::value::{Done, Handle, Store, Val, describe, fault, limits};

/// Takes the operands in a list, or the results of an op.
fn add_operands(known: &mut Keyed<u32>, key: Key, argument: Val, operands: &mut Vec<Value>) -> Key {
    if let Val::Op(op) = argument {
        operands.extend(op.results());
        let key = known.length(key, op.result_count());
        return op.results().fold(key, |key, value| known.word(key, value.ty().identity()));
    }
    let key = known.length(key, argument.spread().len());
    argument.spread().iter().fold(key, |key, &item| match item {
        Val::Value(value) => (operands.push(value), known.word(key, value.ty().identity())).1,
        _ => add_operands(known, key, item, operands),
    })
}

pub(super) fn cannot_build<T>(name: &str, message: &str) -> Done<T> {
    let message = message.strip_prefix(&format!("'{name}' op ")).unwrap_or(message);
    fault(format_args!("it builds an invalid '{name}': {message}"))
}

impl<'a> Rewriter<'a> {
    /// Finds the prototype of an op for the current place, by the builder at this index of the tables.
    #[inline(always)]
    pub fn prepare(&mut self, index: usize, builder: &'a Builder, arguments: &[Val], store: &mut Store) -> Done<usize> {
        let Prototypes { known, operands, successors, .. } = &mut self.prototypes;
        operands.clear();
        successors.clear();
        let mut key = known.start(index);
        for (position, &argument) in arguments.iter().enumerate() {
            let known = &mut self.prototypes.known;
            key = match argument {
                Val::Value(value) => {
                    self.prototypes.operands.push(value);
                    known.word(key, value.ty().identity())
                }
                Val::Attr(attribute) => known.word(key, attribute.identity()),
                Val::Type(ty) => known.word(key, ty.identity()),
                Val::List(_) | Val::Op(_) | Val::Block(_) | Val::Str(_) | Val::Big(_) => {
                    self.add_compound(key, builder, position, argument, store)?
                }
                _ => known.value(key, argument, &mut 0).expect("a scalar takes no room"),
            };
        }
        store.spend(16)?;
        let Prototypes { operands, successors, .. } = &self.prototypes;
        if self.may_stray() && operands.len() + successors.len() > 0 {
            self.check_operands(self.setup.tables.ops[builder.op.0].name, operands, successors)?;
        }
        if matches!(builder.results, Results::Computed) {
            let types = self.inferred_types(builder, arguments)?;
            key = types.iter().fold(key, |key, ty| self.prototypes.known.word(key, ty.identity()));
        }
        match *self.prototypes.known.at(key) {
            Some(prototype) => Ok(prototype as usize),
            None => self.add_prototype(key, index, arguments, store),
        }
    }

    #[inline(never)]
    fn add_compound(
        &mut self,
        key: Key,
        builder: &Builder,
        position: usize,
        argument: Val,
        store: &mut Store,
    ) -> Done<Key> {
        let (Prototypes { known, operands, successors, .. }, mut room) = (&mut self.prototypes, usize::MAX);
        // The types of attributes nest only as deep as ODS has them.
        let key = match builder.slots[position] {
            Slot::Operands(_) => Some(add_operands(known, key, argument, operands)),
            Slot::Successors(_) => {
                argument.spread().iter().for_each(|block| successors.push(self.handles.block(block.to())));
                Some(known.length(key, successors.len()))
            }
            Slot::Original => {
                let op = argument.to::<Op>();
                let key = known.length(key, op.region_count());
                if self.setup.tables.ops[builder.op.0].is_plain {
                    Some(known.attributes(key, op))
                } else {
                    let key = known.word(key, op.discardable_attributes().identity());
                    Some(known.word(key, op.properties().map_or(0, Attr::identity)))
                }
            }
            Slot::MoreRegions => Some(known.length(key, argument.items().len())),
            _ => known.value(key, argument, &mut room),
        };
        store.spend(usize::MAX - room + operands.len() + successors.len()).map(|()| key.expect("the room is endless"))
    }

    #[inline(always)]
    pub fn recipe_key(&mut self, prototype: usize) -> &mut RecipeKey {
        &mut self.prototypes.all[prototype].recipe
    }

    /// Builds the op that was prepared last.
    #[inline(always)]
    pub fn build(&mut self, index: usize) -> Done<Op> {
        let (location, place) = (self.edit.location, self.place());
        let Prototypes { all, operands, successors, .. } = &self.prototypes;
        let prototype = &all[index];
        let op = match &prototype.model {
            Model::Stamp(stamp) => {
                stamp.make(location, operands.iter().copied(), successors.iter().copied(), place, &mut self.pool)
            }
            Model::Op(model) => model.0.instantiate(location, operands, successors, place),
        };
        self.edit.has_unsettled |= !prototype.is_settled;
        let (is_unverified, standing) = match prototype.standing {
            Standing::New => self.meet(index, op),
            standing => (false, standing),
        };
        self.edit.impure += usize::from(standing != Standing::Pure);
        self.add_built(op, is_unverified || self.setup.settings.verifies_all).map(|()| op)
    }

    /// Learns from the first op of a prototype. It is true if that is still to be verified.
    #[cold]
    fn meet(&mut self, index: usize, op: Op) -> (bool, Standing) {
        let is_valid = op.region_count() == 0 && !self.has(op, Trait::Terminator) && op.quietly_verifies_whole();
        let is_pure = || self.prototypes.all[index].is_always_pure || op.has(Trait::NoMemoryEffect);
        let standing = if is_valid && is_pure() { Standing::Pure } else { Standing::Impure };
        self.prototypes.all[index].standing = standing;
        (!is_valid, standing)
    }

    /// The operands and the successors of the op that was prepared last.
    #[inline(always)]
    pub fn prepared(&self) -> (&[Value], &[Block]) {
        (&self.prototypes.operands, &self.prototypes.successors)
    }

    /// Builds an op at the current place, like one that was verified.
    #[inline(always)]
    pub fn stamp(
        &mut self,
        stamp: &Stamp,
        operands: impl ExactSizeIterator<Item = Value>,
        successors: impl ExactSizeIterator<Item = Handle>,
    ) -> Done<Op> {
        let (place, successors) = (self.place(), successors.map(|handle| self.handles.block(handle)));
        let op = stamp.make(self.edit.location, operands, successors, place, &mut self.pool);
        self.add_created(op, false).map(|()| op)
    }

    #[inline]
    pub fn is_cast(&self, op: Op) -> bool {
        op.name() == self.setup.cast_name
    }

    /// The first of some values that an op cannot use at the current place.
    #[inline]
    pub fn first_unseen(&self, values: &[Value]) -> Option<Value> {
        let sees = self.sight();
        values.iter().copied().find(|&value| !sees(value))
    }

    pub fn check_operands(&self, name: &str, operands: &[Value], successors: &[Block]) -> Done {
        if let Some(value) = self.first_unseen(operands) {
            return fault(format_args!(
                "'{name}' uses {}, which is not defined where it is built",
                describe(Val::Value(value))
            ));
        }
        let is_astray =
            |&block: &Block| block.region() != self.place().0.region() || block.region().first() == Some(block);
        if successors.iter().any(is_astray) {
            return fault(format_args!("'{name}' branches to an entry block, or to a block of another region"));
        }
        Ok(())
    }

    /// An `unrealized_conversion_cast`, which is no part of the rewrite.
    #[inline(always)]
    pub fn cast(&mut self, values: &[Value], types: &[Type], location: Location, place: Place) -> Op {
        let Some(Some(stamp)) = self.prototypes.cast_stamps.get(values.len()).filter(|_| values.len() == types.len())
        else {
            return self.other_cast(values, types, location, place);
        };
        let op = stamp.make(location, values.iter().copied(), [].into_iter(), place, &mut self.pool);
        op.results().zip(types).for_each(|(result, &ty)| result.set_type(ty));
        op
    }

    fn other_cast(&mut self, values: &[Value], types: &[Type], location: Location, place: Place) -> Op {
        let Prototypes { cast, cast_stamps, heap, .. } = &mut self.prototypes;
        let model = cast.get_or_insert_with(|| Owned::plain("builtin.unrealized_conversion_cast", &[], 0, location));
        let op = model.0.like(location, types, values, place);
        let stamp = cast_stamps.get_mut(values.len()).filter(|_| values.len() == types.len());
        // SAFETY: a cast has no properties.
        #[allow(unsafe_code)]
        stamp.into_iter().for_each(|stamp| *stamp = unsafe { Stamp::of(op, heap) });
        op
    }

    /// A constant of an op's dialect.
    pub fn materialize(&mut self, op: Op, constant: Attr, ty: Type) -> Done<Value> {
        let made = op
            .materialize(constant, ty, self.edit.location)
            .inspect(|&made| self.place().0.insert(made, self.place().1));
        self.edit.has_unsettled = true;
        made.map_or(Ok(()), |made| self.add_built(made, true))?;
        made.and_then(|made| made.result(0))
            .map_or_else(|| fault(format_args!("the dialect of '{}' has no constant `{constant}`", op.name())), Ok)
    }

    /// Records an op that the rule has described.
    #[inline(always)]
    pub(super) fn add_built(&mut self, op: Op, is_unverified: bool) -> Done {
        if op.name() == self.root.name() {
            self.edit.namesakes.push(op);
        }
        self.add_created(op, is_unverified)
    }

    #[inline(always)]
    pub(super) fn add_created(&mut self, op: Op, is_unverified: bool) -> Done {
        self.edit.created.push(op);
        if is_unverified {
            self.edit.unverified.push(op);
        }
        if self.edit.created.len() > limits::OPS {
            return too_many_ops();
        }
        Ok(())
    }
}

#[cold]
fn too_many_ops() -> Done {
    fault(format_args!("it builds more than the limit of {} ops", limits::OPS))
}
