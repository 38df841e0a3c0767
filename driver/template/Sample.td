include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Sample_Dialect : Dialect {
  let name = "sample";
  let cppNamespace = "::dialects::sample_ops";
}

def Sample_DoubleOp : Op<Sample_Dialect, "double", [Pure, SameOperandsAndResultType]> {
  let summary = "twice an integer";
  let arguments = (ins AnySignlessInteger:$input);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Sample_RepeatOp : Op<Sample_Dialect, "repeat", [AllTypesMatch<["first", "result"]>]> {
  let summary = "applies its body to a value a number of times";
  let arguments = (ins Index:$count, AnyType:$first);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$count `from` $first attr-dict `:` type($result) $body";
}

def Sample_NextOp : Op<Sample_Dialect, "next", [Terminator, HasParent<"RepeatOp">]> {
  let summary = "gives the value for the next time";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}
