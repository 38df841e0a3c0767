// run: --mlir-very-unsafe-disable-verifier-on-parsing --verify-linalg

func.func @subviews(%buffer: memref<4x6xf32>) {
  %count = memref.subview %buffer[0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32, strided<[6, 1]>>
  %shape = memref.subview %buffer[0, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2xf32, strided<[6]>>
  %bounds = memref.subview %buffer[3, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32, strided<[6, 1], offset: 18>>
  %layout = memref.subview %buffer[1, 0] [2, 2] [1, 2] : memref<4x6xf32> to memref<2x2xf32, strided<[6, 1]>>
  %element = memref.subview %buffer[0, 0] [4, 6] [1, 1] : memref<4x6xf32> to memref<4x6xi32>
  return
}

func.func @reshapes(%buffer: memref<4x6xf32>) {
  %order = memref.collapse_shape %buffer [[1, 0]] : memref<4x6xf32> into memref<24xf32>
  %product = memref.collapse_shape %buffer [[0, 1]] : memref<4x6xf32> into memref<25xf32>
  %groups = memref.expand_shape %buffer [[0, 1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
  %sizes = memref.expand_shape %buffer [[0], [1, 2]] output_shape [4, 3, 2] : memref<4x6xf32> into memref<4x2x3xf32>
  %element = memref.collapse_shape %buffer [[0, 1]] : memref<4x6xf32> into memref<24xi32>
  return
}
