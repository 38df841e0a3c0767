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
    affine_to_scf: "../rules/affine_to_scf.rules",
    linalg_to_loops: "../rules/linalg_to_loops.rules",
    lower_to_llvm: "../rules/lower_to_llvm.rules",
    memref_to_llvm: "../rules/memref_to_llvm.rules",
    normalize_layouts: "../rules/normalize_layouts.rules",
    scf_to_cf: "../rules/scf_to_cf.rules",
    simplify_arith: "../rules/simplify_arith.rules",
    sparse_to_runtime: "../rules/sparse_to_runtime.rules",
    sparsify: "../rules/sparsify.rules",
    split_transfers: "../rules/split_transfers.rules",
    verify_linalg: "../rules/verify_linalg.rules",
}

/// The path and the text of each rule file, for tools that offer `use library meliorate_patterns::…` without Cargo.
pub fn sources() -> Vec<(&'static str, &'static str)> {
    static FOLDER: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");
    let files = FOLDER.find("**/*.rules").into_iter().flatten().filter_map(|entry| entry.as_file());
    files.filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect()
}
