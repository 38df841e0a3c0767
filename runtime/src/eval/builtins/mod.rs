//! The built-ins, which both back ends call.
//!
//! The prelude declares and documents them. `name` is a function, `match_name` a pattern, and
//! `owner_name` a field. A pattern gives its one part, or a tuple of its parts.

#![allow(missing_docs, clippy::type_complexity)]

mod affine;
mod attributes;
mod building;
mod control;
mod conversion;
mod floats;
mod forms;
mod ir;
mod lists;
mod locations;
mod maps;
mod numbers;
mod text;
mod types;

pub use self::{affine::*, attributes::*, building::*, control::*, conversion::*, floats::*, forms::*, ir::*};
pub use self::{lists::*, locations::*, maps::*, numbers::*, text::*, types::*};
use super::Cx;
use crate::mlir::{AffineExpr, AffineMap, Attr, Ieee, Location, Op, Trait, Type, Value};
use crate::value::{Data, Done, Handle, Int, List, Str, Val, describe, fault, or_fault};
