// run: --affine-to-scf
func.func @f(%m: memref<?xf32>, %n: index) -> f32 {
  %sum = affine.parallel (%i) = (0) to (min(%n, 8)) reduce ("maximumf") -> f32 {
    %x = affine.load %m[%i * 2 + %n mod 4] : memref<?xf32>
    affine.yield %x : f32
  }
  affine.for %i = 1 to %n step 2 {
    affine.if affine_set<(d) : (d floordiv 3 - 1 == 0)>(%i) { affine.store %sum, %m[%i] : memref<?xf32> }
  }
  return %sum : f32
}
