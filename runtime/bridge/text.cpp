// Types and attributes as text, and the parts of them that text cannot carry.

#include "bridge.h"
#include "mlir/IR/AsmState.h"

extern "C" {

// No flag of the command line changes what it prints.
AsmState *meliorate_printer_new(MLIRContext *context) {
  OpPrintingFlags flags;
  flags.elideLargeElementsAttrs(INT64_MAX).printLargeElementsAttrWithHex(-1).enableDebugInfo(false).useLocalScope();
  return new AsmState(context, flags);
}

void meliorate_printer_free(AsmState *printer) { delete printer; }

// A type, given as a type attribute, or any other attribute.
void meliorate_print(AsmState *printer, Attribute attribute, Sink<StringRef> sink) {
  std::string text;
  llvm::raw_string_ostream out(text);
  attribute.print(out, *printer);
  sink(text);
}

// The attribute and all within it, with each type as a type attribute.
void meliorate_parts(Attribute whole, Sink<Attribute> sink) {
  whole.walk([&](Attribute part) { sink(part); }, [&](Type part) { sink(TypeAttr::get(part)); });
}

// Whether parsing its text would give another attribute, or take long.
bool meliorate_is_unprintable(Attribute attribute) {
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  auto text = dyn_cast<StringAttr>(attribute);
  auto array = dyn_cast<DenseArrayAttr>(attribute);
  return isa<DenseResourceElementsAttr, DistinctAttr>(attribute) || (text && text.size() > 4096) ||
         (dense && !dense.isSplat() && dense.getNumElements() > 256) || (array && array.size() > 256);
}

Attribute meliorate_replace_parts(Attribute whole, ArrayRef<Attribute> from, const ArrayRef<Attribute> *to) {
  return whole.replace([&](Attribute part) -> std::optional<std::pair<Attribute, WalkResult>> {
    const Attribute *found = llvm::find(from, part);
    if (found == from.end())
      return std::nullopt;
    return {{(*to)[found - from.begin()], WalkResult::skip()}};
  });
}

} // extern "C"
