// Traits, interfaces, data layout, and what the C API cannot say of attributes.

#include "bridge.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

// In the order of `Trait` in src/raw/op.rs.
enum class Trait : uint32_t {
  AllocationScope, Branch, Call, Function, IsolatedFromAbove, Loop, MemRefsNormalizable, ParallelRegion, NoMemoryEffect,
  SingleBlock, Terminator, Constant, RegionBranch, ReturnLike, Select, SymbolTable, TriviallyDead, MayBeGraph,
  Unregistered,
};

// An operand, and a value that it is passed to.
struct Flow {
  Operation *user;
  size_t operand;
  Value target;
};

struct Layout {
  int64_t bits, bytes, alignment;
};

static void findSymbols(Attribute attribute, function_ref<void(SymbolRefAttr)> found) {
  if (auto reference = dyn_cast<SymbolRefAttr>(attribute))
    found(reference);
  else if (isa<ArrayAttr, DictionaryAttr>(attribute))
    attribute.walkImmediateSubElements([&](Attribute part) { findSymbols(part, found); }, [](Type) {});
}

// The bound on the depth is for structs that hold themselves.
static bool hasLayout(Type type, size_t depth) {
  bool has = depth < 256 && isa<IntegerType, FloatType, IndexType, ComplexType, VectorType, DataLayoutTypeInterface>(type);
  type.walkImmediateSubElements([](Attribute) {}, [&](Type part) { has = has && hasLayout(part, depth + 1); });
  return has;
}

extern "C" {

bool meliorate_has_trait(Operation *op, Trait trait) {
  switch (trait) {
  case Trait::AllocationScope: return op->hasTrait<OpTrait::AutomaticAllocationScope>();
  case Trait::Branch: return isa<BranchOpInterface>(op);
  case Trait::Call: return isa<CallOpInterface>(op);
  case Trait::Function: return isa<FunctionOpInterface>(op);
  case Trait::IsolatedFromAbove: return op->hasTrait<OpTrait::IsIsolatedFromAbove>();
  case Trait::Loop: return isa<LoopLikeOpInterface>(op);
  case Trait::MemRefsNormalizable: return op->hasTrait<OpTrait::MemRefsNormalizable>();
  case Trait::ParallelRegion: return op->hasTrait<OpTrait::HasParallelRegion>();
  case Trait::NoMemoryEffect: return isMemoryEffectFree(op);
  case Trait::SingleBlock: return op->hasTrait<OpTrait::SingleBlock>();
  case Trait::Terminator: return op->hasTrait<OpTrait::IsTerminator>();
  case Trait::Constant: return op->hasTrait<OpTrait::ConstantLike>();
  case Trait::RegionBranch: return isa<RegionBranchOpInterface>(op);
  case Trait::ReturnLike: return op->hasTrait<OpTrait::ReturnLike>() || isa<RegionBranchTerminatorOpInterface>(op);
  case Trait::Select: return isa<SelectLikeOpInterface>(op);
  case Trait::SymbolTable: return op->hasTrait<OpTrait::SymbolTable>();
  case Trait::TriviallyDead: return isOpTriviallyDead(op);
  case Trait::MayBeGraph: return !op->isRegistered() || isa<RegionKindInterface>(op);
  case Trait::Unregistered: return !op->isRegistered();
  }
  return false;
}

// For an op that may be malformed. Its effects are found by code that takes its operands for granted.
bool meliorate_survives_as_pure(Operation *op) {
  return survives(op, [&] { return isMemoryEffectFree(op); });
}

// Only for an op with the trait `Constant`.
Attribute meliorate_constant(Operation *op) {
  SmallVector<OpFoldResult, 1> folded;
  return succeeded(op->fold({}, folded)) && folded.size() == 1 ? dyn_cast<Attribute>(folded[0]) : Attribute();
}

// The operands that a branch or a region branch passes on, its terminators' included.
void meliorate_flows(Operation *op, Sink<Flow> sink) {
  if (auto branch = dyn_cast<BranchOpInterface>(op))
    for (OpOperand &operand : op->getOpOperands())
      if (std::optional<BlockArgument> target = branch.getSuccessorBlockArgument(operand.getOperandNumber()))
        sink({op, operand.getOperandNumber(), *target});
  if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
    RegionBranchSuccessorMapping mapping;
    branch.getSuccessorOperandInputMapping(mapping);
    for (auto &[operand, targets] : mapping)
      for (Value target : targets)
        sink({operand->getOwner(), operand->getOperandNumber(), target});
  }
}

// Only for an op with the trait `Call`. It gives the position of the first argument and their number.
void meliorate_call_arguments(Operation *op, size_t *start, size_t *count) {
  OperandRange arguments = cast<CallOpInterface>(op).getArgOperands();
  *count = arguments.size();
  *start = arguments.empty() ? op->getNumOperands() : arguments.getBeginOperandIndex();
}

// A function's signature as a builtin function type, or null for any other op.
Type meliorate_signature(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function ? FunctionType::get(op->getContext(), function.getArgumentTypes(), function.getResultTypes()) : Type();
}

// Only for a function, and a builtin function type with as many inputs and results as it has.
bool meliorate_set_signature(Operation *op, Type signature) {
  auto function = cast<FunctionOpInterface>(op);
  Type type = function.cloneTypeWith(cast<FunctionType>(signature).getInputs(), cast<FunctionType>(signature).getResults());
  if (type)
    function.setFunctionTypeAttr(TypeAttr::get(type));
  return bool(type);
}

SymbolTableCollection *meliorate_symbols_new() { return new SymbolTableCollection; }

void meliorate_symbols_delete(SymbolTableCollection *symbols) { delete symbols; }

// Every attribute of an op, its properties included.
void meliorate_attributes(Operation *op, Sink<Attribute> sink) {
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize())
    op->getName().populateInherentAttrs(op, attributes);
  for (NamedAttribute attribute : attributes)
    sink(attribute.getValue());
  if (Attribute properties = op->isRegistered() ? Attribute() : op->getPropertiesAsAttribute())
    sink(properties);
}

// The symbols that an attribute of `user` refers to.
void meliorate_symbols_in(SymbolTableCollection *symbols, Operation *user, Attribute attribute, Sink<Operation *> sink) {
  findSymbols(attribute, [&](SymbolRefAttr reference) {
    if (Operation *symbol = symbols->lookupNearestSymbolFrom(user, reference))
      sink(symbol);
  });
}

// Linalg remembers the maps in an attribute of the op, which a rule that only looks must not leave.
Attribute meliorate_indexing_maps(Operation *op, bool isVerified) {
  auto indexed = dyn_cast<IndexingMapOpInterface>(op);
  DictionaryAttr before = op->getRawDictionaryAttrs();
  Attribute maps;
  auto ask = [&] { return bool(maps = indexed.getIndexingMaps()); };
  if (indexed)
    isVerified ? ask() : survives(op, ask);
  op->setDiscardableAttrs(before);
  return maps;
}

// False for a type that MLIR would abort on.
bool meliorate_layout(Operation *anchor, Type type, Layout *out) {
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.getRank() == 0)
    type = vector.getElementType();
  return hasLayout(type, 0) && survives(anchor, [&] {
    DataLayout layout = DataLayout::closest(anchor);
    *out = {int64_t(layout.getTypeSizeInBits(type).getKnownMinValue()), int64_t(layout.getTypeSize(type).getKnownMinValue()),
            int64_t(layout.getTypeABIAlignment(type))};
    return true;
  });
}

// Only for an integer or index type. The C API does not extend a sign past 64 bits.
Attribute meliorate_int_attr(Type type, int64_t value) {
  return IntegerAttr::get(type, APInt(64, value, true).sextOrTrunc(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
}

bool meliorate_int_value(Attribute attribute, int64_t *out) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer)
    return false;
  APInt value = integer.getValue();
  bool isUnsigned = integer.getType().isUnsignedInteger() || value.getBitWidth() == 0;
  if (isUnsigned ? value.getActiveBits() > 63 : value.getSignificantBits() > 64)
    return false;
  *out = isUnsigned ? value.getZExtValue() : value.getSExtValue();
  return true;
}

Attribute meliorate_zero(Type type) { return Builder(type.getContext()).getZeroAttr(type); }

Type meliorate_attribute_type(Attribute attribute) {
  auto typed = dyn_cast<TypedAttr>(attribute);
  return typed ? typed.getType() : Type();
}

bool meliorate_is_layout(Attribute attribute) { return isa<MemRefLayoutAttrInterface>(attribute); }

// The elements of dense elements, or of a resource whose data is loaded.
bool meliorate_elements(Attribute attribute, Sink<Attribute> sink) {
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    ShapedType type = resource.getType();
    Type element = type.getElementType();
    bool isSplat = false;
    if (element.isIntOrIndexOrFloat() && !element.isInteger(1) && DenseElementsAttr::isValidRawBuffer(type, resource.getData(), isSplat))
      dense = DenseElementsAttr::getFromRawBuffer(type, resource.getData());
  }
  if (dense)
    llvm::for_each(dense.getValues<Attribute>(), sink);
  return bool(dense);
}

} // extern "C"
