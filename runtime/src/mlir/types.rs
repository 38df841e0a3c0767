//! Types.

use mlir_sys as c;
use smallvec::SmallVec;

use super::bridge::{Layout, meliorate_element, meliorate_is_layout, meliorate_layout, meliorate_shape};
use super::{AffineMap, Attr, Context, FromC, Op, ToC, Type};

/// MLIR's mark for a dynamic size, stride or offset.
const DYNAMIC: i64 = i64::MIN;

pub type Sizes = SmallVec<[Option<i64>; 4]>;

fn if_static(number: i64) -> Option<i64> {
    (number != DYNAMIC).then_some(number)
}

fn raw_shape(shape: &[Option<i64>]) -> Result<Vec<i64>, String> {
    let size = |size: &Option<i64>| match *size {
        Some(size) if size < 0 => Err(format!("a size cannot be {size}")),
        size => Ok(size.unwrap_or(DYNAMIC)),
    };
    shape.iter().map(size).collect()
}

impl Type {
    forward! {
        fn context() -> Context = mlirTypeGetContext;
        fn is_index() -> bool = mlirTypeIsAIndex;
        fn is_vector() -> bool = mlirTypeIsAVector;
        fn is_pointer() -> bool = mlirTypeIsALLVMPointerType;
        fn is_tensor() -> bool = mlirTypeIsARankedTensor;
        fn is_memref() -> bool = mlirTypeIsAMemRef;
        fn is_function() -> bool = mlirTypeIsAFunction;
        fn integer_width() -> Option<usize> = mlirIntegerTypeGetWidth if mlirTypeIsAInteger;
        fn float_width() -> Option<usize> = mlirFloatTypeGetWidth if mlirTypeIsAFloat;
        fn complex_element() -> Option<Type> = mlirComplexTypeGetElementType if mlirTypeIsAComplex;
        fn has_rank() -> Option<bool> = mlirShapedTypeHasRank if mlirTypeIsAShaped;
        fn encoding() -> Option<Option<Attr>> = mlirRankedTensorTypeGetEncoding if mlirTypeIsARankedTensor;
        fn layout() -> Option<Attr> = mlirMemRefTypeGetLayout if mlirTypeIsAMemRef;
        fn layout_map() -> Option<AffineMap> = mlirMemRefTypeGetAffineMap if mlirTypeIsAMemRef;
        fn memory_space() -> Option<Option<Attr>> = mlirMemRefTypeGetMemorySpace if mlirTypeIsAMemRef;
        fn unranked_memory_space() -> Option<Option<Attr>> = mlirUnrankedMemrefGetMemorySpace if mlirTypeIsAUnrankedMemRef;
    }

    #[inline]
    pub(crate) fn element(self) -> Option<Type> {
        meliorate_element(self)
    }

    /// The sizes and the element of a ranked shaped type.
    pub(crate) fn shaped(self) -> Option<(Sizes, Type)> {
        let mut sizes = [][..].into();
        meliorate_shape(self, &mut sizes).map(|element| (sizes.get().iter().copied().map(if_static).collect(), element))
    }

    pub(crate) fn shape(self) -> Option<Sizes> {
        self.shaped().map(|(sizes, _)| sizes)
    }

    /// How many elements a static vector or tensor type has.
    pub(crate) fn element_count(self) -> Option<i64> {
        let shape = self.shape().filter(|_| self.is_vector() || self.is_tensor())?;
        shape.into_iter().try_fold(1_i64, |count, size| count.checked_mul(size?))
    }

    /// For each dimension of a vector, whether it is scalable.
    pub(crate) fn scalable_dimensions(self) -> Option<Vec<bool>> {
        let rank = self.is_vector().then(|| self.shape())??.len();
        // SAFETY: it is a vector, and the positions are below its rank.
        Some(
            (0..rank)
                .map(|position| unsafe { c::mlirVectorTypeIsDimScalable(self.to_c(), position as isize) })
                .collect(),
        )
    }

    /// The strides and the offset of a strided memref.
    pub(crate) fn strides(self) -> Option<(Sizes, Option<i64>)> {
        let shape = self.shape().filter(|_| self.is_memref())?;
        // MLIR goes through affine expressions even for the identity layout.
        if self.layout().and_then(Attr::map).is_some_and(AffineMap::is_identity) && !shape.contains(&Some(0)) {
            let stride = |d: usize| shape[d + 1..].iter().try_fold(1_i64, |product, &size| product.checked_mul(size?));
            return Some(((0..shape.len()).map(stride).collect(), Some(0)));
        }
        let (mut strides, mut offset) = (vec![0; shape.len()], 0);
        // SAFETY: it is a memref, and there is room for a stride of each dimension.
        let found = unsafe { c::mlirMemRefTypeGetStridesAndOffset(self.to_c(), strides.as_mut_ptr(), &mut offset) };
        (found.value != 0).then(|| (strides.into_iter().map(if_static).collect(), if_static(offset)))
    }

    pub(crate) fn function_parts(self) -> Option<(Vec<Type>, Vec<Type>)> {
        let raw = self.to_c();
        // SAFETY: it is a function type, and the positions are in range.
        self.is_function().then(|| unsafe {
            (
                (0..c::mlirFunctionTypeGetNumInputs(raw))
                    .map(|position| Type::from_c(c::mlirFunctionTypeGetInput(raw, position)))
                    .collect(),
                (0..c::mlirFunctionTypeGetNumResults(raw))
                    .map(|position| Type::from_c(c::mlirFunctionTypeGetResult(raw, position)))
                    .collect(),
            )
        })
    }

    /// Its size and alignment by the data layout around `anchor`, if it has any.
    pub(crate) fn data_layout(self, anchor: Op) -> Option<Layout> {
        let mut layout = Layout::default();
        self.context().attempt(|| meliorate_layout(anchor, self, &mut layout).then_some(layout)).ok()
    }

    pub(crate) fn function(context: Context, inputs: &[Type], results: &[Type]) -> Type {
        // SAFETY: a handle has the layout of its C struct.
        Type::from_c(unsafe {
            c::mlirFunctionTypeGet(
                context.to_c(),
                inputs.len() as isize,
                inputs.as_ptr().cast(),
                results.len() as isize,
                results.as_ptr().cast(),
            )
        })
    }

    pub(crate) fn vector(shape: &[i64], element: Type, scalable: &[bool]) -> Result<Type, String> {
        if shape.len() != scalable.len() {
            return Err(format!(
                "it has {} sizes, but says of {} whether they are scalable",
                shape.len(),
                scalable.len()
            ));
        }
        let (context, rank) = (element.context(), shape.len() as isize);
        // SAFETY: both arrays have `rank` items, and the rest is checked by the call.
        context.attempt(|| unsafe {
            FromC::from_c(c::mlirVectorTypeGetScalableChecked(
                context.nowhere().to_c(),
                rank,
                shape.as_ptr(),
                scalable.as_ptr(),
                element.to_c(),
            ))
        })
    }

    pub(crate) fn tensor(shape: &[Option<i64>], element: Type, encoding: Option<Attr>) -> Result<Type, String> {
        let (context, shape) = (element.context(), raw_shape(shape)?);
        // SAFETY: the call checks its arguments.
        context.attempt(|| unsafe {
            FromC::from_c(c::mlirRankedTensorTypeGetChecked(
                context.nowhere().to_c(),
                shape.len() as isize,
                shape.as_ptr(),
                element.to_c(),
                encoding.to_c(),
            ))
        })
    }

    pub(crate) fn memref(
        shape: &[Option<i64>],
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    ) -> Result<Type, String> {
        if let Some(layout) = layout.filter(|&layout| !meliorate_is_layout(layout)) {
            return Err(format!("`{layout}` is no layout"));
        }
        let (context, shape) = (element.context(), raw_shape(shape)?);
        // SAFETY: the layout is one, and the call checks the rest.
        context.attempt(|| unsafe {
            FromC::from_c(c::mlirMemRefTypeGetChecked(
                context.nowhere().to_c(),
                element.to_c(),
                shape.len() as isize,
                shape.as_ptr(),
                layout.to_c(),
                space.to_c(),
            ))
        })
    }
}
