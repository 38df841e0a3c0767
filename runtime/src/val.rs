//! The values of the language.

use std::fmt::Write;

use crate::cx::{Cx, Done};
use crate::limits;
use crate::raw::{AffineExpr, AffineMap, Attr, List, Op, Text, Type, Value};
use crate::splitting::Handle;

/// A value of any type of the language. The checker knows which, so the accessors do not fail.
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
    Float(u64),
    Str(Text),
    List(List),
    Type(Type),
    Attr(Attr),
    Map(AffineMap),
    Expr(AffineExpr),
    Value(Value),
    Op(Op),
    Block(Handle),
}

macro_rules! variants {
    ($($accessor:ident: $variant:ident($ty:ty)),*) => {$(
        impl Val {
            #[inline]
            pub(crate) fn $accessor(self) -> $ty {
                if let Val::$variant(payload) = self { payload } else { mistyped(stringify!($variant)) }
            }
        }

        impl From<$ty> for Val {
            #[inline]
            fn from(payload: $ty) -> Val {
                Val::$variant(payload)
            }
        }
    )*};
}

variants!(int: Int(i64), text: Str(Text), list: List(List), ty: Type(Type), attr: Attr(Attr), map: Map(AffineMap),
    expr: Expr(AffineExpr), value: Value(Value), op: Op(Op), handle: Block(Handle));

#[cold]
fn mistyped(wanted: &str) -> ! {
    panic!("the checker let through a value that is no {wanted}")
}

impl From<bool> for Val {
    #[inline]
    fn from(truth: bool) -> Val {
        Val::truth(truth)
    }
}

impl From<usize> for Val {
    #[inline]
    fn from(count: usize) -> Val {
        Val::Int(count as i64)
    }
}

impl<T: Into<Val>> From<Option<T>> for Val {
    #[inline]
    fn from(optional: Option<T>) -> Val {
        optional.map_or(Val::None, Into::into)
    }
}

impl Val {
    /// A truth value.
    #[inline]
    pub fn truth(truth: bool) -> Val {
        if truth { Val::True } else { Val::False }
    }

    /// A float.
    #[inline]
    pub fn float(number: f64) -> Val {
        Val::Float(number.to_bits())
    }

    /// Whether a truth value is true.
    #[inline]
    pub fn is_true(self) -> bool {
        matches!(self, Val::True)
    }

    #[inline]
    pub(crate) fn some(self) -> Option<Val> {
        (!matches!(self, Val::None)).then_some(self)
    }

    /// An index into the tables, or a position that the checker made.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.int() as usize
    }

    pub(crate) fn number(self) -> f64 {
        if let Val::Float(bits) = self { f64::from_bits(bits) } else { mistyped("Float") }
    }

    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [Val] {
        self.list().items()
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

    pub(crate) fn string(self) -> String {
        String::from_utf8_lossy(&self.text()).into_owned()
    }

    /// A tag and a word that are equal exactly for the same value. A list or a string gives its length.
    #[inline]
    pub(crate) fn words(self) -> [u64; 2] {
        match self {
            Val::None => [0, 0],
            Val::Keep => [1, 0],
            Val::False => [2, 0],
            Val::True => [3, 0],
            Val::Int(number) => [4, number as u64],
            Val::Float(bits) => [5, bits],
            Val::Str(text) => [6, text.len() as u64],
            Val::List(list) => [7, list.items().len() as u64],
            Val::Type(ty) => [8, ty.identity()],
            Val::Attr(attribute) => [9, attribute.identity()],
            Val::Map(map) => [10, map.identity()],
            Val::Expr(expression) => [11, expression.identity()],
            Val::Value(value) => [12, value.identity()],
            Val::Op(op) => [13, op.identity()],
            Val::Block(Handle(block)) => [14, block.identity()],
        }
    }
}

impl Cx<'_> {
    /// Floats are equal when their bits are, so `0.0` is not `-0.0`.
    #[inline]
    pub(crate) fn is_equal(&mut self, left: Val, right: Val) -> Done<bool> {
        match (left, right) {
            (Val::Int(left), Val::Int(right)) => Ok(left == right),
            (Val::List(_), Val::List(_)) | (Val::Str(_), Val::Str(_)) => self.is_deeply_equal(left, right, 0),
            _ => Ok(left.words() == right.words()),
        }
    }

    fn is_deeply_equal(&mut self, left: Val, right: Val, depth: usize) -> Done<bool> {
        match (left, right) {
            _ if left.words() != right.words() => Ok(false),
            (Val::Str(left), Val::Str(right)) => self.spend(left.len() / 8).map(|()| *left == *right),
            (Val::List(left), Val::List(right)) => {
                self.descend(depth, left.items().len())?;
                for (&left, &right) in left.items().iter().zip(right.items()) {
                    if !self.is_deeply_equal(left, right, depth + 1)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(true),
        }
    }

    /// Pays for looking into a list at some depth.
    pub(crate) fn descend(&mut self, depth: usize, length: usize) -> Done {
        if depth > limits::DATA_DEPTH {
            return self
                .fault(format_args!("lists and records nest deeper than the limit of {} levels", limits::DATA_DEPTH));
        }
        self.spend(length + 1)
    }

    /// Writes a value as a template shows it. `depth` is 0 outside any list, where a list has no brackets.
    pub(crate) fn write(&mut self, out: &mut Vec<u8>, value: Val, depth: usize) -> Done {
        let start = out.len();
        match value {
            Val::Str(text) => out.extend_from_slice(&text),
            Val::List(list) => {
                self.descend(depth, list.items().len())?;
                out.extend((depth > 0).then_some(b'['));
                for (position, &item) in list.items().iter().enumerate() {
                    out.extend_from_slice(if position > 0 { b", " } else { b"" });
                    self.write(out, item, depth + 1)?;
                }
                out.extend((depth > 0).then_some(b']'));
                return Ok(());
            }
            _ => out.extend_from_slice(show(value).as_bytes()),
        }
        self.require_length(out.len())?;
        self.spend(out.len() - start)
    }

    /// A value for a message, cut short if it is long.
    pub(crate) fn describe(&self, value: Val) -> String {
        fn append(out: &mut String, value: Val) {
            match value {
                _ if out.len() > 200 => {}
                Val::None => out.push_str("none"),
                Val::Str(_) => drop(write!(out, "{:?}", value.string())),
                Val::List(list) => {
                    out.push('[');
                    for (position, &item) in list.items().iter().take(100).enumerate() {
                        out.push_str(if position > 0 { ", " } else { "" });
                        append(out, item);
                    }
                    out.push(']');
                }
                _ => out.push_str(&show(value)),
            }
        }
        let mut text = String::new();
        append(&mut text, value);
        text.char_indices().nth(200).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
    }
}

/// A value that is neither a list nor a string.
fn show(value: Val) -> String {
    match value {
        Val::None => "?".into(),
        Val::Keep => "keep".into(),
        Val::False | Val::True => value.is_true().to_string(),
        Val::Int(number) => number.to_string(),
        Val::Float(_) => format!("{:?}", value.number()),
        Val::Type(ty) => ty.to_string(),
        Val::Attr(attribute) => attribute.to_string(),
        Val::Map(map) => map.to_string(),
        Val::Expr(expression) => expression.to_string(),
        Val::Op(op) => op.name().to_string(),
        Val::Block(Handle(block)) => {
            format!("a block of {}", block.parent().map_or("no op".into(), |op| op.name().to_string()))
        }
        Val::Value(value) => match value.definition().map(|op| (op, op.constant())) {
            Some((_, Some(constant))) if value.ty().element().is_none() => format!("the constant {constant}"),
            Some((op, _)) => format!("a result of {} : {}", op.name(), value.ty()),
            None => format!("argument {} : {}", value.argument_number().unwrap_or_default(), value.ty()),
        },
        Val::Str(_) | Val::List(_) => String::new(),
    }
}
