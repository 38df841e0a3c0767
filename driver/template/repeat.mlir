// run: --rules ../rules/sample.rules --lower-to-core
func.func @times_two_to_the(%x: i32, %n: index) -> i32 {
  %result = sample.repeat %n from %x : i32 {
  ^bb0(%value: i32):
    %twice = sample.double %value : i32
    sample.next %twice : i32
  }
  return %result : i32
}
