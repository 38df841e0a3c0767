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

mod builtins;
mod codec;
mod convert;
mod cx;
mod drivers;
mod edit;
mod emit;
mod external;
mod fields;
mod findings;
mod keys;
pub mod limits;
mod memo;
mod observe;
pub mod opt;
mod options;
mod patterns;
mod raw;
mod rules;
mod setup;
mod sharing;
mod splitting;
mod symbols;
pub mod testing;
mod val;
mod vetting;
pub mod view;

pub use melior;
pub use meliorate_macros::{include_rules, rules};

pub use crate::observe::{Observer, RuleCount};
pub use crate::rules::{Error, Rules};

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
    pub use crate::builtins::*;
    pub use crate::cx::{Cx, Outcome, Stop};
    pub use crate::emit::build;
    pub use crate::external::{Argument, Call, Returned, external};
    pub use crate::memo::cached;
    pub use crate::rules::{Code, Compiled, default_pass, with_code};
    pub use crate::sharing::shared;
    pub use crate::val::Val;

    /// The name of each op that a context has loaded, and whether MLIR infers its result types.
    pub fn registered_ops(context: &melior::Context) -> Vec<(String, bool)> {
        crate::raw::Context::from(context).registered_ops()
    }
}
