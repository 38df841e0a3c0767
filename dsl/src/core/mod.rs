//! The typed form that both back ends run.
//!
//! Patterns, rules and sugar are gone. What is left is functions over typed locals, with structured jumps.

mod code;

use std::sync::Arc;

use bumpalo::Bump;
use meliorate_tables::{Protocol, Tables};
use self_cell::{MutBorrow, self_cell};

pub use self::code::*;

/// A checked program.
pub struct Program {
    /// What the runtime needs to know besides the code.
    pub tables: OwnedTables,
    /// A function for each rule of the tables, and then those that they reach.
    pub functions: Vec<Function>,
    /// The records that those use.
    pub records: Vec<Record>,
    /// The ways in which they build ops.
    pub sites: Vec<BuildSite>,
    /// The branches of `if` and `match` that [`Code::Reached`] counts.
    pub branches: Vec<Branch>,
    /// A shared library that registers the user's own dialects. It is empty if there are none.
    pub library: Vec<u8>,
}

self_cell!(
    /// Tables, with the memory that they are in.
    pub struct OwnedTables {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Tables,
    }
);

/// How a value is held. All with one form in the runtime's `Val` can be cast to each other.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Repr {
    /// The runtime's `Val`.
    Any,
    /// No value.
    Unit,
    /// The runtime's type of this name.
    Plain(&'static str),
    /// A list.
    List(Arc<Repr>),
    /// A value or `none`.
    Optional(Arc<Repr>),
    /// A short tuple.
    Tuple(Arc<[Repr]>),
    /// A map's key and value.
    Map(Arc<[Repr]>),
    /// A body's parameters, and last its result.
    Body(Arc<[Repr]>),
    /// The record at this index of the program.
    Record(usize),
    /// A type parameter of the function.
    Generic(usize),
}

/// A record.
pub struct Record {
    /// Its name in the source.
    pub name: String,
    /// Its fields.
    pub fields: Vec<(String, Repr)>,
}

/// A function, a named pattern, a constant or a rule.
pub struct Function {
    /// Its name in the source.
    pub name: String,
    /// `file:line:column`.
    pub place: String,
    /// The names of its type parameters.
    pub generics: Vec<String>,
    /// The first locals are the parameters.
    pub parameters: usize,
    /// The name and the form of each local.
    pub locals: Vec<(String, Repr)>,
    /// The form of its result.
    pub result: Repr,
    /// What stands around its body, innermost first.
    pub protocols: Vec<Protocol>,
    /// Its code.
    pub body: Code,
}

/// A way to build an op, or to copy one.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct BuildSite {
    /// The op's name.
    pub name: String,
    /// Its arguments, as they are written.
    pub parameters: Vec<(String, Repr)>,
    /// The form of its value.
    pub result: Repr,
    /// How the arguments reach the runtime.
    pub builders: Builders,
}

/// Indices into the builders of the tables.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Builders {
    /// A builder, and the argument for each of its slots.
    New(usize, Vec<usize>),
    /// A builder for each op that the first argument may be.
    Copy(Vec<usize>),
}

/// A branch of an `if` or a `match`.
pub struct Branch {
    /// `file:line:column`.
    pub place: String,
    /// Its head.
    pub text: String,
}
