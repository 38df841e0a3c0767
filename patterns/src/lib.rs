//! Lowerings for MLIR, written in Meliorate. Each module holds one pass.

#![forbid(unsafe_code)]

macro_rules! passes {
    () => {};
}

/// The rules of every pass.
pub fn all() -> Vec<meliorate::Rules> {
    vec![]
}
