// Layouts that run backwards, or that only the running program knows.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --convert-func-to-llvm --convert-arith-to-llvm --memref-to-llvm
// prints: 2 5 7 10 3

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32

  %buffer = memref.alloca() : memref<4xi32>
  %backward = memref.reinterpret_cast %buffer to offset: [3], sizes: [4], strides: [-1] : memref<4xi32> to memref<4xi32, strided<[-1], offset: 3>>
  memref.store %one, %buffer[%c1] : memref<4xi32>
  memref.store %two, %backward[%c2] : memref<4xi32, strided<[-1], offset: 3>>
  %aliased = memref.load %buffer[%c1] : memref<4xi32>
  vector.print %aliased : i32

  %padded = memref.alloc(%c3)[%c3, %c10] : memref<?x2xi32, strided<[?, 1], offset: ?>>
  memref.store %five, %padded[%c0, %c0] : memref<?x2xi32, strided<[?, 1], offset: ?>>
  memref.store %seven, %padded[%c2, %c1] : memref<?x2xi32, strided<[?, 1], offset: ?>>
  %parts:6 = memref.extract_strided_metadata %padded : memref<?x2xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  %flat = memref.reinterpret_cast %parts#0 to offset: [0], sizes: [25], strides: [1] : memref<i32> to memref<25xi32>
  %c24 = arith.constant 24 : index
  %first = memref.load %flat[%c3] : memref<25xi32>
  %last = memref.load %flat[%c24] : memref<25xi32>
  vector.print %first : i32
  vector.print %last : i32
  vector.print %parts#4 : index
  vector.print %parts#1 : index
  memref.dealloc %padded : memref<?x2xi32, strided<[?, 1], offset: ?>>
  return
}
