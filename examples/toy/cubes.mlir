// The sum of the cubes from 1 to 10.
func.func @main() -> i64 attributes {llvm.emit_c_interface} {
  %first = "toy.number"() {value = 1} : () -> i64
  %last = "toy.number"() {value = 10} : () -> i64
  %sum = "toy.sum"(%first, %last) ({
  ^bb0(%i: i64):
    %cube = "toy.power"(%i) {exponent = 3} : (i64) -> i64
    "toy.term"(%cube) : (i64) -> ()
  }) : (i64, i64) -> i64
  return %sum : i64
}
