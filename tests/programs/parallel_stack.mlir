// A parallel loop gives its stack back after each trip, unless its reduction or a later op still reads it.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// prints: 500000 15 2 3 4

!row = memref<?xi8, strided<[0]>>

func.func @clobber() {
  %junk = arith.constant -1 : index
  %stack = memref.alloca() : memref<64xindex>
  affine.for %i = 0 to 64 { affine.store %junk, %stack[%i] : memref<64xindex> }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %trips = arith.constant 1000000 : index
  %odd = scf.parallel (%i) = (%c0) to (%trips) step (%c1) init (%c0) -> index {
    %is_odd = arith.index_cast %i : index to i1
    %one = scf.if %is_odd -> index {
      %room = memref.alloca() : memref<32xindex>
      memref.store %c1, %room[%c3] : memref<32xindex>
      %back = memref.load %room[%c3] : memref<32xindex>
      scf.yield %back : index
    } else {
      scf.yield %c0 : index
    }
    scf.reduce(%one : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  vector.print %odd : index

  %five = arith.constant 5 : index
  %fives = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%c0) -> index {
    %cell = memref.alloca() : memref<index>
    memref.store %five, %cell[] : memref<index>
    scf.reduce(%c0 : index) {
    ^bb0(%a: index, %b: index):
      func.call @clobber() : () -> ()
      %kept = memref.load %cell[] : memref<index>
      %both = arith.addi %a, %kept : index
      scf.reduce.return %both : index
    }
  }
  vector.print %fives : index

  %buffer = memref.alloca() : memref<i8>
  %list = memref.alloca() : memref<3xmemref<*xi8>>
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %n = arith.addi %i, %c2 : index
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%n], strides: [0] : memref<i8> to !row
    %any = memref.cast %view : !row to memref<*xi8>
    memref.store %any, %list[%i] : memref<3xmemref<*xi8>>
  }
  func.call @clobber() : () -> ()
  scf.for %i = %c0 to %c3 step %c1 {
    %any = memref.load %list[%i] : memref<3xmemref<*xi8>>
    %size = memref.dim %any, %c0 : memref<*xi8>
    vector.print %size : index
  }
  return
}
