// run: --simplify-arith --cse

func.func @identities(%x: i8, %y: i8, %z: i8) {
  %0 = arith.constant 0 : i8
  %1 = arith.muli %x, %0 : i8
  "is.multiply_by_zero"(%1) : (i8) -> ()
  %2 = arith.constant 1 : i8
  %3 = arith.muli %x, %2 : i8
  "is.multiply_by_one"(%3) : (i8) -> ()
  %4 = arith.constant 7 : i8
  %5 = arith.muli %x, %4 : i8
  %6 = arith.constant 50 : i8
  %7 = arith.muli %5, %6 : i8
  "is.join_factors"(%7) : (i8) -> ()
  %8 = arith.constant -1 : i8
  %9 = arith.muli %x, %8 : i8
  "is.multiply_by_minus_one"(%9) : (i8) -> ()
  %10 = arith.constant 8 : i8
  %11 = arith.muli %x, %10 : i8
  "is.multiply_by_shifting"(%11) : (i8) -> ()
  %12 = arith.divsi %x, %2 : i8
  "is.divide_by_one"(%12) : (i8) -> ()
  %13 = arith.remsi %x, %2 : i8
  "is.remainder_by_one"(%13) : (i8) -> ()
  %14 = arith.divui %x, %10 : i8
  "is.divide_by_shifting"(%14) : (i8) -> ()
  %15 = arith.remui %x, %10 : i8
  "is.remainder_by_masking"(%15) : (i8) -> ()
  %16 = arith.shli %x, %0 : i8
  "is.shift_by_zero"(%16) : (i8) -> ()
  return
}
