// run: --linalg-to-loops=remarks

func.func @softmax(%scores: memref<2x?xf32>, %shares: memref<2x?xf32>) {
  linalg.softmax dimension(1) ins(%scores : memref<2x?xf32>) outs(%shares : memref<2x?xf32>)
  return
}

func.func @pack(%row: tensor<8xf32>, %tiles: tensor<2x4xf32>) {
  %packed = linalg.pack %row inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<8xf32> -> tensor<2x4xf32>
  return
}
