//! Rules, and the passes made of them.

use crate::{OpId, OpSet};

/// An index into [`crate::Tables::rules`].
pub type RuleId = usize;

/// A rewrite, verify or type rule.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    /// Its name.
    pub name: &'a str,
    /// `file:line:column`.
    pub place: &'a str,
    /// Higher goes first.
    pub benefit: u16,
    /// The ops that it can match. It is absent for a rule that can match any.
    pub roots: Option<OpSet<'a>>,
    /// Whether it is a rewrite rule of the file's own that needs no type rules, and so no pass.
    pub stands_alone: bool,
    /// Whether its whole body is `keep`.
    pub keeps: bool,
    /// What it depends on.
    pub locality: Locality,
}

/// How much of the IR a rule depends on.
#[derive(Clone, Copy, Debug)]
pub struct Locality {
    /// Whether it matches by its root's name, attributes and types alone.
    pub matches_locally: bool,
    /// Whether those also decide what it builds, all of which stands before the root.
    pub is_local: bool,
    /// Whether it calls a `shared fn`.
    pub shares: bool,
    /// Whether it cannot tell an op that it builds from what replaces that.
    pub may_fuse: bool,
    /// Whether it may come to an op that holds its root, stands beside it, or is a symbol.
    pub escapes: bool,
}

/// How a stage applies its rules.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[allow(missing_docs)]
pub enum Driver {
    Walk,
    Fixpoint,
    Conversion,
    Retype,
    Verify,
}

/// A pass.
#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    /// Its flag, without the dashes.
    pub name: &'a str,
    /// Its doc comment.
    pub doc: &'a str,
    /// Its options, as indices into [`crate::Tables::options`].
    pub options: &'a [usize],
    /// What it runs, in order. Only a sequence has more than one.
    pub stages: &'a [Stage<'a>],
}

/// One run of a driver.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// The driver.
    pub driver: Driver,
    /// The rules on ops, in the order in which they are tried.
    pub rules: &'a [RuleId],
    /// The type rules, in the order in which they are tried.
    pub type_rules: &'a [RuleId],
    /// The rules that can match each of some ops.
    pub plans: &'a [(&'a [OpId], Plan<'a>)],
    /// The rules that may match other ops, in the order in which they are tried.
    pub open_rules: &'a [RuleId],
    /// Dialects and ops that must not be left.
    pub illegal: &'a [&'a str],
    /// If there are any, the only dialects and ops that may be left.
    pub legal: &'a [&'a str],
    /// Dialects and ops within which those may be left all the same.
    pub legal_within: &'a [&'a str],
    /// Whether the types of functions, calls, branches and regions are converted too.
    pub signatures: bool,
    /// Whether it runs on one thread, and so may look into other functions.
    pub sequential: bool,
}

/// The rules of one root op, and a decision tree that picks those worth trying.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Plan<'a> {
    /// In the order in which they are tried.
    pub rules: &'a [RuleId],
    /// The tree, root first. It is empty when every rule is worth trying.
    pub nodes: &'a [Node<'a>],
}

/// A node of a decision tree. A walk follows every probe that has an answer.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Node<'a> {
    /// Positions in [`Plan::rules`] of the rules whose tests all hold here.
    pub accepts: &'a [usize],
    /// Questions.
    pub probes: &'a [Probe<'a>],
}

/// A question about the value that a path of operand positions reaches from the root.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Probe<'a> {
    /// Operand positions.
    pub path: &'a [usize],
    /// Ops that may define the value, in order, each with the node that it leads to.
    pub ops: &'a [(OpId, usize)],
    /// The same for constants that the value may be.
    pub constants: &'a [(i64, usize)],
}

/// An option of a pass.
#[derive(Clone, Copy, Debug)]
pub struct PassOption<'a> {
    /// Its name on a command line, with dashes.
    pub name: &'a str,
    /// Its doc comment.
    pub doc: &'a str,
    /// Its type.
    pub kind: OptionKind,
    /// Whether it is a list of that type.
    pub is_list: bool,
    /// Its default, as a command line would give it.
    pub default: &'a str,
}

/// The type of an option.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[allow(missing_docs)]
pub enum OptionKind {
    Flag,
    Number,
    Text,
    Choice(usize),
}
