//! The IR that a rule matches and builds. A value is anything until a pattern asks what defines it.

use std::collections::BTreeMap;
use std::rc::Rc;

use meliorate_dsl::base::Span;
use meliorate_dsl::ods::OpDefinition;
use meliorate_dsl::typed::{Label, LocalId, OpId, OpSet, PatternKind, Ty};
use meliorate_tables::{self as tables, Absence, Arity, Codec, FieldKind, Part, Results};

use super::types::TypeId;
use super::{Done, Run, Scalar, Stop, Val, outside};
use crate::prove::logic::{FALSE, Operator, Range, Sort, Term};

pub type ValueId = usize;
pub type NodeId = usize;
pub type AttrId = usize;

/// What a value is when the program runs. An integer is read with its sign.
#[derive(Clone, Copy)]
pub struct Held {
    pub term: Term,
    pub poison: Term,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Open,
    Same(ValueId),
    /// Without an attribute, it is `ub.poison`.
    Constant(Option<AttrId>),
    Result(NodeId),
}

#[derive(Clone)]
pub struct Value {
    pub ty: TypeId,
    pub shape: Shape,
    /// The ops that are known not to define it. `None` stands for all constants.
    denied: Vec<Option<OpId>>,
    pub held: Option<Held>,
    pub uses: Option<Term>,
    /// The first that the rule gives it.
    pub name: Option<Rc<str>>,
}

/// How a pattern has seen the operands of an op.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Order {
    Unseen,
    /// They may stand the other way round. That is chosen only if the rule looks again.
    Either,
    Fixed,
}

pub struct Node<'p> {
    pub op: OpId,
    /// By ODS position. An attribute is made when it is first read.
    pub fields: Vec<Option<Val<'p>>>,
    pub is_built: bool,
    pub is_run: bool,
    pub order: Order,
}

#[derive(Default)]
pub struct Graph<'p> {
    pub values: Vec<Value>,
    /// The root is the first.
    pub nodes: Vec<Node<'p>>,
    /// A number of some type. An index has 64 bits here.
    pub attributes: Vec<(TypeId, Option<Term>)>,
    /// Matched values that are one, though each has a shape or a term of its own.
    pub ties: Vec<(ValueId, ValueId)>,
    /// The expression that builds the latest op.
    pub building: Span,
}

impl Graph<'_> {
    pub fn resolved(&self, value: ValueId) -> ValueId {
        if let Shape::Same(other) = self.values[value].shape { self.resolved(other) } else { value }
    }

    pub fn value(&mut self, ty: TypeId, shape: Shape) -> ValueId {
        self.values.push(Value { ty, shape, denied: Vec::new(), held: None, uses: None, name: None });
        self.values.len() - 1
    }

    pub fn attribute(&mut self, ty: TypeId, term: Option<Term>) -> AttrId {
        self.attributes.push((ty, term));
        self.attributes.len() - 1
    }

    /// Gives a value its shape. What was made of it while it was open still holds.
    fn reveal(&mut self, value: ValueId, shape: Shape) {
        if self.values[value].held.is_some() {
            self.values.push(Value { name: None, ..self.values[value].clone() });
            self.ties.push((self.values.len() - 1, value));
            self.values[value].held = None;
        }
        self.values[value].shape = shape;
    }
}

impl<'p> Run<'p> {
    pub(super) fn definition(&self, node: NodeId) -> &'p OpDefinition {
        &self.setting.program.ops[self.graph.nodes[node].op]
    }

    /// The operands or the results of an op.
    pub(super) fn listed(&self, node: NodeId, part: Part) -> Vec<ValueId> {
        let value = |(field, _)| match self.graph.nodes[node].fields[field] {
            Some(Val::Value(value)) => Some(self.graph.resolved(value)),
            _ => None,
        };
        self.definition(node).parts(part).filter_map(value).collect()
    }

    pub(super) fn type_of(&self, value: ValueId) -> TypeId {
        self.graph.values[value].ty
    }

    /// A new op. Each operand and result that is not given is a new value.
    pub(super) fn node(&mut self, op: OpId, mut fields: Vec<Option<Val<'p>>>, is_built: bool) -> Done<NodeId> {
        let (definition, node) = (&self.setting.program.ops[op], self.graph.nodes.len());
        if !self.setting.meanings.contains_key(&op) {
            return outside(format!("`{}` has no meaning", definition.name));
        }
        fields.resize(definition.fields.len(), None);
        for (field, own) in definition.fields.iter().zip(&mut fields) {
            let (ty, shape) = match field.kind {
                FieldKind::Listed(Part::Result, Arity::One) if is_built => (self.types.inferred(), Shape::Result(node)),
                FieldKind::Listed(Part::Result, Arity::One) => (self.types.any(), Shape::Result(node)),
                FieldKind::Listed(Part::Operand, Arity::One) => (self.types.any(), Shape::Open),
                FieldKind::Listed(..) => return outside(format!("`{}` is no op on single values", definition.name)),
                _ => continue,
            };
            own.get_or_insert_with(|| Val::Value(self.graph.value(ty, shape)));
        }
        self.graph.nodes.push(Node { op, fields, is_built, is_run: false, order: Order::Unseen });
        Ok(node)
    }

    /// Gives an op the types that its traits ask for, if it can have them.
    pub(super) fn is_well_typed(&mut self, node: NodeId) -> bool {
        let definition = self.definition(node);
        let types = |part: Part| Vec::from_iter(self.listed(node, part).into_iter().map(|value| self.type_of(value)));
        let (operands, results) = (types(Part::Operand), types(Part::Result));
        let mut alike = Vec::new();
        if definition.has_trait("SameOperandsAndResultType") {
            alike.push([&operands[..], &results].concat());
        } else if definition.has_trait("SameTypeOperands") {
            alike.push(operands.clone());
        }
        match definition.results {
            Results::LikeOperand(position) => alike.push(vec![operands[position], results[0]]),
            Results::Fixed(tables::Scalar::I(width)) => alike.push(vec![self.types.of(Scalar::Int(width)), results[0]]),
            Results::Fixed(tables::Scalar::Index) => alike.push(vec![self.types.of(Scalar::Index), results[0]]),
            _ => {}
        }
        alike.extend(self.named_alike(node));
        alike.iter().flat_map(|group| group.windows(2)).all(|pair| self.types.unify(pair[0], pair[1]))
    }

    /// The types that have one name in the pattern of an op's meaning. Joining them early saves trying each pair.
    fn named_alike(&self, node: NodeId) -> Vec<Vec<TypeId>> {
        let mut pattern = &self.setting.meanings[&self.graph.nodes[node].op].pattern;
        if let PatternKind::Alias(pair) = &pattern.kind {
            pattern = &pair[1];
        }
        let PatternKind::Op(op) = &pattern.kind else { return Vec::new() };
        let (operands, mut groups) = (self.listed(node, Part::Operand), BTreeMap::<LocalId, Vec<TypeId>>::new());
        let typed = op.fields.iter().filter_map(|(label, part)| match (label, &part.kind) {
            (Label::Field(name), PatternKind::Typed(pair)) => {
                Some((&pair[1], operands[self.definition(node).operand_position(name)?]))
            }
            _ => None,
        });
        let results = op.results.iter().flat_map(|results| match &results.kind {
            PatternKind::List(first, ..) => &first[..],
            _ if results.ty == Ty::Type => std::slice::from_ref(results),
            _ => &[],
        });
        for (pattern, value) in typed.chain(results.zip(self.listed(node, Part::Result))) {
            if let PatternKind::Bind(name) | PatternKind::Same(name, _) = pattern.kind {
                groups.entry(name).or_default().push(self.type_of(value));
            }
        }
        groups.into_values().collect()
    }

    /// One of some ops, or with `may_miss` none of them.
    pub(super) fn one_of(&mut self, ops: &OpSet, denied: &[Option<OpId>], may_miss: bool) -> Done<Option<OpId>> {
        let mut members = self.setting.program.members(ops);
        members.retain(|&op| !denied.contains(&Some(op)));
        let is_open = !ops.open.is_empty();
        match self.choices.pick((members.len() + usize::from(is_open) + usize::from(may_miss)).max(1)) {
            taken if is_open && taken == members.len() => outside("it matches any op with some trait"),
            taken => Ok(members.get(taken).copied()),
        }
    }

    /// The op that defines a value, if it is among these.
    pub(super) fn defined_by(&mut self, value: ValueId, ops: &OpSet) -> Done<Option<NodeId>> {
        let (value, program) = (self.graph.resolved(value), self.setting.program);
        let has_constant = || program.members(ops).iter().any(|&op| program.ops[op].has_trait("ConstantLike"));
        match self.graph.values[value].shape {
            Shape::Result(node) => return Ok(Some(node)),
            Shape::Constant(_) if has_constant() => return outside("it matches one value as a constant and as an op"),
            Shape::Constant(_) => return Ok(None),
            _ => {}
        }
        let Some(op) = self.one_of(ops, &self.graph.values[value].denied.clone(), true)? else {
            self.graph.values[value].denied.extend(program.members(ops).into_iter().map(Some));
            return Ok(None);
        };
        let results = Vec::from_iter(program.ops[op].parts(Part::Result));
        let (field, _) = *results.get(self.choices.pick(results.len().max(1))).ok_or(Stop::Pruned)?;
        let fields = (0..=field).map(|position| (position == field).then_some(Val::Value(value))).collect();
        let node = self.node(op, fields, false)?;
        self.graph.reveal(value, Shape::Result(node));
        if self.is_well_typed(node) { Ok(Some(node)) } else { Err(Stop::Pruned) }
    }

    /// The attribute of a value, if it is a constant.
    pub(super) fn constant_of(&mut self, value: ValueId) -> Done<Option<Val<'p>>> {
        let value = self.graph.resolved(value);
        match self.graph.values[value].shape {
            Shape::Constant(attribute) => return Ok(Some(attribute.map_or(Val::Poison, Val::Attr))),
            Shape::Result(node) if self.definition(node).has_trait("ConstantLike") => {
                return match self.field(node, "value")? {
                    attribute @ Val::Attr(_) if self.definition(node).name != "ub.poison" => Ok(Some(attribute)),
                    _ => outside("it matches one value as a constant and as an op"),
                };
            }
            Shape::Open if !self.graph.values[value].denied.contains(&None) => {}
            _ => return Ok(None),
        }
        let attribute = match self.choices.pick(3) {
            0 => Some(self.graph.attribute(self.type_of(value), None)),
            1 => None,
            _ => {
                self.graph.values[value].denied.push(None);
                return Ok(None);
            }
        };
        self.graph.reveal(value, Shape::Constant(attribute));
        self.constant_of(value)
    }

    fn depends(&self, value: ValueId, on: ValueId) -> bool {
        let Shape::Result(node) = self.graph.values[value].shape else { return value == on };
        value == on || self.listed(node, Part::Operand).into_iter().any(|operand| self.depends(operand, on))
    }

    /// Whether two values are one. If they are not, they may still hold the same.
    pub(super) fn same_value(&mut self, one: ValueId, other: ValueId) -> Done<bool> {
        let (one, other) = (self.graph.resolved(one), self.graph.resolved(other));
        let shape = |value: ValueId| self.graph.values[value].shape;
        let is_built = |value: ValueId| matches!(shape(value), Shape::Result(node) if self.graph.nodes[node].is_built);
        if self.depends(one, other) || self.depends(other, one) || is_built(one) || is_built(other) {
            return Ok(one == other);
        }
        let open = [(other, one), (one, other)].into_iter().find(|&(own, _)| matches!(shape(own), Shape::Open));
        if self.choices.pick(2) == 1 {
            return Ok(false);
        }
        match open {
            Some((open, to)) => {
                self.graph.values[to].name = self.graph.values[to].name.take().or(self.graph.values[open].name.clone());
                self.graph.reveal(open, Shape::Same(to));
            }
            None => self.graph.ties.push((one, other)),
        }
        if self.types.unify(self.type_of(one), self.type_of(other)) { Ok(true) } else { Err(Stop::Pruned) }
    }

    /// Chooses the order of operands that a pattern took in either.
    pub(super) fn settle(&mut self, node: NodeId) {
        if self.meaning.is_none()
            && std::mem::replace(&mut self.graph.nodes[node].order, Order::Fixed) == Order::Either
            && self.choices.pick(2) == 1
        {
            let operands = Vec::from_iter(self.definition(node).parts(Part::Operand));
            self.graph.nodes[node].fields.swap(operands[0].0, operands[1].0);
        }
    }

    pub(super) fn field(&mut self, node: NodeId, name: &str) -> Done<Val<'p>> {
        let (definition, Node { op, is_built, .. }) = (self.definition(node), &self.graph.nodes[node]);
        let unknown = || outside(format!("it reads `{name}` of `{}`", definition.name));
        let (Some(position), Some(ty)) = (definition.field_index(name), self.setting.program.field_type(*op, name))
        else {
            return unknown();
        };
        if let Some(value) = &self.graph.nodes[node].fields[position] {
            return Ok(value.clone());
        }
        let Some((codec, 0, absence)) = definition.fields[position].kind.attribute() else { return unknown() };
        let value = match (absence, codec) {
            (Absence::Defaults(number), _) if *is_built => self.stored(number, &ty),
            (_, Codec::UnitAttr) if *is_built => Val::Bool(FALSE),
            (Absence::Optional, _) if matches!(ty, Ty::Optional(_)) && (*is_built || self.choices.pick(2) == 0) => {
                Val::None
            }
            _ if *is_built => return unknown(),
            (_, Codec::AnyAttr) => Val::Attr(self.graph.attribute(self.types.any(), None)),
            (_, Codec::IntAttr(scalar)) => {
                let range = match scalar {
                    tables::Scalar::Ui(width) => Range::unsigned(width),
                    tables::Scalar::I(width) | tables::Scalar::Si(width) => Range::signed(width),
                    _ => Range::signed(self.constant_width(Scalar::Index)),
                };
                Val::Int(self.terms.variable(Sort::Int(range)))
            }
            _ => self.any(ty.required()).map_or_else(unknown, Ok)?,
        };
        self.graph.nodes[node].fields[position] = Some(value.clone());
        Ok(value)
    }

    /// How many bits a matched constant can have.
    fn constant_width(&mut self, scalar: Scalar) -> u32 {
        if scalar == Scalar::Index && self.setting.has_wide_indices { 64 } else { self.width(scalar) }
    }

    /// The number in an attribute.
    pub(super) fn content(&mut self, attribute: AttrId) -> Done<Term> {
        let (ty, None) = self.graph.attributes[attribute] else {
            return Ok(self.graph.attributes[attribute].1.unwrap_or(FALSE));
        };
        let scalar = self.scalar(ty)?;
        let width = self.constant_width(scalar);
        let term = self.unknown(scalar, width);
        self.graph.attributes[attribute].1 = Some(term);
        Ok(term)
    }

    pub(super) fn unknown(&mut self, scalar: Scalar, width: u32) -> Term {
        let bits = self.terms.variable(Sort::Int(Range::signed(width)));
        if let Scalar::Float(format) = scalar { self.terms.apply(Operator::FromBits(format), &[bits]) } else { bits }
    }
}
