//! Attributes.

use mlir_sys as c;

use super::bridge::*;
use super::{AffineMap, Attr, Context, FromC, ToC, Type};

impl Attr {
    forward! {
        fn is_unit() -> bool = mlirAttributeIsAUnit;
        fn string() -> Option<&'static [u8]> = mlirStringAttrGetValue if mlirAttributeIsAString;
        fn symbol() -> Option<&'static [u8]> = mlirFlatSymbolRefAttrGetValue if mlirAttributeIsAFlatSymbolRef;
        fn held_type() -> Option<Type> = mlirTypeAttrGetValue if mlirAttributeIsAType;
        fn map() -> Option<AffineMap> = mlirAffineMapAttrGetValue if mlirAttributeIsAAffineMap;
        fn entry(name: &[u8]) -> Option<Option<Attr>> = mlirDictionaryAttrGetElementByName if mlirAttributeIsADictionary;
        fn is_splat() -> Option<bool> = mlirDenseElementsAttrIsSplat if mlirAttributeIsADenseElements;
    }

    pub(crate) fn ty(self) -> Option<Type> {
        meliorate_attribute_type(self)
    }

    /// This attribute and all within it, with each type as a type attribute.
    pub(crate) fn parts(self) -> Vec<Attr> {
        gather(|sink| meliorate_parts(self, sink)).0
    }

    pub(crate) fn holds_symbol(self) -> bool {
        meliorate_holds_symbol(self)
    }

    /// Whether parsing its text would give another attribute, or take long.
    pub(crate) fn is_unprintable(self) -> bool {
        meliorate_is_unprintable(self)
    }

    /// The attribute with each part of `from` replaced by the one of `to`.
    pub(crate) fn replace_parts(self, from: &[Attr], to: &[Attr]) -> Attr {
        assert!(from.len() == to.len());
        // SAFETY: the lists are of one length.
        if from.is_empty() { self } else { unsafe { meliorate_replace_parts(self, from.into(), &to.into()) } }
    }

    pub(crate) fn float(self) -> Option<f64> {
        self.ty()?.float_width().filter(|&width| width <= 64)?;
        // SAFETY: it is a float.
        unsafe { c::mlirAttributeIsAFloat(self.to_c()).then(|| c::mlirFloatAttrGetValueDouble(self.to_c())) }
    }

    pub(crate) fn splat(self) -> Option<Attr> {
        // SAFETY: it is a splat that has an element.
        (self.is_splat()? && self.ty()?.element_count() != Some(0))
            .then(|| Attr::from_c(unsafe { c::mlirDenseElementsAttrGetSplatValue(self.to_c()) }))
    }

    pub(crate) fn elements(self) -> Option<Vec<Attr>> {
        let (elements, is_dense) = gather(|sink| meliorate_elements(self, sink));
        is_dense.then_some(elements)
    }

    pub(crate) fn items(self) -> Option<impl ExactSizeIterator<Item = Attr>> {
        let raw = self.to_c();
        // SAFETY: it is an array, and the positions are in range.
        unsafe {
            c::mlirAttributeIsAArray(raw).then(|| {
                (0..c::mlirArrayAttrGetNumElements(raw))
                    .map(move |position| Attr::from_c(c::mlirArrayAttrGetElement(raw, position)))
            })
        }
    }

    pub(crate) fn i32_array(self) -> Option<impl ExactSizeIterator<Item = i32>> {
        let raw = self.to_c();
        // SAFETY: as above.
        unsafe {
            c::mlirAttributeIsADenseI32Array(raw).then(|| {
                (0..c::mlirDenseArrayGetNumElements(raw))
                    .map(move |position| c::mlirDenseI32ArrayGetElement(raw, position))
            })
        }
    }

    pub(crate) fn i64_array(self) -> Option<impl ExactSizeIterator<Item = i64>> {
        let raw = self.to_c();
        // SAFETY: as above.
        unsafe {
            c::mlirAttributeIsADenseI64Array(raw).then(|| {
                (0..c::mlirDenseArrayGetNumElements(raw))
                    .map(move |position| c::mlirDenseI64ArrayGetElement(raw, position))
            })
        }
    }

    pub(crate) fn of_float(number: f64, ty: Type) -> Result<Attr, String> {
        ty.float_width().ok_or_else(|| format!("`{ty}` is no float type"))?;
        // Some formats of fewer than 16 bits have no sign or no NaN, and LLVM aborts when asked for one.
        if ty.float_width() < Some(16)
            && (!number.is_finite() || number.is_sign_negative() && ty.to_string() == "f8E8M0FNU")
        {
            return Err(format!("{number} does not fit in `{ty}`"));
        }
        // SAFETY: the type is a float that can hold the number.
        Ok(Attr::from_c(unsafe { c::mlirFloatAttrDoubleGet(ty.context().to_c(), ty.to_c(), number) }))
    }

    pub(crate) fn zero(ty: Type) -> Option<Attr> {
        let scalar = ty.element().filter(|_| ty.element_count().is_some()).unwrap_or(ty);
        // SAFETY: it is a number type, or a static vector or tensor of one.
        (scalar.is_index() || scalar.integer_width().or(scalar.float_width()).is_some())
            .then(|| unsafe { meliorate_zero(ty) })?
    }

    /// All the elements of a static vector or tensor type, or one for all.
    pub(crate) fn of_elements(elements: &[Attr], ty: Type) -> Result<Attr, String> {
        let (Some(count), Some(element)) = (ty.element_count(), ty.element()) else {
            return Err(format!("`{ty}` is no static vector or tensor type"));
        };
        if elements.len() != 1 && elements.len() as i64 != count {
            return Err(format!("`{ty}` has {count} elements, not {}", elements.len()));
        }
        let is_scalar = |found: Attr, ty: Type| {
            // SAFETY: any attribute can be asked.
            found.ty() == Some(ty)
                && unsafe { c::mlirAttributeIsAInteger(found.to_c()) || c::mlirAttributeIsAFloat(found.to_c()) }
        };
        let fits = |found: Attr| match (element.complex_element(), found.items()) {
            (Some(part), Some(mut parts)) => parts.len() == 2 && parts.all(|found| is_scalar(found, part)),
            _ => is_scalar(found, element),
        };
        if let Some(odd) = elements.iter().find(|&&found| !fits(found)) {
            return Err(format!("`{odd}` is no element of `{ty}`"));
        }
        let length = if count == 0 { 0 } else { elements.len() as isize };
        // SAFETY: the type, the count and each element are checked.
        Ok(Attr::from_c(unsafe { c::mlirDenseElementsAttrGet(ty.to_c(), length, elements.as_ptr().cast()) }))
    }
}

impl Type {
    forward!(fn to_attr() -> Attr = mlirTypeAttrGet;);
}

impl AffineMap {
    forward!(fn to_attr() -> Attr = mlirAffineMapAttrGet;);
}

impl Context {
    forward! {
        fn unit_attr() -> Attr = mlirUnitAttrGet;
        fn string_attr(text: &[u8]) -> Attr = mlirStringAttrGet;
        fn symbol_attr(name: &[u8]) -> Attr = mlirFlatSymbolRefAttrGet;
    }

    pub(crate) fn bool_attr(self, truth: bool) -> Attr {
        // SAFETY: the context is live.
        Attr::from_c(unsafe { c::mlirBoolAttrGet(self.to_c(), truth.into()) })
    }

    pub(crate) fn array_attr(self, items: &[Attr]) -> Attr {
        // SAFETY: a handle has the layout of its C struct.
        Attr::from_c(unsafe { c::mlirArrayAttrGet(self.to_c(), items.len() as isize, items.as_ptr().cast()) })
    }

    pub(crate) fn i32_array_attr(self, items: &[i32]) -> Attr {
        // SAFETY: the length is the array's.
        Attr::from_c(unsafe { c::mlirDenseI32ArrayGet(self.to_c(), items.len() as isize, items.as_ptr()) })
    }

    pub(crate) fn i64_array_attr(self, items: &[i64]) -> Attr {
        // SAFETY: the length is the array's.
        Attr::from_c(unsafe { c::mlirDenseI64ArrayGet(self.to_c(), items.len() as isize, items.as_ptr()) })
    }
}
