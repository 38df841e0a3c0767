// An index that is narrower than a pointer.
// passes: --memref-to-llvm=index-bitwidth=32
// passes: --memref-to-llvm="index-bitwidth=32 use-aligned-alloc"
// then: --convert-scf-to-cf --convert-vector-to-llvm --convert-func-to-llvm=index-bitwidth=32 --convert-arith-to-llvm=index-bitwidth=32 --convert-cf-to-llvm=index-bitwidth=32 --reconcile-unrealized-casts
// prints: 30 60 30 60

memref.global "private" constant @table : memref<2x3xi32> = dense<[[10, 20, 30], [40, 50, 60]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<2x3xi32>
  %column = memref.subview %table[0, 2] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 2>>
  %ranked = memref.alloc() {alignment = 128} : memref<2xi32>
  %other = memref.alloc() : memref<2xi32>
  %from = memref.cast %column : memref<2xi32, strided<[3], offset: 2>> to memref<*xi32>
  %to = memref.cast %other : memref<2xi32> to memref<*xi32>
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    memref.copy %column, %ranked : memref<2xi32, strided<[3], offset: 2>> to memref<2xi32>
    %value = memref.load %ranked[%i] : memref<2xi32>
    vector.print %value : i32
  }
  scf.for %i = %c0 to %c2 step %c1 {
    %value = memref.load %other[%i] : memref<2xi32>
    vector.print %value : i32
  }
  return
}
