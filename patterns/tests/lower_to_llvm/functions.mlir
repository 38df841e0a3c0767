// run: --lower-to-llvm
func.func @pair(%m: memref<f32> {llvm.noalias}, %x: i32 {llvm.noundef}) -> (i32, index)
    attributes {llvm.emit_c_interface, llvm.linkage = #llvm.linkage<internal>, linkage = "ignored"} {
  %n = arith.index_cast %x : i32 to index
  return %x, %n : i32, index
}

func.func private @outside(memref<*xf32>) -> f32 attributes {llvm.emit_c_interface}

func.func private @any(i32) attributes {func.varargs = true, llvm.readnone}

func.func @bare(%m: memref<2xf32>, %z: complex<f32> {llvm.byval = complex<f32>}, %x: i32) attributes {llvm.bareptr} {
  %y = arith.addi %x, %x overflow<nsw> : i32
  call @any(%y) : (i32) -> ()
  return
^unreachable(%i: index):
  return
}

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
  func.func @narrow(%i: index, %x: f32) -> (index, f32) {
    %y = math.sqrt %x fastmath<nnan, contract> : f32
    return %i, %y : index, f32
  }
}
