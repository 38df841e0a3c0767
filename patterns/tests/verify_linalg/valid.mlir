// run: --mlir-very-unsafe-disable-verifier-on-parsing --verify-linalg --symbol-dce

func.func private @valid(%image: memref<1x5x5x2xf32>, %window: memref<2x2xf32>, %pooled: memref<1x2x2x2xf32>, %n: index) {
  linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%image, %window : memref<1x5x5x2xf32>, memref<2x2xf32>) outs(%pooled : memref<1x2x2x2xf32>)
  linalg.transpose ins(%window : memref<2x2xf32>) outs(%window : memref<2x2xf32>) permutation = [1, 0]
  %row = memref.subview %window[%n, 0] [1, 2] [1, 1] : memref<2x2xf32> to memref<2xf32, strided<[1], offset: ?>>
  %flat = memref.collapse_shape %window [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  return
}
