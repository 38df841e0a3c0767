// run: --split-transfers=remarks

func.func @known(%buffer: memref<6xf32>, %value: vector<4xf32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  vector.transfer_write %value, %buffer[%c2] : vector<4xf32>, memref<6xf32>
  vector.transfer_write %value, %buffer[%c3] : vector<4xf32>, memref<6xf32>
  return
}

func.func @uncovered(%tensor: tensor<?xf32>, %buffer: memref<?xf32>, %i: index, %padding: f32, %mask: vector<4xi1>) {
  %a = vector.transfer_read %tensor[%i], %padding : tensor<?xf32>, vector<4xf32>
  %b = vector.transfer_read %buffer[%i], %padding : memref<?xf32>, vector<[4]xf32>
  %c = vector.mask %mask { vector.transfer_read %buffer[%i], %padding : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}
