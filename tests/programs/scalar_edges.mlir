// Where MLIR's own lowering is wrong or missing.
// passes: --lower-to-llvm
// prints: -3074457345618258602 30 20 0 1 1065353216 1065353217 -1082130431 1065353217 1.25 -7 inf 448 0.5 -0 3 6 1.5 3e-17 0 -3 2 -8 0 2 4607182418800017408

func.func @print_bits(%x: f32) {
  %bits = arith.bitcast %x : f32 to i32
  vector.print %bits : i32
  return
}

func.func @main() {
  %lowest = index.constant -9223372036854775808
  %three = index.constant 3
  %quotient = index.ceildivs %lowest, %three
  %signed = index.casts %quotient : index to i64
  vector.print %signed : i64

  %c10 = arith.constant 10 : i32
  %c20 = arith.constant 20 : i32
  %c30 = arith.constant 30 : i32
  %wide = index.constant 0x100000001
  %case = scf.index_switch %wide -> i32 case 1 { scf.yield %c10 : i32 } default { scf.yield %c30 : i32 }
  vector.print %case : i32
  %flag = arith.constant -2 : i128
  cf.switch %flag : i128, [default: ^next(%c30 : i32), 1: ^next(%c10 : i32), -2: ^next(%c20 : i32)]
^next(%taken: i32):
  vector.print %taken : i32

  %tiny = arith.constant 1.0e-40 : f32
  %is_normal = math.isnormal %tiny : f32
  vector.print %is_normal : i1
  %infinity = arith.constant 0xFF800000 : f32
  %is_infinite = math.isinf %infinity : f32
  vector.print %is_infinite : i1

  // 1 + 2^-24 lies halfway between two floats.
  %half = arith.constant 0x3FF0000010000000 : f64
  %minus = arith.negf %half : f64
  %a = arith.truncf %half toward_zero : f64 to f32
  %b = arith.truncf %half upward : f64 to f32
  %c = arith.truncf %minus downward : f64 to f32
  %d = arith.truncf %half to_nearest_away : f64 to f32
  call @print_bits(%a) : (f32) -> ()
  call @print_bits(%b) : (f32) -> ()
  call @print_bits(%c) : (f32) -> ()
  call @print_bits(%d) : (f32) -> ()

  %floats = arith.constant dense<[1.3, -7.1, 1.0e9]> : vector<3xf32>
  %small = arith.truncf %floats : vector<3xf32> to vector<3xf8E5M2>
  %e:3 = vector.to_elements %small : vector<3xf8E5M2>
  vector.print %e#0 : f8E5M2
  vector.print %e#1 : f8E5M2
  vector.print %e#2 : f8E5M2
  %large = arith.constant 1000.0 : f64
  %greatest = arith.truncf %large toward_zero : f64 to f8E4M3FN
  vector.print %greatest : f8E4M3FN
  %quarter = arith.constant -0.25 : f32
  %above = arith.constant 0.26 : f32
  %f4 = arith.truncf %above : f32 to f4E2M1FN
  %tie = arith.truncf %quarter : f32 to f4E2M1FN
  vector.print %f4 : f4E2M1FN
  vector.print %tie : f4E2M1FN
  %x = arith.constant 1.5 : f8E4M3FN
  %sum = arith.addf %x, %x : f8E4M3FN
  vector.print %sum : f8E4M3FN
  %scale = arith.constant 4.0 : f8E8M0FNU
  %scaled = arith.scaling_extf %x, %scale : f8E4M3FN, f8E8M0FNU to f32
  vector.print %scaled : f32
  %five = arith.constant 5.0 : f32
  %back = arith.scaling_truncf %scaled, %five : f32, f32 to f8E4M3FN
  vector.print %back : f8E4M3FN

  %near_zero = arith.constant 3.0e-17 : f64
  %growth = math.expm1 %near_zero : f64
  vector.print %growth : f64
  %negative = complex.constant [-9.0, -0.0] : complex<f64>
  %root = complex.sqrt %negative : complex<f64>
  %re = complex.re %root : complex<f64>
  %im = complex.im %root : complex<f64>
  vector.print %re : f64
  vector.print %im : f64
  %two = arith.constant 2.0 : f32
  %clamped = math.clampf %five to [%above, %two] : f32
  vector.print %clamped : f32
  %base = complex.constant [-2.0 : f32, 0.0 : f32] : complex<f32>
  %c3 = arith.constant 3 : i32
  %cube = complex.powi %base, %c3 : complex<f32>, i32
  %real = complex.re %cube : complex<f32>
  vector.print %real : f32

  %all = index.constant -1
  %total, %carry = arith.addui_extended %all, %three : index, i1
  %lost = arith.cmpi ugt, %total, %three : index
  vector.print %lost : i1
  vector.print %total : index
  %pair = complex.constant [0.0 : f32, 1.875 : f32] : complex<f32>
  %word = complex.bitcast %pair : complex<f32> to i64
  vector.print %word : i64
  cf.cond_br %carry, ^end, ^never
^never:
  ub.unreachable
^end:
  cf.switch %c3 : i32, [default: ^last]
^last:
  return
}
