include "mlir/IR/OpBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}

class Toy_Op<string mnemonic, list<Trait> traits = []> : Op<Toy_Dialect, mnemonic, traits>;

def Toy_NumberOp : Toy_Op<"number"> {
  let summary = "A constant";
  let arguments = (ins I64Attr:$value);
  let results = (outs I64:$result);
}

def Toy_PowerOp : Toy_Op<"power"> {
  let summary = "The base, raised to a constant exponent that is not negative";
  let arguments = (ins I64:$base, I64Attr:$exponent);
  let results = (outs I64:$result);
}

def Toy_SumOp : Toy_Op<"sum"> {
  let summary = "The sum of what the body gives for each integer from first to last";
  let arguments = (ins I64:$first, I64:$last);
  let results = (outs I64:$result);
  let regions = (region SizedRegion<1>:$body);
}

def Toy_TermOp : Toy_Op<"term", [Terminator]> {
  let summary = "Ends the body of a sum";
  let arguments = (ins I64:$value);
}
