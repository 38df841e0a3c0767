//! The Rust types of the language's values, and their one form as a [`Val`].

use std::marker::PhantomData;

use super::val::mistyped;
use super::{Handle, Int, Str, Val};
use crate::mlir::{AffineExpr, AffineMap, Attr, Heap, Ieee, Location, Op, Run, Type, Value};

/// A Rust type of a value of the language.
pub trait Data: Copy {
    /// The value as a [`Val`]. A tuple or a record becomes a list in the heap.
    fn pack(self, heap: &Heap) -> Val;
    /// The value in a [`Val`] that holds one of this type.
    fn unpack(value: Val) -> Self;
}

/// A list.
#[derive(Clone, Copy)]
pub struct List<T>(pub(crate) Run<Val>, PhantomData<T>);

/// A map.
#[derive(Clone, Copy)]
pub struct Map<K, V>(pub(crate) Run<Val>, PhantomData<(K, V)>);

impl<T: Data> List<T> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.items().len()
    }

    #[inline]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone {
        self.0.items().iter().map(|&item| T::unpack(item))
    }

    pub(crate) fn to_vec(self) -> Vec<T> {
        self.iter().collect()
    }
}

macro_rules! data {
    ($([$($generic:ident)*] $ty:ty: |$own:pat_param, $heap:pat_param| $pack:expr, $($pattern:pat => $unpack:expr),+;)*) => {$(
        impl<$($generic: Data),*> Data for $ty {
            #[inline(always)]
            fn pack(self, $heap: &Heap) -> Val {
                let $own = self;
                $pack
            }

            #[inline(always)]
            #[allow(unreachable_patterns)]
            fn unpack(value: Val) -> Self {
                match value {
                    $($pattern => $unpack,)+
                    _ => mistyped(stringify!($ty)),
                }
            }
        }
    )*};
}

data! {
    [] Val: |value, _| value, value => value;
    [] (): |(), _| Val::None, _ => ();
    [] bool: |truth, _| truth.into(), value => matches!(value, Val::True);
    [] f64: |number, _| Val::Float(number.to_bits()), Val::Float(bits) => f64::from_bits(bits);
    [] Int: |number, _| match number { Int::Small(own) => Val::Int(own), Int::Big(own) => Val::Big(own) },
        Val::Int(own) => Int::Small(own), Val::Big(own) => Int::Big(own);
    [T] Option<T>: |optional, heap| optional.map_or(Val::None, |own| own.pack(heap)), Val::None => None, value => Some(T::unpack(value));
    [T] List<T>: |list, _| Val::List(list.0), Val::List(items) => List(items, PhantomData);
    [K V] Map<K, V>: |map, _| Val::List(map.0), Val::List(items) => Map(items, PhantomData);
}

macro_rules! plain {
    ($($variant:ident($ty:ty)),*) => {$(
        data!([] $ty: |own, _| Val::$variant(own), Val::$variant(own) => own;);
    )*};
}

plain!(
    Ieee(Ieee),
    Str(Str),
    Type(Type),
    Attr(Attr),
    Location(Location),
    Map(AffineMap),
    Expr(AffineExpr),
    Value(Value),
    Op(Op),
    Block(Handle)
);

macro_rules! tuples {
    () => {};
    ($first:ident $($others:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Data, $($others: Data),*> Data for ($first, $($others),*) {
            #[inline]
            fn pack(self, heap: &Heap) -> Val {
                let ($first, $($others),*) = self;
                Val::List(heap.run([$first.pack(heap), $($others.pack(heap)),*].into_iter()))
            }

            #[inline(always)]
            fn unpack(value: Val) -> Self {
                let &[$first, $($others),*] = value.items() else { mistyped("tuple") };
                ($first.to(), $($others.to()),*)
            }
        }
        tuples!($($others)*);
    };
}

tuples!(A B C D E F G H I J K L);

/// A record of the language, as a struct.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (struct $name:ident { $($field:ident: $ty:ty),* }) => {
        #[derive(Clone, Copy)]
        struct $name { $($field: $ty),* }

        impl $crate::__private::types::Data for $name {
            #[inline]
            fn pack(self, heap: &$crate::__private::Heap) -> $crate::__private::types::Val {
                $crate::__private::pack_fields(&[$($crate::__private::types::Data::pack(self.$field, heap)),*], heap)
            }

            #[inline]
            fn unpack(value: $crate::__private::types::Val) -> Self {
                let &[$($field),*] = value.items() else { ::core::unreachable!() };
                $name { $($field: $crate::__private::unpack($field)),* }
            }
        }
    };
}
