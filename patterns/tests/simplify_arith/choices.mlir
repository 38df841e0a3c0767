// run: --simplify-arith --cse

func.func @identities(%x: i8, %y: i8, %z: i8) {
  %0 = arith.cmpi sle, %x, %x : i8
  %1 = arith.select %0, %y, %z : i8
  "is.compare_self"(%1) : (i8) -> ()
  %2 = arith.subi %x, %y : i8
  %3 = arith.constant 0 : i8
  %4 = arith.cmpi eq, %2, %3 : i8
  %5 = arith.select %4, %x, %z : i8
  "is.compare_difference"(%5) : (i8) -> ()
  %6 = arith.cmpi slt, %x, %y : i8
  %7 = arith.select %6, %z, %z : i8
  "is.select_same"(%7) : (i8) -> ()
  %8 = arith.constant true
  %9 = arith.select %8, %x, %y : i8
  "is.select_known"(%9) : (i8) -> ()
  %10 = arith.select %6, %x, %y : i8
  "is.select_extreme"(%10) : (i8) -> ()
  return
}
