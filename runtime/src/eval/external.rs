//! Calls of a user's Rust functions.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use melior::ir;

use super::{Cx, view};
use crate::mlir::{Attr, Context, Type};
use crate::report::panic_message;
use crate::value::{Data, Done, Int, Str, Val, fault};

/// The arguments of one call. They live for `'c`, which the callee cannot name, so it cannot keep them.
pub struct Call<'c>(&'c [Val]);

impl<'c> Call<'c> {
    /// The argument at a position.
    pub fn argument<T: Argument<'c>>(&self, position: usize) -> T {
        T::from_val(self.0[position])
    }
}

/// Calls an `extern fn`. A panic in it is a fault of the rule.
pub fn external<T: Data>(name: &str, arguments: &[Val], cx: &mut Cx, call: fn(Call, &mut Cx) -> Done<Val>) -> Done<T> {
    require_small(arguments)?;
    cx.rewriter.has_looked_around = true;
    let outcome = catch_unwind(AssertUnwindSafe(|| call(Call(arguments), cx)));
    outcome
        .unwrap_or_else(|panic| fault(format_args!("the extern fn `{name}` panicked: {}", panic_message(&*panic))))
        .map(T::unpack)
}

fn require_small(values: &[Val]) -> Done {
    values.iter().try_for_each(|value| match *value {
        Val::Big(bytes) => Int::Big(bytes).small().map(drop),
        Val::List(items) => require_small(items.items()),
        _ => Ok(()),
    })
}

/// A Rust type that an `extern fn` can take.
pub trait Argument<'c> {
    /// The Rust form of a value of the language.
    fn from_val(value: Val) -> Self;
}

/// A Rust type that an `extern fn` can return.
pub trait Returned {
    /// The language's form of this value.
    fn into_val(self, cx: &mut Cx) -> Done<Val>;
}

macro_rules! conversions {
    ($($ty:ty: |$value:ident| $from:expr $(, |$own:pat_param, $cx:pat_param| $into:expr)?;)*) => {$(
        impl<'c> Argument<'c> for $ty {
            fn from_val($value: Val) -> Self {
                $from
            }
        }

        $(#[allow(single_use_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'c> Returned for $ty {
            fn into_val(self, $cx: &mut Cx) -> Done<Val> {
                let $own = self;
                $into
            }
        })?
    )*};
}

conversions! {
    (): |_value| {}, |(), _| Ok(Val::None);
    bool: |value| value.to(), |truth, _| Ok(truth.into());
    i64: |value| value.to::<Int>().small().unwrap_or_default(), |number, _| Ok(Val::Int(number));
    f64: |value| value.to(), |number, _| Ok(Val::Float(number.to_bits()));
    String: |value| value.to::<Str>().string(), |text, cx| cx.store.text(text.as_bytes()).map(Val::Str);
    ir::Type<'c>: |value| value.to::<Type>().to_melior(), |ty, cx| of_context(Type::from(ty).context(), Val::Type(ty.into()), cx);
    ir::Attribute<'c>: |value| value.to::<Attr>().to_melior(), |own, cx| of_context(Attr::from(own).context(), Val::Attr(own.into()), cx);
    view::Value<'c>: |value| view::Value(value.to(), PhantomData);
    view::Op<'c>: |value| view::Op(value.to(), PhantomData);
}

fn of_context(context: Context, value: Val, cx: &mut Cx) -> Done<Val> {
    if context == cx.setup.context {
        Ok(value)
    } else {
        fault("an extern fn returned a type or an attribute of another context")
    }
}

impl<'c, T: Argument<'c>> Argument<'c> for Vec<T> {
    fn from_val(value: Val) -> Self {
        value.items().iter().map(|&item| T::from_val(item)).collect()
    }
}

impl<T: Returned> Returned for Vec<T> {
    fn into_val(self, cx: &mut Cx) -> Done<Val> {
        let items = self.into_iter().map(|item| item.into_val(cx)).collect::<Done<Vec<_>>>()?;
        Ok(Val::List(cx.store.list(items)?.0))
    }
}

impl<'c, T: Argument<'c>> Argument<'c> for Option<T> {
    fn from_val(value: Val) -> Self {
        value.to::<Option<Val>>().map(T::from_val)
    }
}

impl<T: Returned> Returned for Option<T> {
    fn into_val(self, cx: &mut Cx) -> Done<Val> {
        self.map_or(Ok(Val::None), |item| item.into_val(cx))
    }
}
