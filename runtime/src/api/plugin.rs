//! Rules as a plugin of `mlir-opt`.

use super::Rules;
use crate::mlir::dialects::{self, LentRegistry};

/// Makes a crate of the type `cdylib` a plugin for `--load-pass-plugin` and `--load-dialect-plugin`.
///
/// It takes a list of [`Rules`], such as `[rules()]`.
#[macro_export]
macro_rules! plugin {
    ($rules:expr) => {
        const _: () = {
            use $crate::__private::{LentRegistry, PluginInfo};

            fn info<F>(function: F) -> PluginInfo<F> {
                let (name, version) = (concat!(env!("CARGO_PKG_NAME"), "\0"), concat!(env!("CARGO_PKG_VERSION"), "\0"));
                PluginInfo(1, name.as_ptr(), version.as_ptr(), function)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetPassPluginInfo() -> PluginInfo<extern "C" fn()> {
                extern "C" fn register() {
                    $crate::__private::offer_passes($rules)
                }
                info(register)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetDialectPluginInfo() -> PluginInfo<extern "C" fn(LentRegistry)> {
                extern "C" fn register(registry: LentRegistry) {
                    $crate::__private::offer_dialects($rules, registry)
                }
                info(register)
            }
        };
    };
}

/// A plugin cannot fail, so it prints what goes wrong.
pub fn offer_passes(all: impl IntoIterator<Item = Rules>) {
    if let Err(problem) = dialects::require_shared_mlir() {
        return eprintln!("error: the plugin has no passes: {problem}");
    }
    for rules in all {
        rules
            .passes()
            .filter_map(|name| rules.register_pass(name).err())
            .for_each(|error| eprintln!("warning: {error}"));
    }
}

/// As [`offer_passes`].
pub fn offer_dialects(all: impl IntoIterator<Item = Rules>, registry: LentRegistry) {
    if let Err(problem) = dialects::require_shared_mlir() {
        return eprintln!("error: the plugin has no dialects: {problem}");
    }
    registry.with(|registry| {
        all.into_iter()
            .filter_map(|rules| rules.register_dialects(registry).err())
            .for_each(|error| eprintln!("error: {error}"))
    });
}
