//! The identities as PDLL, under MLIR's greedy driver. melior has no PDL, so this calls the C API.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::process::Command;

use meliorate::melior::ir::Module;
use mlir_sys as c;

use crate::timing::{Rewrite, timed};

/// Compiling the patterns to PDL's bytecode is not timed.
pub fn greedy() -> Rewrite {
    let prefix = env!("MLIR_SYS_220_PREFIX");
    let mut compiler = Command::new(format!("{prefix}/bin/mlir-pdll"));
    compiler.args(["-x=mlir", "-I", &format!("{prefix}/include"), concat!(env!("OUT_DIR"), "/identities.pdll")]);
    let pdl = String::from_utf8(compiler.output().expect("mlir-pdll runs").stdout).expect("it prints text");
    Box::new(move |context, module| {
        context.get_or_load_dialect("pdl_interp");
        let patterns = ManuallyDrop::new(Module::parse(context, &pdl).expect("the patterns parse"));
        // SAFETY: each object is handed to the call that takes it over, or is freed after its last use.
        unsafe {
            let set =
                c::mlirRewritePatternSetFromPDLPatternModule(c::mlirPDLPatternModuleFromModule(patterns.to_raw()));
            let (frozen, config) = (c::mlirFreezeRewritePattern(set), c::mlirGreedyRewriteDriverConfigCreate());
            let time =
                timed(|| assert_ne!(c::mlirApplyPatternsAndFoldGreedily(module.to_raw(), frozen, config).value, 0));
            c::mlirGreedyRewriteDriverConfigDestroy(config);
            c::mlirFrozenRewritePatternSetDestroy(frozen);
            time
        }
    })
}
