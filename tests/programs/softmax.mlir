// Softmax along each axis, of scores whose powers would overflow.
// passes: --lower-to-llvm
// passes: --linalg-to-loops --memref-to-llvm
// prints: 0.5 0.5 0 1

memref.global "private" constant @scores : memref<2x2xf32> = dense<[[1000.0, 1000.0], [-1000.0, 3000.0]]>

func.func @main() {
  %scores = memref.get_global @scores : memref<2x2xf32>
  %rows = memref.alloca() : memref<2x2xf32>
  %columns = memref.alloca() : memref<2x2xf32>
  linalg.softmax dimension(1) ins(%scores : memref<2x2xf32>) outs(%rows : memref<2x2xf32>)
  linalg.softmax dimension(0) ins(%scores : memref<2x2xf32>) outs(%columns : memref<2x2xf32>)
  affine.for %j = 0 to 2 {
    %share = affine.load %rows[0, %j] : memref<2x2xf32>
    vector.print %share : f32
  }
  affine.for %i = 0 to 2 {
    %share = affine.load %columns[%i, 1] : memref<2x2xf32>
    vector.print %share : f32
  }
  return
}
