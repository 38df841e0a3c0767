// run: --simplify-arith --cse

func.func @identities(%x: i8, %y: i8, %z: i8) {
  %0 = arith.constant 0 : i8
  %1 = arith.addi %x, %0 : i8
  "is.add_zero"(%1) : (i8) -> ()
  %2 = arith.subi %x, %0 : i8
  "is.subtract_zero"(%2) : (i8) -> ()
  %3 = arith.subi %x, %x : i8
  "is.subtract_self"(%3) : (i8) -> ()
  %4 = arith.subi %x, %y : i8
  %5 = arith.addi %4, %y : i8
  "is.add_back"(%5) : (i8) -> ()
  %6 = arith.addi %x, %y : i8
  %7 = arith.subi %6, %y : i8
  "is.subtract_back"(%7) : (i8) -> ()
  %8 = arith.subi %x, %4 : i8
  "is.subtract_difference"(%8) : (i8) -> ()
  %9 = arith.addi %x, %z : i8
  %10 = arith.addi %y, %z : i8
  %11 = arith.subi %9, %10 : i8
  "is.cancel_common_term"(%11) : (i8) -> ()
  %12 = arith.subi %0, %y : i8
  %13 = arith.addi %x, %12 : i8
  "is.add_negation"(%13) : (i8) -> ()
  %14 = arith.subi %x, %12 : i8
  "is.subtract_negation"(%14) : (i8) -> ()
  %15 = arith.constant 100 : i8
  %16 = arith.addi %x, %15 : i8
  %17 = arith.constant 50 : i8
  %18 = arith.addi %16, %17 : i8
  "is.join_addends"(%18) : (i8) -> ()
  %19 = arith.constant -1 : i8
  %20 = arith.xori %x, %19 : i8
  %21 = arith.constant 1 : i8
  %22 = arith.addi %20, %21 : i8
  "is.complement_plus_one"(%22) : (i8) -> ()
  %23 = arith.xori %x, %y : i8
  %24 = arith.andi %x, %y : i8
  %25 = arith.addi %23, %24 : i8
  "is.add_disjoint_bits"(%25) : (i8) -> ()
  %26 = arith.ori %x, %y : i8
  %27 = arith.addi %26, %24 : i8
  "is.add_union_and_intersection"(%27) : (i8) -> ()
  %28 = arith.subi %26, %24 : i8
  "is.subtract_intersection"(%28) : (i8) -> ()
  return
}
