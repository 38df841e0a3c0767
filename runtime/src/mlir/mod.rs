//! MLIR's objects as plain handles, and the heap of the language.
//!
//! Debian's MLIR has no assertions, so each function here checks what the call behind it assumes: the kind of a type
//! or an attribute, and the range of a position. Whatever frees memory is `unsafe`. The rest of the runtime, which
//! alone can make handles, keeps to these rules:
//! - A handle is used only while its context lives.
//! - Nothing that a rule can hold is freed while it runs, and no value of the language outlives it.
//! - Two threads never work in the same isolated op.

#![allow(unsafe_code)]

/// Methods that forward to the C API. After `if`, the test that the call assumes; they give an `Option`.
macro_rules! forward {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)? = $function:ident $(if $test:ident)?;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub(crate) fn $name(self, $($argument: $ty),*) $(-> $result)? {
            // SAFETY: the handles are live, by this module's invariants, and the call assumes no more than the test.
            unsafe {
                $(if !mlir_sys::$test(self.to_c()) { return None; })?
                let result = $crate::mlir::FromC::from_c(mlir_sys::$function(self.to_c(), $($argument.to_c()),*));
                forward!(@wrap result $($test)?)
            }
        }
    )*};
    (@wrap $result:ident) => { $result };
    (@wrap $result:ident $test:ident) => { Some($result) };
}

mod affine;
mod attributes;
mod block;
mod blocks_in_place;
mod bridge;
mod composites;
mod context;
pub mod dialects;
mod direct;
mod fetching;
mod heap;
mod interop;
mod moulds;
mod moves;
mod numbers;
mod op;
mod pass;
mod pool;
mod stamps;
mod traverse;
mod types;

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use mlir_sys::MlirStringRef;

pub(crate) use self::affine::{Binary, ExprKind};
pub(crate) use self::bridge::{Description, Folded, Layout, Setting, Severity};
pub(crate) use self::context::parse_unverified;
pub(crate) use self::direct::{assert_layout, push_ahead};
pub(crate) use self::fetching::*;
pub use self::heap::{Heap, Run};
pub(crate) use self::interop::{PatternRewriter, rewrite_pattern};
pub(crate) use self::moulds::Mould;
pub(crate) use self::moves::Graveyard;
pub use self::numbers::{Arithmetic, Ieee};
pub(crate) use self::op::{AttributeSlot, Owned, SegmentSlot, Symbols, TraitId, Traits};
pub(crate) use self::pass::*;
pub(crate) use self::pool::Pool;
pub(crate) use self::stamps::{Counts, Stamp};
pub(crate) use self::traverse::*;
pub(crate) use self::types::Sizes;
pub(crate) use meliorate_tables::Trait;

/// A block, and the op in it to build before.
pub type Place = (Block, Option<Op>);

trait ToC {
    type C;
    fn to_c(self) -> Self::C;
}

trait FromC<C> {
    fn from_c(raw: C) -> Self;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident = $raw:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        #[repr(transparent)]
        pub struct $name(NonNull<c_void>);

        // SAFETY: MLIR's objects are not tied to a thread, and no two threads change the same one.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl $name {
            /// A number that no other live object has.
            #[inline]
            #[allow(dead_code)]
            pub(crate) fn identity(self) -> u64 {
                self.0.as_ptr() as u64
            }
        }

        impl ToC for $name {
            type C = mlir_sys::$raw;
            #[inline]
            fn to_c(self) -> Self::C {
                mlir_sys::$raw { ptr: self.0.as_ptr() }
            }
        }

        impl ToC for Option<$name> {
            type C = mlir_sys::$raw;
            #[inline]
            fn to_c(self) -> Self::C {
                mlir_sys::$raw { ptr: self.map_or(null_mut(), |handle| handle.0.as_ptr()) }
            }
        }

        impl FromC<mlir_sys::$raw> for Option<$name> {
            #[inline]
            fn from_c(raw: mlir_sys::$raw) -> Self {
                NonNull::new(raw.ptr as *mut c_void).map($name)
            }
        }

        impl FromC<mlir_sys::$raw> for $name {
            #[inline]
            fn from_c(raw: mlir_sys::$raw) -> Self {
                Option::from_c(raw).expect("MLIR gave a null handle")
            }
        }
    )*};
}

handles! {
    /// An affine expression.
    AffineExpr = MlirAffineExpr;
    /// An affine map.
    AffineMap = MlirAffineMap;
    /// An attribute.
    Attr = MlirAttribute;
    /// A block.
    Block = MlirBlock;
    /// A context.
    Context = MlirContext;
    /// A source location.
    Location = MlirLocation;
    /// A string that the context has uniqued, such as an op's name.
    Name = MlirIdentifier;
    /// An op.
    Op = MlirOperation;
    /// A region.
    Region = MlirRegion;
    /// A type.
    Type = MlirType;
    /// One use of a value.
    Use = MlirOpOperand;
    /// A value.
    Value = MlirValue;
}

macro_rules! plain {
    ($($raw:ty => $own:ty),*) => {$(
        impl FromC<$raw> for $own {
            #[inline]
            fn from_c(raw: $raw) -> Self {
                raw as $own
            }
        }
    )*};
}

plain!(bool => bool, i64 => i64, f64 => f64, isize => usize, u32 => usize);

impl FromC<()> for () {
    fn from_c((): ()) {}
}

impl ToC for &[u8] {
    type C = MlirStringRef;
    #[inline]
    fn to_c(self) -> MlirStringRef {
        MlirStringRef { data: self.as_ptr().cast(), length: self.len() }
    }
}

/// Bytes that the context owns.
impl FromC<MlirStringRef> for &'static [u8] {
    fn from_c(raw: MlirStringRef) -> Self {
        // SAFETY: MLIR gives a range of bytes, whose pointer may be null only if it is empty.
        if raw.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(raw.data.cast(), raw.length) } }
    }
}

type Printer = Option<unsafe extern "C" fn(MlirStringRef, *mut c_void)>;

/// What one of the C API's print functions writes.
fn printed(print: impl FnOnce(Printer, *mut c_void)) -> String {
    unsafe extern "C" fn append(piece: MlirStringRef, text: *mut c_void) {
        // SAFETY: `text` is the vector below.
        unsafe { &mut *text.cast::<Vec<u8>>() }.extend_from_slice(FromC::from_c(piece));
    }
    let mut text: Vec<u8> = Vec::new();
    print(Some(append), (&raw mut text).cast());
    String::from_utf8_lossy(&text).into_owned()
}

macro_rules! display {
    ($($name:ident = $print:ident),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                // SAFETY: the handle is live.
                out.write_str(&printed(|append, text| unsafe { mlir_sys::$print(self.to_c(), append, text) }))
            }
        }
    )*};
}

display!(AffineExpr = mlirAffineExprPrint, AffineMap = mlirAffineMapPrint);

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.to_attr().fmt(out)
    }
}
