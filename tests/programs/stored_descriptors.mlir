// Unranked descriptors that are kept in memory, here or by a callee, each need a slot of their own.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --convert-scf-to-cf --convert-func-to-llvm --memref-to-llvm
// prints: 0 1 2 0 1 2 0 1 2

!any = memref<*xi8>
!row = memref<?xi8, strided<[0]>>
!list = memref<3x!any>

func.func @put(%list: !list, %i: index, %buffer: !any) {
  memref.store %buffer, %list[%i] : !list
  return
}

func.func @fill(%list: !list, %buffer: memref<i8>) {
  affine.for %i = 0 to 3 {
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%i], strides: [0] : memref<i8> to !row
    %passed = memref.cast %view : !row to !any
    func.call @put(%list, %i, %passed) : (!list, index, !any) -> ()
  }
  func.call @print_sizes(%list) : (!list) -> ()
  return
}

func.func @print_sizes(%list: !list) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 3 {
    %buffer = memref.load %list[%i] : !list
    %size = memref.dim %buffer, %c0 : !any
    vector.print %size : index
  }
  return
}

func.func @main() {
  %buffer = memref.alloca() : memref<i8>
  %own = memref.alloca() : !list
  %given = memref.alloca() : !list
  affine.for %i = 0 to 3 {
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%i], strides: [0] : memref<i8> to !row
    %stored = memref.cast %view : !row to !any
    memref.store %stored, %own[%i] : !list
    %passed = memref.cast %view : !row to !any
    func.call @put(%given, %i, %passed) : (!list, index, !any) -> ()
  }
  func.call @print_sizes(%own) : (!list) -> ()
  func.call @print_sizes(%given) : (!list) -> ()
  func.call @fill(%own, %buffer) : (!list, memref<i8>) -> ()
  return
}
