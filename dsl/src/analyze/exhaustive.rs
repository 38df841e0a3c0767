//! Finds a value that no arm of a `match` accepts.

use super::shape::{Head, Key, Shape, part};
use crate::base::{Diagnostic, Report};
use crate::syntax::ast::Role;
use crate::typed::{Expr, ExprKind, FunctionBody, Node, PatternKind, Program, Ty};

/// One arm: a shape for each value still to be looked at.
type Row = Vec<Shape>;

/// A way to make a value of some type: how to write it, with `_` for its parts, and their types.
struct Constructor {
    head: Head,
    text: String,
    parts: Vec<Ty>,
}

pub fn check(program: &Program, report: &mut Report) {
    let rules = program.rules.values().chain(&program.meanings).flat_map(|rule| rule.nodes());
    for node in Node::all(program.functions.values().flat_map(|function| function.body.nodes()).chain(rules)) {
        let Node::Expr(Expr { kind: ExprKind::Match(subject, arms), .. }) = node else { continue };
        let is_spoiled = |node: Node| matches!(node, Node::Pattern(own) if own.ty == Ty::Error || matches!(own.kind, PatternKind::Error));
        if subject.ty == Ty::Error
            || Node::all(arms.iter().flat_map(|arm| arm.pattern.iter().map(Node::Pattern))).any(is_spoiled)
        {
            continue;
        }
        let unguarded = arms.iter().filter(|arm| arm.conditions.is_empty()).flat_map(|arm| &arm.pattern);
        let rows = unguarded.map(|pattern| vec![Shape::of(pattern, program)]).collect();
        // Out of steps, the match is taken as whole. A value that it misses is then a fault when it runs.
        let Some(missing) = Search(program).missing(rows, std::slice::from_ref(&subject.ty), &mut 100_000) else {
            continue;
        };
        let error = Diagnostic::error(subject.span, format!("this `match` misses `{}`", missing[0]));
        report.add(if let Some(last) = arms.last() {
            error.related(last.head, "add an arm for it after this one")
        } else {
            error
        });
    }
}

struct Search<'a>(&'a Program);

impl Search<'_> {
    /// Values, one for each type, that no row accepts.
    fn missing(&self, rows: Vec<Row>, types: &[Ty], steps: &mut usize) -> Option<Vec<String>> {
        *steps = steps.checked_sub((1 + rows.len()) * (1 + types.len()))?;
        let Some((ty, other_types)) = types.split_first() else { return rows.is_empty().then(Vec::new) };
        let rows: Vec<(Shape, &[Shape])> =
            rows.iter().flat_map(|row| ways(&row[0]).into_iter().map(|first| (first, &row[1..]))).collect();
        let constructors = self.constructors(ty, rows.iter().map(|(first, _)| first));
        if constructors.is_empty() {
            let rest = rows.iter().filter(|(first, _)| *first == Shape::Any).map(|(_, rest)| rest.to_vec()).collect();
            return Some([vec!["_".into()], self.missing(rest, other_types, steps)?].concat());
        }
        constructors.into_iter().find_map(|constructor| {
            let specialized =
                rows.iter().filter_map(|(first, rest)| Some([&parts_under(first, &constructor)?[..], rest].concat()));
            let mut values =
                self.missing(specialized.collect(), &[&constructor.parts[..], other_types].concat(), steps)?;
            let mut text = constructor.text;
            for value in values.drain(..constructor.parts.len()) {
                text = text.replacen('$', &value, 1);
            }
            values.insert(0, text);
            Some(values)
        })
    }

    /// Every way to make a value of the type. It is empty if only `_` covers them all, or if no row looks.
    fn constructors<'a>(&self, ty: &Ty, firsts: impl Iterator<Item = &'a Shape>) -> Vec<Constructor> {
        let heads: Vec<&Head> =
            firsts.filter_map(|first| if let Shape::Node(head, _) = first { Some(head) } else { None }).collect();
        let plain = |head: Head, text: String| Constructor { head, text, parts: Vec::new() };
        let holes = |count: usize| vec!["$"; count].join(", ");
        let tuple = |name: &str, parts: Vec<Ty>| {
            vec![Constructor { head: Head::Tuple, text: format!("{name}({})", holes(parts.len())), parts }]
        };
        match ty {
            _ if heads.is_empty() => Vec::new(),
            Ty::Bool => [true, false].map(|truth| plain(Head::Int(truth.into()), truth.to_string())).into(),
            Ty::Enum(id) if self.0.enums[*id].separator.is_none() => self.0.enums[*id]
                .cases
                .iter()
                .map(|case| plain(Head::Int(case.value), format!(".{}", case.name)))
                .collect(),
            Ty::Op(Some(set)) => set
                .ops
                .iter()
                .map(|&op| plain(Head::Ops([op].into()), format!("{}(..)", self.0.ops[op].name)))
                .collect(),
            // The built-in patterns on an affine expression are one for each kind.
            Ty::AffineExpr => (self.0.functions.iter())
                .filter(|(_, own)| {
                    own.role == Role::Pattern && own.result == *ty && matches!(own.body, FunctionBody::Builtin(..))
                })
                .map(|(id, own)| Constructor {
                    head: Head::View(id),
                    text: format!("{}({})", own.name.text, holes(own.parameters.len())),
                    parts: own.parameters.iter().map(|(_, ty)| ty.clone()).collect(),
                })
                .collect(),
            Ty::Optional(inner) => {
                vec![
                    plain(Head::None, "none".into()),
                    Constructor { head: Head::Some, text: "some($)".into(), parts: vec![(**inner).clone()] },
                ]
            }
            Ty::Tuple(items) => tuple("", items.to_vec()),
            Ty::Record(id) => {
                tuple(&self.0.records[*id].name, self.0.records[*id].fields.iter().map(|(_, ty)| ty.clone()).collect())
            }
            Ty::List(item) => {
                let lengths = heads
                    .iter()
                    .filter_map(|head| if let Head::List { length, .. } = head { Some(length + 1) } else { None });
                let longest = lengths.max().unwrap_or_default().min(64);
                let list = |length: usize| {
                    let is_open = length == longest;
                    let text = format!("[{}{}]", holes(length), if is_open { ", .." } else { "" });
                    Constructor { head: Head::List { length, is_open }, text, parts: vec![(**item).clone(); length] }
                };
                (0..=longest).map(list).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The alternatives of a shape, with every shape that cannot fail made `Any`.
fn ways(shape: &Shape) -> Vec<Shape> {
    match shape {
        Shape::Name(_) => vec![Shape::Any],
        Shape::Node(Head::Typed, parts) if accepts_all(&parts[0].1) => vec![Shape::Any],
        Shape::Or(shapes) => shapes.iter().flat_map(ways).collect(),
        Shape::And(shapes) => match shapes.iter().filter(|shape| !accepts_all(shape)).collect::<Vec<_>>()[..] {
            [] => vec![Shape::Any],
            [only] => ways(only),
            _ => Vec::new(),
        },
        _ => vec![shape.clone()],
    }
}

fn accepts_all(shape: &Shape) -> bool {
    Shape::covers(shape, &Shape::Any)
}

/// What a shape asks of the parts of a constructor, if it accepts that constructor.
fn parts_under(shape: &Shape, constructor: &Constructor) -> Option<Row> {
    let count = constructor.parts.len();
    let (head, parts) = match shape {
        Shape::Any => return Some(vec![Shape::Any; count]),
        Shape::Node(head, parts) => (head, parts),
        _ => return None,
    };
    let accepts = match (head, &constructor.head) {
        (Head::Ops(ops), Head::Ops(one)) => ops.contains(&one[0]) && parts.iter().all(|(_, part)| accepts_all(part)),
        (Head::List { length, is_open: true }, _) => *length <= count,
        (head, own) => head == own,
    };
    let at = |position: usize| {
        part(parts, &Key::Position(position))
            .clone()
            .and(part(parts, &Key::Named(format!("-{}", count - position))).clone())
    };
    accepts.then(|| (0..count).map(at).collect())
}
