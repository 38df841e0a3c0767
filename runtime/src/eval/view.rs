//! The IR as an `extern fn` sees it: to read, and only during the call.

use std::fmt;
use std::marker::PhantomData;

use melior::ir::{Attribute, Type};

use crate::mlir;

/// A value of the IR.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Value<'c>(pub(crate) mlir::Value, pub(crate) PhantomData<*const &'c ()>);

/// An op of the IR. Its regions are out of reach, since another thread may be changing them.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Op<'c>(pub(crate) mlir::Op, pub(crate) PhantomData<*const &'c ()>);

impl<'c> Value<'c> {
    /// Its type.
    pub fn r#type(self) -> Type<'c> {
        self.0.ty().to_melior()
    }

    /// The op whose result it is, unless it is the argument of a block.
    pub fn definition(self) -> Option<Op<'c>> {
        self.0.definition().map(|op| Op(op, PhantomData))
    }
}

impl<'c> Op<'c> {
    /// Its name, such as `arith.addi`.
    pub fn name(self) -> String {
        self.0.name().to_string()
    }

    /// Its operands.
    pub fn operands(self) -> Vec<Value<'c>> {
        self.0.operands().map(|value| Value(value, PhantomData)).collect()
    }

    /// Its results.
    pub fn results(self) -> Vec<Value<'c>> {
        self.0.results().map(|value| Value(value, PhantomData)).collect()
    }

    /// An attribute by its name, whether the op's definition has it or not.
    pub fn attribute(self, name: &str) -> Option<Attribute<'c>> {
        self.0.attribute(name.as_bytes()).map(mlir::Attr::to_melior)
    }

    /// The op that holds it.
    pub fn parent(self) -> Option<Op<'c>> {
        self.0.parent().map(|op| Op(op, PhantomData))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a value of type {}", self.0.ty())
    }
}

impl fmt::Debug for Op<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "'{}' at {}", self.0.name(), self.0.location())
    }
}
