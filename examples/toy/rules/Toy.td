include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let useDefaultTypePrinterParser = 1;
}

def Toy_Int : TypeDef<Toy_Dialect, "Int"> {
  let mnemonic = "int";
  let parameters = (ins "unsigned":$width);
  let assemblyFormat = "`<` $width `>`";
}

def Toy_NumberOp : Op<Toy_Dialect, "number", [Pure, ConstantLike]> {
  let arguments = (ins I64Attr:$value);
  let results = (outs Toy_Int:$result);
  let assemblyFormat = "$value attr-dict `:` qualified(type($result))";
  let hasFolder = 1;
}

def Toy_PowerOp : Op<Toy_Dialect, "power", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Toy_Int:$base, I64Attr:$exponent);
  let results = (outs Toy_Int:$result);
  let assemblyFormat = "$base `to` $exponent attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

// The sum of what the body gives for each integer from first to last.
def Toy_SumOp : Op<Toy_Dialect, "sum", [SameOperandsAndResultType]> {
  let arguments = (ins Toy_Int:$first, Toy_Int:$last);
  let results = (outs Toy_Int:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$first `to` $last attr-dict `:` qualified(type($result)) $body";
  let hasVerifier = 1;
}

def Toy_TermOp : Op<Toy_Dialect, "term", [Terminator, HasParent<"SumOp">]> {
  let arguments = (ins Toy_Int:$value);
  let assemblyFormat = "$value attr-dict `:` qualified(type($value))";
}
