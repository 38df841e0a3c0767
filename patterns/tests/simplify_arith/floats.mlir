// run: --simplify-arith --cse

func.func @identities(%x: f32, %y: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, i1) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %top = arith.constant 0x7F800000 : f32
  %bottom = arith.constant 0xFF800000 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %nx = arith.negf %x : f32
  %ny = arith.negf %y : f32
  %r0 = arith.addf %minus, %x : f32
  %r1 = arith.addf %x, %zero : f32
  %r2 = arith.subf %x, %zero : f32
  %r3 = arith.mulf %x, %one : f32
  %r4 = arith.divf %x, %one : f32
  %r5 = arith.negf %nx : f32
  %r6 = arith.mulf %nx, %ny fastmath<nnan> : f32
  %r7 = arith.divf %nx, %ny : f32
  %r8 = arith.maxnumf %x, %x : f32
  %r9 = arith.minimumf %x, %top : f32
  %r10 = arith.maximumf %x, %bottom : f32
  %r11 = arith.minnumf %x, %nan : f32
  %r12 = arith.maxnumf %nan, %x : f32
  %r13 = arith.cmpf ult, %x, %nan : f32
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, i1
}

func.func @poison(%p: i1, %x: f32) -> (f32, f32, f32, i8, f32) {
  %bad = ub.poison : f32
  %r0 = arith.subf %bad, %x : f32
  %r1 = arith.subf %x, %bad : f32
  %r2 = arith.negf %bad : f32
  %r3 = arith.fptosi %bad : f32 to i8
  %r4 = arith.select %p, %bad, %x : f32
  return %r0, %r1, %r2, %r3, %r4 : f32, f32, f32, i8, f32
}
