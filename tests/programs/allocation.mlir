// Alignment, memory spaces, scopes, growth, and a module that declares `@free` itself.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// passes: --memref-to-llvm=use-aligned-alloc
// prints: 0 41 41 8

func.func private @free(!llvm.ptr)

memref.global "private" constant @answer : memref<i16> = dense_resource<answer>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %wide = memref.alloc() {alignment = 4} : memref<3xvector<16xf32>>
  %address = memref.extract_aligned_pointer_as_index %wide : memref<3xvector<16xf32>> -> index
  %misalignment = arith.remui %address, %c64 : index
  vector.print %misalignment : index

  %global = memref.get_global @answer : memref<i16>
  %answer = memref.load %global[] : memref<i16>
  %small = memref.alloc() : memref<2xi16, 1>
  memref.store %answer, %small[%c1] : memref<2xi16, 1>
  %large = memref.realloc %small(%c64) : memref<2xi16, 1> to memref<?xi16, 1>
  %kept = memref.load %large[%c1] : memref<?xi16, 1>
  vector.print %answer : i16
  vector.print %kept : i16
  memref.dealloc %large : memref<?xi16, 1>

  %size = memref.alloca_scope -> index {
    %inner = memref.alloca() : memref<2x8xi1>
    %columns = memref.dim %inner, %c1 : memref<2x8xi1>
    memref.alloca_scope.return %columns : index
  }
  vector.print %size : index
  return
}

{-# dialect_resources: { builtin: { answer: "0x020000002900" } } #-}
