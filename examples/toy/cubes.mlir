// The sum of the cubes from 1 to 10.
func.func @main() -> !toy.int<64> attributes {llvm.emit_c_interface} {
  %first = toy.number 1 : !toy.int<64>
  %last = toy.number 10 : !toy.int<64>
  %sum = toy.sum %first to %last : !toy.int<64> {
  ^bb0(%i: !toy.int<64>):
    %cube = toy.power %i to 3 : !toy.int<64>
    %same = toy.power %cube to 1 : !toy.int<64>
    toy.term %same : !toy.int<64>
  }
  return %sum : !toy.int<64>
}
