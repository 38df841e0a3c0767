// A long parallel loop takes no stack for its slow path.
// passes: --lower-to-llvm
// passes: --split-transfers=strategy=linalg-copy --linalg-to-loops --convert-vector-to-llvm --memref-to-llvm
// prints: 9000000

memref.global "private" constant @tail : memref<3xi32> = dense<[2, 3, 4]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 1000000 : index
  %zero = arith.constant 0 : i32
  %tail = memref.get_global @tail : memref<3xi32>
  %total = scf.parallel (%i) = (%c0) to (%trips) step (%c1) init (%zero) -> i32 {
    %read = vector.transfer_read %tail[%c0], %zero : memref<3xi32>, vector<16xi32>
    %sum = vector.reduction <add>, %read : vector<16xi32> into i32
    scf.reduce(%sum : i32) {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  vector.print %total : i32
  return
}
