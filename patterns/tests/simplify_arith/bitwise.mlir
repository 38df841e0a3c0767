// run: --simplify-arith --cse

func.func @identities(%x: i8, %y: i8, %z: i8) {
  %0 = arith.andi %x, %x : i8
  "is.with_itself"(%0) : (i8) -> ()
  %1 = arith.xori %x, %x : i8
  "is.xor_self"(%1) : (i8) -> ()
  %2 = arith.constant 0 : i8
  %3 = arith.andi %x, %2 : i8
  "is.and_zero"(%3) : (i8) -> ()
  %4 = arith.constant -1 : i8
  %5 = arith.ori %x, %4 : i8
  "is.or_ones"(%5) : (i8) -> ()
  %6 = arith.andi %x, %4 : i8
  "is.and_ones"(%6) : (i8) -> ()
  %7 = arith.ori %x, %2 : i8
  "is.or_zero"(%7) : (i8) -> ()
  %8 = arith.xori %x, %2 : i8
  "is.xor_zero"(%8) : (i8) -> ()
  %9 = arith.ori %x, %y : i8
  %10 = arith.andi %x, %9 : i8
  "is.and_absorbs"(%10) : (i8) -> ()
  %11 = arith.andi %x, %y : i8
  %12 = arith.ori %x, %11 : i8
  "is.or_absorbs"(%12) : (i8) -> ()
  %13 = arith.xori %x, %y : i8
  %14 = arith.xori %13, %y : i8
  "is.xor_twice"(%14) : (i8) -> ()
  %15 = arith.xori %x, %4 : i8
  %16 = arith.andi %x, %15 : i8
  "is.and_complement"(%16) : (i8) -> ()
  %17 = arith.ori %x, %15 : i8
  "is.or_complement"(%17) : (i8) -> ()
  %18 = arith.andi %x, %z : i8
  %19 = arith.ori %11, %18 : i8
  "is.factor_and"(%19) : (i8) -> ()
  %20 = arith.xori %9, %11 : i8
  "is.xor_intersection"(%20) : (i8) -> ()
  return
}
