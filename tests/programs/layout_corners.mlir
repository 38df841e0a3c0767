// Layouts carried by loops of no trips and of one, rounded indices, and the size of a subview as an affine bound.
// passes: --lower-to-llvm
// passes: --normalize-layouts --lower-affine --memref-to-llvm
// prints: 1 2 6 7 6 8

!tiled = memref<8xi32, affine_map<(i) -> (i - i mod 4, i mod 4)>>
!window = memref<2x4xi32, strided<[4, 1], offset: 1>>
!row = memref<?xi32, strided<[1], offset: ?>>
!sparse_row = memref<?xi32, strided<[2], offset: 5>>

memref.global "private" constant @numbers : memref<9xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9]>

func.func @second_row(%window: !window, %n: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 1 to 2 {
    %row = memref.subview %window[%i, 0] [1, %n] [1, 1] : !window to !row
    %length = memref.dim %row, %c0 : !row
    affine.for %j = 0 to %length {
      %element = affine.load %row[%j] : !row
      vector.print %element : i32
    }
    %fixed = memref.subview %window[1, 0] [1, %n] [1, 2] : !window to !sparse_row
    %count = memref.dim %fixed, %c0 : !sparse_row
    affine.for %j = 0 to %count {
      %element = affine.load %fixed[%j] : !sparse_row
      vector.print %element : i32
    }
  }
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %a = memref.alloca() : !tiled
  %b = memref.alloca() : !tiled
  affine.store %one, %a[7] : !tiled
  affine.store %two, %b[7] : !tiled
  %never = affine.for %i = 0 to 0 iter_args(%x = %a) -> !tiled { affine.yield %b : !tiled }
  %once = affine.for %i = 0 to 1 iter_args(%x = %a) -> !tiled { affine.yield %b : !tiled }
  %first = affine.load %never[7] : !tiled
  %second = affine.load %once[7] : !tiled
  vector.print %first : i32
  vector.print %second : i32

  %numbers = memref.get_global @numbers : memref<9xi32>
  %window = memref.reinterpret_cast %numbers to offset: [1], sizes: [2, 4], strides: [4, 1] : memref<9xi32> to !window
  func.call @second_row(%window, %c2) : (!window, index) -> ()
  return
}
