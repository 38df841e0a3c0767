//! Everything about a program of rules but its code. The compiler writes it, and the runtime reads it.
//!
//! Generated code holds the tables as a `static`, written from their `Debug` form. So all is plain data, and no
//! two enums here share the name of a variant.

mod dialects;
mod ops;
mod passes;
mod traits;

pub use crate::dialects::*;
pub use crate::ops::*;
pub use crate::passes::*;
pub use crate::traits::*;

/// A program's ops, rules and passes. Code refers to these lists by index.
#[derive(Clone, Copy, Debug)]
pub struct Tables<'a> {
    /// The dialects to load before a pass runs.
    pub dialects: &'a [&'a str],
    /// The dialects that the program's library registers.
    pub own_dialects: &'a [OwnDialect<'a>],
    /// The types and attributes that the program names.
    pub forms: &'a [Form<'a>],
    /// The ops that the program names.
    pub ops: &'a [OpSchema<'a>],
    /// The C++ names of the traits and interfaces that patterns test for.
    pub traits: &'a [&'a str],
    /// The ways in which ops are built.
    pub builders: &'a [Builder<'a>],
    /// Enums, from ODS and from the rules.
    pub enums: &'a [Enum<'a>],
    /// The rules, in source order.
    pub rules: &'a [Rule<'a>],
    /// The passes, in source order.
    pub passes: &'a [Pass<'a>],
    /// The options of all passes.
    pub options: &'a [PassOption<'a>],
}

/// What stands around the body of a function. Both back ends hand it to the runtime's `call`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Protocol {
    /// It takes nothing, so it is computed once, for the slot of this number.
    Once(usize),
    /// It depends on its arguments alone, and is remembered under this number.
    Remembered(usize),
    /// A value that it built earlier in the block, under this number, is used again.
    Shared(usize),
    /// It builds the same for all values of one type, so a conversion replays it under this number. It gives a list of
    /// values if this is true, and else one.
    Replayed(usize, bool),
    /// It may call itself, so its depth is watched.
    Recursive,
}

/// All names of the tables, with the variants of their enums.
pub mod names {
    pub use crate::{Absence::*, Arity::*, Codec::*, Driver::*, FieldKind::*, Gives::*, OptionKind::*, Part::*};
    pub use crate::{Results::*, Scalar::*, Slot::*, Sort::*, *};
}
