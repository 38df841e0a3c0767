//! What the tools `meliorate` and `meliorate-opt` are made of: the interpreter, and the runner of test cases.

#![forbid(unsafe_code)]

pub mod cases;
mod interpreter;

pub use crate::interpreter::Interpreted;
