// run: --memref-to-llvm

func.func @instruction(%cell: memref<i32>, %value: i32) -> i32 {
  %old = memref.atomic_rmw maxu %value, %cell[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func @loop_in_a_single_block(%cell: memref<f32>, %value: f32, %condition: i1) {
  scf.if %condition {
    %old = memref.atomic_rmw mulf %value, %cell[] : (f32, memref<f32>) -> f32
  }
  return
}
