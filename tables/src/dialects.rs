//! The types and attributes of dialects, and the user's own dialects.

use crate::{Absence, RuleId};

/// A type or an attribute that has a `TypeDef` or an `AttrDef`.
#[derive(Clone, Copy, Debug)]
pub struct Form<'a> {
    /// With its sigil, as in `!llvm.array`.
    pub name: &'a str,
    /// In their declared order.
    pub parameters: &'a [Parameter<'a>],
    /// Its assembly format.
    pub format: &'a str,
}

/// A parameter of a [`Form`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// Its name in the format.
    pub name: &'a str,
    /// What it is, or what its items are.
    pub sort: Sort,
    /// Whether it is a list.
    pub is_list: bool,
    /// [`Absence::Filled`] is for a list that is empty when it is left out.
    pub absence: Absence,
    /// If only one type or attribute will do, its name, which MLIR then may not print.
    pub kind: &'a str,
}

/// What a [`Parameter`] is. [`Sort::Raw`] is text that only C++ understands.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[allow(missing_docs)]
pub enum Sort {
    Integer,
    Truth,
    Real,
    Quoted,
    Raw,
    OfType,
    OfAttr,
    OfMap,
    Case(usize),
}

/// A dialect from the user's own `.td` file, and the rules that stand in for its C++.
#[derive(Clone, Copy, Debug)]
pub struct OwnDialect<'a> {
    /// Its name.
    pub name: &'a str,
    /// The rules of `--canonicalize`.
    pub canonical: &'a [RuleId],
    /// The `verify` rules that name its ops.
    pub verifiers: &'a [RuleId],
}
