// run: --memref-to-llvm --canonicalize --cse

func.func @chain(%bytes: memref<?xi8>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %flat = memref.view %bytes[%n][] : memref<?xi8> to memref<24xf32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [4, 6] : memref<24xf32> into memref<4x6xf32>
  %again = memref.collapse_shape %rows [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %grid = memref.reinterpret_cast %again to offset: [0], sizes: [3, 8], strides: [8, 1] : memref<24xf32> to memref<3x8xf32>
  %turned = memref.transpose %grid (i, j) -> (j, i) : memref<3x8xf32> to memref<8x3xf32, strided<[1, 8]>>
  %row = memref.subview %turned[%n, 1] [1, 2] [1, 1] : memref<8x3xf32, strided<[1, 8]>> to memref<2xf32, strided<[8], offset: ?>>
  %value = memref.load %row[%c0] : memref<2xf32, strided<[8], offset: ?>>
  return %value : f32
}

func.func @reshapes(%buffer: memref<6xf32>, %one: memref<1xi32>, %many: memref<?xi32>) -> (memref<?xf32>, memref<*xf32>) {
  %ranked = memref.reshape %buffer(%one) : (memref<6xf32>, memref<1xi32>) -> memref<?xf32>
  %unranked = memref.reshape %buffer(%many) : (memref<6xf32>, memref<?xi32>) -> memref<*xf32>
  return %ranked, %unranked : memref<?xf32>, memref<*xf32>
}
