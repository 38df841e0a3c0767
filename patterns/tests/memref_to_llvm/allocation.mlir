// run: --memref-to-llvm --cse --canonicalize
// run: --memref-to-llvm="use-aligned-alloc use-generic-functions index-bitwidth=32" --cse --canonicalize

func.func @heap(%n: index) {
  %buffer = memref.alloc(%n) {alignment = 4} : memref<?x3xvector<2x4xf32>, 1>
  memref.dealloc %buffer : memref<?x3xvector<2x4xf32>, 1>
  return
}

func.func @grow(%old: memref<2xf8E5M2>) {
  %new = memref.realloc %old : memref<2xf8E5M2> to memref<5xf8E5M2>
  return
}

func.func @scoped(%value: complex<f32>) {
  memref.alloca_scope {
    %cell = memref.alloca() : memref<complex<f32>>
    memref.store %value, %cell[] : memref<complex<f32>>
  }
  return
}
