//! Builds ops. The first op of each kind becomes a prototype: its name is looked up, its attributes
//! made, its result types inferred and the result verified, once. Every later one is a copy.

use std::cell::Cell;

use meliorate_dsl::tables::{
    Absence, Arity, Builder, Codec, FieldKind, Gives, OpSchema, Part, Results, Slot, TypeKind,
};

use crate::cx::{Cx, Done, Outcome};
use crate::keys::{Keyed, push_key};
use crate::limits;
use crate::raw::{Block, Description, Op, Owned, Setting, Trait, Type, Value};
use crate::val::Val;

/// Past this many words of keys, the prototypes are dropped, so that memory stays bounded.
const KEPT_WORDS: usize = 1 << 19;

struct Prototype {
    op: Owned,
    is_settled: bool,
    /// Whether MLIR says that such an op has no memory effect. It is asked of the first.
    is_pure: Cell<bool>,
}

#[derive(Default)]
pub struct Prototypes {
    /// By builder, attributes, and the types of operands and results.
    known: Keyed<Prototype>,
    key: Vec<u64>,
    operands: Vec<Value>,
    successors: Vec<Block>,
}

/// Builds an op at the current place, by the builder at this index of the tables.
pub fn build(index: usize, arguments: &[Val], cx: &mut Cx) -> Outcome {
    let builder = &cx.tables.builders[index];
    let Prototypes { key, operands, successors, .. } = &mut cx.prototypes;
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
            (Slot::Operands(_), _) => push_operands(argument, operands, key),
            (Slot::Successors, _) => {
                successors.extend(argument.spread().iter().map(|block| cx.handles.block(block.handle())));
                key.push(successors.len() as u64);
            }
            (Slot::Original, _) => original = Some(argument.op()),
            // The types of attributes nest only as deep as ODS has them.
            _ => _ = push_key(key, argument, usize::MAX),
        }
    }
    if let Some(original) = original {
        cx.push_original(builder, original);
    }
    let steps = 8 + cx.prototypes.key.len();
    cx.spend(steps)?;
    if cx.edit.may_stray() {
        cx.check_operands(builder)?;
    }
    if builder.results == Results::Computed {
        let types = cx.inferred_types(builder, arguments)?;
        cx.prototypes.key.extend(types.iter().map(|ty| ty.identity()));
    }
    let (prototype, is_new) = match cx.prototypes.known.get(&cx.prototypes.key) {
        Some(prototype) => {
            cx.edit.has_unsettled |= !prototype.is_settled;
            cx.edit.impure += usize::from(!prototype.is_pure.get());
            (prototype.op.0, false)
        }
        None => (cx.add_prototype(builder, arguments, original)?, true),
    };
    let op =
        prototype.instantiate(cx.edit.location, &cx.prototypes.operands, &cx.prototypes.successors, cx.edit.place());
    cx.add_created(op, is_new)?;
    if is_new {
        let is_pure = op.region_count() == 0 && op.quietly_verifies(false) && op.has(Trait::NoMemoryEffect);
        cx.edit.impure += usize::from(!is_pure);
        cx.prototypes.known.get(&cx.prototypes.key).inspect(|prototype| prototype.is_pure.set(is_pure));
    }
    if op.name() == cx.root.name() {
        cx.edit.namesakes.push(op);
    }
    if let Some(original) = original.filter(|original| original.region_count() > 0) {
        cx.copy_regions(original, op)?;
    }
    match builder.gives {
        Gives::Nothing => Ok(Val::None),
        Gives::Op => Ok(op.into()),
        Gives::Values => cx.list(op.results()),
        Gives::Value => crate::builtins::only_result(op.into(), cx),
    }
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
            op.results().for_each(|value| push_operands(value.into(), operands, key));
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

impl<'a> Cx<'a> {
    fn push_original(&mut self, builder: &Builder, original: Op) {
        let fields = self.tables.ops[builder.op].fields.iter().enumerate();
        for (field, _) in fields.filter(|(_, field)| matches!(field.kind, FieldKind::Attribute(_))) {
            let stored = self.stored(original, builder.op, field);
            self.prototypes.key.push(stored.map_or(0, |stored| stored.identity()));
        }
        self.prototypes.key.extend([original.discardable_attributes().identity(), original.region_count() as u64]);
        if original.has(Trait::Unregistered) {
            self.prototypes.key.push(original.properties().map_or(0, |properties| properties.identity()));
        }
    }

    fn check_operands(&mut self, builder: &Builder) -> Done {
        let name = &self.tables.ops[builder.op].name;
        if let Some(&value) =
            self.prototypes.operands.iter().find(|&&value| !self.edit.can_see(value, self.edit.place()))
        {
            let value = self.describe(value.into());
            return self.fault(format_args!("'{name}' uses {value}, which is not defined where it is built"));
        }
        let region = self.edit.place().0.region();
        if self.prototypes.successors.iter().any(|&block| block.region() != region || region.first() == Some(block)) {
            return self.fault(format_args!("'{name}' branches to an entry block, or to a block of another region"));
        }
        Ok(())
    }

    #[cold]
    fn add_prototype(&mut self, builder: &'a Builder, arguments: &[Val], original: Option<Op>) -> Done<Op> {
        self.spend(256)?;
        let given = builder.slots.iter().zip(arguments).filter(|(slot, _)| matches!(slot, Slot::Results));
        let results: Vec<Type> = match &builder.results {
            Results::Given => given.flat_map(|(_, types)| types.spread()).map(|ty| ty.ty()).collect(),
            Results::LikeOperand(position) => vec![self.prototypes.operands[*position].ty()],
            Results::Fixed(types) => types.iter().map(|ty| self.scalar_type(ty)).collect::<Done<_>>()?,
            Results::Derived | Results::Computed => self.inferred_types(builder, arguments)?,
        };
        let prototype = self.make(builder, arguments, original, &results, false)?;
        if self.prototypes.known.words() > KEPT_WORDS {
            self.prototypes.known = Keyed::default();
        }
        let op = prototype.0;
        let is_settled = self.treatment(op).is_settled();
        self.edit.has_unsettled |= !is_settled;
        self.prototypes
            .known
            .insert(&self.prototypes.key, Prototype { op: prototype, is_settled, is_pure: Cell::new(false) });
        Ok(op)
    }

    /// An op in no block.
    fn make(
        &mut self,
        builder: &'a Builder,
        arguments: &[Val],
        original: Option<Op>,
        results: &[Type],
        has_operands: bool,
    ) -> Done<Owned> {
        let (name, settings) = (&self.tables.ops[builder.op].name, self.settings(builder, arguments)?);
        self.check_kinds(builder, arguments, results)?;
        let description = Description {
            name: name.as_str().into(),
            settings: settings[..].into(),
            original,
            results: results.into(),
            operands: if has_operands { self.prototypes.operands[..].into() } else { [][..].into() },
            regions: original.map_or(builder.regions, Op::region_count),
        };
        Owned::make(self.edit.location, &description).or_else(|message| self.cannot_build(name, &message))
    }

    fn check_kinds(&mut self, builder: &'a Builder, arguments: &[Val], results: &[Type]) -> Done {
        let schema = &self.tables.ops[builder.op];
        let operands = builder.slots.iter().zip(arguments).filter_map(|(slot, argument)| match (slot, argument) {
            (Slot::Operands(field), Val::Value(value)) => Some((*field, value.ty())),
            _ => None,
        });
        for (field, ty) in
            operands.chain(schema.parts(Part::Result).map(|(field, _)| field).zip(results.iter().copied()))
        {
            let kind = match () {
                () if ty.integer_width().is_some() => TypeKind::Integer as u8,
                () if ty.float_width().is_some() => TypeKind::Float as u8,
                () if ty.is_vector() => TypeKind::Vector as u8,
                () => {
                    if ty.is_pointer() {
                        TypeKind::Pointer as u8
                    } else {
                        0
                    }
                }
            };
            if schema.fields[field].kinds.is_some_and(|kinds| kinds & kind == 0) {
                return self.cannot_build(
                    &schema.name,
                    &format!("its `{}` cannot be of type `{ty}`", schema.fields[field].name),
                );
            }
        }
        Ok(())
    }

    fn inferred_types(&mut self, builder: &'a Builder, arguments: &[Val]) -> Done<Vec<Type>> {
        let (schema, stand_in) = (&self.tables.ops[builder.op], self.scalar_type("vector<1x7x1xi3>")?);
        let count = schema.parts(Part::Result).filter(|(_, arity)| **arity == Arity::One).count();
        let draft = self.make(builder, arguments, None, &vec![stand_in; count], true)?;
        draft.infer_results(stand_in).or_else(|message| self.cannot_build(&schema.name, &message))
    }

    pub(crate) fn cannot_build<T>(&mut self, name: &str, message: &str) -> Done<T> {
        let message = message.strip_prefix(&format!("'{name}' op ")).unwrap_or(message);
        self.fault(format_args!("it builds an invalid '{name}': {message}"))
    }

    /// The attributes that the builder gives, and those that count its operands.
    fn settings(&mut self, builder: &'a Builder, arguments: &[Val]) -> Done<Vec<Setting<'a>>> {
        let schema: &'a OpSchema = &self.tables.ops[builder.op];
        let (context, mut settings) = (self.setup.context, Vec::new());
        let given = || builder.slots.iter().zip(arguments.iter().copied());
        let operands = |wanted: usize| {
            given()
                .find(|(slot, _)| matches!(slot, Slot::Operands(field) if *field == wanted))
                .map_or(Val::None, |found| found.1)
        };
        let mut count = |name: &'a str, sizes: Vec<i32>| {
            settings.push(Setting { name: name.into(), value: Some(context.i32_array_attr(&sizes)), is_inherent: true })
        };
        for (field, arity) in schema.parts(Part::Operand) {
            if let Arity::Groups(name) = arity {
                count(name, operands(field).spread().iter().map(|&group| operand_count(group) as i32).collect());
            }
        }
        if schema.has_operand_segments {
            count(
                "operandSegmentSizes",
                schema.parts(Part::Operand).map(|(field, _)| operand_count(operands(field)) as i32).collect(),
            );
        }
        if schema.has_result_segments && !builder.slots.iter().any(|slot| matches!(slot, Slot::Original)) {
            // The types come as one list, so those beyond the single results go to the first field that takes more.
            let types: usize =
                given().filter(|(slot, _)| matches!(slot, Slot::Results)).map(|(_, types)| types.spread().len()).sum();
            let mut spare =
                types.saturating_sub(schema.parts(Part::Result).filter(|(_, arity)| **arity == Arity::One).count());
            let size =
                |(_, arity): (usize, &Arity)| if *arity == Arity::One { 1 } else { std::mem::take(&mut spare) as i32 };
            count("resultSegmentSizes", schema.parts(Part::Result).map(size).collect());
        }
        for (slot, argument) in given() {
            let (name, value, is_inherent) = match slot {
                Slot::Discardable(name) => (name, argument.some().map(Val::attr), false),
                Slot::Attribute(field) => {
                    let FieldKind::Attribute(attribute) = &schema.fields[*field].kind else { continue };
                    let is_absent = match (argument, &attribute.codec) {
                        (Val::None, _) | (Val::False, Codec::Unit) => true,
                        (Val::False, _) => attribute.absence == Absence::Default(0),
                        _ => false,
                    };
                    (
                        &schema.fields[*field].name,
                        (!is_absent).then(|| self.encode(&attribute.codec, argument)).transpose()?,
                        true,
                    )
                }
                _ => continue,
            };
            settings.push(Setting { name: name.as_str().into(), value, is_inherent });
        }
        Ok(settings)
    }

    fn copy_regions(&mut self, original: Op, op: Op) -> Done {
        self.look_into(original)?;
        if op.ancestors().any(|ancestor| ancestor == original) {
            return self.fault("it copies an op into itself");
        }
        op.copy_regions_from(original);
        self.add_copied_content(op)
    }

    /// Records an op that the rule made. `is_new` says that no op like it has been verified.
    #[inline]
    pub(crate) fn add_created(&mut self, op: Op, is_new: bool) -> Done {
        self.edit.created.push(op);
        if is_new {
            self.edit.unverified.push(op);
        }
        if self.edit.created.len() > limits::OPS {
            return self.fault(format_args!("it builds more than the limit of {} ops", limits::OPS));
        }
        Ok(())
    }
}
