//! Meliorate is a declarative language for MLIR rewrites. Rules expand, at build time, into melior
//! passes and rewrite patterns.
//!
//! ```
//! use meliorate::melior::{ir::Module, pass::PassManager};
//!
//! meliorate::rules! {
//!     use dialect arith;
//!
//!     /// x + 0 = x
//!     rule add_zero: arith.addi(x, constant(0)) => x;
//!
//!     pass "tidy" = fixpoint(add_zero);
//! }
//!
//! let context = meliorate::context();
//! let text = "func.func @f(%x: i32) -> i32 {
//!     %zero = arith.constant 0 : i32
//!     %sum = arith.addi %zero, %x : i32
//!     return %sum : i32
//! }";
//! let mut module = Module::parse(&context, text).unwrap();
//! let manager = PassManager::new(&context);
//! manager.add_pass(tidy());
//! manager.run(&mut module).unwrap();
//! assert!(module.as_operation().to_string().contains("return %arg0"));
//! ```

mod access;
mod api;
mod convert;
mod drivers;
mod eval;
mod mlir;
mod program;
mod report;
mod rewrite;
mod tool;
mod value;

pub use melior;
pub use meliorate_macros::{include_rules, rules};

pub use crate::api::{Error, Rules, load_dialect_plugin};
pub use crate::eval::view;
pub use crate::report::{Observer, RuleCount};
pub use crate::tool::{opt, testing};
pub use crate::value::limits;

/// A context with all of MLIR's dialects loaded.
pub fn context() -> melior::Context {
    let context = melior::Context::new();
    context.append_dialect_registry(&registry());
    context.load_all_available_dialects();
    context
}

/// A registry of all of MLIR's dialects.
pub fn registry() -> melior::dialect::DialectRegistry {
    let registry = melior::dialect::DialectRegistry::new();
    melior::utility::register_all_dialects(&registry);
    registry
}

/// What generated code and the interpreter call. It changes with the generator, and it is sound only
/// for code that the checker has accepted.
#[doc(hidden)]
pub mod __private {
    pub use meliorate_tables::names as tables;
    pub use mlir_sys::MlirDialectHandle;

    pub use crate::__record as record;
    pub use crate::api::{compiled, default_pass, offer_dialects, offer_passes, with_code};
    pub use crate::eval::builtins::*;
    pub use crate::eval::{Argument, Call, Code, Returned, build, external, field, operand, rebuild};
    pub use crate::eval::{call, deeper, once, remembered, replayed, shared};
    pub use crate::mlir::Heap;
    pub use crate::mlir::dialects::{LentRegistry, PluginInfo};

    /// The types of the language.
    pub mod types {
        pub use meliorate_tables::{FieldSite, OpId, OpSet};

        pub use crate::eval::Cx;
        pub use crate::mlir::{AffineExpr, AffineMap, Attr, Ieee, Location, Op, Type, Value};
        pub use crate::value::{Data, Done, Handle as Block, Int, List, Map, Stop, Str, Val};
    }

    /// The name of each op that a context has loaded, and whether MLIR infers its result types.
    pub fn registered_ops(context: &melior::Context) -> Vec<(String, bool)> {
        let context = crate::mlir::Context::from(context);
        let inferring = context.registered_ops(Some(crate::mlir::TraitId::named("mlir::InferTypeOpInterface")));
        context.registered_ops(None).into_iter().map(|name| (name.clone(), inferring.contains(&name))).collect()
    }
}
