// run: --memref-to-llvm --cse --canonicalize

func.func private @show(memref<*xf32>)

func.func @slot_outside_the_loop(%buffer: memref<f32>, %first: index, %last: index, %step: index) {
  scf.for %i = %first to %last step %step {
    %unranked = memref.cast %buffer : memref<f32> to memref<*xf32>
    func.call @show(%unranked) : (memref<*xf32>) -> ()
  }
  return
}

func.func @spaces(%ranked: memref<f32>, %unranked: memref<*xf32>) -> (memref<f32, 1>, memref<*xf32, 1>) {
  %a = memref.memory_space_cast %ranked : memref<f32> to memref<f32, 1>
  %b = memref.memory_space_cast %unranked : memref<*xf32> to memref<*xf32, 1>
  return %a, %b : memref<f32, 1>, memref<*xf32, 1>
}
