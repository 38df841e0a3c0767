// run: --simplify-arith --cse

func.func @integers() -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i1, i1) {
  %a = arith.constant -7 : i8
  %b = arith.constant 3 : i8
  %r0 = arith.addi %a, %b : i8
  %r1 = arith.subi %a, %b : i8
  %r2 = arith.muli %a, %b : i8
  %r3 = arith.divsi %a, %b : i8
  %r4 = arith.divui %a, %b : i8
  %r5 = arith.floordivsi %a, %b : i8
  %r6 = arith.ceildivsi %a, %b : i8
  %r7 = arith.ceildivui %a, %b : i8
  %r8 = arith.remsi %a, %b : i8
  %r9 = arith.remui %a, %b : i8
  %r10 = arith.andi %a, %b : i8
  %r11 = arith.ori %a, %b : i8
  %r12 = arith.xori %a, %b : i8
  %r13 = arith.shli %a, %b : i8
  %r14 = arith.shrsi %a, %b : i8
  %r15 = arith.shrui %a, %b : i8
  %r16 = arith.minsi %a, %b : i8
  %r17 = arith.maxsi %a, %b : i8
  %r18 = arith.minui %a, %b : i8
  %r19 = arith.maxui %a, %b : i8
  %l0, %h0 = arith.mulsi_extended %a, %b : i8
  %l1, %h1 = arith.mului_extended %a, %b : i8
  %s, %c = arith.addui_extended %a, %a : i8, i1
  %r26 = arith.cmpi ult, %a, %b : i8
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17, %r18, %r19, %l0, %h0, %l1, %h1, %s, %c, %r26 : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i1, i1
}

func.func @casts() -> (i256, i16, i3, index, index, i32, f128, f16, bf16, f32, f32, i8, i8) {
  %a = arith.constant -7 : i8
  %x = arith.constant -2.5 : f32
  %y = arith.constant 0.1 : f64
  %r0 = arith.extsi %a : i8 to i256
  %r1 = arith.extui %a : i8 to i16
  %r2 = arith.trunci %a : i8 to i3
  %r3 = arith.index_cast %a : i8 to index
  %r4 = arith.index_castui %a : i8 to index
  %r5 = arith.bitcast %x : f32 to i32
  %r6 = arith.extf %x : f32 to f128
  %r7 = arith.truncf %y : f64 to f16
  %r8 = arith.truncf %x upward : f32 to bf16
  %r9 = arith.sitofp %a : i8 to f32
  %r10 = arith.uitofp %a : i8 to f32
  %r11 = arith.fptosi %x : f32 to i8
  %r12 = arith.fptoui %y : f64 to i8
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12 : i256, i16, i3, index, index, i32, f128, f16, bf16, f32, f32, i8, i8
}

func.func @floats() -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, i1) {
  %a = arith.constant -7.5 : f32
  %b = arith.constant 2.0 : f32
  %r0 = arith.addf %a, %b : f32
  %r1 = arith.subf %a, %b : f32
  %r2 = arith.mulf %a, %b : f32
  %r3 = arith.divf %a, %b : f32
  %r4 = arith.remf %a, %b : f32
  %r5 = arith.minimumf %a, %b : f32
  %r6 = arith.maximumf %a, %b : f32
  %r7 = arith.minnumf %a, %b : f32
  %r8 = arith.maxnumf %a, %b : f32
  %r9 = arith.negf %a : f32
  %r10 = arith.cmpf olt, %a, %b : f32
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, i1
}

func.func @elements() -> (vector<3xi32>, vector<[4]xi8>) {
  %a = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %b = arith.constant dense<2> : vector<3xi32>
  %s = arith.constant dense<5> : vector<[4]xi8>
  %p = arith.cmpi sge, %a, %b : vector<3xi32>
  %q = arith.muli %a, %b : vector<3xi32>
  %r0 = arith.select %p, %q, %b : vector<3xi1>, vector<3xi32>
  %r1 = arith.addi %s, %s : vector<[4]xi8>
  return %r0, %r1 : vector<3xi32>, vector<[4]xi8>
}

func.func @these_stay() -> (i8, i8, index, i64, f16, i8, f4E2M1FN, tensor<0xi8>) {
  %a = arith.constant 9 : i8
  %zero = arith.constant 0 : i8
  %m = arith.constant -1 : index
  %seven = arith.constant 7 : index
  %y = arith.constant 0.1 : f64
  %n = arith.constant -2.0 : f32
  %small = arith.constant 6.0 : f4E2M1FN
  %none = arith.constant dense<> : tensor<0xi8>
  %r0 = arith.divsi %a, %zero : i8
  %r1 = arith.shli %a, %a : i8
  %r2 = arith.divui %m, %seven : index
  %r3 = arith.index_castui %m : index to i64
  %r4 = arith.truncf %y upward : f64 to f16
  %r5 = arith.fptoui %n : f32 to i8
  %r6 = arith.addf %small, %small : f4E2M1FN
  %r7 = arith.muli %none, %none : tensor<0xi8>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7 : i8, i8, index, i64, f16, i8, f4E2M1FN, tensor<0xi8>
}

func.func @too_wide(%x: i200000) -> (i200000, i200000, i200000) {
  %one = arith.constant 1 : i200000
  %far = arith.constant 150000 : i200000
  %half = arith.constant 0.5 : f32
  %shifted = arith.shli %one, %far : i200000
  %larger = arith.maxsi %x, %one : i200000
  %whole = arith.fptoui %half : f32 to i200000
  return %shifted, %larger, %whole : i200000, i200000, i200000
}
