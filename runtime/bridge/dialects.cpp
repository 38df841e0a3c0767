// Plugins and registries.

#include "bridge.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include <dlfcn.h>

extern "C" {

// Whether MLIR's code is in another file than this function.
bool meliorate_is_shared() {
  Dl_info own, mlir;
  return dladdr(reinterpret_cast<void *>(&meliorate_is_shared), &own) &&
         dladdr(reinterpret_cast<void *>(&registerMLIRContextCLOptions), &mlir) && own.dli_fbase != mlir.dli_fbase;
}

void meliorate_load_dialects(StringRef path, DialectRegistry *registry, Sink<StringRef> complain) {
  llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path.str());
  if (plugin)
    plugin->registerDialectRegistryCallbacks(*registry);
  else
    complain(llvm::toString(plugin.takeError()));
}

void meliorate_append_registry(DialectRegistry *from, DialectRegistry *to) { from->appendTo(*to); }

} // extern "C"
