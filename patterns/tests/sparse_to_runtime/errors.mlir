// run: --sparse-to-runtime

#list = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>

func.func @faults(%floats: tensor<8xf32, #list>, %bits: tensor<8xi1, #list>) {
  %dense = sparse_tensor.convert %floats : tensor<8xf32, #list> to tensor<8xf32>
  %values = sparse_tensor.values %bits : tensor<8xi1, #list> to memref<?xi1>
  return
}
