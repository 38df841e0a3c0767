//! Builds ops. The first op of each kind becomes a prototype: its name is looked up, its attributes
//! made, its result types inferred and the result verified, once. Every later one is a copy.

use meliorate_tables::{Absence, Arity, Builder, Codec, OpId, Part, Results, Slot, TypeKind};

use rustc_hash::FxHashMap;

use super::Rewriter;
use crate::access::encode;
use crate::mlir::{Attr, Block, Description, Location, Op, Owned, Place, Setting, Stamp, Trait, Type, Value};
use crate::value::keys::{Keyed, push_key};
use crate::value::{Done, List, Store, Str, Val, describe, fault, limits, or_fault};

/// Past this many, the prototypes are dropped. Most serve once, and keeping them costs more than making the others again.
const KEPT: usize = 2048;

pub struct Prototype {
    op: Owned,
    /// It is taken from the second op, if that is plain.
    stamp: Option<Stamp>,
    pub is_settled: bool,
    /// How many ops it has had, up to 2.
    uses: u8,
    /// Whether MLIR says that such an op has no memory effect. It is asked of the first.
    is_pure: bool,
    /// For an op that the pass may replace at once, the key of its recipe, and then the recipe.
    pub recipe_key: Vec<u64>,
    pub recipe: Option<usize>,
}

#[derive(Default)]
pub struct Prototypes {
    all: Vec<Prototype>,
    /// By builder, attributes, and the types of operands and results.
    known: Keyed<usize>,
    /// Whether the pass has nothing to do with an op.
    settled: FxHashMap<OpId, bool>,
    cast: Option<Owned>,
    /// Those of a cast of no value and of one.
    cast_stamps: [Option<Stamp>; 2],
    /// A type that no operand has, for the results of an op whose real ones are being inferred.
    stand_in: Option<Type>,
    key: Vec<u64>,
    operands: Vec<Value>,
    successors: Vec<Block>,
}

/// A count is too small to be mistaken for the address of a type.
fn push_operands(argument: Val, operands: &mut Vec<Value>, key: &mut Vec<u64>) {
    match argument {
        Val::Value(value) => {
            operands.push(value);
            key.push(value.ty().identity());
        }
        Val::Op(op) => {
            key.push(op.result_count() as u64 * 2 + 1);
            op.results().for_each(|value| push_operands(Val::Value(value), operands, key));
        }
        _ => {
            key.push(argument.spread().len() as u64 * 2 + 1);
            argument.spread().iter().for_each(|&item| push_operands(item, operands, key));
        }
    }
}

fn operand_count(argument: Val) -> usize {
    match argument {
        Val::Value(_) => 1,
        Val::Op(op) => op.result_count(),
        _ => argument.spread().iter().map(|&item| operand_count(item)).sum(),
    }
}

/// Adds words that are the same for two ops only if their names, attributes, properties and types are.
#[inline]
pub fn push_recipe_key(op: Op, key: &mut Vec<u64>) {
    op.push_identity(key);
    key.push((op.operand_count() | op.successor_count() << 32) as u64);
    op.operands().for_each(|operand| key.push(operand.ty().identity()));
    op.results().for_each(|result| key.push(result.ty().identity()));
}

pub(super) fn cannot_build<T>(name: &str, message: &str) -> Done<T> {
    let message = message.strip_prefix(&format!("'{name}' op ")).unwrap_or(message);
    fault(format_args!("it builds an invalid '{name}': {message}"))
}

impl<'a> Rewriter<'a> {
    /// Finds the prototype of an op for the current place, by the builder at this index of the tables.
    ///
    /// The argument for an original is a list: the op, and then all that tells its attributes from another's.
    #[inline]
    pub fn prepare(&mut self, index: usize, arguments: &[Val], store: &mut Store) -> Done<usize> {
        let builder = &self.setup.tables.builders[index];
        let Prototypes { key, operands, successors, .. } = &mut self.prototypes;
        key.clear();
        operands.clear();
        successors.clear();
        key.push(index as u64);
        let mut original = None;
        for (slot, &argument) in builder.slots.iter().zip(arguments) {
            match (slot, argument) {
                (Slot::Operands(_), Val::Value(value)) => {
                    operands.push(value);
                    key.push(value.ty().identity());
                }
                (Slot::Operands(_), Val::List(list)) => {
                    key.push(list.items().len() as u64 * 2 + 1);
                    for &item in list.items() {
                        if let Val::Value(value) = item {
                            operands.push(value);
                            key.push(value.ty().identity());
                        } else {
                            push_operands(item, operands, key);
                        }
                    }
                }
                (Slot::Operands(_), _) => push_operands(argument, operands, key),
                (Slot::Successors(_), _) => {
                    argument.spread().iter().for_each(|block| successors.push(self.handles.block(block.to())));
                    key.push(successors.len() as u64);
                }
                (Slot::Original, _) => {
                    original = Some(argument.items()[0].to::<Op>());
                    argument.items()[1..].iter().for_each(|&part| _ = push_key(key, part, usize::MAX));
                }
                (Slot::MoreRegions, _) => key.push(argument.items().len() as u64),
                // The types of attributes nest only as deep as ODS has them.
                _ => _ = push_key(key, argument, usize::MAX),
            }
        }
        store.spend(8 + key.len())?;
        if self.may_stray() {
            self.check_operands(
                self.setup.tables.ops[builder.op.0].name,
                &self.prototypes.operands,
                &self.prototypes.successors,
            )?;
        }
        if builder.results == Results::Computed {
            let types = self.inferred_types(builder, arguments)?;
            self.prototypes.key.extend(types.iter().map(|ty| ty.identity()));
        }
        match self.prototypes.known.get(&self.prototypes.key) {
            Some(&prototype) => Ok(prototype),
            None => store.spend(256).and_then(|()| self.add_prototype(index, arguments, original)),
        }
    }

    #[inline]
    pub fn prototype(&mut self, prototype: usize) -> &mut Prototype {
        &mut self.prototypes.all[prototype]
    }

    /// Builds the op that was prepared last.
    #[inline]
    pub fn build(&mut self, index: usize, original: Option<Op>, store: &mut Store) -> Done<Op> {
        let (location, place) = (self.edit.location, self.place());
        let Prototypes { all, operands, successors, .. } = &self.prototypes;
        let prototype = &all[index];
        let op = match &prototype.stamp {
            Some(stamp) => stamp.make(location, operands, successors, place, &mut self.pool),
            None => prototype.op.0.instantiate(location, operands, successors, place),
        };
        let is_unverified = prototype.uses < 2 && !self.meet(index, op);
        let prototype = &self.prototypes.all[index];
        self.edit.has_unsettled |= !prototype.is_settled;
        self.edit.impure += usize::from(!prototype.is_pure);
        self.add_built(op, is_unverified || self.setup.settings.verifies_all)?;
        if let Some(original) = original.filter(|original| original.region_count() > 0) {
            self.adopt_regions(original, op, store)?;
        }
        Ok(op)
    }

    /// Learns from the first two ops of a prototype. It is true if this one needs no more verifying.
    #[cold]
    fn meet(&mut self, index: usize, op: Op) -> bool {
        let is_plain = self.setup.id(op).is_some_and(|id| self.setup.tables.ops[id.0].is_plain) && op.is_flat();
        let (may_verify, prototype) =
            (op.region_count() == 0 && !self.has(op, Trait::Terminator), &mut self.prototypes.all[index]);
        prototype.uses += 1;
        if prototype.uses > 1 {
            // SAFETY: ODS says that its properties are plain.
            #[allow(unsafe_code)]
            let stamp = is_plain.then(|| unsafe { Stamp::of(op) });
            prototype.stamp = stamp.flatten();
            return true;
        }
        let is_valid = may_verify && op.quietly_verifies_whole();
        prototype.is_pure = is_valid && op.has(Trait::NoMemoryEffect);
        if !prototype.is_settled && is_plain {
            push_recipe_key(op, &mut prototype.recipe_key);
        }
        is_valid
    }

    /// The operands and the successors of the op that was prepared last.
    #[inline]
    pub fn prepared(&self) -> (&[Value], &[Block]) {
        (&self.prototypes.operands, &self.prototypes.successors)
    }

    pub fn forget_prototypes(&mut self) {
        self.prototypes = Prototypes::default();
    }

    /// Builds an op at the current place, like one that was verified.
    #[inline]
    pub fn stamp(&mut self, stamp: &Stamp, operands: &[Value], successors: &[Block]) -> Done<Op> {
        let op = stamp.make(self.edit.location, operands, successors, self.place(), &mut self.pool);
        self.add_created(op, false).map(|()| op)
    }

    #[inline]
    pub fn is_cast(&self, op: Op) -> bool {
        op.name() == self.setup.cast_name
    }

    #[inline]
    pub fn check_operands(&self, name: &str, operands: &[Value], successors: &[Block]) -> Done {
        if let Some(&value) = operands.iter().find(|&&value| !self.sees(value)) {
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
    pub fn cast(&mut self, values: &[Value], types: &[Type], location: Location, place: Place) -> Op {
        let (Prototypes { cast, cast_stamps, .. }, count) = (&mut self.prototypes, values.len());
        let mut stamp = cast_stamps.get_mut(count).filter(|_| count == types.len());
        if let Some(Some(stamp)) = stamp {
            let op = stamp.make(location, values, &[], place, &mut self.pool);
            op.results().zip(types).for_each(|(result, &ty)| result.set_type(ty));
            return op;
        }
        let prototype =
            cast.get_or_insert_with(|| Owned::plain("builtin.unrealized_conversion_cast", &[], 0, location));
        let op = prototype.0.like(location, types, values, place);
        // SAFETY: a cast has no properties.
        #[allow(unsafe_code)]
        stamp.iter_mut().for_each(|stamp| **stamp = unsafe { Stamp::of(op) });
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

    #[cold]
    fn add_prototype(&mut self, index: usize, arguments: &[Val], original: Option<Op>) -> Done<usize> {
        let builder = &self.setup.tables.builders[index];
        let given = builder.slots.iter().zip(arguments).filter(|(slot, _)| matches!(slot, Slot::ResultTypes));
        let results: Vec<Type> = match builder.results {
            Results::Given => given.flat_map(|(_, types)| types.spread()).map(|ty| ty.to()).collect(),
            Results::LikeOperand(position) => vec![self.prototypes.operands[position].ty()],
            Results::Fixed(ty) => vec![or_fault("make a type", self.setup.context.scalar(ty))?],
            Results::LikeAttribute(field) => {
                let given = builder.slots.iter().zip(arguments).find(|(slot, _)| **slot == Slot::Attribute(field));
                match given.and_then(|(_, given)| if let Val::Attr(attribute) = given { attribute.ty() } else { None })
                {
                    Some(ty) => vec![ty],
                    None => self.inferred_types(builder, arguments)?,
                }
            }
            Results::Derived | Results::Computed => self.inferred_types(builder, arguments)?,
        };
        let op = self.make(builder, arguments, original, &results, &[])?;
        let Prototypes { all, known, settled, key, .. } = &mut self.prototypes;
        if all.len() >= KEPT || known.words() > 256 * KEPT {
            all.clear();
            known.clear();
        }
        let is_settled = *settled.entry(builder.op).or_insert_with(|| self.setup.treatment(op.0).is_settled());
        known.insert(key, all.len());
        all.push(Prototype {
            op,
            stamp: None,
            is_settled,
            uses: 0,
            is_pure: false,
            recipe_key: Vec::new(),
            recipe: None,
        });
        Ok(all.len() - 1)
    }

    /// An op in no block.
    fn make(
        &self,
        builder: &'a Builder,
        arguments: &[Val],
        original: Option<Op>,
        results: &[Type],
        operands: &[Value],
    ) -> Done<Owned> {
        let (name, settings) = (self.setup.tables.ops[builder.op.0].name, self.settings(builder, arguments)?);
        self.check_kinds(builder, arguments, results)?;
        let more = builder.slots.iter().zip(arguments).find(|(slot, _)| **slot == Slot::MoreRegions);
        let regions = original.map_or(builder.regions + more.map_or(0, |(_, own)| own.items().len()), Op::region_count);
        let description = Description {
            name: name.into(),
            settings: settings[..].into(),
            original,
            results: results.into(),
            operands: operands.into(),
            regions,
        };
        Owned::make(self.edit.location, &description).or_else(|message| cannot_build(name, &message))
    }

    fn check_kinds(&self, builder: &Builder, arguments: &[Val], results: &[Type]) -> Done {
        let schema = &self.setup.tables.ops[builder.op.0];
        let operands = builder.slots.iter().zip(arguments).filter_map(|(slot, argument)| match (slot, argument) {
            (Slot::Operands(field), Val::Value(value)) => Some((*field, value.ty())),
            _ => None,
        });
        for (field, ty) in
            operands.chain(schema.parts(Part::Result).map(|(field, _)| field).zip(results.iter().copied()))
        {
            let Some((_, allowed)) = builder.guards.iter().find(|(own, _)| *own == field) else { continue };
            let kinds = [
                (TypeKind::Integer, ty.integer_width().is_some()),
                (TypeKind::Float, ty.float_width().is_some()),
                (TypeKind::Vector, ty.is_vector()),
                (TypeKind::Pointer, ty.is_pointer()),
            ];
            if !kinds.into_iter().any(|(kind, is_kind)| is_kind && allowed & kind as u8 != 0) {
                return cannot_build(
                    schema.name,
                    &format!("its `{}` cannot be of type `{ty}`", schema.fields[field].0),
                );
            }
        }
        Ok(())
    }

    fn inferred_types(&mut self, builder: &'a Builder, arguments: &[Val]) -> Done<Vec<Type>> {
        let stand_in = match self.prototypes.stand_in {
            Some(ty) => ty,
            None => *self
                .prototypes
                .stand_in
                .insert(or_fault("make a type", self.setup.context.parse_type(b"vector<1x7x1xi3>"))?),
        };
        let schema = &self.setup.tables.ops[builder.op.0];
        let count = schema.parts(Part::Result).filter(|(_, arity)| *arity == Arity::One).count();
        let draft = self.make(builder, arguments, None, &vec![stand_in; count], &self.prototypes.operands)?;
        draft.infer_results(stand_in).or_else(|message| cannot_build(schema.name, &message))
    }

    /// The attributes that the builder gives, and those that count its operands.
    fn settings(&self, builder: &'a Builder, arguments: &[Val]) -> Done<Vec<Setting<'a>>> {
        let (schema, mut settings) = (&self.setup.tables.ops[builder.op.0], Vec::new());
        let given = || builder.slots.iter().zip(arguments.iter().copied());
        let argument = |wanted: Slot| given().find(|(slot, _)| **slot == wanted).map_or(Val::None, |found| found.1);
        let mut set = |name: &'a [u8], value: Option<Attr>, is_inherent: bool| {
            settings.push(Setting { name: name.into(), value, is_inherent })
        };
        let mut count = |name: &'a str, sizes: Vec<i32>| {
            set(name.as_bytes(), Some(self.setup.context.i32_array_attr(&sizes)), true)
        };
        for (field, arity) in schema.parts(Part::Operand) {
            if let Arity::Groups(sizes) = arity {
                count(
                    schema.fields[sizes].0,
                    argument(Slot::Operands(field)).spread().iter().map(|&group| operand_count(group) as i32).collect(),
                );
            }
        }
        if schema.segmented.contains(&Part::Operand) {
            count(
                "operandSegmentSizes",
                schema
                    .parts(Part::Operand)
                    .map(|(field, _)| operand_count(argument(Slot::Operands(field))) as i32)
                    .collect(),
            );
        }
        if schema.segmented.contains(&Part::Result) && !builder.slots.contains(&Slot::Original) {
            // The types come as one list, so those beyond the single results go to the first field that takes more.
            let singles = schema.parts(Part::Result).filter(|(_, arity)| *arity == Arity::One).count();
            let mut spare = argument(Slot::ResultTypes).spread().len().saturating_sub(singles);
            let size =
                |(_, arity): (usize, Arity)| if arity == Arity::One { 1 } else { std::mem::take(&mut spare) as i32 };
            count("resultSegmentSizes", schema.parts(Part::Result).map(size).collect());
        }
        for (slot, argument) in given() {
            match *slot {
                Slot::Discardable(name) => set(name.as_bytes(), argument.to(), false),
                Slot::Attributes => {
                    for (name, value) in argument.to::<List<(Str, Attr)>>().iter() {
                        if name.items().is_empty() || name.items().ends_with(b"SegmentSizes") {
                            return cannot_build(
                                schema.name,
                                &format!("an attribute cannot be named {:?}", name.string()),
                            );
                        }
                        set(
                            name.items(),
                            Some(value),
                            schema
                                .fields
                                .iter()
                                .any(|(own, kind)| own.as_bytes() == name.items() && kind.attribute().is_some()),
                        );
                    }
                }
                Slot::Attribute(field) => {
                    let (name, Some((codec, depth, absence))) =
                        (schema.fields[field].0, schema.fields[field].1.attribute())
                    else {
                        continue;
                    };
                    let is_absent = matches!(
                        (argument, codec, absence),
                        (Val::None, ..) | (Val::False, Codec::UnitAttr, _) | (Val::False, _, Absence::Defaults(0))
                    );
                    set(
                        name.as_bytes(),
                        (!is_absent).then(|| encode(self.setup, codec, depth, argument)).transpose()?,
                        true,
                    );
                }
                _ => {}
            }
        }
        Ok(settings)
    }

    /// Records an op that the rule has described.
    #[inline]
    pub(super) fn add_built(&mut self, op: Op, is_unverified: bool) -> Done {
        if op.name() == self.root.name() {
            self.edit.namesakes.push(op);
        }
        self.add_created(op, is_unverified)
    }

    #[inline]
    pub(super) fn add_created(&mut self, op: Op, is_unverified: bool) -> Done {
        self.edit.created.push(op);
        if is_unverified {
            self.edit.unverified.push(op);
        }
        if self.edit.created.len() > limits::OPS {
            return fault(format_args!("it builds more than the limit of {} ops", limits::OPS));
        }
        Ok(())
    }
}
