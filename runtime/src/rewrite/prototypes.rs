//! Prototypes. For the first op of each kind, the name is looked up, the attributes are made, the result types are
//! inferred and the op is verified. Every later one is a copy.

use meliorate_tables::{Absence, Arity, Builder, Codec, OpId, Part, Results, Slot, TypeKind};
use smallvec::SmallVec;

use super::Rewriter;
use super::emit::cannot_build;
use crate::access::encode;
use crate::mlir::{Attr, Block, Counts, Description, Heap, Mould, Op, Owned, Setting, Stamp, Type, Value, push_ahead};
use crate::value::keys::{Key, Keyed};
use crate::value::{Done, List, Store, Str, Val, or_fault};

/// Past this many, the prototypes are dropped. Most serve once, and keeping them costs more than making the others again.
const KEPT: usize = 2048;

type Settings<'a> = SmallVec<[Setting<'a>; 12]>;

pub struct Prototype {
    pub(super) model: Model,
    pub(super) standing: Standing,
    pub(super) is_settled: bool,
    pub(super) is_always_pure: bool,
    pub recipe: RecipeKey,
}

/// For an op that the pass may replace at once, where its recipe is or will be.
#[derive(Clone, Copy)]
pub enum RecipeKey {
    Unknown,
    Never,
    At(Key),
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
    families: Vec<Option<Box<Family>>>,
    /// It holds the stamps.
    pub heap: Heap,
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

fn region_count(builder: &Builder, arguments: &[Val]) -> usize {
    let more = builder.slots.iter().zip(arguments).find(|(slot, _)| matches!(slot, Slot::MoreRegions));
    builder.regions + more.map_or(0, |(_, own)| own.items().len())
}

impl<'a> Rewriter<'a> {
    pub fn forget_prototypes(&mut self) {
        self.prototypes.all.clear();
        self.prototypes.known.clear();
        self.prototypes.cast_stamps = [None; 2];
        // SAFETY: no stamp is left.
        #[allow(unsafe_code)]
        unsafe {
            self.prototypes.heap.reset();
        }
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
        let mut results = SmallVec::new();
        self.add_result_types(builder, arguments, &mut results)?;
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
        let Family { is_settled, is_pure: is_always_pure, .. } =
            *families[builder.op.0].as_deref().expect("it is made");
        let recipe = if is_settled { RecipeKey::Never } else { RecipeKey::Unknown };
        *known.at(key) = Some(all.len() as u32);
        push_ahead(all, Prototype { model, standing: Standing::New, is_settled, is_always_pure, recipe });
        Ok(all.len() - 1)
    }

    fn add_result_types(&mut self, builder: &'a Builder, arguments: &[Val], out: &mut SmallVec<[Type; 4]>) -> Done {
        let given = |wanted: Slot<'a>| builder.slots.iter().zip(arguments).filter(move |(slot, _)| **slot == wanted);
        match builder.results {
            Results::Given => {
                given(Slot::ResultTypes).flat_map(|(_, own)| own.spread()).for_each(|ty| out.push(ty.to()))
            }
            Results::LikeOperand(position) => out.push(self.prototypes.operands[position].ty()),
            Results::Fixed(ty) => out.push(or_fault("make a type", self.setup.context.scalar(ty))?),
            Results::LikeAttribute(field) => {
                if let Some((_, Val::Attr(attribute))) = given(Slot::Attribute(field)).next()
                    && let Some(ty) = attribute.ty()
                {
                    out.push(ty);
                } else {
                    out.extend(self.inferred_types(builder, arguments)?);
                }
            }
            Results::Derived | Results::Computed => out.extend(self.inferred_types(builder, arguments)?),
        }
        Ok(())
    }

    /// The stamp for a plain op, if one of its name was made before.
    fn moulded(&mut self, builder: &'a Builder, arguments: &[Val], results: &[Type]) -> Done<Option<Stamp>> {
        if !matches!(self.prototypes.families.get(builder.op.0), Some(Some(family)) if family.mould.is_some()) {
            return Ok(None);
        }
        let mut settings = Settings::new();
        self.add_settings(builder, arguments, &mut settings)?;
        self.check_kinds(builder, arguments, results)?;
        let Prototypes { families, operands, successors, heap, .. } = &mut self.prototypes;
        let mould = families[builder.op.0].as_mut().and_then(|family| family.mould.as_mut());
        let counts = Counts::new(operands.len(), successors.len(), region_count(builder, arguments));
        Ok(mould.zip(counts).and_then(|(mould, counts)| mould.stamp(&settings, results, counts, heap)))
    }

    /// Learns of an op's family, and keeps the op or its stamp.
    #[allow(unsafe_code)]
    fn model(&mut self, id: OpId, op: Owned) -> Model {
        let (schema, Prototypes { families, operands, successors, heap, .. }) =
            (&self.setup.tables.ops[id.0], &mut self.prototypes);
        let is_plain = schema.is_plain;
        families.resize_with(self.setup.tables.ops.len(), || None);
        families[id.0].get_or_insert_with(|| {
            let treatment = self.setup.treatment(op.0);
            // SAFETY: ODS says that its properties are plain.
            let mould = is_plain.then(|| unsafe { Mould::new(Owned::plain(schema.name, &[], 0, self.edit.location)) });
            Box::new(Family { is_settled: treatment.is_settled(), is_pure: treatment.is_pure, mould })
        });
        let counts = Counts::new(operands.len(), successors.len(), op.0.region_count()).filter(|_| is_plain);
        // SAFETY: as above.
        let stamp = counts.and_then(|counts| unsafe { Stamp::like(op.0, op.0.results().map(Value::ty), counts, heap) });
        stamp.map_or(Model::Op(op), Model::Stamp)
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
        let (name, mut settings) = (self.setup.tables.ops[builder.op.0].name, Settings::new());
        self.add_settings(builder, arguments, &mut settings)?;
        self.check_kinds(builder, arguments, results)?;
        let regions = original.map_or_else(|| region_count(builder, arguments), Op::region_count);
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
    fn add_settings(&self, builder: &'a Builder, arguments: &[Val], settings: &mut Settings<'a>) -> Done {
        let schema = &self.setup.tables.ops[builder.op.0];
        let given = || builder.slots.iter().zip(arguments.iter().copied());
        let argument = |wanted: Slot| given().find(|(slot, _)| **slot == wanted).map_or(Val::None, |found| found.1);
        let mut set = |name: &'a [u8], value: Option<Attr>, is_inherent: bool| {
            settings.push(Setting { name: name.into(), value, is_inherent })
        };
        let mut count = |name: &'a str, sizes: SmallVec<[i32; 8]>| {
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
        Ok(())
    }
}
