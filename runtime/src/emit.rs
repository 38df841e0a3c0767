//! Builds ops. The first op of each kind becomes a prototype: its name is looked up, its attributes
//! made, its result types inferred and the result verified, once. Every later one is a copy.

use meliorate_dsl::tables::{Absence, Arity, Builder, Codec, FieldKind, Gives, OpSchema, Part, Results, Slot};

use crate::cx::{Cx, Done, Outcome};
use crate::keys::{Keyed, push_key};
use crate::limits;
use crate::raw::{Block, Description, Op, Owned, Setting, Type, Value};
use crate::val::Val;

/// Past this many words of keys, the prototypes are dropped, so that memory stays bounded.
const KEPT_WORDS: usize = 1 << 19;

struct Prototype {
    op: Owned,
    is_settled: bool,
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
    let (prototype, is_new) = match cx.prototypes.known.get(&cx.prototypes.key) {
        Some(prototype) => {
            cx.edit.has_unsettled |= !prototype.is_settled;
            (prototype.op.0, false)
        }
        None => (cx.add_prototype(builder, arguments, original)?, true),
    };
    let op =
        prototype.instantiate(cx.edit.location, &cx.prototypes.operands, &cx.prototypes.successors, cx.edit.place());
    cx.add_created(op, is_new)?;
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
        if original.has(crate::raw::Trait::Unregistered) {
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
        let schema = &self.tables.ops[builder.op];
        let settings = self.settings(builder, arguments)?;
        let (location, regions) = (self.edit.location, original.map_or(builder.regions, Op::region_count));
        let make = |results: &[Type], operands: &[Value]| {
            let (name, settings) = (schema.name.as_str().into(), settings[..].into());
            Owned::make(
                location,
                &Description { name, settings, original, results: results.into(), operands: operands.into(), regions },
            )
        };
        let given = builder.slots.iter().zip(arguments).filter(|(slot, _)| matches!(slot, Slot::Results));
        let results = match builder.results {
            Results::Given => Ok(given.flat_map(|(_, types)| types.spread()).map(|ty| ty.ty()).collect()),
            Results::LikeOperand(position) => Ok(vec![self.prototypes.operands[position].ty()]),
            Results::Inferred => {
                let placeholders = vec![
                    self.scalar_type("i32")?;
                    schema.parts(Part::Result).filter(|(_, arity)| **arity == Arity::One).count()
                ];
                make(&placeholders, &self.prototypes.operands).and_then(|draft| infer(&draft))
            }
        };
        let prototype = results.and_then(|results| make(&results, &[]));
        let prototype = prototype.or_else(|message| self.cannot_build(&schema.name, &message))?;
        if self.prototypes.known.words() > KEPT_WORDS {
            self.prototypes.known = Keyed::default();
        }
        let op = prototype.0;
        let is_settled = self.treatment(op).is_settled();
        self.edit.has_unsettled |= !is_settled;
        self.prototypes.known.insert(&self.prototypes.key, Prototype { op: prototype, is_settled });
        Ok(op)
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

/// Inference takes the operands' constraints for granted, so they are checked first. The verifier
/// comes to them before the results, which are only placeholders here.
fn infer(draft: &Owned) -> Result<Vec<Type>, String> {
    match draft.0.verify(false) {
        Err(message)
            if ["op operand #", "op attribute '", "op requires attribute"]
                .iter()
                .any(|sign| message.contains(sign)) =>
        {
            Err(message)
        }
        _ => draft.infer_results(),
    }
}
