// A matrix product in tiles of 4 x 8, on sizes that no tile divides. Lower it with
// `meliorate-opt --split-transfers --lower-to-llvm`. It prints the sum of the product's elements, and the seconds taken.

func.func private @rtclock() -> f64

func.func @multiply(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<4x8xf32>
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %depth = memref.dim %a, %c1 : memref<?x?xf32>
  %columns = memref.dim %b, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c4 {
    scf.for %j = %c0 to %columns step %c8 {
      %tile = scf.for %k = %c0 to %depth step %c4 iter_args(%sum = %zeros) -> vector<4x8xf32> {
        %left = vector.transfer_read %a[%i, %k], %zero : memref<?x?xf32>, vector<4x4xf32>
        %right = vector.transfer_read %b[%k, %j], %zero : memref<?x?xf32>, vector<4x8xf32>
        %next = vector.contract {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]
        } %left, %right, %sum : vector<4x4xf32>, vector<4x8xf32> into vector<4x8xf32>
        scf.yield %next : vector<4x8xf32>
      }
      vector.transfer_write %tile, %c[%i, %j] : vector<4x8xf32>, memref<?x?xf32>
    }
  }
  return
}

func.func @main() {
  %size = arith.constant 509 : index
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f64
  %ones = memref.alloc(%size, %size) : memref<?x?xf32>
  %product = memref.alloc(%size, %size) : memref<?x?xf32>
  linalg.fill ins(%one : f32) outs(%ones : memref<?x?xf32>)

  %start = func.call @rtclock() : () -> f64
  func.call @multiply(%ones, %ones, %product) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>) -> ()
  %end = func.call @rtclock() : () -> f64

  %total = affine.for %i = 0 to 509 iter_args(%above = %zero) -> f64 {
    %with_row = affine.for %j = 0 to 509 iter_args(%sum = %above) -> f64 {
      %element = affine.load %product[%i, %j] : memref<?x?xf32>
      %wide = arith.extf %element : f32 to f64
      %next = arith.addf %sum, %wide : f64
      affine.yield %next : f64
    }
    affine.yield %with_row : f64
  }
  %whole = arith.fptosi %total : f64 to i64
  %seconds = arith.subf %end, %start : f64
  vector.print %whole : i64
  vector.print %seconds : f64
  memref.dealloc %ones : memref<?x?xf32>
  memref.dealloc %product : memref<?x?xf32>
  return
}
