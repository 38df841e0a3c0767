//! The code of a function.

use meliorate_tables::OpId;

use super::Repr;

/// The index of a local in its function.
pub type Local = usize;
/// The number of a [`Code::Label`] in its function.
pub type Label = usize;

/// Code. Operands are evaluated from left to right.
#[derive(Clone, Debug)]
pub enum Code {
    /// No value.
    Unit,
    /// `keep`.
    Keep,
    /// `none`, for an optional of this form.
    None(Repr),
    /// A truth value.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// The number of an enum case, and its name.
    Case(i64, String),
    /// A float.
    Float(f64),
    /// A string.
    Str(String),
    /// The value of the option at this index of the tables.
    Option(usize, Repr),
    /// A list of items of this form.
    List(Repr, Vec<Code>),
    /// A tuple, or the record at this index.
    Tuple(Option<usize>, Vec<Code>),
    /// The part at a position of a tuple, or of the record at this index.
    Part(Box<Code>, Option<usize>, usize),
    /// A value as an optional one.
    Some(Box<Code>),
    /// Whether an optional value is there.
    IsSome(Box<Code>),
    /// The same value, from one form in another.
    Cast(Box<Code>, Repr, Repr),
    /// The opposite of a truth value.
    Not(Box<Code>),
    /// The value of a local.
    Get(Local),
    /// Starts a local, which lasts to the end of the sequence. Without a value, a [`Code::Set`] gives it one.
    Let(Local, Option<Box<Code>>),
    /// Assigns to a local.
    Set(Local, Box<Code>),
    /// Starts a local with an optional value. Without one, the second code runs, which jumps away.
    Unwrap(Local, Box<[Code; 2]>),
    /// Each in turn; the value is the last one's.
    Sequence(Vec<Code>),
    /// A condition, and the code for true and for false.
    If(Box<[Code; 3]>),
    /// Code that a [`Code::Exit`] can leave.
    Label(Label, Box<Code>),
    /// Leaves a label, giving it a value.
    Exit(Label, Box<Code>),
    /// Leaves the function, giving it a value.
    Return(Box<Code>),
    /// Goes on with the next trip of the innermost loop.
    Next,
    /// The rule does not match.
    Decline,
    /// Runs the second code with the local set to each item of the first.
    ForEach(Local, Box<[Code; 2]>),
    /// Runs code with the local set to each way to match, below a count.
    Choose(Local, usize, Box<Code>),
    /// Whether the chosen way is below a number.
    IsBelow(Local, usize),
    /// Calls a function of the program, with these forms for its type parameters.
    Call(usize, Vec<Repr>, Vec<Code>),
    /// Calls the built-in at this position of the prelude.
    Builtin(usize, Vec<Repr>, Vec<Code>),
    /// Builds an op, by the site at this index of the program.
    Build(usize, Vec<Code>),
    /// A body with these parameters.
    Lambda(Vec<Local>, Box<Code>),
    /// Runs the body in a local.
    Apply(Local, Vec<Code>),
    /// Whether an op is one of these, or has one of the traits at these indices of the tables.
    IsOp(Box<Code>, Vec<OpId>, Vec<usize>),
    /// The operand at a position. With a local, the chosen way may take the other of the two.
    Operand(Box<Code>, usize, Option<Local>),
    /// A field of an op: each op that it may be, with the field's index there.
    Field(Box<Code>, Vec<(OpId, usize)>, Repr),
    /// Records a failed test, if someone will read it.
    Miss(Box<Miss>),
    /// Marks the start of the branch at this index of the program.
    Reached(usize),
    /// Calls the user's Rust function with the parameters. It has its name, and the Rust types of those and of its result.
    Extern(String, Vec<String>, String),
}

/// A test that failed.
#[derive(Clone, Debug)]
pub struct Miss {
    /// A test that is further on in its rule has a higher number.
    pub order: usize,
    /// Its text and its place.
    pub check: String,
    /// For a guard, the names in it.
    pub names: Option<Vec<String>>,
    /// What was matched, or the values of those names.
    pub found: Code,
}

impl Code {
    pub(crate) fn choice(condition: Code, then: Code, otherwise: Code) -> Code {
        Code::If(Box::new([condition, then, otherwise]))
    }

    pub(crate) fn bind(local: Local, value: Code) -> Code {
        Code::Let(local, Some(Box::new(value)))
    }

    /// Statements, and then a value.
    pub(crate) fn after(mut statements: Vec<Code>, last: Code) -> Code {
        match last {
            _ if statements.is_empty() => return last,
            Code::Sequence(rest) => statements.extend(rest),
            _ => statements.push(last),
        }
        Code::Sequence(statements)
    }

    pub(crate) fn negated(self) -> Code {
        if let Code::Not(inner) = self { *inner } else { Code::Not(Box::new(self)) }
    }
}
