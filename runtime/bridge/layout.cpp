// src/mlir/direct.rs reads a few fields of MLIR's objects itself. These are the facts that it relies on.

#include "bridge.h"

static_assert(sizeof(void *) == 8 && llvm::endianness::native == llvm::endianness::little);

static_assert(sizeof(Operation) == 64 && sizeof(llvm::ilist_node<Operation>) == 16);
static_assert(offsetof(Operation, block) == 16 && offsetof(Operation, location) == 24);
static_assert(offsetof(Operation, numResults) == 36 && offsetof(Operation, numSuccs) == 40);
static_assert(offsetof(Operation, name) == 48 && offsetof(OperationName::Impl, name) == 8);
static_assert(offsetof(Block, operations) == 32 && sizeof(Block::OpListType) == 16);

static_assert(offsetof(detail::OperandStorage, numOperands) == 4 && offsetof(detail::OperandStorage, operandStorage) == 8);
static_assert(sizeof(OpOperand) == 32 && offsetof(OpOperand, value) == 24);

static_assert(sizeof(detail::InlineOpResult) == 16 && offsetof(detail::ValueImpl, typeAndKind) == 8);
static_assert(int(detail::ValueImpl::Kind::OutOfLineOpResult) == 6 && int(detail::ValueImpl::Kind::BlockArgument) == 7);

// Bit-fields have no offsets, so they are set in an empty op and read back as words.
extern "C" bool meliorate_has_expected_bit_fields() {
  alignas(Operation) uint32_t words[sizeof(Operation) / 4 + 4] = {};
  auto *op = reinterpret_cast<Operation *>(words);
  auto *operands = reinterpret_cast<detail::OperandStorage *>(op + 1);
  op->hasOperandStorage = true;
  operands->numOperands = 7;
  asm volatile("" : : "r"(words) : "memory");
  bool hasOperands = words[11] == 1u << 23 && words[17] == 7;
  words[11] = 0x7fffff;
  asm volatile("" : : "r"(words) : "memory");
  return hasOperands && op->numRegions == 0x7fffff && !op->hasOperandStorage;
}
