// The methods that an op is given, by kind. Each ends in a brace at the start of a line.

// inference
static ::llvm::LogicalResult refineReturnTypes(::mlir::MLIRContext *, ::std::optional<::mlir::Location>,
    ::mlir::ValueRange, ::mlir::DictionaryAttr, ::mlir::OpaqueProperties, ::mlir::RegionRange,
    ::llvm::SmallVectorImpl<::mlir::Type> &) {
  return ::mlir::success();
}

// constant
::mlir::OpFoldResult fold(FoldAdaptor) {
  return ::meliorate::constant(getOperation());
}

// function
::mlir::Region *getCallableRegion() {
  return (*this)->getRegion(0).empty() ? nullptr : &(*this)->getRegion(0);
}
::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
  return getFunctionType().getInputs();
}
::llvm::ArrayRef<::mlir::Type> getResultTypes() {
  return getFunctionType().getResults();
}

// call
::mlir::CallInterfaceCallable getCallableForCallee() {
  return (*this)->getAttrOfType<::mlir::SymbolRefAttr>("$callee");
}
void setCalleeFromCallable(::mlir::CallInterfaceCallable own) {
  (*this)->setAttr("$callee", ::llvm::cast<::mlir::SymbolRefAttr>(own));
}
::mlir::Operation::operand_range getArgOperands() {
  return (*this)->getOperands();
}
::mlir::MutableOperandRange getArgOperandsMutable() {
  return ::mlir::MutableOperandRange(getOperation());
}

// arg_attrs
::mlir::ArrayAttr getArgAttrsAttr() {
  return (*this)->getAttrOfType<::mlir::ArrayAttr>("arg_attrs");
}
void setArgAttrsAttr(::mlir::ArrayAttr own) {
  (*this)->setAttr("arg_attrs", own);
}
::mlir::Attribute removeArgAttrsAttr() {
  return (*this)->removeAttr("arg_attrs");
}

// res_attrs
::mlir::ArrayAttr getResAttrsAttr() {
  return (*this)->getAttrOfType<::mlir::ArrayAttr>("res_attrs");
}
void setResAttrsAttr(::mlir::ArrayAttr own) {
  (*this)->setAttr("res_attrs", own);
}
::mlir::Attribute removeResAttrsAttr() {
  return (*this)->removeAttr("res_attrs");
}
