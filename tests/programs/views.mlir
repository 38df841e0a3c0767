// Reshapes with sizes that only the running program has. One dimension turns out to be of size 1.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --convert-scf-to-cf --convert-func-to-llvm --memref-to-llvm
// prints: 11 7 9 6

memref.global "private" constant @ramp : memref<12xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]>
memref.global "private" constant @extents : memref<2xi32> = dense<[4, 3]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %static = memref.get_global @ramp : memref<12xi32>
  %ramp = memref.cast %static : memref<12xi32> to memref<?xi32>
  %rows = memref.expand_shape %ramp [[0, 1]] output_shape [%c3, %c4] : memref<?xi32> into memref<?x?xi32>
  %corner = memref.load %rows[%c2, %c3] : memref<?x?xi32>
  vector.print %corner : i32

  %column = memref.subview %rows[0, 3] [%c3, %c1] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1], offset: 3>>
  %list = memref.collapse_shape %column [[0, 1]] : memref<?x?xi32, strided<[?, 1], offset: 3>> into memref<?xi32, strided<[?], offset: 3>>
  %middle = memref.load %list[%c1] : memref<?xi32, strided<[?], offset: 3>>
  vector.print %middle : i32

  %extents = memref.get_global @extents : memref<2xi32>
  %tall = memref.reshape %ramp(%extents) : (memref<?xi32>, memref<2xi32>) -> memref<?x?xi32>
  %start = memref.load %tall[%c3, %c0] : memref<?x?xi32>
  vector.print %start : i32

  %turned = memref.transpose %tall (i, j) -> (j, i) : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
  %swapped = memref.load %turned[%c0, %c2] : memref<?x?xi32, strided<[1, ?]>>
  vector.print %swapped : i32
  return
}
