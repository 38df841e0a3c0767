// What the generated C++ of a dialect stands on.

#include "llvm/ADT/bit.h"

// LLVM cannot hash a parameter that is a float. These must stand before its other hash functions.
namespace llvm {
class hash_code;
inline hash_code hash_value(double value);
inline hash_code hash_value(float value);
} // namespace llvm

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

llvm::hash_code llvm::hash_value(double value) { return hash_value(bit_cast<uint64_t>(value)); }
llvm::hash_code llvm::hash_value(float value) { return hash_value(double(value)); }

// Nor can MLIR parse one.
template <typename T> struct mlir::FieldParser<T, std::enable_if_t<std::is_floating_point_v<T>, T>> {
  static FailureOr<T> parse(AsmParser &parser) {
    double value;
    return parser.parseFloat(value) ? FailureOr<T>() : T(value);
  }
};

namespace meliorate {

using namespace mlir;

// The rules that stand in for C++. The runtime's `mlir/dialects.rs` has the same layout.
struct Callbacks {
  void *state;
  void *(*clone)(void *);
  void (*drop)(void *);
  bool (*verify)(void *, Operation *);
  void (*patterns)(void *, MLIRContext *, RewritePatternSet *, StringRef dialect);
};

// Each has a state of its own.
struct Hooks : Callbacks {
  Hooks(const Callbacks &other) : Callbacks(other) { state = clone(state); }
  Hooks(const Hooks &other) : Hooks(static_cast<const Callbacks &>(other)) {}
  ~Hooks() { drop(state); }

  void addPatterns(RewritePatternSet &set, StringRef dialect) const { patterns(state, set.getContext(), &set, dialect); }
};

// Adds a dialect to a registry that has none of its name. `others` are loaded with it.
template <typename D> void offer(DialectRegistry *registry, Hooks hooks, std::vector<StringRef> others) {
  if (registry->getDialectAllocator(D::getDialectNamespace()))
    return;
  registry->insert(TypeID::get<D>(), D::getDialectNamespace(), [hooks, others](MLIRContext *context) {
    D *dialect = context->getOrLoadDialect<D>();
    if (!dialect->meliorateHooks)
      dialect->meliorateHooks = std::make_unique<Hooks>(hooks);
    for (StringRef other : others)
      context->getOrLoadDialect(other);
    return dialect;
  });
}

template <typename D> LogicalResult verify(Operation *op) {
  const auto &hooks = static_cast<D *>(op->getDialect())->meliorateHooks;
  return success(!hooks || hooks->verify(hooks->state, op));
}

// MLIR merges constants that fold alike, so one without a single attribute folds to all that tells it apart.
inline Attribute constant(Operation *op) {
  ArrayRef<StringAttr> names = op->getName().getAttributeNames();
  if (Attribute value = names.size() == 1 ? op->getAttr(names[0]) : Attribute())
    return value;
  Attribute properties = op->getPropertiesAsAttribute();
  return ArrayAttr::get(op->getContext(),
                        {op->getName().getIdentifier(), properties ? properties : op->getAttrDictionary()});
}

inline void anyEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
  effects.emplace_back(MemoryEffects::Free::get());
}

} // namespace meliorate
