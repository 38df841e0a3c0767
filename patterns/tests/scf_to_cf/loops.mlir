// run: --scf-to-cf
func.func @f(%n: index, %step: index, %x: f32) -> f32 {
  %total = scf.for unsigned %i = %step to %n step %step iter_args(%sum = %x) -> f32 {
    %next = scf.index_switch %i -> f32 case 2 { scf.yield %x : f32 } default { scf.yield %sum : f32 }
    scf.yield %next : f32
  } {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  return %total : f32
}
