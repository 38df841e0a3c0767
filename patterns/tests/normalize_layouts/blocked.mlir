// run: --normalize-layouts=remarks

!turned = memref<2x3xi32, affine_map<(i, j) -> (j, i)>>
!tiled = memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func @one_group_of_two(%seen: !turned, %free: !turned) {
  "my.unknown"(%seen) : (!turned) -> ()
  return
}

func.func @hidden_size(%buffer: !tiled) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %buffer, %c0 : !tiled
  return %size : index
}

func.func private @no_extent(memref<4xf32, strided<[?]>>, memref<4xf32, affine_map<(i) -> (i - 1)>>)
