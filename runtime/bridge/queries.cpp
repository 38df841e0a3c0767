// Traits, interfaces, data layout, and what the C API cannot say of attributes.

#include "bridge.h"
#include "mlir/Analysis/FlatLinearValueConstraints.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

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

// The cases are written from the list of traits in the crate of the tables.
bool meliorate_has_trait(Operation *op, uint32_t trait) {
  switch (trait) {
#include "traits.inc"
  }
  return false;
}

// The element type and the sizes of a ranked shaped type, or null.
Type meliorate_shape(Type type, ArrayRef<int64_t> *sizes) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return *sizes = memref.getShape(), memref.getElementType();
  if (auto vector = dyn_cast<VectorType>(type))
    return *sizes = vector.getShape(), vector.getElementType();
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() ? (*sizes = shaped.getShape(), shaped.getElementType()) : Type();
}

// The element type of a shaped type, or null.
Type meliorate_element(Type type) {
  if (isa<IntegerType, IndexType>(type))
    return {};
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getElementType();
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.getElementType() : Type();
}

bool meliorate_holds_symbol(Attribute attribute) {
  bool holds = false;
  findSymbols(attribute, [&](SymbolRefAttr) { holds = true; });
  return holds;
}

// The kind of an expression, with its number or its two sides.
uint32_t meliorate_affine_parts(AffineExpr expression, int64_t *number, AffineExpr *sides) {
  static_assert(int(AffineExprKind::Mod) == 2 && int(AffineExprKind::CeilDiv) == 4 && int(AffineExprKind::DimId) == 6);
  AffineExprKind kind = expression.getKind();
  if (kind == AffineExprKind::Constant)
    *number = cast<AffineConstantExpr>(expression).getValue();
  else if (kind == AffineExprKind::DimId)
    *number = cast<AffineDimExpr>(expression).getPosition();
  else if (kind == AffineExprKind::SymbolId)
    *number = cast<AffineSymbolExpr>(expression).getPosition();
  else
    sides[0] = cast<AffineBinaryOpExpr>(expression).getLHS(), sides[1] = cast<AffineBinaryOpExpr>(expression).getRHS();
  return uint32_t(kind);
}

// A trait or an interface by its name in C++, which is how MLIR tells them apart across libraries.
const void *meliorate_trait_id(StringRef name) {
  struct Resolver : detail::FallbackTypeIDResolver {
    using FallbackTypeIDResolver::registerImplicitTypeID;
  };
  return Resolver::registerImplicitTypeID(name).getAsOpaquePointer();
}

static bool has(OperationName name, const void *trait) {
  return name.hasTrait(TypeID::getFromOpaquePointer(trait)) || name.hasInterface(TypeID::getFromOpaquePointer(trait));
}

bool meliorate_has_trait_id(Operation *op, const void *trait) { return has(op->getName(), trait); }

// The name of each registered op that has a trait or an interface, or of all.
void meliorate_registered_ops(MLIRContext *context, const void *trait, Sink<StringRef> sink) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (!trait || has(name, trait))
      sink(name.getStringRef());
}

bool meliorate_has_layout_spec(Operation *op) {
  if (auto module = dyn_cast<ModuleOp>(op))
    return bool(module.getDataLayoutSpec());
  auto holder = dyn_cast<DataLayoutOpInterface>(op);
  return holder && holder.getDataLayoutSpec();
}

// Only for an op with the trait `Constant`.
Attribute meliorate_constant(Operation *op) {
  if (auto usual = dyn_cast<arith::ConstantOp>(op))
    return usual.getProperties().value;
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
  // A loop of zero trips or one leaves out the edges that are never taken. Their types must agree all the same.
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op); loop && isa<RegionBranchOpInterface>(op) && op->getNumRegions() == 1)
    for (MutableArrayRef<OpOperand> sources : {loop.getInitsMutable(), loop.getYieldedValuesMutable().value_or(MutableArrayRef<OpOperand>())})
      for (auto [source, argument, result] : llvm::zip(sources, loop.getRegionIterArgs(), op->getResults()))
        for (Value target : {Value(argument), Value(result)})
          sink({source.getOwner(), source.getOperandNumber(), target});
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

// Only for a function, and a builtin function type.
bool meliorate_set_signature(Operation *op, Type signature) {
  auto function = cast<FunctionOpInterface>(op);
  auto [inputs, results] = std::pair(cast<FunctionType>(signature).getInputs(), cast<FunctionType>(signature).getResults());
  // LLVM's function type cannot be cloned without a result.
  auto own = dyn_cast<LLVM::LLVMFunctionType>(function.getFunctionType());
  Type type = own && results.empty() ? LLVM::LLVMFunctionType::get(own.getReturnType(), inputs, own.isVarArg())
                                     : function.cloneTypeWith(inputs, results);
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

// Whether the op's attributes meet their ODS constraints.
bool meliorate_has_sound_attributes(Operation *op) {
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize())
    op->getName().populateInherentAttrs(op, attributes);
  return succeeded(op->getName().verifyInherentAttrs(attributes, [&] { return emitError(op->getLoc()); }));
}

// Linalg remembers the maps in an attribute of the op, which a rule that only looks must not leave.
Attribute meliorate_indexing_maps(Operation *op) {
  auto indexed = dyn_cast<IndexingMapOpInterface>(op);
  DictionaryAttr before = op->getRawDictionaryAttrs();
  Attribute maps = indexed ? indexed.getIndexingMaps() : Attribute();
  op->setDiscardableAttrs(before);
  return maps;
}

void meliorate_set_discardable(Operation *op, Attribute attributes) { op->setDiscardableAttrs(cast<DictionaryAttr>(attributes)); }

// False for a type that MLIR would abort on.
bool meliorate_layout(Operation *anchor, Type type, Layout *out) {
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.getRank() == 0)
    type = vector.getElementType();
  if (!hasLayout(type, 0))
    return false;
  DataLayout layout = DataLayout::closest(anchor);
  *out = {int64_t(layout.getTypeSizeInBits(type).getKnownMinValue()), int64_t(layout.getTypeSize(type).getKnownMinValue()),
          int64_t(layout.getTypeABIAlignment(type))};
  return true;
}

// Bounds each result of a map by linear relaxation. `limits` holds the lowest and the highest value of each dimension,
// and the sink gets those of each result. `ShapedType::kDynamic` stands for no bound.
void meliorate_bounds(AffineMap map, ArrayRef<int64_t> limits, Sink<int64_t> sink) {
  using presburger::BoundType;
  FlatLinearConstraints system(map.getNumDims(), map.getNumSymbols());
  for (auto [position, limit] : llvm::enumerate(limits))
    if (limit != ShapedType::kDynamic)
      system.addBound(position % 2 ? BoundType::UB : BoundType::LB, position / 2, limit);
  bool isLinear = succeeded(system.composeMatchingMap(map));
  if (isLinear)
    system.projectOut(map.getNumResults(), map.getNumInputs());
  for (unsigned result = 0; result < map.getNumResults(); ++result)
    for (BoundType side : {BoundType::LB, BoundType::UB}) {
      std::optional<llvm::DynamicAPInt> bound = isLinear ? system.getConstantBound(side, result) : std::nullopt;
      sink(bound && abs(*bound) < INT64_MAX ? int64_t(*bound) : ShapedType::kDynamic);
    }
}

Attribute meliorate_zero(Type type) { return Builder(type.getContext()).getZeroAttr(type); }

Type meliorate_attribute_type(Attribute attribute) {
  if (auto usual = dyn_cast<IntegerAttr>(attribute))
    return usual.getType();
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
