// src/mlir/direct.rs, stamps.rs and blocks_in_place.rs read and write MLIR's objects. They rely on these facts.

#include "bridge.h"

static_assert(sizeof(void *) == 8 && llvm::endianness::native == llvm::endianness::little);

static_assert(sizeof(Operation) == 64 && sizeof(llvm::ilist_node<Operation>) == 16);
static_assert(offsetof(Operation, block) == 16 && offsetof(Operation, location) == 24);
static_assert(offsetof(Operation, numResults) == 36 && offsetof(Operation, numSuccs) == 40);
static_assert(offsetof(Operation, name) == 48 && offsetof(OperationName::Impl, name) == 8);
static_assert(offsetof(Operation, orderIndex) == 32 && Operation::kInvalidOrderIdx == ~0u && offsetof(Operation, attrs) == 56);
static_assert(offsetof(Block, parentValidOpOrderPair) == 24 && offsetof(Block, arguments) == 48);
static_assert(sizeof(Block) == 72 && offsetof(Block, firstUse) == 0 && sizeof(Block::arguments) == 24);
static_assert(sizeof(Region) == 24 && offsetof(Region, container) == 16);
static_assert(offsetof(Block, operations) == 32 && sizeof(Block::OpListType) == 16);

static_assert(offsetof(detail::OperandStorage, numOperands) == 4 && offsetof(detail::OperandStorage, operandStorage) == 8);
static_assert(sizeof(OpOperand) == 32 && offsetof(OpOperand, value) == 24 && sizeof(detail::OperandStorage) == 16);
static_assert(sizeof(BlockOperand) == 32 && offsetof(BlockOperand, value) == 24);
static_assert(offsetof(OpOperand, nextUse) == 0 && offsetof(OpOperand, back) == 8 && offsetof(OpOperand, owner) == 16);
static_assert(offsetof(detail::BlockArgumentImpl, owner) == 16 && offsetof(detail::BlockArgumentImpl, index) == 24);
static_assert(offsetof(detail::BlockArgumentImpl, loc) == 32 && sizeof(detail::BlockArgumentImpl) == 40);

static_assert(sizeof(detail::InlineOpResult) == 16 && offsetof(detail::ValueImpl, typeAndKind) == 8);
static_assert(int(detail::ValueImpl::Kind::OutOfLineOpResult) == 6 && int(detail::ValueImpl::Kind::BlockArgument) == 7);

// Bit-fields have no offsets, so they are set in an empty op and read back as words.
extern "C" bool meliorate_has_expected_bit_fields() {
  alignas(Operation) uint32_t words[sizeof(Operation) / 4 + 4] = {};
  auto *op = reinterpret_cast<Operation *>(words);
  auto *operands = reinterpret_cast<detail::OperandStorage *>(op + 1);
  op->hasOperandStorage = true;
  op->propertiesStorageSize = 3;
  operands->isStorageDynamic = true;
  operands->numOperands = 7;
  asm volatile("" : : "r"(words) : "memory");
  bool hasOperands = words[11] == (1u << 23 | 3u << 24) && words[16] == 1u << 31 && words[17] == 7;
  words[11] = 0x7fffff;
  asm volatile("" : : "r"(words) : "memory");
  return hasOperands && op->numRegions == 0x7fffff && !op->hasOperandStorage;
}
