//! What a pattern accepts, in a form that can be compared: for shadowing, overlap and planning.

use std::rc::Rc;

use crate::core::Local;
use crate::tables::OpId;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Any,
    /// A name. Where it stands twice, both places are equal.
    Name(Local),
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
    View(String),
    /// Any value, with its type as the one part.
    Typed,
    /// An integer, a truth value or an enum case.
    Int(i64),
    /// Any other literal or constant.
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

    /// The ops that this can match, unless it can match any.
    pub fn roots(&self) -> Option<Vec<OpId>> {
        match self {
            Shape::Node(Head::Ops(ops), _) => Some(ops.to_vec()),
            Shape::And(shapes) => shapes.iter().find_map(Shape::roots),
            Shape::Or(shapes) => {
                let mut ops = shapes.iter().map(Shape::roots).collect::<Option<Vec<_>>>()?.concat();
                ops.sort_unstable();
                ops.dedup();
                Some(ops)
            }
            _ => None,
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
    fn name(&self) -> Option<Local> {
        match self {
            Shape::Name(name) => Some(*name),
            Shape::And(shapes) => shapes.iter().find_map(Shape::name),
            _ => None,
        }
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
    bound: Vec<(Local, Option<Local>)>,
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
