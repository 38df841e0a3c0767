//! What a program says about its ops, rules and passes. The runtime reads it on both back ends.

use serde::{Deserialize, Serialize};

/// An index into [`Tables::ops`].
pub type OpId = usize;
/// An index into [`Tables::rules`].
pub type RuleId = usize;
/// An index into [`crate::core::Program::functions`].
pub type FunctionId = usize;

/// Everything about a program but its code, which refers to these lists by index.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Tables {
    /// The dialects to load before a pass runs.
    pub dialects: Vec<String>,
    /// The ops that the program names.
    pub ops: Vec<OpSchema>,
    /// Sorted sets of ops that patterns test for.
    pub op_sets: Vec<Vec<OpId>>,
    /// For each read of a field: the ops that it may be read from, each with the field's index.
    pub fields: Vec<Vec<(OpId, usize)>>,
    /// The places that build an op.
    pub builders: Vec<Builder>,
    /// Enums, from ODS and from the rules.
    pub enums: Vec<Enum>,
    /// String literals.
    pub strings: Vec<String>,
    /// The parts of patterns, and the guards, that can decline.
    pub checks: Vec<Check>,
    /// The rules, in source order.
    pub rules: Vec<Rule>,
    /// The passes, in source order.
    pub passes: Vec<Pass>,
    /// The options of all passes.
    pub options: Vec<PassOption>,
    /// How many functions the program has.
    pub functions: usize,
}

impl Tables {
    /// The form in which generated code carries the tables.
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("the tables are plain data")
    }

    /// The inverse of [`Tables::encode`].
    pub fn decode(text: &str) -> Result<Tables, serde_json::Error> {
        serde_json::from_str(text)
    }
}

/// An op's definition.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct OpSchema {
    /// Such as `arith.addi`.
    pub name: String,
    /// Operands and attributes in their declared order, then results, regions and successors.
    pub fields: Vec<Field>,
    /// Whether `operandSegmentSizes` says how the operands are grouped.
    pub has_operand_segments: bool,
    /// Whether `resultSegmentSizes` says how the results are grouped.
    pub has_result_segments: bool,
}

impl OpSchema {
    /// The fields of one kind of part, with their indices.
    pub fn parts(&self, wanted: Part) -> impl Iterator<Item = (usize, &Arity)> {
        self.fields.iter().enumerate().filter_map(move |(index, field)| match &field.kind {
            FieldKind::Part(part, arity) if *part == wanted => Some((index, arity)),
            _ => None,
        })
    }
}

/// A named part of an op.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Field {
    /// Its name in ODS.
    pub name: String,
    /// What it is.
    pub kind: FieldKind,
    /// The bits of each [`TypeKind`] that its constraint allows, where MLIR's own check would crash on another.
    pub kinds: Option<u8>,
}

/// A kind of type.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum TypeKind {
    Integer = 1,
    Float = 2,
    Vector = 4,
    Pointer = 8,
}

/// What a field holds.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum FieldKind {
    /// Some of the op's operands, results, regions or successors.
    Part(Part, Arity),
    /// An attribute or a property.
    Attribute(Attribute),
}

/// The lists that every op has.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[allow(missing_docs)]
pub enum Part {
    Operand,
    Result,
    Region,
    Successor,
}

/// How many items of a list one field takes.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Arity {
    /// Exactly one.
    One,
    /// At most one.
    Optional,
    /// Any number.
    Variadic,
    /// Any number of groups, whose sizes are in the attribute of this name.
    Groups(String),
}

/// An attribute or a property of an op.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Attribute {
    /// How it is stored.
    pub codec: Codec,
    /// What it means when it is absent.
    pub absence: Absence,
    /// Whether it is a native property, which is not stored as an attribute.
    pub is_native: bool,
}

/// What an absent attribute means.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Absence {
    /// The op is malformed.
    Required,
    /// It reads as `none`.
    Optional,
    /// It reads as this integer, truth value or enum case.
    Default(i64),
    /// MLIR fills it in when the op is made.
    Filled,
}

/// How a value of the language is stored in an attribute.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Codec {
    /// Any attribute, as it is.
    Any,
    /// True is a unit attribute, and false is none.
    Unit,
    /// A boolean attribute.
    Bool,
    /// An integer attribute of this type.
    Int(String),
    /// A float attribute of this type.
    Float(String),
    /// A string attribute.
    Str,
    /// A flat symbol reference.
    Symbol,
    /// A type attribute.
    Type,
    /// An affine map attribute.
    Map,
    /// A dense array of `i32`.
    I32Array,
    /// A dense array of `i64`.
    I64Array,
    /// An array attribute.
    Array(Box<Codec>),
    /// A case of this enum, as an integer attribute of this type.
    IntEnum(usize, String),
    /// A case of this enum, as a dialect attribute: its text before and after the case.
    TextEnum(usize, String, String),
}

/// An enum, or a set of flags.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Enum {
    /// Its name in the language.
    pub name: String,
    /// Its cases.
    pub cases: Vec<Case>,
    /// What MLIR prints between two flags. It is absent for an enum whose cases do not combine.
    pub separator: Option<String>,
}

/// A case of an enum.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Case {
    /// Its name in the language.
    pub name: String,
    /// How MLIR, or a pass option, spells it.
    pub text: String,
    /// Its number.
    pub value: i64,
}

/// A place that builds an op.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Builder {
    /// The op.
    pub op: OpId,
    /// What each argument is. Operands and successors come in the op's order.
    pub slots: Vec<Slot>,
    /// Where the result types come from when no slot gives them.
    pub results: Results,
    /// How many regions the op gets.
    pub regions: usize,
    /// What the expression evaluates to.
    pub gives: Gives,
}

/// What one argument of a [`Builder`] is.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Slot {
    /// The operands of the field with this index.
    Operands(usize),
    /// The attribute of the field with this index.
    Attribute(usize),
    /// An attribute of this name that the op's definition does not have.
    Discardable(String),
    /// One or more successors.
    Successors,
    /// One or more result types.
    Results,
    /// The op whose other attributes, and whose regions, are copied.
    Original,
}

/// Where result types come from.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Results {
    /// From [`Slot::Results`]; without one, there are none.
    Given,
    /// The one result has the type of the operand at this position.
    LikeOperand(usize),
    /// They are always these.
    Fixed(Vec<String>),
    /// MLIR infers them from the attributes and the types of the operands.
    Derived,
    /// MLIR infers them by code of the op's own, which may read the operands themselves.
    Computed,
}

/// The value of an expression that builds an op.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[allow(missing_docs)]
pub enum Gives {
    Nothing,
    Value,
    Values,
    Op,
}

/// A part of a pattern, or a guard.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Check {
    /// `file:line:column`.
    pub place: String,
    /// Its source text.
    pub text: String,
    /// For a guard, the names in it, whose values an explanation shows.
    pub names: Vec<String>,
}

/// A rewrite, verify or type rule.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rule {
    /// Its name.
    pub name: String,
    /// `file:line:column`.
    pub place: String,
    /// Its code, which takes the op or the type.
    pub function: FunctionId,
    /// Higher goes first.
    pub benefit: u16,
    /// The ops that it can match. It is absent for a rule that can match any.
    pub roots: Option<Vec<OpId>>,
    /// Whether it is a rewrite rule that needs no type rules, and so can be a melior pattern.
    pub is_pattern: bool,
    /// Whether its whole body is `keep`.
    pub keeps: bool,
}

/// How a pass applies its rules.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[allow(missing_docs)]
pub enum Driver {
    Walk,
    Fixpoint,
    Conversion,
    Retype,
    Verify,
}

/// A pass.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Pass {
    /// Its flag, without the dashes.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// Its driver.
    pub driver: Driver,
    /// The rules on ops, in the order in which they are tried.
    pub rules: Vec<RuleId>,
    /// The type rules, in the order in which they are tried.
    pub type_rules: Vec<RuleId>,
    /// For each root op, the rules that can match it.
    pub plans: Vec<(OpId, Plan)>,
    /// The rules that can match any op.
    pub any_op: Plan,
    /// Dialects and ops that must not be left.
    pub illegal: Vec<String>,
    /// Dialects and ops within which those may be left all the same.
    pub legal_within: Vec<String>,
    /// Whether the types of functions, calls, branches and regions are converted too.
    pub signatures: bool,
    /// Whether it runs on one thread, and so may look into other functions.
    pub sequential: bool,
    /// Its options, as indices into [`Tables::options`].
    pub options: Vec<usize>,
}

/// The rules of one root op, and a decision tree that picks those worth trying.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Plan {
    /// In the order in which they are tried.
    pub rules: Vec<RuleId>,
    /// The tree, root first. It is empty when every rule is worth trying.
    pub nodes: Vec<Node>,
}

/// A node of a decision tree. A walk follows every probe that has an answer.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Node {
    /// Positions in [`Plan::rules`] of the rules whose tests all hold here.
    pub accepts: Vec<u32>,
    /// Questions, each with its sorted answers and the nodes that they lead to.
    pub probes: Vec<(Probe, Vec<(i64, usize)>)>,
}

/// A question about the value that a path of operand positions reaches from the root.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Probe {
    /// Operand positions.
    pub path: Vec<usize>,
    /// Whether it asks for the value's constant integer, rather than for the [`OpId`] that defines it.
    pub asks_constant: bool,
}

/// An option of a pass.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct PassOption {
    /// Its name on a command line, with dashes.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// Its type.
    pub kind: OptionKind,
    /// Whether it is a list of that type, separated by commas.
    pub is_list: bool,
    /// Its default, as a command line would give it.
    pub default: String,
}

/// The type of an option.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[allow(missing_docs)]
pub enum OptionKind {
    Bool,
    Int,
    Str,
    Enum(usize),
}
