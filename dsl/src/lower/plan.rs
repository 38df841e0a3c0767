//! The match planner: merges the rules of one root op into one decision tree.
//!
//! The tree only picks the rules worth trying, so it may leave out any test. Rules that do not ask a
//! question are not copied below its answers, which keeps the tree as small as the rules.

use std::collections::BTreeMap;

use bumpalo::Bump;
use meliorate_tables::{Node, Probe};

use super::tables::op_id;
use crate::analyze::shape::{Head, Key, Shape, part};
use crate::resolve::FunctionId;
use crate::typed::OpId;

/// With fewer rules, trying each is as fast as asking questions first.
const RULES_WORTH_A_TREE: usize = 3;

/// The most ways to match that are told apart for one rule.
const WAYS: usize = 64;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Answer {
    Op(OpId),
    Constant(i64),
}

/// The tests of one way to match: each a path of operand positions, and what must be there.
type Way = Vec<(Vec<usize>, Answer)>;

#[derive(Default)]
struct Draft {
    accepts: Vec<usize>,
    edges: BTreeMap<Vec<usize>, BTreeMap<Answer, usize>>,
}

pub struct Planner<'m> {
    pub root: OpId,
    /// The pattern `constant`.
    pub constant: FunctionId,
    pub memory: &'m Bump,
}

impl<'m> Planner<'m> {
    /// The tree for rules, which are given in the order in which they are tried.
    pub fn nodes(&self, rules: &[&Shape]) -> &'m [Node<'m>] {
        if rules.len() < RULES_WORTH_A_TREE {
            return &[];
        }
        let mut nodes = vec![Draft::default()];
        for (position, shape) in rules.iter().enumerate() {
            for mut way in self.ways(shape, &[]) {
                way.sort();
                let mut node = 0;
                for (path, answer) in way {
                    let fresh = nodes.len();
                    node = *nodes[node].edges.entry(path).or_default().entry(answer).or_insert(fresh);
                    nodes.extend((node == fresh).then(Draft::default));
                }
                nodes[node].accepts.push(position);
            }
        }
        if nodes.len() == 1 { &[] } else { self.memory.alloc_slice_fill_iter(nodes.iter().map(|node| self.node(node))) }
    }

    fn node(&self, draft: &Draft) -> Node<'m> {
        let memory = self.memory;
        let probe = |(path, answers): (&Vec<usize>, &BTreeMap<Answer, usize>)| {
            let (mut ops, mut constants) = (Vec::new(), Vec::new());
            for (&answer, &node) in answers {
                match answer {
                    Answer::Op(op) => ops.push((op_id(op), node)),
                    Answer::Constant(number) => constants.push((number, node)),
                }
            }
            Probe {
                path: memory.alloc_slice_copy(path),
                ops: memory.alloc_slice_copy(&ops),
                constants: memory.alloc_slice_copy(&constants),
            }
        };
        Node {
            accepts: memory.alloc_slice_copy(&draft.accepts),
            probes: memory.alloc_slice_fill_iter(draft.edges.iter().map(probe)),
        }
    }

    fn ways(&self, shape: &Shape, path: &[usize]) -> Vec<Way> {
        let found = match shape {
            Shape::Or(shapes) => shapes.iter().flat_map(|shape| self.ways(shape, path)).collect(),
            Shape::And(shapes) => product(vec![Vec::new()], shapes.iter().map(|shape| self.ways(shape, path))),
            Shape::Node(Head::Ops(ops), _) if path.is_empty() && !ops.contains(&self.root) => Vec::new(),
            Shape::Node(Head::Ops(ops), parts) => {
                let own = match path {
                    [] => vec![Vec::new()],
                    _ => ops.iter().map(|&op| vec![(path.to_vec(), Answer::Op(op))]).collect(),
                };
                let operands = parts.iter().filter_map(|(key, shape)| match key {
                    Key::Operand(position) => Some(self.ways(shape, &[path, &[*position]].concat())),
                    _ => None,
                });
                product(own, operands)
            }
            Shape::Node(Head::View(view), parts) if *view == self.constant => match part(parts, &Key::Position(0)) {
                Shape::Node(Head::Int(number), _) => vec![vec![(path.to_vec(), Answer::Constant(*number))]],
                _ => vec![Vec::new()],
            },
            _ => vec![Vec::new()],
        };
        if found.len() > WAYS { vec![Vec::new()] } else { found }
    }
}

/// Every way to take one way from each part. A part that would make too many is left untested.
fn product(first: Vec<Way>, parts: impl Iterator<Item = Vec<Way>>) -> Vec<Way> {
    parts.fold(first, |ways, part| {
        if ways.len() * part.len() > WAYS {
            return ways;
        }
        ways.iter().flat_map(|way| part.iter().map(move |more| [&way[..], more].concat())).collect()
    })
}
