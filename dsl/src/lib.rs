//! The compiler of Meliorate, a language for MLIR rewrites.
//!
//! Most users need only [`build::compile`], from a build script. This crate never links MLIR: it
//! reads op definitions by running the installed `llvm-tblgen`.

// The hidden modules are for the prover and the language server. They change in any release.

mod analyze;
#[doc(hidden)]
pub mod base;
pub mod core;
mod entry;
mod format;
mod infer;
mod lower;
mod native;
#[doc(hidden)]
pub mod ods;
#[doc(hidden)]
pub mod resolve;
mod rust;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod typed;

pub use crate::base::{Report, limits};
pub use crate::entry::{Checked, Compilation, build, compile_file, compile_text, macros};
pub use crate::format::format;
pub use crate::ods::{installed_ops, mlir_prefix};
pub use crate::resolve::{Files, prelude};
pub use crate::rust::to_rust;
