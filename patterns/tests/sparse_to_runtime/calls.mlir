// run: --sparse-to-runtime --cse

!csc = tensor<?x8xf64, #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed), posWidth = 32 }>>
!levels = tensor<8x?xf64, #sparse_tensor.encoding<{ map = (j, i) -> (j : dense, i : compressed), posWidth = 32 }>>

func.func @sizes(%matrix: !csc) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = sparse_tensor.lvl %matrix, %c0 : !csc
  %rows = sparse_tensor.lvl %matrix, %c1 : !csc
  %also_rows = tensor.dim %matrix, %c0 : !csc
  %entries = sparse_tensor.number_of_entries %matrix : !csc
  return %columns, %rows, %also_rows, %entries : index, index, index, index
}

func.func @arrays(%matrix: !csc) -> (memref<?xi32>, memref<?xindex>, memref<?xf64>, !levels) {
  %positions = sparse_tensor.positions %matrix {level = 1 : index} : !csc to memref<?xi32>
  %coordinates = sparse_tensor.coordinates %matrix {level = 1 : index} : !csc to memref<?xindex>
  %values = sparse_tensor.values %matrix : !csc to memref<?xf64>
  %levels = sparse_tensor.reinterpret_map %matrix : !csc to !levels
  return %positions, %coordinates, %values, %levels : memref<?xi32>, memref<?xindex>, memref<?xf64>, !levels
}
