// Making, reading, copying and verifying ops.

#include "bridge.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <numeric>

// An attribute to set, or to remove if it is null.
struct Setting {
  StringRef name;
  Attribute value;
  bool isInherent;
};

struct Description {
  StringRef name;
  ArrayRef<Setting> settings;
  Operation *original;
  ArrayRef<Type> results;
  ArrayRef<Value> operands;
  size_t regions;
};

// It is false unless the properties take the attribute as it is. Going through a dictionary takes several times as long.
static bool setInPlace(Operation *op, const Setting &setting) {
  if (!setting.isInherent || !setting.value)
    return setting.isInherent;
  ArrayRef<StringAttr> names = op->getName().getAttributeNames();
  const StringAttr *name = llvm::find_if(names, [&](StringAttr own) { return own.getValue() == setting.name; });
  return name != names.end() && (op->setInherentAttr(*name, setting.value), op->getInherentAttr(*name) == setting.value);
}

static void insert(Operation *op, Block *block, Operation *before) {
  block->getOperations().insert(before ? before->getIterator() : block->end(), op);
}

// Whether a new op says the same as an old one. An operand may be a new op that does so in turn.
static bool isSame(Operation *fresh, Operation *old, ArrayRef<Operation *> created, DenseSet<Operation *> &matched) {
  DenseMap<Value, Value> inner;
  auto compare = [&](Value ours, Value theirs) {
    auto [result, other] = std::pair(dyn_cast<OpResult>(ours), dyn_cast<OpResult>(theirs));
    if (ours == theirs || inner.lookup(ours) == theirs)
      return success();
    return success(result && other && result.getResultNumber() == other.getResultNumber() &&
                   llvm::is_contained(created, result.getOwner()) && isMemoryEffectFree(other.getOwner()) &&
                   isSame(result.getOwner(), other.getOwner(), created, matched));
  };
  auto mark = [&](Value ours, Value theirs) { inner[ours] = theirs; };
  return OperationEquivalence::isEquivalentTo(fresh, old, compare, mark, OperationEquivalence::IgnoreLocations) &&
         llvm::equal(fresh->getSuccessors(), old->getSuccessors()) && (matched.insert(fresh), true);
}

extern "C" {

// It is false unless the op's properties take all these settings as they are.
bool meliorate_set_in_place(Operation *op, ArrayRef<Setting> settings) {
  bool hasProperties = op->isRegistered() && op->getPropertiesStorageSize();
  return llvm::all_of(settings, [&](const Setting &setting) { return hasProperties && setInPlace(op, setting); });
}

// A detached op. It is null, with a diagnostic, if MLIR refuses its name or its properties.
Operation *meliorate_make(Location location, const Description *description) {
  MLIRContext *context = location.getContext();
  OperationName name(description->name, context);
  Dialect *dialect = name.getDialect();
  if (!name.isRegistered() && !(dialect ? dialect->allowsUnknownOperations() : context->allowsUnregisteredDialects()))
    return emitError(location, "the context has no such op: register its dialect, or allow unregistered dialects"), nullptr;

  Operation *op = Operation::create(location, name, description->results, description->operands, NamedAttrList(),
                                    OpaqueProperties(nullptr), BlockRange(), description->regions);
  if (!description->original && meliorate_set_in_place(op, description->settings))
    return op;
  NamedAttrList properties, attributes(op->getRawDictionaryAttrs());
  if (Operation *original = description->original) {
    attributes = original->getRawDictionaryAttrs();
    // Linalg caches here what follows from the other attributes.
    attributes.erase("linalg.memoized_indexing_maps");
    if (original->getPropertiesStorageSize())
      properties = dyn_cast_or_null<DictionaryAttr>(original->getPropertiesAsAttribute());
  }
  for (const Setting &setting : description->settings) {
    bool isProperty = name.isRegistered() ? setting.isInherent && op->getPropertiesStorageSize() : bool(properties.get(setting.name));
    NamedAttrList &list = isProperty ? properties : attributes;
    setting.value ? list.set(setting.name, setting.value) : list.erase(setting.name);
  }
  op->setDiscardableAttrs(attributes.getDictionary(context));
  auto complain = [&] { return emitError(location); };
  if (!properties.empty() && failed(op->setPropertiesFromAttribute(properties.getDictionary(context), complain)))
    return op->destroy(), nullptr;
  return op;
}

// Inference takes the operands' constraints for granted, so they are checked first. The results of `op` have a type
// that stands in for the real ones. A complaint that shows an operand's type and not that one is about the operands.
bool meliorate_infer(Operation *op, Type standIn, Sink<Type> sink) {
  auto inference = dyn_cast<InferTypeOpInterface>(op);
  if (!inference)
    return emitError(op->getLoc(), "MLIR cannot infer its result types, so give them after `->`"), false;
  bool isAboutOperands = false;
  {
    ScopedDiagnosticHandler handler(op->getContext(), [&, thread = llvm::get_threadid()](Diagnostic &diagnostic) {
      if (thread != llvm::get_threadid())
        return failure();
      auto shows = [&](Type type) {
        return llvm::any_of(diagnostic.getArguments(), [&](const DiagnosticArgument &argument) {
          return argument.getKind() == DiagnosticArgument::DiagnosticArgumentKind::Type && argument.getAsType() == type;
        });
      };
      isAboutOperands = !shows(standIn) && llvm::any_of(op->getOperandTypes(), shows);
      return success(!isAboutOperands);
    });
    (void)op->getName().verifyInvariants(op);
  }
  SmallVector<Type> types;
  if (isAboutOperands ||
      failed(inference.inferReturnTypes(op->getContext(), op->getLoc(), op->getOperands(), op->getRawDictionaryAttrs(),
                                        op->getPropertiesStorage(), op->getRegions(), types)) ||
      llvm::is_contained(types, Type()))
    return false;
  llvm::for_each(types, sink);
  return true;
}

// Whether `fresh` and the other created ops only repeat `old` and what defines its operands.
bool meliorate_repeats(Operation *fresh, Operation *old, ArrayRef<Operation *> created) {
  DenseSet<Operation *> matched;
  return isSame(fresh, old, created, matched) && llvm::all_of(created, [&](Operation *op) {
    return llvm::any_of(matched, [&](Operation *own) { return own->isAncestor(op); }) || isOpTriviallyDead(op);
  });
}

// A new op with the name, result types, attributes and properties of a prototype.
Operation *meliorate_instantiate(Operation *prototype, Location location, const ArrayRef<Value> *operands,
                                 const ArrayRef<Block *> *successors, Block *block, Operation *before) {
  Operation *op = Operation::create(location, prototype->getName(), prototype->getResultTypes(), *operands,
                                    prototype->getRawDictionaryAttrs(), prototype->getPropertiesStorage(), *successors,
                                    prototype->getNumRegions());
  insert(op, block, before);
  return op;
}

void meliorate_copy_region(Region *from, Region *to) {
  IRMapping mapping;
  from->cloneInto(to, mapping);
}

// Copies ops in order. Each value of `from` becomes the one of `to`, and each copied result its copy.
void meliorate_copy(ArrayRef<Operation *> ops, const ArrayRef<Value> *from, const ArrayRef<Value> *to, Block *block,
                    Operation *before, const Sink<Operation *> *sink) {
  IRMapping mapping;
  mapping.map(*from, *to);
  for (Operation *op : ops) {
    Operation *copy = op->clone(mapping);
    insert(copy, block, before);
    (*sink)(copy);
  }
}

void meliorate_drop_references(Operation *op) { op->dropAllReferences(); }

// Tells a pattern driver of new ops, then replaces or erases an op through it.
void meliorate_replace(RewriterBase *rewriter, Operation *root, ArrayRef<Operation *> created, const ArrayRef<Value> *values) {
  if (OpBuilder::Listener *listener = rewriter->getListener())
    for (Operation *op : created)
      listener->notifyOperationInserted(op, {});
  if (values)
    values->empty() ? rewriter->eraseOp(root) : rewriter->replaceOp(root, *values);
}

Attribute meliorate_properties_attribute(Operation *op) {
  return op->getPropertiesStorageSize() ? op->getPropertiesAsAttribute() : Attribute();
}

// Where in an op's properties each inherent attribute, or array of segment sizes, is stored, or -1.
// The generated accessor only copies what is there, so it is run on storage that holds its own offsets.
void meliorate_offsets(Operation *like, ArrayRef<StringRef> names, bool areSegmentSizes, Sink<intptr_t> sink) {
  if (!like->isRegistered() || !like->getPropertiesStorageSize())
    return;
  Operation *op = Operation::create(like->getLoc(), like->getName(), {}, {}, NamedAttrList(), OpaqueProperties(nullptr), BlockRange(), 0);
  MutableArrayRef<uint32_t> storage(op->getPropertiesStorage().as<uint32_t *>(), op->getPropertiesStorageSize() / 4);
  SmallVector<uint32_t> saved(storage);
  std::iota(storage.begin(), storage.end(), 1);
  for (StringRef name : names) {
    Attribute found = op->getInherentAttr(name).value_or(Attribute());
    uint32_t mark = 0;
    if (found && areSegmentSizes)
      mark = cast<DenseI32ArrayAttr>(found)[0];
    else
      std::memcpy(&mark, &found, sizeof(mark));
    sink(mark && mark <= saved.size() ? intptr_t(mark - 1) * 4 : -1);
  }
  llvm::copy(saved, storage.begin());
  op->destroy();
}

// The op's own verifier: the part before its regions are looked at, or the part after.
bool meliorate_verify(Operation *op, bool afterRegions) {
  OperationName name = op->getName();
  return !name.isRegistered() || succeeded(afterRegions ? name.verifyRegionInvariants(op) : name.verifyInvariants(op));
}

bool meliorate_lacks_terminator(Block *block) {
  Operation *parent = block->getParentOp();
  bool mayLack = !parent || (block->getParent()->hasOneBlock() && parent->mightHaveTrait<OpTrait::NoTerminator>());
  return !mayLack && (block->empty() || !block->back().mightHaveTrait<OpTrait::IsTerminator>());
}

} // extern "C"
