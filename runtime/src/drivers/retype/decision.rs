//! Joins the groups that were found in several ops, and decides which change.

use meliorate_tables::RuleId;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::groups::{Found, Id, Member, Node};
use crate::eval::Cx;
use crate::mlir::{Op, Severity};
use crate::value::Done;

/// What is to change.
#[derive(Default)]
pub struct Changes {
    pub members: Vec<Member>,
    pub rewrites: Vec<(Op, RuleId)>,
}

/// The changes for each part. A signature or a symbol is among those of the first part that has it.
pub fn decide(cx: &mut Cx, parts: &[Found]) -> Done<Vec<Changes>> {
    let nodes: Vec<&Node> = parts.iter().flat_map(|part| &part.nodes).collect();
    let with_starts =
        || parts.iter().scan(0, |end, part| Some((std::mem::replace(end, *end + part.nodes.len()), part)));
    let (mut sets, mut firsts) = (UnionFind::<Id>::new(nodes.len()), FxHashMap::default());
    let (mut is_first, mut is_produced) = (vec![true; nodes.len()], vec![false; nodes.len()]);
    for (id, node) in nodes.iter().enumerate() {
        let first = if let Member::Value(_) = node.member { id } else { *firsts.entry(node.member).or_insert(id) };
        is_first[id] = !sets.union(first, id);
        is_produced[first] |= node.is_produced;
    }
    for (start, part) in with_starts() {
        part.links.iter().for_each(|[one, other]| _ = sets.union(start + one, start + other));
    }

    let (groups, mut is_blocked, anchor) = (sets.into_labeling(), vec![false; nodes.len()], cx.setup.anchor);
    let obstacles =
        with_starts().flat_map(|(start, part)| part.obstacles.iter().map(move |&(id, op)| (start + id, op)));
    let unproduced = (0..nodes.len()).filter(|&id| is_first[id] && !is_produced[id]).map(|id| (id, anchor));
    for (id, op) in obstacles.chain(unproduced) {
        if !std::mem::replace(&mut is_blocked[groups[id]], true) && cx.setup.settings.remarks {
            remark_on_obstacle(cx, op, nodes[id])?;
        }
    }

    let changes = |id: Id| !is_blocked[groups[id]];
    let of_part = |(start, part): (Id, &Found)| {
        let members = (start..).zip(&part.nodes).filter(|&(id, _)| is_first[id] && changes(id));
        let rewrites = part.covered.iter().filter(|(_, _, ids)| ids.iter().any(|id| changes(start + id)));
        Changes {
            members: members.map(|(_, node)| node.member).collect(),
            rewrites: rewrites.map(|&(op, rule, _)| (op, rule)).collect(),
        }
    };
    Ok(with_starts().map(of_part).collect())
}

fn remark_on_obstacle(cx: &mut Cx, op: Op, node: &Node) -> Done {
    let treatment = cx.selector.treatment(op);
    let (reasons, _) = cx.reasons(op, treatment)?;
    let reason = if reasons.is_empty() { "no rule covers it".into() } else { reasons.join("; ") };
    let message = format!("'{}' keeps a group of `{}` as it is: {reason}", op.name(), node.ty);
    cx.reporter.report(Severity::Remark, op, message);
    Ok(())
}
