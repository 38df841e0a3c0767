// Unranked descriptors that a loop carries, reads before it makes the next, and returns. Too few slots would
// give wrong sizes.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --convert-scf-to-cf --memref-to-llvm
// passes: --convert-func-to-llvm --memref-to-llvm
// passes: --convert-scf-to-cf --convert-cf-to-llvm --convert-arith-to-llvm --convert-func-to-llvm --memref-to-llvm
// prints: 4996 4997 4998 12477522 7

!any = memref<*xi8>
!row = memref<?xi8, strided<[0]>>

func.func @length(%buffer: !any) -> index {
  %c0 = arith.constant 0 : index
  %length = memref.dim %buffer, %c0 : !any
  return %length : index
}

func.func @last_three(%buffer: memref<4xi8>, %trips: index) -> (!any, !any, !any, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = memref.cast %buffer : memref<4xi8> to !any
  %last:4 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %start, %b = %start, %c = %start, %sum = %c0)
      -> (!any, !any, !any, index) {
    %before = memref.dim %a, %c0 : !any
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%i], strides: [0] : memref<4xi8> to !row
    %is_odd = arith.index_cast %i : index to i1
    %new = scf.if %is_odd -> !any {
      %odd = memref.cast %view : !row to !any
      scf.yield %odd : !any
    } else {
      %even = memref.cast %view : !row to !any
      scf.yield %even : !any
    }
    %after = func.call @length(%a) : (!any) -> index
    %is_kept = arith.cmpi eq, %before, %after : index
    %term = arith.select %is_kept, %after, %c0 : index
    %total = arith.addi %sum, %term : index
    scf.yield %b, %c, %new, %total : !any, !any, !any, index
  }
  return %last#0, %last#1, %last#2, %last#3 : !any, !any, !any, index
}

func.func @pass_along(%first: memref<4xi8>, %second: memref<4xi8>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = memref.cast %first : memref<4xi8> to !any
  %target = memref.cast %second : memref<4xi8> to !any
  scf.for %i = %c0 to %trips step %c1 iter_args(%source = %start) -> !any {
    memref.copy %source, %target : !any to !any
    %ranked = memref.cast %source : !any to memref<?xi8>
    %next = memref.cast %ranked : memref<?xi8> to !any
    scf.yield %next : !any
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %trips = arith.constant 4999 : index
  %first = memref.alloca() : memref<4xi8>
  %second = memref.alloca() : memref<4xi8>
  %last:4 = func.call @last_three(%first, %trips) : (memref<4xi8>, index) -> (!any, !any, !any, index)
  %a = memref.dim %last#0, %c0 : !any
  %b = memref.dim %last#1, %c0 : !any
  %c = memref.dim %last#2, %c0 : !any
  vector.print %a : index
  vector.print %b : index
  vector.print %c : index
  vector.print %last#3 : index

  %seven = arith.constant 7 : i8
  memref.store %seven, %first[%c0] : memref<4xi8>
  func.call @pass_along(%first, %second, %trips) : (memref<4xi8>, memref<4xi8>, index) -> ()
  %copied = memref.load %second[%c0] : memref<4xi8>
  vector.print %copied : i8
  return
}
