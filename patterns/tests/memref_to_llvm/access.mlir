// run: --memref-to-llvm

func.func @forward(%buffer: memref<?x4xf32>, %i: index, %j: index) {
  %value = memref.load %buffer[%i, %j] {nontemporal = true} : memref<?x4xf32>
  memref.store %value, %buffer[%i, %j] {alignment = 16} : memref<?x4xf32>
  memref.prefetch %buffer[%i, %i], write, locality<2>, data : memref<?x4xf32>
  return
}

func.func @maybe_backward(%buffer: memref<4xui8, strided<[?], offset: 3>>, %i: index) -> ui8 {
  %value = memref.load %buffer[%i] : memref<4xui8, strided<[?], offset: 3>>
  return %value : ui8
}

func.func @promises(%a: memref<4xf32>, %b: memref<4xf32>) {
  %aligned = memref.assume_alignment %a, 32 : memref<4xf32>
  %apart:2 = memref.distinct_objects %a, %b : memref<4xf32>, memref<4xf32>
  return
}

func.func @questions(%buffer: memref<?xf32>, %unranked: memref<*xf32>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %buffer, %c0 : memref<?xf32>
  %rank = memref.rank %unranked : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<?xf32> -> index
  %parts:4 = memref.extract_strided_metadata %buffer : memref<?xf32> -> memref<f32>, index, index, index
  return %size, %rank, %address, %parts#3 : index, index, index, index
}
