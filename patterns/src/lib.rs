//! Lowerings for MLIR, written in Meliorate.
//!
//! Each pass is a function, such as [`memref_to_llvm()`], and a module of the same name, whose `rules()`
//! makes the pass with options.

#![forbid(unsafe_code)]

macro_rules! passes {
    ($($name:ident: $file:tt,)*) => {
        $(
            #[doc = concat!("The rules of `", $file, "`.")]
            pub mod $name {
                meliorate::include_rules!($file);
            }
            pub use $name::$name;
        )*

        /// The rules of every pass.
        pub fn all() -> Vec<meliorate::Rules> {
            vec![$($name::rules()),*]
        }
    };
}

passes! {
    linalg_to_loops: "../rules/linalg_to_loops.rules",
    memref_to_llvm: "../rules/memref_to_llvm.rules",
    normalize_layouts: "../rules/normalize_layouts.rules",
    simplify_arith: "../rules/simplify_arith.rules",
    sparse_to_runtime: "../rules/sparse_to_runtime.rules",
    sparsify: "../rules/sparsify.rules",
    split_transfers: "../rules/split_transfers.rules",
    verify_linalg: "../rules/verify_linalg.rules",
}
