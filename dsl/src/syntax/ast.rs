//! The syntax tree of a rule file.

use num_bigint::BigInt;

use crate::base::Span;

/// A name, a dotted path or a string, with its place.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    /// The `///` lines right above it, as one paragraph.
    pub doc: String,
    pub is_private: bool,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    UseDialect(UseDialect),
    /// A crate's name, and the path to a file of its rules.
    UseLibrary(Vec<Text>, Naming),
    Import(Text, Naming),
    Option(PassOption),
    Record(Record),
    Enum(Enum),
    Family(Family),
    Op(OpDeclaration),
    Function(Function),
    Rule(Box<Rule>),
    Meaning(Box<Rule>),
    Group(Text, Vec<Item>),
    Pass(Pass, Vec<Item>),
    /// These three stand only in a pass.
    Illegal(Vec<Text>),
    Legal(Vec<Text>),
    LegalWithin(Vec<Text>),
    Setting(Text),
    /// An item with a syntax error, and the name that it seems to define. Without one, it might define any.
    Broken(Option<Text>),
}

/// How the items of another file are named.
#[derive(Clone, Debug)]
pub enum Naming {
    /// The two files share one namespace.
    Shared,
    Qualified(Text),
    /// By their own names, unless the importer has such a name too.
    Glob,
}

#[derive(Clone, Debug, Default)]
pub struct UseDialect {
    pub names: Vec<Text>,
    pub file: Option<Text>,
    pub includes: Vec<Text>,
    /// Whether a plugin or the program's C++ registers it.
    pub is_extern: bool,
    /// Files of C++.
    pub code: Vec<Text>,
    /// Rules and groups for `--canonicalize`.
    pub canonical: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct PassOption {
    pub name: Text,
    pub ty: TypeName,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Text,
    pub fields: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Text,
    pub cases: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct Family {
    pub name: Text,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub enum Member {
    Op(Text),
    Trait(Text),
}

#[derive(Clone, Debug)]
pub struct OpDeclaration {
    pub name: Text,
    pub fields: Vec<Parameter>,
    pub results: Option<TypeName>,
    pub property: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Text,
    pub ty: TypeName,
}

/// A function, a constant, a named pattern or a field of a built-in type.
#[derive(Clone, Debug)]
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
    Constant,
    Pattern,
    Field,
}

#[derive(Clone, Debug)]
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
    /// What an op computes. Its name is the word `meaning`.
    Meaning,
}

/// How an op can fail to give the value that its meaning computes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Caveat {
    Undefined,
    Poison,
    Unspecified,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub name: Text,
    pub benefit: u16,
    pub table: Option<Table>,
    pub pattern: Pattern,
    pub parent: Option<Pattern>,
    pub clauses: Vec<Clause>,
    pub body: Expr,
}

impl Rule {
    /// From its name to the end of its body.
    pub fn span(&self) -> Span {
        self.name.span.to(self.body.span)
    }
}

/// What one rule is repeated for. A cell is a literal, or the name of an op or a constant.
#[derive(Clone, Debug)]
pub struct Table {
    pub names: Vec<Text>,
    pub rows: Vec<Vec<Expr>>,
}

/// A guard (`if`, with no pattern) or a binding (`let`).
#[derive(Clone, Debug)]
pub struct Clause {
    pub pattern: Option<Pattern>,
    pub annotation: Option<TypeName>,
    pub value: Expr,
    pub reason: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: Text,
    pub driver: Text,
    /// The rules, groups or passes in its parentheses.
    pub listed: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Named(String),
    List(Box<TypeName>),
    Optional(Box<TypeName>),
    Tuple(Vec<TypeName>),
    Map(Box<[TypeName; 2]>),
    /// The parameters and the result of a body.
    Body(Vec<TypeName>, Option<Box<TypeName>>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Str(String),
    Case(String),
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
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

#[derive(Clone, Debug)]
pub struct CallPattern {
    pub name: Text,
    pub arguments: Vec<Argument<Pattern>>,
    /// Whether it ends in `..`.
    pub is_open: bool,
    pub results: Option<Box<Pattern>>,
    /// Whether commutation is turned off.
    pub is_ordered: bool,
}

impl CallPattern {
    pub fn parts(&self) -> impl Iterator<Item = &Pattern> {
        self.arguments.iter().map(|argument| &argument.value).chain(self.results.as_deref())
    }
}

#[derive(Clone, Debug)]
pub struct Argument<T> {
    pub label: Option<Label>,
    pub value: T,
}

#[derive(Clone, Debug)]
pub enum Label {
    Field(Text),
    /// A name in quotes: an attribute that the op's definition does not have.
    Discardable(Text),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Keep,
    Name(String),
    Template(Vec<Expr>),
    Decline(Box<Expr>),
    Fault(Box<Expr>),
    Caveat(Caveat, Box<Expr>),
    Recast(Box<Expr>, Text),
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
    /// The state with its first value, and the loop.
    Fold(Box<Clause>, Box<Loop>),
    Branches(Vec<Statement>, Vec<(Text, Region)>),
    At(Box<Expr>, Box<Expr>),
    Declare(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub arguments: Vec<Argument<Expr>>,
    pub results: Option<Expr>,
    pub regions: Vec<Region>,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// A pattern and a list, if there is a region for each item.
    pub each: Option<(Pattern, Expr)>,
    pub parameters: Vec<(Pattern, Option<Expr>)>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Box<Clause>),
    Expr(Expr),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub pattern: Pattern,
    pub list: Expr,
    pub filter: Option<Expr>,
    pub body: Expr,
}
