// run: --normalize-layouts="normalizable=my.kernel"

!tiled = memref<6x10xf32, affine_map<(i, j) -> (i floordiv 4, j floordiv 8, i mod 4, j mod 8)>>
!turned = memref<2x3xi32, affine_map<(i, j) -> (j, i)>>

memref.global "private" @table : !turned = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @tiles(%i: index) -> (index, index) {
  %buffer = memref.alloc() {alignment = 64} : !tiled
  affine.for %j = 0 to 9 {
    %value = affine.load %buffer[5, %j + 1] : !tiled
    memref.store %value, %buffer[%i, %j] {nontemporal = true} : !tiled
  }
  "my.kernel"(%buffer) : (!tiled) -> ()
  %rank = memref.rank %buffer : !tiled
  %size = memref.dim %buffer, %i : !tiled
  memref.dealloc %buffer : !tiled
  return %rank, %size : index, index
}

func.func @copy(%plain: memref<2x3xi32>) {
  %table = memref.get_global @table : !turned
  memref.copy %table, %plain : !turned to memref<2x3xi32>
  return
}

func.func @passed_on(%buffer: !turned) -> memref<2x3xi32, affine_map<(i, j) -> (j, i)>, 1> {
  %last = affine.parallel (%i) = (0) to (1) reduce ("assign") -> !turned {
    affine.yield %buffer : !turned
  }
  %moved = memref.memory_space_cast %last : !turned to memref<2x3xi32, affine_map<(i, j) -> (j, i)>, 1>
  return %moved : memref<2x3xi32, affine_map<(i, j) -> (j, i)>, 1>
}
