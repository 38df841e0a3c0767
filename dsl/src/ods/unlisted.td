// The ops that MLIR defines in C++ alone.

include "mlir/Dialect/Affine/IR/AffineOps.td"

// The operands are each memref with the inputs of its map, the number of elements, and two optional strides.
def Affine_DmaStartOp : Op<Affine_Dialect, "dma_start"> {
  let arguments = (ins Variadic<AnyType>:$operands, AffineMapAttr:$src_map, AffineMapAttr:$dst_map,
                       AffineMapAttr:$tag_map);
}

// The operands are the tag with the inputs of its map, and the number of elements.
def Affine_DmaWaitOp : Op<Affine_Dialect, "dma_wait"> {
  let arguments = (ins Variadic<AnyType>:$operands, AffineMapAttr:$tag_map);
}
