//! Prototypes. For the first op of each kind, the name is looked up, the attributes are made, the result types are
//! inferred and the op is verified. Every later one is a copy.

use meliorate_tables::{Absence, Arity, Builder, Codec, OpId, Part, Results, Slot, TypeKind};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Rewriter;
use super::emit::cannot_build;
use crate::access::encode;
use crate::mlir::{Attr, Block, Description, Mould, Op, Owned, Setting, Stamp, Type, Value};
use crate::value::keys::{Key, Keyed};
use crate::value::{Done, List, Store, Str, Val, or_fault};

/// Past this many, the prototypes are dropped. Most serve once, and keeping them costs more than making the others again.
const KEPT: usize = 2048;

type Settings<'a> = SmallVec<[Setting<'a>; 8]>;

pub struct Prototype {
    pub(super) model: Model,
    pub(super) standing: Standing,
    pub is_settled: bool,
    pub(super) is_always_pure: bool,
    /// For an op that the pass may replace at once, where its recipe is or will be.
    pub recipe: Option<Key>,
}

pub(super) enum Model {
    Stamp(Stamp),
    /// One in no block.
    Op(Owned),
}

/// What MLIR has said of the first op.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    New,
    /// It has no memory effect.
    Pure,
    Impure,
}

/// What all prototypes of one op of the tables share.
struct Family {
    is_settled: bool,
    is_pure: bool,
    mould: Option<Mould>,
}

#[derive(Default)]
pub(super) struct Prototypes {
    pub all: Vec<Prototype>,
    /// By builder, attributes, and the types of operands and results.
    pub known: Keyed<u32>,
    families: FxHashMap<OpId, Family>,
    pub cast: Option<Owned>,
    /// Those of a cast of no value and of one.
    pub cast_stamps: [Option<Stamp>; 2],
    /// A type that no operand has, for the results of an op whose real ones are being inferred.
    stand_in: Option<Type>,
    /// Those of the op that was prepared last.
    pub operands: Vec<Value>,
    pub successors: Vec<Block>,
}

fn operand_count(argument: Val) -> usize {
    match argument {
        Val::Value(_) => 1,
        Val::Op(op) => op.result_count(),
        _ => argument.spread().iter().map(|&item| operand_count(item)).sum(),
    }
}

impl<'a> Rewriter<'a> {
    pub fn forget_prototypes(&mut self) {
        self.prototypes.all.clear();
        self.prototypes.known.clear();
    }

    #[cold]
    pub(super) fn add_prototype(
        &mut self,
        key: Key,
        index: usize,
        arguments: &[Val],
        store: &mut Store,
    ) -> Done<usize> {
        let builder = &self.setup.tables.builders[index];
        if self.prototypes.all.len() >= KEPT
            || self.prototypes.known.words() > 256 * KEPT && !self.prototypes.all.is_empty()
        {
            self.forget_prototypes();
            return self.prepare(index, builder, arguments, store);
        }
        store.spend(256)?;
        let given = builder.slots.iter().zip(arguments).filter(|(slot, _)| matches!(slot, Slot::ResultTypes));
        let results: SmallVec<[Type; 4]> = match builder.results {
            Results::Given => given.flat_map(|(_, types)| types.spread()).map(|ty| ty.to()).collect(),
            Results::LikeOperand(position) => smallvec![self.prototypes.operands[position].ty()],
            Results::Fixed(ty) => smallvec![or_fault("make a type", self.setup.context.scalar(ty))?],
            Results::LikeAttribute(field) => {
                let given = builder.slots.iter().zip(arguments).find(|(slot, _)| **slot == Slot::Attribute(field));
                match given.and_then(|(_, given)| if let Val::Attr(attribute) = given { attribute.ty() } else { None })
                {
                    Some(ty) => smallvec![ty],
                    None => self.inferred_types(builder, arguments)?.into(),
                }
            }
            Results::Derived | Results::Computed => self.inferred_types(builder, arguments)?.into(),
        };
        let original = builder.slots.iter().position(|slot| matches!(slot, Slot::Original));
        let original = original.map(|position| arguments[position].to::<Op>());
        let stamp = if original.is_none() { self.moulded(builder, arguments, &results)? } else { None };
        let model = match stamp {
            Some(stamp) => Model::Stamp(stamp),
            None => {
                let op = self.make(builder, arguments, original, &results, &[])?;
                self.model(builder.op, op)
            }
        };
        let Prototypes { all, known, families, .. } = &mut self.prototypes;
        let Family { is_settled, is_pure: is_always_pure, .. } = families[&builder.op];
        *known.at(key) = Some(all.len() as u32);
        all.push(Prototype { model, standing: Standing::New, is_settled, is_always_pure, recipe: None });
        Ok(all.len() - 1)
    }

    /// The stamp for a plain op, if one of its name was made before.
    fn moulded(&mut self, builder: &'a Builder, arguments: &[Val], results: &[Type]) -> Done<Option<Stamp>> {
        let is_moulded = self.prototypes.families.get(&builder.op).is_some_and(|family| family.mould.is_some());
        if !is_moulded || builder.regions > 0 || builder.slots.iter().any(|slot| matches!(slot, Slot::MoreRegions)) {
            return Ok(None);
        }
        let settings = self.settings(builder, arguments)?;
        self.check_kinds(builder, arguments, results)?;
        let Prototypes { families, operands, successors, .. } = &mut self.prototypes;
        let mould = families.get_mut(&builder.op).and_then(|family| family.mould.as_mut());
        Ok(mould.and_then(|mould| mould.stamp(&settings, results, operands.len(), successors.len())))
    }

    /// Learns of an op's family, and keeps the op or its stamp.
    #[allow(unsafe_code)]
    fn model(&mut self, id: OpId, op: Owned) -> Model {
        let (schema, Prototypes { families, operands, successors, .. }) =
            (&self.setup.tables.ops[id.0], &mut self.prototypes);
        let is_plain = schema.is_plain;
        families.entry(id).or_insert_with(|| {
            let treatment = self.setup.treatment(op.0);
            // SAFETY: ODS says that its properties are plain.
            let mould = is_plain.then(|| unsafe { Mould::new(Owned::plain(schema.name, &[], 0, self.edit.location)) });
            Family { is_settled: treatment.is_settled(), is_pure: treatment.is_pure, mould }
        });
        let types = op.0.results().map(Value::ty);
        // SAFETY: as above.
        let stamp = is_plain.then(|| unsafe { Stamp::like(op.0, types, operands.len(), successors.len()) });
        stamp.flatten().map_or(Model::Op(op), Model::Stamp)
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
        if builder.guards.is_empty() {
            return Ok(());
        }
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

    pub(super) fn inferred_types(&mut self, builder: &'a Builder, arguments: &[Val]) -> Done<Vec<Type>> {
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
    fn settings(&self, builder: &'a Builder, arguments: &[Val]) -> Done<Settings<'a>> {
        let (schema, mut settings) = (&self.setup.tables.ops[builder.op.0], Settings::new());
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
}
