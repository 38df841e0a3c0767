// run: --simplify-arith --cse

func.func @two_steps(%x: i8, %y: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %a = arith.constant 100 : i8
  %b = arith.constant 37 : i8
  %t0 = arith.subi %x, %a : i8
  %r0 = arith.addi %t0, %b : i8
  %t1 = arith.subi %a, %x : i8
  %r1 = arith.addi %t1, %b : i8
  %t2 = arith.addi %x, %a : i8
  %r2 = arith.subi %t2, %b : i8
  %t3 = arith.subi %x, %a : i8
  %r3 = arith.subi %t3, %b : i8
  %t4 = arith.subi %a, %x : i8
  %r4 = arith.subi %t4, %b : i8
  %t5 = arith.addi %x, %a : i8
  %r5 = arith.subi %b, %t5 : i8
  %t6 = arith.subi %x, %a : i8
  %r6 = arith.subi %b, %t6 : i8
  %t7 = arith.subi %a, %x : i8
  %r7 = arith.subi %b, %t7 : i8
  %t8 = arith.subi %x, %y : i8
  %r8 = arith.subi %t8, %x : i8
  %t9 = arith.andi %x, %a : i8
  %r9 = arith.andi %t9, %b : i8
  %t10 = arith.ori %x, %a : i8
  %r10 = arith.ori %t10, %b : i8
  %t11 = arith.andi %x, %y : i8
  %r11 = arith.andi %t11, %x : i8
  %t12 = arith.ori %x, %y : i8
  %r12 = arith.ori %t12, %x : i8
  %t13 = arith.muli %x, %y overflow<nuw> : i8
  %r13 = arith.divui %t13, %y : i8
  %t14 = arith.muli %y, %x overflow<nsw> : i8
  %r14 = arith.divsi %t14, %y : i8
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13, %r14 : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @wide_results(%x: i8, %y: i8) -> (i8, i1, i8, i8, i8, i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %s, %c = arith.addui_extended %zero, %x : i8, i1
  %t, %unused = arith.addui_extended %x, %y : i8, i1
  %l0, %h0 = arith.mulsi_extended %x, %zero : i8
  %l1, %h1 = arith.mului_extended %x, %zero : i8
  %l2, %h2 = arith.mului_extended %x, %one : i8
  %l3, %unseen = arith.mulsi_extended %x, %y : i8
  return %s, %c, %t, %l0, %h0, %l1, %h1, %l2, %h2, %l3 : i8, i1, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @bounds(%x: i8) -> (i8, i8, i8, i8) {
  %top = arith.constant 127 : i8
  %ones = arith.constant -1 : i8
  %r0 = arith.maxsi %x, %top : i8
  %r1 = arith.minsi %x, %top : i8
  %r2 = arith.maxui %x, %ones : i8
  %r3 = arith.minui %x, %ones : i8
  return %r0, %r1, %r2, %r3 : i8, i8, i8, i8
}

func.func @truths(%p: i1, %x: i8, %y: i8) -> (i1, i1, i1, i1, i8, i8, i8, i1, i1, i8) {
  %true = arith.constant true
  %false = arith.constant false
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %ps = arith.extsi %p : i1 to i8
  %pu = arith.extui %p : i1 to i8
  %not = arith.xori %p, %true : i1
  %less = arith.cmpi slt, %x, %y : i8
  %inner = arith.select %p, %x, %y : i8
  %r0 = arith.cmpi eq, %true, %p : i1
  %r1 = arith.cmpi ne, %ps, %zero : i8
  %r2 = arith.cmpi ne, %pu, %zero : i8
  %r3 = arith.xori %less, %true : i1
  %r4 = arith.select %not, %x, %y : i8
  %r5 = arith.select %p, %inner, %one : i8
  %r6 = arith.select %p, %one, %inner : i8
  %r7 = arith.select %p, %true, %false : i1
  %r8 = arith.select %p, %false, %true : i1
  %r9 = arith.select %p, %one, %zero : i8
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9 : i1, i1, i1, i1, i8, i8, i8, i1, i1, i8
}

func.func @casts(%x: i8, %y: i8, %h: f16) -> (i64, i64, i64, i2, index, index, f16, i16, i8, i8, i8, i32, i32, i32, i32, i32, i32, i1, i1, f32, bf16) {
  %xs = arith.extsi %x : i8 to i32
  %ys = arith.extsi %y : i8 to i32
  %xu = arith.extui %x : i8 to i32
  %yu = arith.extui %y : i8 to i32
  %cut = arith.trunci %x : i8 to i4
  %i = arith.index_cast %x : i8 to index
  %u = arith.index_castui %x : i8 to index
  %bits = arith.bitcast %h : f16 to i16
  %wide = arith.extf %h : f16 to f64
  %r0 = arith.extsi %xs : i32 to i64
  %r1 = arith.extsi %xu : i32 to i64
  %r2 = arith.extui %xu : i32 to i64
  %r3 = arith.trunci %cut : i4 to i2
  %r4 = arith.index_cast %xs : i32 to index
  %r5 = arith.index_castui %xu : i32 to index
  %r6 = arith.bitcast %bits : i16 to f16
  %r7 = arith.trunci %xs : i32 to i16
  %r8 = arith.trunci %xu : i32 to i8
  %r9 = arith.index_cast %i : index to i8
  %r10 = arith.index_castui %u : index to i8
  %r11 = arith.andi %xs, %ys : i32
  %r12 = arith.ori %xs, %ys : i32
  %r13 = arith.xori %xs, %ys : i32
  %r14 = arith.andi %xu, %yu : i32
  %r15 = arith.ori %xu, %yu : i32
  %r16 = arith.xori %xu, %yu : i32
  %r17 = arith.cmpi slt, %xs, %ys : i32
  %r18 = arith.cmpi ult, %xu, %yu : i32
  %r19 = arith.truncf %wide : f64 to f32
  %r20 = arith.truncf %wide : f64 to bf16
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17, %r18, %r19, %r20 : i64, i64, i64, i2, index, index, f16, i16, i8, i8, i8, i32, i32, i32, i32, i32, i32, i1, i1, f32, bf16
}
