!length = !units.quantity<f32, metre, "a, \22b\22>", [1, -2] by <factor = 1.5>>
"calc.func"() <{sym_name = "f", function_type = (!length) -> !length}> ({
^bb0(%x: !length):
  %once = calc.neg %x : !length
  %twice = calc.neg %once {mode = "fast"} : !length
  %near = "calc.round-off"(%twice) <{digits = 2}> : (!length) -> !length
  %again = calc.call @f(%near) : (!length) -> !length
  calc.return %again : !length
}) : () -> ()
func.func @constants() -> (i32, i32) {
  %zero = "calc.zero"() : () -> i32
  %nothing = "calc.nothing"() : () -> i32
  return %zero, %nothing : i32, i32
}
