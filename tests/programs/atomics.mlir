// Atomics that LLVM has no instruction for.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// prints: 3 27 1.5 2.25 1 0

memref.global "private" @count : memref<i64> = dense<3>
memref.global "private" @real : memref<f32> = dense<1.5>
memref.global "private" @flag : memref<i1> = dense<true>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i64
  %count = memref.get_global @count : memref<i64>
  %first = memref.atomic_rmw muli %three, %count[] : (i64, memref<i64>) -> i64
  scf.for %i = %c0 to %c1 step %c1 {
    %second = memref.atomic_rmw muli %three, %count[] : (i64, memref<i64>) -> i64
  }
  %product = memref.load %count[] : memref<i64>
  vector.print %first : i64
  vector.print %product : i64

  %real = memref.get_global @real : memref<f32>
  %old = memref.generic_atomic_rmw %real[] : memref<f32> {
  ^bb0(%x: f32):
    %square = arith.mulf %x, %x : f32
    memref.atomic_yield %square : f32
  }
  %new = memref.load %real[] : memref<f32>
  vector.print %old : f32
  vector.print %new : f32

  %false = arith.constant false
  %flag = memref.get_global @flag : memref<i1>
  %was = memref.atomic_rmw andi %false, %flag[] : (i1, memref<i1>) -> i1
  %is = memref.load %flag[] : memref<i1>
  vector.print %was : i1
  vector.print %is : i1
  return
}
