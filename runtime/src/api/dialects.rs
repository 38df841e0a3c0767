//! The user's own dialects: generated from `.td` files, linked in, or loaded from plugins.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use melior::RewritePattern;
use melior::dialect::DialectRegistry;
use meliorate_tables::OwnDialect;

use super::patterns::Patterns;
use super::{Error, Rules};
use crate::mlir::{Op, dialects};
use crate::report;

impl Rules {
    /// A context with all of MLIR's dialects loaded, and those of the rules' own `.td` files.
    pub fn context(&self) -> Result<melior::Context, Error> {
        let (context, registry) = (melior::Context::new(), crate::registry());
        self.register_dialects(&registry)?;
        context.append_dialect_registry(&registry);
        context.load_all_available_dialects();
        Ok(context)
    }

    /// Adds the dialects of the rules' own `.td` files to a registry, but for those that it has already.
    ///
    /// It fails if the program links MLIR statically.
    pub fn register_dialects(&self, registry: &DialectRegistry) -> Result<(), Error> {
        let Some(first) = self.tables().own_dialects.first() else { return Ok(()) };
        dialects::register_library(self.code.library(), &Hooks::new(self), registry)
            .map_err(|problem| Error(format!("the dialect `{}` cannot be registered: {problem}", first.name)))
    }
}

/// Adds the dialects of a plugin for `mlir-opt` to a registry. Do so before [`Rules::register_dialects`].
pub fn load_dialect_plugin(path: impl AsRef<Path>, registry: &DialectRegistry) -> Result<(), Error> {
    let path = path.as_ref();
    let absolute = std::path::absolute(path).unwrap_or(path.into());
    dialects::load_dialect_plugin(&absolute, registry)
        .map_err(|problem| Error(format!("cannot load the plugin `{}`: {problem}", path.display())))
}

/// Adds a C++ dialect that the crate links to, to a registry. Do so before [`Rules::register_dialects`].
///
/// The C++ has `MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Toy, toy, toy::ToyDialect)`, and the call is
/// `link_dialect!(toy, &registry)`.
#[macro_export]
macro_rules! link_dialect {
    ($name:ident, $registry:expr) => {{
        unsafe extern "C" {
            #[link_name = concat!("mlirGetDialectHandle__", stringify!($name), "__")]
            safe fn handle() -> $crate::__private::MlirDialectHandle;
        }
        let registry: &$crate::melior::dialect::DialectRegistry = $registry;
        // SAFETY: a function of this name is MLIR's way to give a dialect's handle.
        unsafe { $crate::melior::dialect::DialectHandle::from_raw(handle()) }.insert_dialect(registry)
    }};
}

struct Hooks {
    rules: Rules,
    verifiers: Arc<Patterns>,
}

impl Hooks {
    fn new(rules: &Rules) -> Hooks {
        Hooks { rules: rules.clone(), verifiers: Patterns::standing_alone(rules) }
    }

    fn dialect(&self, name: &[u8]) -> Option<&OwnDialect<'_>> {
        self.rules.tables().own_dialects.iter().find(|own| own.name.as_bytes() == name)
    }
}

/// What the rules remember belongs to one context.
impl Clone for Hooks {
    fn clone(&self) -> Hooks {
        Hooks::new(&self.rules)
    }
}

impl dialects::Hooks for Hooks {
    fn verify(&self, op: Op) -> bool {
        // A rule that asks whether its op is `malformed` comes back here.
        thread_local!(static IS_VERIFYING: Cell<bool> = const { Cell::new(false) });
        let name = op.name().to_string();
        let rules =
            self.dialect(name.split('.').next().unwrap_or_default().as_bytes()).map_or(&[][..], |own| own.verifiers);
        if rules.is_empty() || IS_VERIFYING.replace(true) {
            return true;
        }
        let is_sound = self.verifiers.with_session(op, |cx| {
            let (setup, id) = (cx.setup, cx.setup.id(op));
            let is_root =
                |rule: &&usize| setup.tables.rules[**rule].roots.is_some_and(|roots| setup.is_among(op, id, roots));
            rules.iter().filter(is_root).for_each(|&rule| _ = cx.guarded(|cx| cx.first_match(op, &[rule])));
            report::emit(cx.reporter.findings.drain(..))
        });
        IS_VERIFYING.set(false);
        is_sound
    }

    fn patterns(&self, dialect: &[u8], context: &melior::Context) -> Vec<RewritePattern> {
        let rules = self.dialect(dialect).map_or(&[][..], |own| own.canonical);
        Patterns::standing_alone(&self.rules).of(rules, context).unwrap_or_default()
    }
}
