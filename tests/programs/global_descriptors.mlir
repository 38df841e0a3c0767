// A callee keeps the unranked descriptors that a loop gives it, in a global.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --convert-func-to-llvm --memref-to-llvm
// prints: 0 1 2

!any = memref<*xi8>
!row = memref<?xi8, strided<[0]>>

func.func @remember(%i: index, %buffer: !any) {
  %list = memref.get_global @list : memref<3x!any>
  memref.store %buffer, %list[%i] : memref<3x!any>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %buffer = memref.alloca() : memref<i8>
  affine.for %i = 0 to 3 {
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%i], strides: [0] : memref<i8> to !row
    %passed = memref.cast %view : !row to !any
    func.call @remember(%i, %passed) : (index, !any) -> ()
  }
  %list = memref.get_global @list : memref<3x!any>
  affine.for %i = 0 to 3 {
    %kept = memref.load %list[%i] : memref<3x!any>
    %size = memref.dim %kept, %c0 : !any
    vector.print %size : index
  }
  return
}

memref.global "private" @list : memref<3x!any> = uninitialized
