// run: --memref-to-llvm

func.func @own_stack(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    %cell = memref.alloca() : memref<i8>
  }
  return
}

gpu.module @device {
  gpu.func @kernel(%i: index) workgroup(%shared: memref<2xi8, #gpu.address_space<workgroup>>) kernel {
    %element = memref.load %shared[%i] : memref<2xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}
