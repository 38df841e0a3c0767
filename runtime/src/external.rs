//! Calls of a user's Rust functions.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use melior::ir;

use crate::cx::{Cx, Outcome};
use crate::findings::panic_message;
use crate::raw::{Attr, Context, Type};
use crate::val::Val;
use crate::view;

/// The arguments of one call. They live for `'c`, which the callee cannot name, so it cannot keep them.
pub struct Call<'c>(&'c [Val]);

impl<'c> Call<'c> {
    /// The argument at a position.
    pub fn argument<T: Argument<'c>>(&self, position: usize) -> T {
        T::from_val(self.0[position])
    }
}

/// Calls an `extern fn`. A panic in it is a fault of the rule.
pub fn external(name: &str, arguments: &[Val], cx: &mut Cx, call: fn(Call, &mut Cx) -> Outcome) -> Outcome {
    catch_unwind(AssertUnwindSafe(|| call(Call(arguments), cx)))
        .unwrap_or_else(|panic| cx.fault(format_args!("the extern fn `{name}` panicked: {}", panic_message(&*panic))))
}

/// A Rust type that an `extern fn` can take.
pub trait Argument<'c> {
    /// The Rust form of a value of the language.
    fn from_val(value: Val) -> Self;
}

/// A Rust type that an `extern fn` can return.
pub trait Returned {
    /// The language's form of this value.
    fn into_val(self, cx: &mut Cx) -> Outcome;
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
            fn into_val(self, $cx: &mut Cx) -> Outcome {
                let $own = self;
                $into
            }
        })?
    )*};
}

conversions! {
    (): |_value| {}, |(), _| Ok(Val::None);
    bool: |value| value.is_true(), |truth, _| Ok(truth.into());
    i64: |value| value.int(), |number, _| Ok(number.into());
    f64: |value| value.number(), |number, _| Ok(Val::float(number));
    String: |value| value.string(), |text, cx| cx.text(text.as_bytes());
    ir::Type<'c>: |value| value.ty().to_melior(), |ty, cx| of_context(Type::from(ty).context(), Type::from(ty).into(), cx);
    ir::Attribute<'c>: |value| value.attr().to_melior(), |own, cx| of_context(Attr::from(own).context(), Attr::from(own).into(), cx);
    view::Value<'c>: |value| view::Value(value.value(), PhantomData);
    view::Op<'c>: |value| view::Op(value.op(), PhantomData);
}

fn of_context(context: Context, value: Val, cx: &mut Cx) -> Outcome {
    if context == cx.setup.context {
        Ok(value)
    } else {
        cx.fault("an extern fn returned a type or an attribute of another context")
    }
}

impl<'c, T: Argument<'c>> Argument<'c> for Vec<T> {
    fn from_val(value: Val) -> Self {
        value.items().iter().map(|&item| T::from_val(item)).collect()
    }
}

impl<T: Returned> Returned for Vec<T> {
    fn into_val(self, cx: &mut Cx) -> Outcome {
        cx.map(self, |cx, item| item.into_val(cx))
    }
}

impl<'c, T: Argument<'c>> Argument<'c> for Option<T> {
    fn from_val(value: Val) -> Self {
        value.some().map(T::from_val)
    }
}

impl<T: Returned> Returned for Option<T> {
    fn into_val(self, cx: &mut Cx) -> Outcome {
        self.map_or(Ok(Val::None), |item| item.into_val(cx))
    }
}
