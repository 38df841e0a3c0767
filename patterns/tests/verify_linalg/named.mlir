// run: --mlir-very-unsafe-disable-verifier-on-parsing --verify-linalg

func.func @named(%wide: memref<2x3xf32>, %tall: memref<3x2xf32>, %square: memref<2x2xf32>, %batch: memref<2x2x2xf32>) {
  linalg.matmul ins(%wide, %wide : memref<2x3xf32>, memref<2x3xf32>) outs(%square : memref<2x2xf32>)
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%wide, %tall : memref<2x3xf32>, memref<3x2xf32>) outs(%square : memref<2x2xf32>)
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, b, k)>, affine_map<(b, m, n, k) -> (k)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%batch, %batch : memref<2x2x2xf32>, memref<2x2x2xf32>) outs(%batch : memref<2x2x2xf32>)
  "linalg.conv_1d_nwc_wcf"(%batch, %batch, %batch) <{operandSegmentSizes = array<i32: 2, 1>, strides = dense<1> : tensor<2xi64>}> ({
  ^bb0(%x: f32, %y: f32, %z: f32):
    linalg.yield %x : f32
  }) : (memref<2x2x2xf32>, memref<2x2x2xf32>, memref<2x2x2xf32>) -> ()
  linalg.conv_1d_nwc_wcf ins(%batch, %batch : memref<2x2x2xf32>, memref<2x2x2xf32>) outs(%batch : memref<2x2x2xf32>)
  linalg.transpose ins(%wide : memref<2x3xf32>) outs(%wide : memref<2x3xf32>) permutation = [1, 0]
  linalg.broadcast ins(%wide : memref<2x3xf32>) outs(%batch : memref<2x2x2xf32>) dimensions = [3]
  linalg.fill ins(%square : memref<2x2xf32>) outs(%square : memref<2x2xf32>)
  "linalg.fill"(%square) <{operandSegmentSizes = array<i32: 0, 1>}> ({
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }) : (memref<2x2xf32>) -> ()
  return
}
