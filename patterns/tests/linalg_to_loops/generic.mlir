// run: --linalg-to-loops=remarks

func.func @shifted(%input: memref<?xindex>, %scale: index, %output: memref<4xindex>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } ins(%input, %scale : memref<?xindex>, index) outs(%output : memref<4xindex>) {
  ^bb0(%element: index, %factor: index, %old: index):
    %i = linalg.index 0 : index
    %scaled = arith.muli %element, %factor : index
    %sum = arith.addi %scaled, %i : index
    linalg.yield %sum : index
  }
  return
}

func.func @on_tensors(%value: f32, %output: tensor<4xf32>) -> tensor<4xf32> {
  %filled = linalg.fill ins(%value : f32) outs(%output : tensor<4xf32>) -> tensor<4xf32>
  return %filled : tensor<4xf32>
}
