func.func private @put(%buffer: memref<4xf64>, %value: f64) {
  %c0 = arith.constant 0 : index
  memref.store %value, %buffer[%c0] : memref<4xf64>
  return
}

func.func @rounding_error() -> f32 {
  %c0 = arith.constant 0 : index
  %value = arith.constant 16777217.0 : f64
  %narrowed = memref.alloc() : memref<4xf64>
  call @put(%narrowed, %value) : (memref<4xf64>, f64) -> ()
  %rounded = memref.load %narrowed[%c0] : memref<4xf64>
  memref.dealloc %narrowed : memref<4xf64>

  // No rule covers the cast, so this buffer stays as it is.
  %kept = memref.alloca() : memref<1xf64>
  memref.store %value, %kept[%c0] : memref<1xf64>
  %view = memref.cast %kept : memref<1xf64> to memref<?xf64>
  %exact = memref.load %view[%c0] : memref<?xf64>

  %difference = arith.subf %exact, %rounded : f64
  %result = arith.truncf %difference : f64 to f32
  return %result : f32
}
