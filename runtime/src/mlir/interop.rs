//! Between melior's types and the handles.

use melior::ir::{self, AttributeLike, TypeLike};
use mlir_sys as c;

use super::bridge::meliorate_replace;
use super::{Attr, Context, FromC, Location, Op, ToC, Type, Value};

impl From<&melior::Context> for Context {
    fn from(context: &melior::Context) -> Context {
        Context::from_c(context.to_raw())
    }
}

impl From<ir::Type<'_>> for Type {
    fn from(ty: ir::Type) -> Type {
        Type::from_c(ty.to_raw())
    }
}

impl From<ir::Attribute<'_>> for Attr {
    fn from(attribute: ir::Attribute) -> Attr {
        Attr::from_c(attribute.to_raw())
    }
}

impl From<ir::Location<'_>> for Location {
    fn from(location: ir::Location) -> Location {
        Location::from_c(location.to_raw())
    }
}

// These are only given to an `extern fn`, which cannot keep them: it must accept any lifetime.

impl Type {
    pub(crate) fn to_melior<'c>(self) -> ir::Type<'c> {
        // SAFETY: the handle is live.
        unsafe { ir::Type::from_raw(self.to_c()) }
    }
}

impl Attr {
    forward!(fn context() -> Context = mlirAttributeGetContext;);

    pub(crate) fn to_melior<'c>(self) -> ir::Attribute<'c> {
        // SAFETY: the handle is live.
        unsafe { ir::Attribute::from_raw(self.to_c()) }
    }
}

/// The rewriter of one of MLIR's pattern drivers, during one call of a pattern.
#[derive(Clone, Copy)]
pub struct PatternRewriter(c::MlirRewriterBase);

// SAFETY: it is only used during that call, on its thread.
unsafe impl Send for PatternRewriter {}

impl PatternRewriter {
    /// Tells the driver of new ops. With `values`, it then replaces the root.
    ///
    /// # Safety
    ///
    /// With `values`, as for `Op::free`.
    pub unsafe fn replace(&self, root: Op, created: &[Op], values: Option<&[Value]>) {
        assert!(values.is_none_or(|values| values.is_empty() || values.len() == root.result_count()));
        // SAFETY: the rewriter is live, and the root gets a value for each result.
        unsafe { meliorate_replace(self.0, root, created.into(), values.map(Into::into).as_ref()) }
    }
}

/// A melior pattern. MLIR may call it from several threads, and it must not panic.
pub fn rewrite_pattern(
    context: &melior::Context,
    root: &str,
    benefit: u16,
    rewrite: impl Fn(Op, PatternRewriter) -> bool + Send + Sync + 'static,
) -> melior::RewritePattern {
    // SAFETY: MLIR passes a live rewriter.
    let callback = move |_, op, rewriter| {
        rewrite(Op::from_c(op), PatternRewriter(unsafe { c::mlirPatternRewriterAsBase(rewriter) }))
    };
    melior::create_op_rewrite_pattern(root, benefit.into(), context, callback, &[])
}
