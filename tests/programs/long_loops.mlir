// A slot for each trip would overflow the stack: the cast never changes, and the others are only read.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// prints: 6000000 1600000 799999

memref.global "private" constant @extents : memref<3xindex> = dense<[1, 2, 3]>

func.func @rank_of(%buffer: memref<*xi8>) -> index {
  %rank = memref.rank %buffer : memref<*xi8>
  return %rank : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %trips = arith.constant 800000 : index
  %buffer = memref.alloc() : memref<2x3xi8>
  %global = memref.get_global @extents : memref<3xindex>
  %extents = memref.cast %global : memref<3xindex> to memref<?xindex>
  %total = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %c0) -> index {
    %cast = memref.cast %buffer : memref<2x3xi8> to memref<*xi8>
    %reshaped = memref.reshape %buffer(%extents) : (memref<2x3xi8>, memref<?xindex>) -> memref<*xi8>
    %two = func.call @rank_of(%cast) : (memref<*xi8>) -> index
    %three = memref.dim %reshaped, %c2 : memref<*xi8>
    %which = arith.remui %i, %c2 : index
    %size = memref.dim %buffer, %which : memref<2x3xi8>
    %five = arith.addi %two, %three : index
    %term = arith.addi %five, %size : index
    %next = arith.addi %sum, %term : index
    scf.yield %next : index
  }
  vector.print %total : index

  %ranks = scf.for %round = %c0 to %c2 step %c1 iter_args(%outer = %c0) -> index {
    %own = memref.alloc(%round) : memref<?xi8>
    %inner = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %outer) -> index {
      %cast = memref.cast %own : memref<?xi8> to memref<*xi8>
      %one = func.call @rank_of(%cast) : (memref<*xi8>) -> index
      %next = arith.addi %sum, %one : index
      scf.yield %next : index
    }
    scf.yield %inner : index
  }
  vector.print %ranks : index

  %last = scf.for %i = %c0 to %trips step %c1 iter_args(%older = %c0) -> index {
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%i], strides: [0] : memref<2x3xi8> to memref<?xi8, strided<[0]>>
    %newest = memref.cast %view : memref<?xi8, strided<[0]>> to memref<*xi8>
    %size = memref.dim %newest, %c0 : memref<*xi8>
    scf.yield %size : index
  }
  vector.print %last : index
  return
}
