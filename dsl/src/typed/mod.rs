//! The typed tree: a program with its names resolved and its types known, and with patterns still as patterns.

mod program;
mod tree;
mod ty;
mod walk;

pub use self::program::*;
pub use self::tree::*;
pub use self::ty::*;
pub use self::walk::Node;
