// A matmul, a strided convolution, a pooling and a rank-0 op, against MLIR's own lowering.
// passes: --lower-to-llvm
// passes: --linalg-to-loops --memref-to-llvm

#each = affine_map<(i) -> (i)>
#scalar = affine_map<() -> ()>

func.func @print(%buffer: memref<?xi32>) {
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%buffer : memref<?xi32>) {
  ^bb0(%element: i32):
    vector.print %element : i32
    linalg.yield %element : i32
  }
  return
}

func.func @main() {
  %c64 = arith.constant 64 : index
  %data = memref.alloc(%c64) : memref<?xi32>
  %results = memref.alloc(%c64) : memref<?xi32>
  %minus_one = arith.constant -1 : i32
  linalg.fill ins(%minus_one : i32) outs(%results : memref<?xi32>)
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%data : memref<?xi32>) {
  ^bb0(%unused: i32):
    %i = linalg.index 0 : index
    %mixed = affine.apply affine_map<(i) -> ((i * 37) mod 11)>(%i)
    %number = arith.index_cast %mixed : index to i32
    linalg.yield %number : i32
  }

  %left = memref.reinterpret_cast %data to offset: [0], sizes: [2, 5], strides: [5, 1] : memref<?xi32> to memref<2x5xi32>
  %right = memref.reinterpret_cast %data to offset: [0], sizes: [5, 3], strides: [3, 1] : memref<?xi32> to memref<5x3xi32>
  %product = memref.reinterpret_cast %results to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<?xi32> to memref<2x3xi32>
  linalg.matmul ins(%left, %right : memref<2x5xi32>, memref<5x3xi32>) outs(%product : memref<2x3xi32>)
  call @print(%results) : (memref<?xi32>) -> ()

  %image = memref.reinterpret_cast %data to offset: [0], sizes: [1, 5, 5, 2], strides: [50, 10, 2, 1] : memref<?xi32> to memref<1x5x5x2xi32>
  %filter = memref.reinterpret_cast %data to offset: [0], sizes: [2, 2, 2, 2], strides: [8, 4, 2, 1] : memref<?xi32> to memref<2x2x2x2xi32>
  %output = memref.reinterpret_cast %results to offset: [0], sizes: [1, 2, 2, 2], strides: [8, 4, 2, 1] : memref<?xi32> to memref<1x2x2x2xi32>
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%image, %filter : memref<1x5x5x2xi32>, memref<2x2x2x2xi32>) outs(%output : memref<1x2x2x2xi32>)
  call @print(%results) : (memref<?xi32>) -> ()

  linalg.fill ins(%minus_one : i32) outs(%results : memref<?xi32>)
  linalg.pooling_nhwc_max {strides = dense<[3, 2]> : tensor<2xi64>}
      ins(%image, %product : memref<1x5x5x2xi32>, memref<2x3xi32>) outs(%output : memref<1x2x2x2xi32>)
  call @print(%results) : (memref<?xi32>) -> ()

  %cell = memref.reinterpret_cast %results to offset: [0], sizes: [], strides: [] : memref<?xi32> to memref<i32>
  linalg.generic {indexing_maps = [#scalar, #scalar], iterator_types = []} ins(%cell : memref<i32>) outs(%cell : memref<i32>) {
  ^bb0(%x: i32, %y: i32):
    %square = arith.muli %x, %y : i32
    linalg.yield %square : i32
  }
  call @print(%results) : (memref<?xi32>) -> ()
  return
}
