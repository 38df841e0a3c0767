// run: --lower-to-llvm=use-bare-ptr-memref-call-conv
func.func @f(%tiled: memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>, %spread: memref<4xf32, strided<[2]>>) {
  %x = affine.load %tiled[3] : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  affine.store %x, %spread[3] : memref<4xf32, strided<[2]>>
  return
}
