// run: --normalize-layouts

!padded = memref<3x5xi32, strided<[8, 1]>>

func.func @windows(%buffer: !padded, %row: index) -> (memref<2x2xi32, strided<[8, 1], offset: 10>>, memref<5xi32, strided<[1], offset: ?>>, memref<21xi32>) {
  %fixed = memref.subview %buffer[1, 2] [2, 2] [1, 1] : !padded to memref<2x2xi32, strided<[8, 1], offset: 10>>
  %moving = memref.subview %buffer[%row, 0] [1, 5] [1, 1] : !padded to memref<5xi32, strided<[1], offset: ?>>
  %flat = memref.reinterpret_cast %buffer to offset: [0], sizes: [21], strides: [1] : !padded to memref<21xi32>
  return %fixed, %moving, %flat : memref<2x2xi32, strided<[8, 1], offset: 10>>, memref<5xi32, strided<[1], offset: ?>>, memref<21xi32>
}
