//! What a pattern accepts, in a form that can be compared: for shadowing, overlap and planning.

use std::rc::Rc;

use crate::resolve::FunctionId;
use crate::syntax::ast::Literal;
use crate::typed::{ExprKind, Label, LocalId, OpId, OpPattern, Pattern, PatternKind, Program, Ty};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Any,
    /// A name. Where it stands twice, both places are equal.
    Name(LocalId),
    /// A test about which nothing is known.
    Opaque,
    /// A constructor and some of its parts, by key. A part that is not listed is `Any`.
    Node(Head, Rc<[(Key, Shape)]>),
    Or(Rc<[Shape]>),
    And(Rc<[Shape]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    /// One of these ops, or a value that one of them defines.
    Ops(Rc<[OpId]>),
    /// A named pattern.
    View(FunctionId),
    /// Any value, with its type as the one part.
    Typed,
    /// An integer, a truth value or an enum case.
    Int(i64),
    /// Any other literal, constant or template.
    Constant(String),
    None,
    Some,
    /// A tuple or a record.
    Tuple,
    List {
        length: usize,
        is_open: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Position(usize),
    /// The operand at a fixed position.
    Operand(usize),
    Named(String),
}

impl Shape {
    pub fn of(pattern: &Pattern, program: &Program) -> Shape {
        let of = |part: &Pattern| Shape::of(part, program);
        let keyed = |parts: &[(usize, Pattern)]| {
            parts.iter().map(|(position, part)| (Key::Position(*position), of(part))).collect()
        };
        match &pattern.kind {
            PatternKind::Error => Shape::Opaque,
            PatternKind::Any => Shape::Any,
            PatternKind::Bind(local) | PatternKind::Same(local, _) => Shape::Name(*local),
            PatternKind::Equal(value) => Shape::node(Head::of(&value.uncoerced().kind, &value.ty, program), []),
            PatternKind::None => Shape::node(Head::None, []),
            PatternKind::Some(inner) => Shape::node(Head::Some, [of(inner)]),
            PatternKind::Alias(pair) => of(&pair[0]).and(of(&pair[1])),
            PatternKind::Typed(pair) => of(&pair[0]).and(Shape::node(Head::Typed, [of(&pair[1])])),
            PatternKind::Parts(parts) => Shape::Node(Head::Tuple, keyed(parts)),
            PatternKind::View(view, parts) => Shape::Node(Head::View(*view), keyed(parts)),
            PatternKind::List(before, rest, after) => {
                let first = before.iter().enumerate().map(|(position, part)| (Key::Position(position), of(part)));
                let last = after.iter().rev().zip(1..).map(|(part, back)| (Key::Named(format!("-{back}")), of(part)));
                let parts = first.chain(rest.iter().map(|rest| (Key::Named("rest".into()), of(rest)))).chain(last);
                Shape::Node(Head::List { length: before.len() + after.len(), is_open: rest.is_some() }, parts.collect())
            }
            PatternKind::Or(_, alternatives) => Shape::Or(alternatives.iter().map(|(own, _)| of(own)).collect()),
            PatternKind::Op(op) => Shape::of_op(op, program),
            PatternKind::Template(texts, holes) => {
                let types = Vec::from_iter(holes.iter().map(|hole| &hole.ty));
                Shape::node(Head::Constant(format!("{texts:?}{types:?}")), holes.iter().map(of))
            }
        }
    }

    fn of_op(op: &OpPattern, program: &Program) -> Shape {
        let ops: Rc<[OpId]> = program.members(&op.ops).into();
        let absent = op.absent.iter().map(|name| {
            let is_optional = matches!(program.field_type(ops[0], name), Some(Ty::Optional(_)));
            (
                Key::Named(name.clone()),
                Shape::node(if is_optional { Head::None } else { Head::List { length: 0, is_open: false } }, []),
            )
        });
        let fields = op.fields.iter().map(|(label, pattern)| {
            let name = if let Label::Field(name) | Label::Discardable(name) = label { name } else { "" };
            let position = if op.commutes {
                program.ops[op.ops.ops[0]].operand_position(name)
            } else {
                program.fixed_operand(&ops, name)
            };
            (position.map_or_else(|| Key::Named(name.into()), Key::Operand), Shape::of(pattern, program))
        });
        let results = op.results.iter().map(|pattern| (Key::Named("->".into()), Shape::of(pattern, program)));
        let parts: Rc<[(Key, Shape)]> = absent.chain(fields).chain(results).collect();
        let swap = |(key, shape): &(Key, Shape)| {
            (if let Key::Operand(position) = key { Key::Operand(position ^ 1) } else { key.clone() }, shape.clone())
        };
        let swapped = op.commutes.then(|| Shape::Node(Head::Ops(ops.clone()), parts.iter().map(swap).collect()));
        let is_open = op.ops.open.iter().any(|&family| !program.families[family].tests.is_empty());
        let others = swapped.into_iter().chain(is_open.then_some(Shape::Opaque));
        let shapes = Vec::from_iter([Shape::Node(Head::Ops(ops), parts)].into_iter().chain(others));
        if let [only] = &shapes[..] { only.clone() } else { Shape::Or(shapes.into()) }
    }

    /// How many tests it makes, at least.
    pub fn tests(&self) -> usize {
        match self {
            Shape::Any | Shape::Name(_) => 0,
            Shape::Opaque => 1,
            Shape::Node(head, parts) => {
                usize::from(*head != Head::Typed) + parts.iter().map(|(_, part)| part.tests()).sum::<usize>()
            }
            Shape::Or(shapes) => shapes.iter().map(Shape::tests).min().unwrap_or_default(),
            Shape::And(shapes) => shapes.iter().map(Shape::tests).sum(),
        }
    }

    pub fn node(head: Head, parts: impl IntoIterator<Item = Shape>) -> Shape {
        Shape::Node(
            head,
            parts.into_iter().enumerate().map(|(position, part)| (Key::Position(position), part)).collect(),
        )
    }

    pub fn and(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Any, shape) | (shape, Shape::Any) => shape,
            (first, second) => Shape::And([first, second].into()),
        }
    }

    /// Whether this surely accepts everything that `other` accepts.
    pub fn covers(&self, other: &Shape) -> bool {
        Comparison::default().covers(self, other)
    }

    /// Whether some input surely fits both.
    pub fn overlaps(&self, other: &Shape) -> bool {
        Comparison::default().overlaps(self, other)
    }

    /// The name that stands for the whole of this shape.
    fn name(&self) -> Option<LocalId> {
        match self {
            Shape::Name(name) => Some(*name),
            Shape::And(shapes) => shapes.iter().find_map(Shape::name),
            _ => None,
        }
    }
}

impl Head {
    fn of(value: &ExprKind, ty: &Ty, program: &Program) -> Head {
        let number = match (value, ty) {
            (ExprKind::Literal(Literal::Int(number)), _) => number.try_into().ok(),
            (ExprKind::Literal(Literal::Bool(truth)), _) => Some((*truth).into()),
            (ExprKind::Literal(Literal::Case(name)), Ty::Enum(id)) => {
                program.enums[*id].cases.iter().find(|case| case.name == *name).map(|case| case.value)
            }
            _ => None,
        };
        number.map_or_else(|| Head::Constant(format!("{value:?}")), Head::Int)
    }
}

pub fn part<'a>(parts: &'a [(Key, Shape)], key: &Key) -> &'a Shape {
    parts.iter().find(|(own, _)| own == key).map_or(&Shape::Any, |(_, shape)| shape)
}

/// One comparison. It answers "no" when it runs out of steps, since nested alternatives multiply.
#[derive(Default)]
struct Comparison {
    steps: usize,
    /// The names of the covering shape, each with the name that the other shape has there.
    bound: Vec<(LocalId, Option<LocalId>)>,
}

impl Comparison {
    fn is_spent(&mut self) -> bool {
        self.steps += 1;
        self.steps > 20_000
    }

    fn attempt(&mut self, general: &Shape, specific: &Shape) -> bool {
        let bound = self.bound.len();
        let covers = self.covers(general, specific);
        if !covers {
            self.bound.truncate(bound);
        }
        covers
    }

    fn covers(&mut self, general: &Shape, specific: &Shape) -> bool {
        if self.is_spent() {
            return false;
        }
        match (general, specific) {
            (Shape::Any, _) => true,
            (Shape::Name(name), _) => match self.bound.iter().find(|(bound, _)| bound == name) {
                Some((_, theirs)) => theirs.is_some() && *theirs == specific.name(),
                None => {
                    self.bound.push((*name, specific.name()));
                    true
                }
            },
            (Shape::And(shapes), _) => shapes.iter().all(|shape| self.covers(shape, specific)),
            (_, Shape::Or(shapes)) => {
                let outer = self.bound.clone();
                shapes.iter().all(|shape| {
                    self.bound.clone_from(&outer);
                    self.covers(general, shape)
                })
            }
            (Shape::Or(shapes), _) => shapes.iter().any(|shape| self.attempt(shape, specific)),
            (Shape::Node(Head::Typed, parts), _) if self.attempt(&parts[0].1, &Shape::Any) => true,
            (_, Shape::And(shapes)) => shapes.iter().any(|shape| self.attempt(general, shape)),
            (Shape::Node(head, parts), Shape::Node(their_head, their_parts)) => {
                let fits = match (head, their_head) {
                    (Head::Ops(ops), Head::Ops(theirs)) => theirs.iter().all(|op| ops.contains(op)),
                    (Head::List { length, is_open: true }, Head::List { length: theirs, .. }) => length <= theirs,
                    _ => head == their_head,
                };
                fits && parts.iter().all(|(key, shape)| self.covers(shape, part(their_parts, key)))
            }
            _ => false,
        }
    }

    fn overlaps(&mut self, first: &Shape, second: &Shape) -> bool {
        if self.is_spent() {
            return false;
        }
        match (first, second) {
            (Shape::Opaque, _) | (_, Shape::Opaque) => false,
            (Shape::Or(shapes), other) | (other, Shape::Or(shapes)) => {
                shapes.iter().any(|shape| self.overlaps(shape, other))
            }
            (Shape::And(shapes), other) | (other, Shape::And(shapes)) => {
                shapes.iter().all(|shape| self.overlaps(shape, other))
            }
            (Shape::Node(head, parts), Shape::Node(their_head, their_parts)) => {
                let fits = match (head, their_head) {
                    (Head::Ops(ops), Head::Ops(theirs)) => theirs.iter().any(|op| ops.contains(op)),
                    (Head::Typed, other) | (other, Head::Typed) if *other != Head::Typed => return true,
                    (Head::List { length, is_open }, Head::List { length: theirs, is_open: theirs_is_open }) => {
                        length == theirs || if length < theirs { *is_open } else { *theirs_is_open }
                    }
                    _ => head == their_head,
                };
                fits && parts.iter().all(|(key, shape)| self.overlaps(shape, part(their_parts, key)))
            }
            _ => true,
        }
    }
}
