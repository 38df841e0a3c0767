// run: --lower-to-llvm
// run: --lower-to-llvm=use-bare-ptr-memref-call-conv
func.func private @on_tensors(tensor<2xf32>)

func.func private @erff(i32)

func.func @f(%x: f32, %m: memref<?xf32>) {
  "my.op"() : () -> ()
  %y = math.erf %x : f32
  %z = arith.constant 1.0 : tf32
  return
}
