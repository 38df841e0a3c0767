// The bridge forwards the calls that MLIR's C API lacks. It holds no rewriting logic.
//
// MLIR's handle classes are one pointer each, and ArrayRef and StringRef are a pointer and a length,
// so they cross by value. src/raw/bridge.rs declares the same functions for Rust.

#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

using namespace mlir;

// While one of these lives, LLVM's crash recovery has the process's signal handlers.
struct CrashHandlers {
  CrashHandlers();
  ~CrashHandlers();
};

// Runs a call into MLIR's code for an op. If that crashes, it gives false and a diagnostic.
bool survives(Operation *op, function_ref<bool()> call);

// A Rust closure.
template <typename T> struct Sink {
  void *state;
  void (*call)(void *, T);
  void operator()(T item) const { call(state, item); }
};
