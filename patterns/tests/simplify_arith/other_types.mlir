// run: --simplify-arith

func.func @vectors(%x: vector<2xi32>) -> vector<2xi32> {
  %four = arith.constant dense<4> : vector<2xi32>
  %product = arith.muli %four, %x overflow<nsw> : vector<2xi32>
  return %product : vector<2xi32>
}

func.func @no_constant_of_this_type(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.subi %x, %x : tensor<?xi32>
  return %zero : tensor<?xi32>
}

func.func @joined_with_wrapping(%x: i64) -> i64 {
  %most = arith.constant 9223372036854775807 : i64
  %once = arith.addi %x, %most : i64
  %twice = arith.addi %once, %most : i64
  return %twice : i64
}

func.func @one_bit(%x: i1) -> (i1, i1) {
  %true = arith.constant true
  %same = arith.cmpi uge, %x, %x : i1
  %negated = arith.muli %x, %true : i1
  return %same, %negated : i1, i1
}
