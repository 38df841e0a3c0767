//! The built-ins, which both back ends call.
//!
//! The prelude declares and documents them. `name` is a function, `match_name` a pattern, and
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
