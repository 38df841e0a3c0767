// A loop made of branches, in a function that is in the LLVM dialect already.
// passes: --lower-to-llvm
// passes: --convert-scf-to-cf --memref-to-llvm
// passes: --convert-scf-to-cf --convert-func-to-llvm --memref-to-llvm
// prints: 1600000

func.func @rank_of(%buffer: memref<*xi8>) -> index {
  %rank = memref.rank %buffer : memref<*xi8>
  return %rank : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 800000 : index
  %buffer = memref.alloca() : memref<2x3xi8>
  %total = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %c0) -> index {
    %unranked = memref.cast %buffer : memref<2x3xi8> to memref<*xi8>
    %rank = func.call @rank_of(%unranked) : (memref<*xi8>) -> index
    %next = arith.addi %sum, %rank : index
    scf.yield %next : index
  }
  vector.print %total : index
  return
}
