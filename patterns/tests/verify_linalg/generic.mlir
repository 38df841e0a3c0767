// run: --mlir-very-unsafe-disable-verifier-on-parsing --verify-linalg

#same = affine_map<(i) -> (i)>
#one = {indexing_maps = [#same], iterator_types = ["parallel"]}
#two = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}

func.func @operands(%buffer: memref<4xf32>, %tensor: tensor<4xf32>, %unranked: memref<*xf32>) {
  linalg.generic #two ins(%tensor : tensor<4xf32>) outs(%buffer : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  linalg.generic #one outs(%tensor : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%unranked : memref<*xf32>) {
  ^bb0(%x: memref<*xf32>):
    linalg.yield %x : memref<*xf32>
  }
  "linalg.generic"() <{operandSegmentSizes = array<i32: 0, 0>}> ({}) : () -> ()
  return
}

func.func @maps(%four: memref<4xf32>, %five: memref<5xf32>) {
  linalg.generic #two outs(%four : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%four : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  linalg.generic #two ins(%four : memref<4xf32>) outs(%five : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

func.func @bodies(%buffer: memref<4xf32>) {
  linalg.generic #one outs(%buffer : memref<4xf32>) {
  ^bb0(%x: i32):
    linalg.yield %x : i32
    %i = linalg.index 1 : index
  }
  linalg.yield
}
