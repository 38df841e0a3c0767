#ifndef UNITS
#define UNITS
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Units_Dialect : Dialect {
  let name = "units";
  let cppNamespace = "::my::units";
}

def Units_Base : I32EnumAttr<"BaseUnit", "a base unit", [I32EnumAttrCase<"metre", 0>, I32EnumAttrCase<"second", 1>]> {
  let cppNamespace = "::my::units";
  let genSpecializedAttr = 0;
}

def Units_Scale : AttrDef<Units_Dialect, "Scale"> {
  let mnemonic = "scale";
  let parameters = (ins "double":$factor, DefaultValuedParameter<"int64_t", "10">:$radix,
                        OptionalParameter<"::mlir::StringAttr">:$label);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Units_Quantity : TypeDef<Units_Dialect, "Quantity"> {
  let mnemonic = "quantity";
  let parameters = (ins "::mlir::Type":$element, EnumParameter<Units_Base>:$base, StringRefParameter<>:$title,
                        ArrayRefParameter<"int64_t">:$powers, OptionalParameter<"ScaleAttr">:$scale);
  let assemblyFormat = "`<` $element `,` $base `,` $title `,` `[` $powers `]` (`by` $scale^)? `>`";
  let genVerifyDecl = 1;
}
#endif
