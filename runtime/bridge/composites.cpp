// Types, attributes and locations that are made of others.

#include "bridge.h"
#include "mlir/IR/IntegerSet.h"

// In the order of `Composite` in src/mlir/composites.rs. Each is a list of attributes.
enum class Composite : uint32_t {
  Dictionary,   // names and values in turn
  SymbolPath,   // strings
  IntegerSet,   // a map, and a truth value for each of its results
  FileLocation, // a string, a line and a column
  Fused,        // locations
  CallSite,     // two locations
};

extern "C" {

// False if the attribute is of another kind.
bool meliorate_take_apart(Composite kind, Attribute whole, Sink<Attribute> sink) {
  MLIRContext *context = whole.getContext();
  auto number = [&](int64_t value) { sink(IntegerAttr::get(IndexType::get(context), value)); };
  if (auto dictionary = dyn_cast<DictionaryAttr>(whole); dictionary && kind == Composite::Dictionary)
    llvm::for_each(dictionary, [&](NamedAttribute entry) { sink(entry.getName()), sink(entry.getValue()); });
  else if (auto path = dyn_cast<SymbolRefAttr>(whole); path && kind == Composite::SymbolPath)
    sink(path.getRootReference()), llvm::for_each(path.getNestedReferences(), [&](FlatSymbolRefAttr own) { sink(own.getAttr()); });
  else if (auto held = dyn_cast<IntegerSetAttr>(whole); held && kind == Composite::IntegerSet) {
    IntegerSet set = held.getValue();
    sink(AffineMapAttr::get(AffineMap::get(set.getNumDims(), set.getNumSymbols(), set.getConstraints(), context)));
    llvm::for_each(set.getEqFlags(), number);
  } else if (auto file = dyn_cast<FileLineColRange>(whole); file && kind == Composite::FileLocation)
    sink(file.getFilename()), number(file.getStartLine()), number(file.getStartColumn());
  else if (auto fused = dyn_cast<FusedLoc>(whole); fused && kind == Composite::Fused)
    llvm::for_each(fused.getLocations(), [&](LocationAttr own) { sink(own); });
  else if (auto site = dyn_cast<CallSiteLoc>(whole); site && kind == Composite::CallSite)
    sink(LocationAttr(site.getCallee())), sink(LocationAttr(site.getCaller()));
  else
    return false;
  return true;
}

// Only for parts of the right kinds. It is null if their number is wrong, or a name is empty.
Attribute meliorate_put_together(Composite kind, MLIRContext *context, ArrayRef<Attribute> parts) {
  auto number = [](Attribute own) { return cast<IntegerAttr>(own).getValue().getZExtValue(); };
  auto location = [](Attribute own) { return Location(cast<LocationAttr>(own)); };
  switch (kind) {
  case Composite::Dictionary: {
    NamedAttrList entries;
    for (; parts.size() > 1 && !cast<StringAttr>(parts[0]).empty(); parts = parts.drop_front(2))
      entries.set(cast<StringAttr>(parts[0]), parts[1]);
    return parts.empty() ? entries.getDictionary(context) : nullptr;
  }
  case Composite::SymbolPath: {
    auto flat = llvm::map_to_vector(parts, [](Attribute own) { return FlatSymbolRefAttr::get(cast<StringAttr>(own)); });
    return flat.empty() ? nullptr : SymbolRefAttr::get(flat[0].getAttr(), ArrayRef(flat).drop_front());
  }
  case Composite::IntegerSet: {
    AffineMap map = cast<AffineMapAttr>(parts[0]).getValue();
    auto flags = llvm::map_to_vector(parts.drop_front(), [&](Attribute own) { return number(own) != 0; });
    if (flags.empty() || flags.size() != map.getNumResults())
      return {};
    return IntegerSetAttr::get(IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(), flags));
  }
  case Composite::FileLocation: break; // The C API makes it.
  case Composite::Fused: return LocationAttr(FusedLoc::get(context, llvm::map_to_vector(parts, location)));
  case Composite::CallSite: return CallSiteLoc::get(location(parts[0]), location(parts[1]));
  }
  return {};
}

void meliorate_inner_types(Type type, Sink<Type> sink) { type.walkImmediateSubElements([](Attribute) {}, sink); }

// Only for as many types as the type has right within it. It is null if a builtin type cannot hold one.
Type meliorate_with_inner_types(Type type, ArrayRef<Type> inner) {
  bool fits = isa<TensorType>(type)       ? TensorType::isValidElementType(inner[0])
              : isa<VectorType>(type)     ? VectorType::isValidElementType(inner[0])
              : isa<BaseMemRefType>(type) ? BaseMemRefType::isValidElementType(inner[0])
                                          : !isa<ComplexType>(type) || inner[0].isIntOrFloat();
  SmallVector<Attribute> attributes;
  type.walkImmediateSubElements([&](Attribute own) { attributes.push_back(own); }, [](Type) {});
  return fits ? type.replaceImmediateSubElements(attributes, inner) : Type();
}

} // extern "C"
