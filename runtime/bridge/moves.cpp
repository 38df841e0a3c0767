// Moving ops and blocks, and changing how many values an op takes.

#include "bridge.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

#include <numeric>

// Where a range of an op's operands starts, even if it is empty.
static size_t start(Operation *op, OperandRange range) { return range.getBase() - op->getOpOperands().data(); }

static size_t total(ArrayRef<size_t> counts) { return std::accumulate(counts.begin(), counts.end(), size_t(0)); }

static void expandSegments(Operation *op, StringRef name, ArrayRef<size_t> counts) {
  auto sizes = op->getAttrOfType<DenseI32ArrayAttr>(name);
  if (!sizes)
    return;
  SmallVector<int32_t> expanded;
  for (int32_t size : sizes.asArrayRef())
    expanded.push_back(total(counts.take_front(size))), counts = counts.drop_front(size);
  op->setAttr(name, DenseI32ArrayAttr::get(op->getContext(), expanded));
}

static ArrayAttr repeated(ArrayAttr items, ArrayRef<size_t> counts) {
  SmallVector<Attribute> expanded;
  for (auto [item, count] : llvm::zip(items, counts))
    expanded.append(count, item);
  return ArrayAttr::get(items.getContext(), expanded);
}

extern "C" {

void *meliorate_new(size_t bytes) { return ::operator new(bytes); }

void meliorate_delete(void *memory) { ::operator delete(memory); }

// Moves the blocks that follow an entry block.
void meliorate_move_followers(Block *entry, Block *after) {
  Region *from = entry->getParent();
  after->getParent()->getBlocks().splice(std::next(after->getIterator()), from->getBlocks(), std::next(from->begin()), from->end());
}

// A new block before another, which takes its predecessors.
Block *meliorate_add_head(Block *block) {
  auto *head = new Block();
  head->insertBefore(block);
  block->replaceAllUsesWith(head);
  return head;
}

void meliorate_take_regions(Operation *from, Operation *to) {
  for (auto [source, target] : llvm::zip(from->getRegions(), to->getRegions()))
    target.takeBody(source);
}

// An op like another, with empty regions, and these operands and result types.
Operation *meliorate_like(Operation *op, Location location, const ArrayRef<Type> *types, const ArrayRef<Value> *operands,
                          Block *block, Operation *before) {
  Operation *like = Operation::create(location, op->getName(), *types, *operands, op->getRawDictionaryAttrs(),
                                      op->getPropertiesStorage(), op->getSuccessors(), op->getNumRegions());
  block->getOperations().insert(before ? before->getIterator() : block->end(), like);
  return like;
}

void meliorate_predecessors(Block *block, Sink<Operation *> sink) {
  for (BlockOperand &use : block->getUses())
    sink(use.getOwner());
}

// The positions of the operands that a branch passes to a block, or to any.
void meliorate_passed_operands(Operation *op, Block *target, Sink<size_t> sink) {
  auto branch = dyn_cast<BranchOpInterface>(op);
  for (auto [position, successor] : llvm::enumerate(op->getSuccessors())) {
    if (!branch || (target && successor != target))
      continue;
    OperandRange passed = branch.getSuccessorOperands(position).getForwardedOperands();
    llvm::for_each(llvm::seq<size_t>(passed.size()), [&](size_t own) { sink(start(op, passed) + own); });
  }
}

// How many operands the terminator of a region has before those that it passes on.
size_t meliorate_leading_operands(Operation *op) {
  auto terminator = dyn_cast<RegionBranchTerminatorOpInterface>(op);
  auto parent = dyn_cast_or_null<RegionBranchOpInterface>(op->getParentOp());
  SmallVector<RegionSuccessor> successors;
  if (terminator && parent && op->getNumOperands())
    parent.getSuccessorRegions(RegionBranchPoint(terminator), successors);
  return successors.empty() ? 0 : start(op, terminator.getSuccessorOperands(successors[0]));
}

// Replaces each operand by as many values as its count says. A branch has one for each that it does not pass on.
void meliorate_expand_operands(Operation *op, ArrayRef<size_t> counts, const ArrayRef<Value> *values) {
  auto branch = dyn_cast<BranchOpInterface>(op);
  if (llvm::all_of(counts, [](size_t count) { return count == 1; }))
    return op->setOperands(*values);
  if (!branch)
    return op->setOperands(*values), expandSegments(op, "operandSegmentSizes", counts);
  SmallVector<ArrayRef<Value>> passed;
  for (unsigned position : llvm::seq(op->getNumSuccessors())) {
    OperandRange old = branch.getSuccessorOperands(position).getForwardedOperands();
    size_t first = old.empty() ? 0 : start(op, old);
    passed.push_back(values->slice(total(counts.take_front(first)), total(counts.slice(first, old.size()))));
  }
  for (auto [position, own] : llvm::enumerate(passed))
    branch.getSuccessorOperands(position).getMutableForwardedOperands().assign(own);
}

// Gives each part of an argument or a result the attributes of the whole.
void meliorate_expand_attributes(Operation *op, ArrayRef<size_t> arguments, ArrayRef<size_t> results) {
  expandSegments(op, "resultSegmentSizes", results);
  auto holder = dyn_cast<ArgAndResultAttrsOpInterface>(op);
  if (ArrayAttr old = holder ? holder.getArgAttrsAttr() : nullptr)
    holder.setArgAttrsAttr(repeated(old, arguments));
  if (ArrayAttr old = holder ? holder.getResAttrsAttr() : nullptr)
    holder.setResAttrsAttr(repeated(old, results));
}

struct Folded {
  Value value;
  Attribute constant;
};

// What each result of an op without regions folds to. A folder may change its op, so it is given a copy.
void meliorate_fold(Operation *op, Sink<Folded> sink) {
  SmallVector<Attribute> constants(op->getNumOperands());
  for (auto [operand, constant] : llvm::zip(op->getOperands(), constants))
    matchPattern(operand, m_Constant(&constant));
  OpBuilder builder(op);
  Operation *copy = builder.clone(*op);
  SmallVector<OpFoldResult> results;
  auto isOwn = [&](OpFoldResult result) { return !result || (isa<Value>(result) && cast<Value>(result).getDefiningOp() == copy); };
  if (succeeded(copy->fold(constants, results)) && llvm::none_of(results, isOwn))
    for (OpFoldResult result : results)
      sink({dyn_cast<Value>(result), dyn_cast<Attribute>(result)});
  copy->erase();
}

// A constant of an op's dialect, in no block, or null.
Operation *meliorate_materialize(Operation *op, Attribute constant, Type type, Location location) {
  OpBuilder builder(op->getContext());
  return op->getDialect() ? op->getDialect()->materializeConstant(builder, constant, type, location) : nullptr;
}

} // extern "C"
