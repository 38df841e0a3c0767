// run: --normalize-layouts

!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!tag = memref<2xi32, affine_map<(i) -> (i * 2)>>

func.func @dma(%far: !tiled, %near: memref<8xf32, 1>, %tag: !tag, %i: index, %n: index) {
  affine.dma_start %far[%i + 1], %near[%i], %tag[1], %n : !tiled, memref<8xf32, 1>, !tag
  affine.dma_wait %tag[1], %n : !tag
  memref.dma_start %near[%i], %far[%i], %n, %tag[%i] : memref<8xf32, 1>, !tiled, !tag
  memref.dma_wait %tag[%i], %n : !tag
  return
}
