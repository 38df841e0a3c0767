// A reshape reads its shape, and an unranked source, through their layouts.
// passes: --lower-to-llvm
// passes: --memref-to-llvm
// prints: 3 2 3 2 12

memref.global "private" constant @numbers : memref<8xindex> = dense<[9, 3, 9, 2, 11, 12, 13, 14]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = memref.get_global @numbers : memref<8xindex>
  %data = memref.alloca() : memref<6xi8>
  %shape = memref.subview %numbers[1] [2] [2] : memref<8xindex> to memref<2xindex, strided<[2], offset: 1>>
  %ranked = memref.reshape %data(%shape) : (memref<6xi8>, memref<2xindex, strided<[2], offset: 1>>) -> memref<?x?xi8>
  %open = memref.cast %shape : memref<2xindex, strided<[2], offset: 1>> to memref<?xindex, strided<[?], offset: ?>>
  %unranked = memref.reshape %data(%open) : (memref<6xi8>, memref<?xindex, strided<[?], offset: ?>>) -> memref<*xi8>
  %a = memref.dim %ranked, %c0 : memref<?x?xi8>
  %b = memref.dim %ranked, %c1 : memref<?x?xi8>
  %c = memref.dim %unranked, %c0 : memref<*xi8>
  %d = memref.dim %unranked, %c1 : memref<*xi8>
  vector.print %a : index
  vector.print %b : index
  vector.print %c : index
  vector.print %d : index

  %tail = memref.subview %numbers[5] [2] [1] : memref<8xindex> to memref<2xindex, strided<[1], offset: 5>>
  %any = memref.cast %tail : memref<2xindex, strided<[1], offset: 5>> to memref<*xindex>
  %length = memref.subview %numbers[3] [1] [1] : memref<8xindex> to memref<1xindex, strided<[1], offset: 3>>
  %row = memref.reshape %any(%length) : (memref<*xindex>, memref<1xindex, strided<[1], offset: 3>>) -> memref<?xindex>
  %first = memref.load %row[%c0] : memref<?xindex>
  vector.print %first : index
  return
}
