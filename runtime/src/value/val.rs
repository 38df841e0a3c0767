//! A value of any type.

use crate::mlir::{AffineExpr, AffineMap, Attr, Block, Ieee, Location, Op, Run, Type, Value};

/// A string. It is bytes, since MLIR's strings need not be UTF-8.
pub type Str = Run<u8>;

/// What a rule holds of a block: the block itself, or one of the same region that it has traded with.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Handle(pub(crate) Block);

/// A value of any type of the language. The checker knows which, so reading it does not fail.
///
/// Every payload is one machine word, so that a value travels in two registers.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Val {
    None,
    Keep,
    False,
    True,
    Int(i64),
    /// An integer past 64 bits, in two's complement.
    Big(Run<u8>),
    Float(u64),
    Ieee(Ieee),
    Str(Str),
    /// A list, a tuple, a record or a map.
    List(Run<Val>),
    Type(Type),
    Attr(Attr),
    Location(Location),
    Map(AffineMap),
    Expr(AffineExpr),
    Value(Value),
    Op(Op),
    Block(Handle),
}

#[cold]
pub(super) fn mistyped(wanted: &str) -> ! {
    panic!("the checker let through a value that is no {wanted}")
}

impl From<bool> for Val {
    #[inline]
    fn from(truth: bool) -> Val {
        if truth { Val::True } else { Val::False }
    }
}

impl Val {
    #[inline]
    pub(crate) fn to<T: super::Data>(self) -> T {
        T::unpack(self)
    }

    /// The items of a list, a tuple or a record.
    #[inline]
    pub fn items<'a>(self) -> &'a [Val] {
        if let Val::List(list) = self { list.items() } else { mistyped("list") }
    }

    /// The items of a list, the one item of anything else, or nothing for `none`.
    #[inline]
    pub(crate) fn spread(&self) -> &[Val] {
        match self {
            Val::None => &[],
            Val::List(list) => list.items(),
            _ => std::slice::from_ref(self),
        }
    }

    /// Calls `visit` on each value of what stands for any number of them.
    #[inline]
    pub(crate) fn for_each_value(self, mut visit: impl FnMut(Value)) {
        match self {
            Val::Value(value) => visit(value),
            Val::Op(op) => op.results().for_each(visit),
            _ => self.spread().iter().for_each(|value| visit(value.to())),
        }
    }

    /// Where an object of MLIR's is.
    #[inline(always)]
    pub(crate) fn address(self) -> Option<u64> {
        let is_object = matches!(
            self,
            Val::Type(_)
                | Val::Attr(_)
                | Val::Location(_)
                | Val::Map(_)
                | Val::Expr(_)
                | Val::Value(_)
                | Val::Op(_)
                | Val::Block(_)
        );
        is_object.then(|| self.words()[1])
    }

    /// A tag and a word that are equal exactly for the same value. One that is in a heap gives its length.
    #[inline]
    pub(crate) fn words(self) -> [u64; 2] {
        match self {
            Val::None => [0, 0],
            Val::Keep => [1, 0],
            Val::False => [2, 0],
            Val::True => [3, 0],
            Val::Int(number) => [4, number as u64],
            Val::Big(bytes) => [5, bytes.items().len() as u64],
            Val::Float(bits) => [6, bits],
            Val::Ieee(float) => [7, float.attr().identity()],
            Val::Str(text) => [8, text.items().len() as u64],
            Val::List(list) => [9, list.items().len() as u64],
            Val::Type(ty) => [10, ty.identity()],
            Val::Attr(attribute) => [11, attribute.identity()],
            Val::Location(location) => [12, location.identity()],
            Val::Map(map) => [13, map.identity()],
            Val::Expr(expression) => [14, expression.identity()],
            Val::Value(value) => [15, value.identity()],
            Val::Op(op) => [16, op.identity()],
            Val::Block(Handle(block)) => [17, block.identity()],
        }
    }
}

impl Str {
    pub(crate) fn string(self) -> String {
        String::from_utf8_lossy(self.items()).into_owned()
    }
}
