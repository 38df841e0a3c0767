// run: --lower-to-llvm
func.func @product(%a: vector<2x2xf32>, %b: vector<2x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<2x2xf32>, vector<2x4xf32> into vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @scalable(%rows: vector<2x[4]xf32>, %part: vector<4xf32>) -> (vector<4xf32>, index) {
  %long = vector.shape_cast %rows : vector<2x[4]xf32> to vector<[8]xf32>
  %changed = vector.scalable.insert %part, %long[4] : vector<4xf32> into vector<[8]xf32>
  %first = vector.scalable.extract %changed[0] : vector<4xf32> from vector<[8]xf32>
  %scale = vector.vscale
  return %first, %scale : vector<4xf32>, index
}
