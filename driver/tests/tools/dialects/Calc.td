include "Units.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Calc_Dialect : Dialect {
  let name = "calc";
  let cppNamespace = "::mlir::calc";
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let dependentDialects = ["::my::units::UnitsDialect", "::mlir::scf::SCFDialect"];
}

def Costed : OpInterface<"Costed"> {
  let methods = [InterfaceMethod<"", "int", "cost">];
}

def Cheap : NativeOpTrait<"Cheap">;

class Calc_Op<string name, list<Trait> traits = []> : Op<Calc_Dialect, name, traits>;

def Calc_FuncOp : Calc_Op<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type);
  let regions = (region AnyRegion:$body);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let hasCustomAssemblyFormat = 1;
}

def Calc_CallOp : Calc_Op<"call", [DeclareOpInterfaceMethods<CallOpInterface>,
                                   DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs AnyType);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
  let hasVerifier = 1;
}

def Calc_ReturnOp : Calc_Op<"return", [Pure, Terminator, ReturnLike]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Calc_NegOp : Calc_Op<"neg", [Pure, Cheap, SameOperandsAndResultType, DeclareOpInterfaceMethods<Costed>,
                                 DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let arguments = (ins Units_Quantity:$input, DefaultValuedOptionalAttr<StrAttr, "\"exact\"">:$mode,
                       DefaultValuedAttr<F32Attr, "0.5f">:$error, DefaultValuedAttr<Arith_FastMathAttr,
                       "::mlir::arith::FastMathFlags::none">:$fastmath);
  let results = (outs Units_Quantity:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($input))";
  let hasFolder = 1;
}

def Calc_RoundOffOp : Calc_Op<"round-off", [DeclareOpInterfaceMethods<CastOpInterface>,
                                            DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins AnyType:$input, I64Attr:$digits);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$input custom<Digits>($digits) attr-dict `:` type($input)";
}

def Calc_ZeroOp : Calc_Op<"zero", [Pure, ConstantLike]> {
  let results = (outs I32:$result);
}

def Calc_NothingOp : Calc_Op<"nothing", [Pure, ConstantLike]> {
  let results = (outs I32:$result);
}
