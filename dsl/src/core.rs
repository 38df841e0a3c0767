//! The core form: the checked program that both back ends read.
//!
//! Patterns, rules and sugar are gone. What is left is functions over untyped values, with
//! structured jumps, and calls to the runtime's built-ins.

use crate::tables::{FunctionId, Tables};

/// A checked program.
#[derive(Debug)]
pub struct Program {
    /// What the runtime needs to know besides the code.
    pub tables: Tables,
    /// The functions. One that no rule reaches is absent.
    pub functions: Vec<Option<Function>>,
    /// The branches of `if` and `match` that [`Expr::Reached`] counts: place and text.
    pub branches: Vec<crate::tables::Check>,
}

/// A function, a named pattern, a constant or a rule.
#[derive(Debug)]
pub struct Function {
    /// Its name in the source.
    pub name: String,
    /// `file:line:column`.
    pub place: String,
    /// The first locals are the parameters.
    pub parameters: usize,
    /// The name of each local, or an empty string for a temporary.
    pub locals: Vec<String>,
    /// Its code.
    pub body: Expr,
    /// Whether its results are remembered: it is costly, and depends on its arguments alone.
    pub is_cached: bool,
    /// Whether a value that it built earlier in the block may be used again.
    pub is_shared: bool,
    /// Whether it may call itself, so that its depth must be watched.
    pub is_recursive: bool,
}

/// The index of a local in its function.
pub type Local = usize;
/// The number of an [`Expr::Label`] in its function.
pub type Label = usize;

/// Code. Operands are evaluated from left to right.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// `none`, which is also the value of code that has none.
    None,
    /// `keep`.
    Keep,
    /// A truth value.
    Bool(bool),
    /// An integer, an enum case, or an index into the tables.
    Int(i64),
    /// A float.
    Float(f64),
    /// The string at this index of the tables.
    Str(usize),
    /// A list, a tuple or a record.
    List(Vec<Expr>),
    /// The value of a local.
    Get(Local),
    /// Assigns to a local.
    Set(Local, Box<Expr>),
    /// Each in turn; the value is the last one's.
    Sequence(Vec<Expr>),
    /// A condition, and the code for true and for false.
    If(Box<[Expr; 3]>),
    /// Code that an [`Expr::Exit`] can leave.
    Label(Label, Box<Expr>),
    /// Leaves a label, giving it a value.
    Exit(Label, Box<Expr>),
    /// Runs the second expression with the local set to each item of the first.
    ForEach(Local, Box<[Expr; 2]>),
    /// Runs code with the local set to each integer from 0 up to a count.
    Choose(Local, usize, Box<Expr>),
    /// Calls a function of the program.
    Call(FunctionId, Vec<Expr>),
    /// Calls the built-in of this name.
    Builtin(String, Vec<Expr>),
    /// Builds an op, by the builder at this index of the tables.
    Build(usize, Vec<Expr>),
    /// Calls the user's Rust function.
    Extern(Box<Extern>, Vec<Expr>),
    /// Marks the start of the branch at this index of [`Program::branches`].
    Reached(usize),
}

/// The signature of an `extern fn`.
#[derive(Clone, Debug, PartialEq)]
pub struct Extern {
    /// Its name in Rust.
    pub name: String,
    /// The Rust types of its parameters.
    pub parameters: Vec<String>,
    /// The Rust type of its result.
    pub result: String,
}

impl Expr {
    pub(crate) fn builtin(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        Expr::Builtin(name.into(), arguments.into())
    }

    pub(crate) fn index(index: usize) -> Expr {
        Expr::Int(index as i64)
    }

    pub(crate) fn set(local: Local, value: Expr) -> Expr {
        Expr::Set(local, Box::new(value))
    }

    pub(crate) fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr::If(Box::new([condition, then, otherwise]))
    }

    pub(crate) fn exit(label: Label, value: Expr) -> Expr {
        Expr::Exit(label, Box::new(value))
    }

    /// The item of a list whose length is known to be enough.
    pub(crate) fn part(self, position: usize) -> Expr {
        Expr::builtin("item", [self, Expr::index(position)])
    }

    /// Calls `visit` on this expression and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        let children: &[Expr] = match self {
            Expr::Set(_, inner) | Expr::Label(_, inner) | Expr::Exit(_, inner) | Expr::Choose(_, _, inner) => {
                std::slice::from_ref(inner)
            }
            Expr::If(parts) => &parts[..],
            Expr::ForEach(_, parts) => &parts[..],
            Expr::List(items)
            | Expr::Sequence(items)
            | Expr::Call(_, items)
            | Expr::Builtin(_, items)
            | Expr::Build(_, items)
            | Expr::Extern(_, items) => items,
            _ => &[],
        };
        for child in children {
            child.walk(visit);
        }
    }
}
