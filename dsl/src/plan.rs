//! The match planner: merges the rules of one root op into one decision tree.
//!
//! The tree only picks the rules worth trying, so it may leave out any test. Rules that do not ask a
//! question are not copied below its answers, which keeps the tree as small as the rules.

use std::collections::BTreeMap;

use crate::shape::{Head, Key, Shape, part};
use crate::tables::{Node, OpId, Plan, Probe, RuleId};

/// With fewer rules, trying each is as fast as asking questions first.
const RULES_WORTH_A_TREE: usize = 3;

/// The most ways to match that are told apart for one rule.
const WAYS: usize = 64;

/// The tests of one way to match.
type Way = Vec<(Probe, i64)>;

/// Plans rules, given in the order in which they are tried, for one root op.
pub fn plan(root: OpId, rules: &[(RuleId, &Shape)]) -> Plan {
    let mut plan = Plan { rules: rules.iter().map(|(rule, _)| *rule).collect(), nodes: Vec::new() };
    if rules.len() < RULES_WORTH_A_TREE {
        return plan;
    }
    let mut edges: BTreeMap<(usize, Probe), BTreeMap<i64, usize>> = BTreeMap::new();
    plan.nodes.push(Node::default());
    for (position, (_, shape)) in rules.iter().enumerate() {
        for mut way in ways(shape, &[], root) {
            way.sort();
            let mut node = 0;
            for (probe, answer) in way {
                node = *edges.entry((node, probe)).or_default().entry(answer).or_insert_with(|| {
                    plan.nodes.push(Node::default());
                    plan.nodes.len() - 1
                });
            }
            plan.nodes[node].accepts.push(position as u32);
        }
    }
    for ((node, probe), answers) in edges {
        plan.nodes[node].probes.push((probe, answers.into_iter().collect()));
    }
    plan
}

fn ways(shape: &Shape, path: &[usize], root: OpId) -> Vec<Way> {
    let probe = |asks_constant: bool| Probe { path: path.to_vec(), asks_constant };
    let found = match shape {
        Shape::Or(shapes) => shapes.iter().flat_map(|shape| ways(shape, path, root)).collect(),
        Shape::And(shapes) => product(vec![Vec::new()], shapes.iter().map(|shape| ways(shape, path, root))),
        Shape::Node(Head::Ops(ops), _) if path.is_empty() && !ops.contains(&root) => Vec::new(),
        Shape::Node(Head::Ops(ops), parts) => {
            let own = match path {
                [] => vec![Vec::new()],
                _ => ops.iter().map(|&op| vec![(probe(false), op as i64)]).collect(),
            };
            let operands = parts.iter().filter_map(|(key, shape)| match key {
                Key::Operand(position) => Some(ways(shape, &[path, &[*position]].concat(), root)),
                _ => None,
            });
            product(own, operands)
        }
        Shape::Node(Head::View(name), parts) if name == "match_constant" => match part(parts, &Key::Position(0)) {
            Shape::Node(Head::Int(number), _) => vec![vec![(probe(true), *number)]],
            _ => vec![Vec::new()],
        },
        _ => vec![Vec::new()],
    };
    if found.len() > WAYS { vec![Vec::new()] } else { found }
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
