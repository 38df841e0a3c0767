// run: --memref-to-llvm

llvm.func @malloc(i32) -> !llvm.ptr

memref.global @padded : memref<2x2xf32, strided<[4, 1]>> = dense<1.0>

func.func @faults(%tag: memref<1xi32>, %i: index) {
  %tiled = memref.alloca() : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %named = memref.alloca() : memref<8xf32, #gpu.address_space<workgroup>>
  %backward = memref.alloca() : memref<8xf32, strided<[-1]>>
  %heap = memref.alloc() : memref<8xf32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}
