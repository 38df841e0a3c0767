// run: --split-transfers --split-transfers
// run: --split-transfers=strategy=linalg-copy --cse
// run: --split-transfers=strategy=force-in-bounds

func.func @column(%from: memref<?x?xf32>, %to: memref<10xf32>, %i: index, %j: index, %padding: f32) {
  %column = vector.transfer_read %from[%i, %j], %padding {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<3xf32>
  vector.transfer_write %column, %to[%i] : vector<3xf32>, memref<10xf32>
  return
}
