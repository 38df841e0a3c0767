//! The syntax tree of a rule file.

use crate::source::Span;

/// A name, a dotted path or a string, with its place.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    UseDialect { name: Text, file: Option<Text>, includes: Vec<Text> },
    Import(Text),
    Option(Constant),
    Constant(Constant),
    Record { name: Text, fields: Vec<Parameter> },
    Enum { name: Text, cases: Vec<Text> },
    Family { name: Text, members: Vec<Member> },
    Op(OpDeclaration),
    Function(Function),
    Rule(Box<Rule>),
    Group { name: Text, rules: Vec<Text> },
    Pass(Pass),
}

#[derive(Debug)]
pub struct Constant {
    pub doc: String,
    pub name: Text,
    pub ty: TypeName,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Member {
    Op(Text),
    Trait(Text),
}

#[derive(Debug)]
pub struct OpDeclaration {
    pub name: Text,
    pub fields: Vec<Parameter>,
    pub results: Option<TypeName>,
    pub property: Option<Text>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Text,
    pub ty: TypeName,
}

/// A function, a named pattern or a field of a built-in type.
#[derive(Debug)]
pub struct Function {
    pub is_shared: bool,
    pub role: Role,
    pub name: Text,
    pub generics: Vec<Text>,
    /// For a pattern, the parts that it gives.
    pub parameters: Vec<Parameter>,
    /// For a pattern, the type that it takes apart.
    pub result: Option<TypeName>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    Function,
    Pattern,
    Field,
}

#[derive(Debug)]
pub enum Body {
    Block(Expr),
    Match(Pattern, Vec<Clause>),
    Builtin(Vec<Text>),
    Extern,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum RuleKind {
    Rewrite,
    Verify,
    Type,
}

#[derive(Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub name: Text,
    pub benefit: u16,
    pub pattern: Pattern,
    pub parent: Option<Pattern>,
    pub clauses: Vec<Clause>,
    pub body: Expr,
}

/// A guard (`if`, with no pattern) or a binding (`let`).
#[derive(Debug)]
pub struct Clause {
    pub pattern: Option<Pattern>,
    pub value: Expr,
    pub reason: Option<Expr>,
}

#[derive(Debug)]
pub struct Pass {
    pub doc: String,
    pub name: Text,
    pub driver: Text,
    pub rules: Vec<Text>,
    pub illegal: Vec<Text>,
    pub legal_within: Vec<Text>,
    pub settings: Vec<Text>,
}

#[derive(Debug)]
pub struct TypeName {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Named(String),
    List(Box<TypeName>),
    Optional(Box<TypeName>),
    Tuple(Vec<TypeName>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Case(String),
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternKind {
    Wildcard,
    Name(String),
    Literal(Literal),
    /// The text around the holes (one more than there are holes), and the holes.
    Template(Vec<String>, Vec<(Text, Option<TypeName>)>),
    Alias(Text, Box<Pattern>),
    Typed(Box<Pattern>, Box<Pattern>),
    Or(Vec<Pattern>),
    Tuple(Vec<Pattern>),
    List {
        before: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
        after: Vec<Pattern>,
    },
    Call(CallPattern),
}

#[derive(Debug)]
pub struct CallPattern {
    pub name: Text,
    pub arguments: Vec<Argument<Pattern>>,
    /// Whether it ends in `..`.
    pub is_open: bool,
    pub results: Option<Box<Pattern>>,
}

#[derive(Debug)]
pub struct Argument<T> {
    pub label: Option<Label>,
    pub value: T,
}

#[derive(Debug)]
pub enum Label {
    Field(Text),
    /// A name in quotes: an attribute that the op's definition does not have.
    Discardable(Text),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Keep,
    Name(String),
    Template(Vec<Expr>),
    Decline(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Spread(Box<Expr>),
    Prefix(char, Box<Expr>),
    Infix(Text, Box<Expr>, Box<Expr>),
    Is(Box<Expr>, Box<Pattern>),
    Field(Box<Expr>, Text),
    Index(Box<Expr>, Box<Expr>),
    Call(Text, Box<Call>),
    With(Box<Expr>, Box<Call>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Match(Box<Expr>, Vec<Arm>),
    For(Box<Loop>),
    Fold(Box<Pattern>, Box<Expr>, Box<Loop>),
    At(Box<Expr>, Box<Expr>),
    Declare(Box<Expr>, Box<Expr>),
}

#[derive(Debug, Default)]
pub struct Call {
    pub arguments: Vec<Argument<Expr>>,
    pub results: Option<Expr>,
    pub regions: Vec<Region>,
}

#[derive(Debug)]
pub struct Region {
    pub parameters: Vec<(Pattern, Expr)>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Statement {
    Let(Clause),
    Expr(Expr),
}

#[derive(Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Loop {
    pub pattern: Pattern,
    pub list: Expr,
    pub filter: Option<Expr>,
    pub body: Expr,
}
