//! Reads the fields of an op by its definition. The op may be malformed: nothing is taken on trust.

mod codec;

use std::ops::Range;

use meliorate_tables::{Absence, Arity, Codec, FieldKind, OpId, OpSchema, Part, Tables};

pub use self::codec::{case_text, cases_in, encode};
use crate::mlir::{Attr, AttributeSlot, Op, SegmentSlot};
use crate::value::{Done, Store, Val, describe};

const PARTS: [(Part, &str); 4] =
    [(Part::Operand, "operand"), (Part::Result, "result"), (Part::Region, "region"), (Part::Successor, "successor")];

/// How to find the fields of the ops of one name.
struct Access {
    fields: Vec<FieldAccess>,
    lists: [ListAccess; 4],
    /// What some attributes stand for when they are left out.
    defaults: Vec<(usize, Attr)>,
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
    #[cold]
    fn learn(schema: &OpSchema, op: Op) -> Access {
        let mut lists: [ListAccess; 4] = Default::default();
        let stored = schema.fields.iter().filter(|(_, kind)| matches!(kind, FieldKind::Stored(..)));
        let mut slots = op.find_attributes(&Vec::from_iter(stored.map(|(name, _)| *name)));
        let field = |&(_, kind): &(&str, FieldKind)| match kind {
            FieldKind::Native(..) => FieldAccess::Named,
            FieldKind::Stored(..) => slots.next().flatten().map_or(FieldAccess::Named, FieldAccess::Stored),
            FieldKind::Listed(part, arity) => {
                let list = &mut lists[part as usize];
                let access = FieldAccess::Part { fixed: list.fixed, varying: list.varying };
                *(if arity == Arity::One { &mut list.fixed } else { &mut list.varying }) += 1;
                access
            }
        };
        let fields = schema.fields.iter().map(field).collect();
        for &part in schema.segmented {
            let (list, name) = (
                &mut lists[part as usize],
                if part == Part::Operand { "operandSegmentSizes" } else { "resultSegmentSizes" },
            );
            list.segments = Some((name, op.find_segments(name, list.fixed + list.varying)));
        }
        let default = |&(field, text): &(usize, &str)| Some((field, op.context().parse_attr(text.as_bytes()).ok()?));
        Access { fields, lists, defaults: schema.defaults.iter().filter_map(default).collect() }
    }
}

/// The value of an attribute that is left out, and has no other for a default.
fn when_absent(kind: FieldKind) -> Option<Val> {
    match kind.attribute()? {
        (_, _, Absence::Optional) => Some(Val::None),
        (Codec::UnitAttr | Codec::BoolAttr, _, Absence::Defaults(number)) => Some((number != 0).into()),
        (_, _, Absence::Defaults(number)) => Some(Val::Int(number)),
        (_, _, Absence::Required | Absence::Filled) => None,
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
    #[inline(always)]
    fn range(&self, op: Op, total: usize, (fixed, varying): (usize, usize), arity: Arity) -> Option<Range<usize>> {
        let range = match self.segments {
            Some((_, Some(slot))) => self.segment(slot.read(&op), total, fixed + varying)?,
            Some((name, None)) => {
                self.segment(&Vec::from_iter(op.attribute(name.as_bytes())?.i32_array()?), total, fixed + varying)?
            }
            None => {
                let spare = total.checked_sub(self.fixed)?;
                let each = if self.varying <= 1 { spare * self.varying } else { spare / self.varying };
                let start = (each * self.varying == spare).then_some(fixed + varying * each)?;
                start..start + if arity == Arity::One { 1 } else { each }
            }
        };
        match arity {
            Arity::One if range.len() != 1 => None,
            Arity::AtMostOne if range.len() > 1 => None,
            _ => Some(range),
        }
    }

    fn segment(&self, sizes: &[i32], total: usize, position: usize) -> Option<Range<usize>> {
        let (mut end, mut range) = (0, 0..0);
        for (index, &size) in sizes.iter().enumerate() {
            let start = end;
            end += usize::try_from(size).ok()?;
            if index == position {
                range = start..end;
            }
        }
        (sizes.len() == self.fixed + self.varying && end == total).then_some(range)
    }
}

/// How to read a field without going by its definition again.
#[derive(Clone, Copy)]
pub enum Shortcut {
    None,
    /// What it is when it is left out, and the number under which the store remembers what it is otherwise.
    Attribute(AttributeSlot, Option<Val>, usize),
    /// One that is taken as it is stored.
    Any(AttributeSlot),
    Map(AttributeSlot),
    /// A single operand at a fixed position, and how many the op has at least.
    Operand(usize, usize),
    /// The only variadic operands of an op, with the numbers of those before and after.
    Operands(usize, usize),
}

/// One thread's knowledge of where ops keep their fields. It is learned from the first op of each name.
pub struct Reader<'a> {
    tables: &'a Tables<'a>,
    known: Vec<Option<Access>>,
    shortcuts: Vec<Box<[Shortcut]>>,
}

/// Apart from the numbers of all functions.
fn memo_number(id: OpId, field: usize) -> usize {
    1 << 31 | id.0 << 12 | field
}

impl<'a> Reader<'a> {
    pub fn new(tables: &'a Tables<'a>) -> Reader<'a> {
        Reader {
            tables,
            known: tables.ops.iter().map(|_| None).collect(),
            shortcuts: vec![Box::default(); tables.ops.len()],
        }
    }

    #[inline(always)]
    fn access(&mut self, op: Op, id: OpId) -> &Access {
        if self.known[id.0].is_none() {
            self.learn(op, id);
        }
        self.known[id.0].as_ref().expect("it is learned")
    }

    #[cold]
    fn learn(&mut self, op: Op, id: OpId) {
        let (schema, access) = (&self.tables.ops[id.0], Access::learn(&self.tables.ops[id.0], op));
        let operands = &access.lists[Part::Operand as usize];
        let shortcut = |(field, own): (usize, &FieldAccess)| match (*own, schema.fields[field].1) {
            (FieldAccess::Stored(slot), kind) if matches!(kind.attribute(), Some((Codec::AnyAttr, 0, _))) => {
                Shortcut::Any(slot)
            }
            (FieldAccess::Stored(slot), kind) if matches!(kind.attribute(), Some((Codec::MapAttr, 0, _))) => {
                Shortcut::Map(slot)
            }
            (FieldAccess::Stored(slot), kind) => {
                let has_default = access.defaults.iter().any(|own| own.0 == field);
                Shortcut::Attribute(slot, when_absent(kind).filter(|_| !has_default), memo_number(id, field))
            }
            (FieldAccess::Part { fixed, .. }, FieldKind::Listed(Part::Operand, Arity::Variadic))
                if operands.varying == 1 && operands.segments.is_none() =>
            {
                Shortcut::Operands(fixed, operands.fixed - fixed)
            }
            (FieldAccess::Part { fixed, varying: 0 }, FieldKind::Listed(Part::Operand, Arity::One))
                if operands.varying == 1 && operands.segments.is_none() =>
            {
                Shortcut::Operand(fixed, operands.fixed)
            }
            _ => Shortcut::None,
        };
        self.shortcuts[id.0] = access.fields.iter().enumerate().map(shortcut).collect();
        self.known[id.0] = Some(access);
    }

    #[inline(always)]
    pub fn shortcut(&self, id: OpId, field: usize) -> &Shortcut {
        self.shortcuts.get(id.0).and_then(|own| own.get(field)).unwrap_or(&Shortcut::None)
    }

    /// The attribute of a field, as it is stored.
    #[inline(always)]
    fn stored(&mut self, op: Op, id: OpId, field: usize) -> Option<Attr> {
        match (self.access(op, id).fields[field], self.tables.ops[id.0].fields[field]) {
            (FieldAccess::Stored(slot), _) => slot.read(op),
            (_, (name, FieldKind::Native(..))) => op.properties()?.entry(name.as_bytes())?,
            (_, (name, _)) => op.attribute(name.as_bytes()),
        }
    }

    /// The value of a field that is an attribute, unless that is malformed.
    #[inline(always)]
    pub fn attribute(&mut self, op: Op, id: OpId, field: usize, store: &mut Store) -> Done<Option<Val>> {
        let kind = self.tables.ops[id.0].fields[field].1;
        let Some((codec, depth, _)) = kind.attribute() else { return Ok(None) };
        let stored = self.stored(op, id, field);
        let default = || self.access(op, id).defaults.iter().find(|own| own.0 == field).map(|own| own.1);
        let Some(stored) = stored.or_else(default) else { return Ok(when_absent(kind)) };
        // These are quick to read, and often differ from op to op.
        if depth == 0
            && matches!(codec, Codec::AnyAttr | Codec::StrAttr | Codec::SymbolAttr | Codec::TypeAttr | Codec::MapAttr)
        {
            return self.decode(codec, depth, stored, store);
        }
        let (number, key) = (memo_number(id, field), [Val::Attr(stored)]);
        if let Some(known) = store.recall(number, &key) {
            return Ok(Some(known));
        }
        Ok(self.decode(codec, depth, stored, store)?.inspect(|&value| store.remember(number, &key, value)))
    }

    /// The positions of a field's items in the op's list of such parts, unless that is malformed.
    #[inline(always)]
    pub fn positions(&mut self, op: Op, id: OpId, field: usize, part: Part, arity: Arity) -> Option<Range<usize>> {
        let access = self.access(op, id);
        let FieldAccess::Part { fixed, varying } = access.fields[field] else { return None };
        access.lists[part as usize].range(op, count(op, part), (fixed, varying), arity)
    }

    /// The sizes of the groups that some items are in, by the field that has them.
    pub fn groups(&mut self, op: Op, id: OpId, sizes: usize, items: usize) -> Option<Vec<usize>> {
        let sizes = self.stored(op, id, sizes).and_then(Attr::i32_array).into_iter().flatten();
        sizes
            .map(|size| size.try_into().ok())
            .collect::<Option<Vec<usize>>>()
            .filter(|sizes| sizes.iter().sum::<usize>() == items)
    }

    /// What is wrong with an op by its definition, if anything.
    pub fn structural_problem(&mut self, op: Op, id: OpId, store: &mut Store) -> Done<Option<String>> {
        let schema = &self.tables.ops[id.0];
        for (part, noun) in PARTS {
            let is_sound =
                schema.parts(part).all(|(field, arity)| self.positions(op, id, field, part, arity).is_some());
            let (list, found) = (&self.access(op, id).lists[part as usize], count(op, part));
            if is_sound && list.fixed + list.varying > 0 || found == 0 && list.fixed == 0 && list.segments.is_none() {
                continue;
            }
            let plural = if list.fixed == 1 { "" } else { "s" };
            return Ok(Some(match list.segments {
                Some((name, _)) => format!(
                    "expected `{name}` to divide its {found} {noun}s among its fields, found {}",
                    describe(op.attribute(name.as_bytes()).map_or(Val::None, Val::Attr))
                ),
                None if list.varying == 0 => format!("expected {} {noun}{plural}, found {found}", list.fixed),
                None => {
                    format!("expected {} {noun}{plural} and those of its optional fields, found {found}", list.fixed)
                }
            }));
        }
        for (index, (name, kind)) in schema.fields.iter().enumerate() {
            if let Some((codec, depth, _)) = kind.attribute()
                && self.attribute(op, id, index, store)?.is_none()
            {
                let (kind, found) =
                    (codec::noun(codec, depth), describe(self.stored(op, id, index).map_or(Val::None, Val::Attr)));
                return Ok(Some(format!("expected the attribute `{name}` to be {kind}, found {found}")));
            }
        }
        Ok(None)
    }
}
