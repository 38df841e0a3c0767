//! The compiler of Meliorate, a language for MLIR rewrites.
//!
//! Most users need only [`build::compile`], from a build script. This crate never links MLIR: it
//! reads op definitions by running the installed `llvm-tblgen`.

mod analyze;
mod base;
pub mod core;
mod entry;
mod infer;
mod lower;
mod native;
mod ods;
mod resolve;
mod rust;
mod syntax;
mod typed;

pub use crate::base::{Report, limits};
pub use crate::entry::{Compilation, build, compile_file, compile_text, macros};
pub use crate::ods::{installed_ops, mlir_prefix};
pub use crate::resolve::{Files, prelude};
pub use crate::rust::to_rust;
