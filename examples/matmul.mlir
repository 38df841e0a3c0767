// Multiplies two matrices and prints the product's elements: 58, 64, 139 and 154.

memref.global "private" constant @left : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" constant @right : memref<3x2xi32> = dense<[[7, 8], [9, 10], [11, 12]]>

func.func @main() {
  %left = memref.get_global @left : memref<2x3xi32>
  %right = memref.get_global @right : memref<3x2xi32>
  %product = memref.alloc() : memref<2x2xi32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%product : memref<2x2xi32>)
  linalg.matmul ins(%left, %right : memref<2x3xi32>, memref<3x2xi32>) outs(%product : memref<2x2xi32>)

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %row = %c0 to %c2 step %c1 {
    scf.for %column = %c0 to %c2 step %c1 {
      %element = memref.load %product[%row, %column] : memref<2x2xi32>
      vector.print %element : i32
    }
  }
  memref.dealloc %product : memref<2x2xi32>
  return
}
