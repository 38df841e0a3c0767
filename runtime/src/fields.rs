//! Reads the fields of an op by its definition. The op may be malformed: nothing is taken on trust.

use std::ops::Range;

use meliorate_dsl::tables::{Absence, Arity, Attribute, FieldKind, OpId, OpSchema, Part};

use crate::cx::{Cx, Done, Outcome, Stop};
use crate::raw::{Attr, AttributeSlot, Op, SegmentSlot};
use crate::val::Val;

const PARTS: [(Part, &str); 4] =
    [(Part::Operand, "operand"), (Part::Result, "result"), (Part::Region, "region"), (Part::Successor, "successor")];

/// How to find the fields of the ops of one name.
pub struct Access {
    fields: Vec<FieldAccess>,
    lists: [ListAccess; 4],
}

#[derive(Clone, Copy)]
enum FieldAccess {
    /// How many fields of its list, with one item and with any number, come before it.
    Part {
        fixed: usize,
        varying: usize,
    },
    Stored(AttributeSlot),
    /// In the op's dictionary or in its native properties.
    Named,
}

#[derive(Default)]
struct ListAccess {
    fixed: usize,
    varying: usize,
    /// The name of the attribute with each field's number of items, and where it is stored.
    segments: Option<(&'static str, Option<SegmentSlot>)>,
}

impl Access {
    fn learn(schema: &OpSchema, op: Op) -> Access {
        let mut lists: [ListAccess; 4] = Default::default();
        let field = |field: &meliorate_dsl::tables::Field| match &field.kind {
            FieldKind::Attribute(attribute) if attribute.is_native => FieldAccess::Named,
            FieldKind::Attribute(_) => op.find_attribute(&field.name).map_or(FieldAccess::Named, FieldAccess::Stored),
            FieldKind::Part(part, arity) => {
                let list = &mut lists[*part as usize];
                let access = FieldAccess::Part { fixed: list.fixed, varying: list.varying };
                *(if *arity == Arity::One { &mut list.fixed } else { &mut list.varying }) += 1;
                access
            }
        };
        let fields = schema.fields.iter().map(field).collect();
        let segmented =
            [(schema.has_operand_segments, "operandSegmentSizes"), (schema.has_result_segments, "resultSegmentSizes")];
        for (list, (has_segments, name)) in lists.iter_mut().zip(segmented) {
            list.segments = has_segments.then(|| (name, op.find_segments(name, list.fixed + list.varying)));
        }
        Access { fields, lists }
    }
}

fn count(op: Op, part: Part) -> usize {
    match part {
        Part::Operand => op.operand_count(),
        Part::Result => op.result_count(),
        Part::Region => op.region_count(),
        Part::Successor => op.successor_count(),
    }
}

impl ListAccess {
    /// The positions of one field's items, if the list can be divided among its fields.
    #[inline]
    fn range(&self, op: Op, total: usize, (fixed, varying): (usize, usize), arity: &Arity) -> Option<Range<usize>> {
        let range = match self.segments {
            Some((_, Some(slot))) => self.segment(slot.read(&op), total, fixed + varying)?,
            Some((name, None)) => {
                self.segment(&Vec::from_iter(op.attribute(name.as_bytes())?.i32_array()?), total, fixed + varying)?
            }
            None => {
                let spare = total.checked_sub(self.fixed)?;
                let each = if self.varying <= 1 { spare * self.varying } else { spare / self.varying };
                let start = (each * self.varying == spare).then_some(fixed + varying * each)?;
                start..start + if *arity == Arity::One { 1 } else { each }
            }
        };
        match arity {
            Arity::One if range.len() != 1 => None,
            Arity::Optional if range.len() > 1 => None,
            _ => Some(range),
        }
    }

    fn segment(&self, sizes: &[i32], total: usize, position: usize) -> Option<Range<usize>> {
        let sum = |sizes: &[i32]| sizes.iter().try_fold(0, |sum, &size| Some(sum + usize::try_from(size).ok()?));
        (sizes.len() == self.fixed + self.varying && sum(sizes)? == total).then_some(())?;
        Some(sum(&sizes[..position])?..sum(&sizes[..=position])?)
    }
}

impl<'a> Cx<'a> {
    #[inline]
    fn access(&self, op: Op, id: OpId) -> &'a Access {
        self.setup.ops[id].1.get_or_init(|| Access::learn(&self.tables.ops[id], op))
    }

    /// The attribute of a field, as it is stored.
    #[inline]
    pub(crate) fn stored(&self, op: Op, id: OpId, field: usize) -> Option<Attr> {
        let definition = &self.tables.ops[id].fields[field];
        match (self.access(op, id).fields[field], &definition.kind) {
            (FieldAccess::Stored(slot), _) => slot.read(op),
            (_, FieldKind::Attribute(Attribute { is_native: true, .. })) => {
                op.properties()?.entry(definition.name.as_bytes())?
            }
            _ => op.attribute(definition.name.as_bytes()),
        }
    }

    #[inline]
    pub(crate) fn read_field(&mut self, op: Op, id: OpId, field: usize) -> Outcome {
        let definition = &self.tables.ops[id].fields[field];
        let found = match &definition.kind {
            FieldKind::Attribute(attribute) => self.read_attribute(self.stored(op, id, field), attribute)?,
            FieldKind::Part(part, arity) => self.read_part(op, id, field, *part, arity)?,
        };
        found.map_or_else(|| self.malformed(op, &definition.name), Ok)
    }

    fn read_attribute(&mut self, stored: Option<Attr>, attribute: &Attribute) -> Done<Option<Val>> {
        match (stored, attribute.absence) {
            (Some(stored), _) => self.decode(&attribute.codec, stored),
            (None, Absence::Optional) => Ok(Some(Val::None)),
            (None, Absence::Default(number)) => Ok(Some(crate::codec::default_value(&attribute.codec, number))),
            (None, Absence::Required | Absence::Filled) => Ok(None),
        }
    }

    #[inline]
    fn part_range(&self, op: Op, id: OpId, field: usize, part: Part, arity: &Arity) -> Option<Range<usize>> {
        let access = self.access(op, id);
        let FieldAccess::Part { fixed, varying } = access.fields[field] else { return None };
        access.lists[part as usize].range(op, count(op, part), (fixed, varying), arity)
    }

    fn read_part(&mut self, op: Op, id: OpId, field: usize, part: Part, arity: &Arity) -> Done<Option<Val>> {
        let Some(range) = self.part_range(op, id, field, part, arity) else { return Ok(None) };
        let item = |cx: &mut Self, position: usize| match part {
            Part::Operand => Ok(op.operand(position).into()),
            Part::Result => Ok(op.result(position).into()),
            Part::Successor => cx.look_into(op).map(|()| cx.handle(op.successor(position))),
            Part::Region => cx
                .look_into(op)
                .and_then(|()| cx.handle_list(op.region(position).into_iter().flat_map(|region| region.blocks()))),
        };
        Ok(Some(match arity {
            Arity::One | Arity::Optional if range.is_empty() => Val::None,
            Arity::One | Arity::Optional => item(self, range.start)?,
            Arity::Variadic if part == Part::Operand => self.list(range.map(|position| op.operand(position)))?,
            Arity::Variadic => self.map(range, item)?,
            Arity::Groups(sizes) => {
                let sizes =
                    op.attribute(sizes.as_bytes()).and_then(Attr::i32_array).map(Vec::from_iter).unwrap_or_default();
                if sizes.iter().any(|&size| size < 0)
                    || sizes.iter().map(|&size| size as usize).sum::<usize>() != range.len()
                {
                    return Ok(None);
                }
                let mut positions = range;
                self.map(sizes, |cx, size| cx.map(positions.by_ref().take(size as usize), item))?
            }
        }))
    }

    /// A malformed op does not match. Once a rule builds, that is too late, and it is a fault.
    #[cold]
    pub(crate) fn malformed(&mut self, op: Op, field: &str) -> Outcome {
        let message = format!("'{}' is malformed, so its `{field}` cannot be read", op.name());
        if self.has_matched && !self.setup.is_verifier() {
            return self.fault(message);
        }
        self.note_reason(message);
        Err(Stop)
    }

    /// What is wrong with an op by its definition, if anything.
    pub(crate) fn structural_problem(&mut self, op: Op, id: OpId) -> Done<Option<String>> {
        let schema = &self.tables.ops[id];
        for (part, noun) in PARTS {
            let (list, found) = (&self.access(op, id).lists[part as usize], count(op, part));
            let is_sound =
                schema.parts(part).all(|(field, arity)| self.part_range(op, id, field, part, arity).is_some());
            if is_sound && list.fixed + list.varying > 0 || found == 0 && list.fixed == 0 && list.segments.is_none() {
                continue;
            }
            let plural = if list.fixed == 1 { "" } else { "s" };
            return Ok(Some(match list.segments {
                Some((name, _)) => format!(
                    "expected `{name}` to divide its {found} {noun}s among its fields, found {}",
                    self.describe(op.attribute(name.as_bytes()).into())
                ),
                None if list.varying == 0 => format!("expected {} {noun}{plural}, found {found}", list.fixed),
                None => {
                    format!("expected {} {noun}{plural} and those of its optional fields, found {found}", list.fixed)
                }
            }));
        }
        for (index, field) in schema.fields.iter().enumerate() {
            let FieldKind::Attribute(attribute) = &field.kind else { continue };
            let stored = self.stored(op, id, index);
            if self.read_attribute(stored, attribute)?.is_none() {
                let (kind, found) = (crate::codec::noun(&attribute.codec), self.describe(stored.into()));
                return Ok(Some(format!("expected the attribute `{}` to be {kind}, found {found}", field.name)));
            }
        }
        Ok(None)
    }
}
