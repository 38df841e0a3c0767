// run: --memref-to-llvm --cse

func.func @contiguous(%from: memref<i16>, %to: memref<i16>) {
  memref.copy %from, %to : memref<i16> to memref<i16>
  return
}

func.func @unranked(%from: memref<*xi16>, %to: memref<*xi16>) {
  memref.copy %from, %to : memref<*xi16> to memref<*xi16>
  return
}
