// Masks, wide bounds, narrow elements, many rows, scans, memrefs of vectors, and copies.
// passes: --lower-to-llvm
// prints: -2 ( 1, 1, 1, 1 ) ( 1, 0, 1, 0 ) ( 1, -2, 3, 0 ) ( 4, 5, 6 ) ( ( 1, 2, 3 ), ( 9, 9, 9 ) ) ( ( 1, 3, 6 ), ( 4, 9, 15 ) ) ( ( 9, 9, 9 ), ( 10, 11, 12 ) ) ( 10, 15 ) ( 9, 9, 9 ) ( 99, 99, -1 ) ( -1, -1, -1 ) ( ( 1, 2, 3 ), ( 4, 5, 6 ), ( 9, 9, 9 ) ) ( 4, 5, 6 ) ( 4, 1, 9 ) ( 1, 2, 9 ) 1 ( 7, 7 ) done

func.func @masks() {
  %c2 = arith.constant 2 : index
  %negatives = arith.constant dense<[-3.0, -2.0, 5.0, 6.0]> : vector<4xf32>
  %two = vector.create_mask %c2 : vector<4xi1>
  %most = vector.mask %two { vector.reduction <maximumf>, %negatives : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %most : f32
  %far = arith.constant 0x100000000 : index
  %all = vector.create_mask %far : vector<4xi1>
  vector.print %all : vector<4xi1>
  return
}

func.func @narrow() {
  %c0 = arith.constant 0 : index
  %bits = memref.alloca() : memref<4xi1>
  affine.for %i = 0 to 4 {
    %odd = arith.index_cast %i : index to i1
    %true = arith.constant true
    %even = arith.xori %odd, %true : i1
    memref.store %even, %bits[%i] : memref<4xi1>
  }
  %loaded = vector.load %bits[%c0] : memref<4xi1>, vector<4xi1>
  vector.print %loaded : vector<4xi1>
  %nibbles = memref.alloca() : memref<3xi4>
  %three = arith.constant dense<[1, -2, 3]> : vector<3xi4>
  vector.store %three, %nibbles[%c0] : memref<3xi4>, vector<3xi4>
  %zero = arith.constant 0 : i4
  %read = vector.transfer_read %nibbles[%c0], %zero : memref<3xi4>, vector<4xi4>
  vector.print %read : vector<4xi4>
  return
}

func.func @rows(%n: index, %grid: vector<2x3xi32>, %nines: vector<3xi32>) {
  %row = vector.extract %grid[%n] : vector<3xi32> from vector<2x3xi32>
  vector.print %row : vector<3xi32>
  %changed = vector.insert %nines, %grid[%n] : vector<3xi32> into vector<2x3xi32>
  vector.print %changed : vector<2x3xi32>
  %start = arith.constant dense<[4, 0]> : vector<2xi32>
  %along, %ends = vector.scan <add>, %grid, %start {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %along : vector<2x3xi32>
  %down, %last = vector.scan <add>, %grid, %nines {inclusive = false, reduction_dim = 0} : vector<2x3xi32>, vector<3xi32>
  vector.print %down : vector<2x3xi32>
  %sums = vector.multi_reduction <add>, %grid, %start [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  %none = vector.constant_mask [0] : vector<3xi1>
  %chosen = vector.mask %none, %nines { vector.yield %row : vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %chosen : vector<3xi32>
  return
}

func.func @many_rows() {
  %c0 = arith.constant 0 : index
  %source = memref.alloc() : memref<100x2xi32>
  affine.for %i = 0 to 100 {
    %n = arith.index_cast %i : index to i32
    affine.for %j = 0 to 2 { affine.store %n, %source[%i, %j] : memref<100x2xi32> }
  }
  %pad = arith.constant -1 : i32
  %all = vector.transfer_read %source[%c0, %c0], %pad : memref<100x2xi32>, vector<101x3xi32>
  vector.transfer_write %all, %source[%c0, %c0] : vector<101x3xi32>, memref<100x2xi32>
  %last = vector.extract %all[99] : vector<3xi32> from vector<101x3xi32>
  %beyond = vector.extract %all[100] : vector<3xi32> from vector<101x3xi32>
  vector.print %last : vector<3xi32>
  vector.print %beyond : vector<3xi32>
  memref.dealloc %source : memref<100x2xi32>
  return
}

func.func @elements(%grid: vector<2x3xi32>, %nines: vector<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.alloca() : memref<2xvector<3xi32>>
  vector.transfer_write %grid, %rows[%c0] : vector<2x3xi32>, memref<2xvector<3xi32>>
  %read = vector.transfer_read %rows[%c0], %nines : memref<2xvector<3xi32>>, vector<3x3xi32>
  vector.print %read : vector<3x3xi32>
  %second = vector.load %rows[%c1] : memref<2xvector<3xi32>>, vector<3xi32>
  vector.store %second, %rows[%c0] : memref<2xvector<3xi32>>, vector<3xi32>
  vector.print %second : vector<3xi32>

  %flat = memref.alloca() {alignment = 16} : memref<4xi32>
  %whole = vector.type_cast %flat : memref<4xi32> to memref<vector<4xi32>>
  %four = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  memref.store %four, %whole[] : memref<vector<4xi32>>
  %all = vector.constant_mask [3] : vector<3xi1>
  %two = vector.constant_mask [2] : vector<3xi1>
  %picks = arith.constant dense<[3, 0, 1]> : vector<3xindex>
  %picked = vector.mask %two {
    vector.gather %flat[%c0][%picks], %all, %nines : memref<4xi32>, vector<3xindex>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  } : vector<3xi1> -> vector<3xi32>
  vector.print %picked : vector<3xi32>
  %expanded = vector.expandload %flat[%c0], %two, %nines : memref<4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %expanded : vector<3xi32>
  return
}

func.func @casts() {
  %one = arith.constant 1 : index
  %wide = builtin.unrealized_conversion_cast %one : index to i64
  vector.print %wide : i64
  %buffers:2 = scf.execute_region -> (memref<2x2xi32>, memref<2xi32>) {
    %a = memref.alloca() : memref<2x2xi32>
    %b = memref.alloca() : memref<2xi32>
    scf.yield %a, %b : memref<2x2xi32>, memref<2xi32>
  }
  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%buffers#1 : memref<2xi32>)
  %column = memref.subview %buffers#0[0, 1] [2, 1] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[2], offset: 1>>
  memref.copy %buffers#1, %column : memref<2xi32> to memref<2xi32, strided<[2], offset: 1>>
  %other = memref.alloca() : memref<2xi32>
  %from = memref.cast %column : memref<2xi32, strided<[2], offset: 1>> to memref<*xi32>
  %to = memref.cast %other : memref<2xi32> to memref<*xi32>
  %same = func.call @same(%from) : (memref<*xi32>) -> memref<*xi32>
  memref.copy %same, %to : memref<*xi32> to memref<*xi32>
  %c0 = arith.constant 0 : index
  %copied = vector.load %other[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %copied : vector<2xi32>
  return
}

func.func @same(%x: memref<*xi32>) -> memref<*xi32> { return %x : memref<*xi32> }

func.func @main() {
  %c1 = arith.constant 1 : index
  %grid = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %nines = arith.constant dense<9> : vector<3xi32>
  call @masks() : () -> ()
  call @narrow() : () -> ()
  call @rows(%c1, %grid, %nines) : (index, vector<2x3xi32>, vector<3xi32>) -> ()
  call @many_rows() : () -> ()
  call @elements(%grid, %nines) : (vector<2x3xi32>, vector<3xi32>) -> ()
  call @casts() : () -> ()
  vector.print str "done\n"
  return
}
