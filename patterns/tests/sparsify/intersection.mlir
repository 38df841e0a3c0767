// run: --sparsify --canonicalize

!sparse = tensor<8xi32, #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>>
#same = affine_map<(i) -> (i)>

func.func @product(%a: !sparse, %b: !sparse, %old: tensor<8xi32>) -> tensor<8xi32> {
  %result = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
      ins(%a, %b : !sparse, !sparse) outs(%old : tensor<8xi32>) {
  ^bb0(%x: i32, %y: i32, %unused: i32):
    %product = arith.muli %x, %y : i32
    linalg.yield %product : i32
  } -> tensor<8xi32>
  return %result : tensor<8xi32>
}
