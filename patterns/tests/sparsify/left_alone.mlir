// run: --sparsify=remarks --symbol-dce

!csr = tensor<4x4xf32, #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>>
!csc = tensor<4x4xf32, #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>>
!coo = tensor<4x4xf32, #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>>
#same = affine_map<(i, j) -> (i, j)>
#each = {indexing_maps = [#same, #same, #same], iterator_types = ["parallel", "parallel"]}

func.func private @uncovered(%csr: !csr, %csc: !csc, %coo: !coo, %dense: tensor<4x4xf32>) {
  %conflict = linalg.generic #each ins(%csr, %csc : !csr, !csc) outs(%dense : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  %singleton = linalg.generic #each ins(%csr, %coo : !csr, !coo) outs(%dense : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  %sparse_output = linalg.generic #each ins(%csr, %csr : !csr, !csr) outs(%csr : !csr) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    linalg.yield %x : f32
  } -> !csr
  return
}
