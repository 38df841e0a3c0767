//! The built-ins, which both back ends call.
//!
//! The prelude declares and documents them; `build.rs` makes [`BUILTINS`] from it, so a declaration
//! without a function here does not compile. `name` is a function, `match_name` a pattern, and
//! `owner_name` a field. A pattern gives `none`, its one part, or a list of its parts.

#![allow(missing_docs)]

mod affine;
mod attributes;
mod building;
mod control;
mod ir;
mod lists;
mod numbers;
mod text;
mod types;

pub use self::{affine::*, attributes::*, building::*, control::*, ir::*, lists::*, numbers::*, text::*, types::*};
use crate::cx::{Cx, Outcome};
use crate::val::Val;

#[derive(Clone, Copy)]
pub enum Builtin {
    Takes0(fn(&mut Cx) -> Outcome),
    Takes1(fn(Val, &mut Cx) -> Outcome),
    Takes2(fn(Val, Val, &mut Cx) -> Outcome),
    Takes3(fn(Val, Val, Val, &mut Cx) -> Outcome),
    Takes4(fn(Val, Val, Val, Val, &mut Cx) -> Outcome),
}

pub const BUILTINS: &[(&str, Builtin)] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));
