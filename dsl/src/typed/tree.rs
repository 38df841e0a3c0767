//! Expressions and patterns. Each has its place in the source.

use super::{LocalId, OpId, OpSet, Ty};
use crate::base::Span;
use crate::resolve::{FunctionId, OptionId, RecordId};
use crate::syntax::ast::{Caveat, Literal};

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

/// Parts are evaluated in the order in which they stand here.
#[derive(Debug)]
pub enum ExprKind {
    Error,
    Literal(Literal),
    Keep,
    Local(LocalId),
    Option(OptionId),
    /// The same value under this expression's type.
    Coerce(Box<Expr>),
    Template(Vec<Expr>),
    /// `type("…")` or `attr("…")` with holes, by this expression's type.
    Parse(Vec<Expr>),
    Decline(Box<Expr>),
    Fault(Box<Expr>),
    Caveat(Caveat, Box<Expr>),
    Tuple(Vec<Expr>),
    /// Each item, and whether it is a list to spread.
    List(Vec<(bool, Expr)>),
    /// A record's fields by position. The others are those of the original, or `none`.
    Record(RecordId, Option<Box<Expr>>, Vec<(usize, Expr)>),
    RecordField(Box<Expr>, usize),
    OpField(Box<Expr>, String),
    /// A function, its type arguments, and its arguments by position. The others are `none`.
    Call(FunctionId, Vec<Ty>, Vec<(usize, Expr)>),
    /// The parameters and the code of a body that is given to a function.
    Body(Vec<Pattern>, Box<Expr>),
    /// Runs the body in a parameter.
    Apply(LocalId, Vec<Expr>),
    /// The intrinsic of this name, on operands of one type.
    Operator(&'static str, Vec<Expr>),
    Index(Box<[Expr; 2]>),
    /// The case of another enum with the same name, by pairs of numbers.
    Recast(Box<Expr>, Vec<(i64, i64)>),
    Not(Box<Expr>),
    Or(Box<[Expr; 2]>),
    OrElse(Box<[Expr; 2]>),
    Holds(Vec<Condition>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    If(Vec<Arm>, Option<Box<Expr>>),
    Match(Box<Expr>, Vec<Arm>),
    For(Box<Loop>),
    /// The state, its first value, and the loop.
    Fold(Box<(Pattern, Expr, Loop)>),
    /// A place or a location, and what is built there.
    At(Box<[Expr; 2]>),
    Declare(Box<[Expr; 2]>),
    Build(Box<Build>),
    Branches(Vec<Statement>, Vec<(LocalId, Region)>),
}

#[derive(Debug)]
pub enum Condition {
    Test(Expr),
    Is(Expr, Pattern),
}

/// A guard or a binding.
#[derive(Debug)]
pub struct Clause {
    pub conditions: Vec<Condition>,
    pub reason: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Statement {
    Let(Clause),
    Expr(Expr),
}

/// A branch of an `if`, or with a pattern one of a `match`.
#[derive(Debug)]
pub struct Arm {
    pub head: Span,
    pub pattern: Option<Pattern>,
    pub conditions: Vec<Condition>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Loop {
    pub list: Expr,
    pub pattern: Pattern,
    pub filter: Vec<Condition>,
    pub body: Expr,
}

/// What an argument of an op is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    Field(String),
    /// An attribute that the op's definition does not have.
    Discardable(String),
    /// A list of names and attributes.
    Attributes,
}

/// A new op, or a copy made by `with`.
#[derive(Debug)]
pub struct Build {
    /// One op, unless it is a copy.
    pub ops: OpSet,
    pub original: Option<Expr>,
    pub arguments: Vec<(Label, Expr)>,
    pub results: Option<Expr>,
    pub regions: Vec<Region>,
    /// The op that ends a region whose body does not.
    pub terminator: Option<OpId>,
}

/// A new block: each parameter with its type or types, and the code that fills it.
#[derive(Debug)]
pub struct Region {
    /// A pattern and a list, if there is a region for each item.
    pub each: Option<(Pattern, Expr)>,
    pub parameters: Vec<(Pattern, Expr)>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    /// The type of what it is matched against.
    pub ty: Ty,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternKind {
    Error,
    Any,
    Bind(LocalId),
    /// A name that stands for the second time, and the type in which the two are compared.
    Same(LocalId, Ty),
    /// A literal or a constant.
    Equal(Box<Expr>),
    None,
    Some(Box<Pattern>),
    /// A name, which has the type that the pattern after it leaves.
    Alias(Box<[Pattern; 2]>),
    /// A value and its type.
    Typed(Box<[Pattern; 2]>),
    /// Parts of a tuple or a record, by position.
    Parts(Vec<(usize, Pattern)>),
    List(Vec<Pattern>, Option<Box<Pattern>>, Vec<Pattern>),
    /// The names that it binds, and each alternative with its own variables for them.
    Or(Vec<LocalId>, Vec<(Pattern, Vec<LocalId>)>),
    Op(Box<OpPattern>),
    /// A named pattern, and its parts by position.
    View(FunctionId, Vec<(usize, Pattern)>),
    /// The text around the holes, and the holes. The subject is a string, or a type or an attribute to print.
    Template(Vec<String>, Vec<Pattern>),
}

#[derive(Debug)]
pub struct OpPattern {
    pub ops: OpSet,
    pub name: Span,
    /// The optional and variadic operands that must be absent.
    pub absent: Vec<String>,
    /// Whether the two operands are also tried the other way round.
    pub commutes: bool,
    pub fields: Vec<(Label, Pattern)>,
    /// For its one result type, or for the list of them.
    pub results: Option<Pattern>,
}

impl Pattern {
    /// The ops that it can match, unless it can match any.
    pub fn roots(&self) -> Option<OpSet> {
        match &self.kind {
            PatternKind::Op(op) => Some(op.ops.clone()),
            PatternKind::Alias(pair) => pair[1].roots(),
            PatternKind::Or(_, alternatives) => {
                alternatives.iter().try_fold(OpSet::default(), |all, (own, _)| Some(all.union(&own.roots()?)))
            }
            _ => None,
        }
    }
}

impl Expr {
    pub fn error(span: Span) -> Expr {
        Expr { kind: ExprKind::Error, ty: Ty::Error, span }
    }

    /// The expression under its own type.
    pub fn uncoerced(&self) -> &Expr {
        if let ExprKind::Coerce(inner) = &self.kind { inner.uncoerced() } else { self }
    }
}
