// run: --normalize-layouts --canonicalize

!tiled = memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!stretched = memref<?xf32, affine_map<(i) -> (i * 3)>>

func.func @from_the_extent(%buffer: !stretched) -> (index, !stretched) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %buffer, %c0 : !stretched
  %twin = memref.alloc(%size) : !stretched
  return %size, %twin : index, !stretched
}

func.func @from_the_allocation(%n: index) -> (index, !tiled) {
  %c0 = arith.constant 0 : index
  %buffer = memref.alloc(%n) : !tiled
  %size = memref.dim %buffer, %c0 : !tiled
  return %size, %buffer : index, !tiled
}

func.func @only_for_a_twin(%buffer: !tiled) -> !tiled {
  %c0 = arith.constant 0 : index
  %size = memref.dim %buffer, %c0 : !tiled
  %twin = memref.alloc(%size) : !tiled
  return %twin : !tiled
}
