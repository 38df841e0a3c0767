// run: --sparse-to-runtime

#blocks = #sparse_tensor.encoding<{
  map = (i, j) -> (j floordiv 3 : dense, i floordiv 2 : compressed, i mod 2 : dense, j mod 3 : dense)
}>

func.func @rows(%fixed: tensor<4x6xf32, #blocks>) -> index {
  %c0 = arith.constant 0 : index
  %open = tensor.cast %fixed : tensor<4x6xf32, #blocks> to tensor<?x?xf32, #blocks>
  %rows = tensor.dim %open, %c0 : tensor<?x?xf32, #blocks>
  bufferization.dealloc_tensor %open : tensor<?x?xf32, #blocks>
  return %rows : index
}
