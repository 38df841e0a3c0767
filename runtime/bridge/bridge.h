// The bridge forwards the calls that MLIR's C API lacks. It holds no rewriting logic.
//
// MLIR's handle classes are one pointer each, and ArrayRef and StringRef are a pointer and a length,
// so they cross by value. src/mlir/bridge.rs declares the same functions for Rust.

#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

using namespace mlir;

// A Rust closure.
template <typename T> struct Sink {
  void *state;
  void (*call)(void *, T);
  void operator()(T item) const { call(state, item); }
};
