// run: --memref-to-llvm --canonicalize

memref.global "private" constant @scalar : memref<i32> = dense<7>
memref.global @blank : memref<2x3xf64> = uninitialized {alignment = 2}
memref.global @elsewhere : memref<2xindex, 3>

func.func @read() -> i32 {
  %scalar = memref.get_global @scalar : memref<i32>
  %value = memref.load %scalar[] : memref<i32>
  return %value : i32
}
