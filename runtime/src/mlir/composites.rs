//! Types, attributes and locations that are made of others.

use mlir_sys as c;

use super::bridge::*;
use super::{AffineMap, Attr, Context, FromC, Location, ToC, Type};

/// The bridge says which parts each has.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Composite {
    Dictionary,
    SymbolPath,
    IntegerSet,
    FileLocation,
    Fused,
    CallSite,
}

impl Attr {
    fn take_apart(self, kind: Composite) -> Option<Vec<Attr>> {
        let (parts, is_kind) = gather(|sink| meliorate_take_apart(kind, self, sink));
        is_kind.then_some(parts)
    }

    pub(crate) fn entries(self) -> Option<Vec<(&'static [u8], Attr)>> {
        self.take_apart(Composite::Dictionary)?.chunks(2).map(|entry| Some((entry[0].string()?, entry[1]))).collect()
    }

    pub(crate) fn symbol_path(self) -> Option<Vec<&'static [u8]>> {
        self.take_apart(Composite::SymbolPath)?.into_iter().map(Attr::string).collect()
    }

    pub(crate) fn integer_set(self) -> Option<(AffineMap, Vec<bool>)> {
        let parts = self.take_apart(Composite::IntegerSet)?;
        Some((parts[0].map()?, parts[1..].iter().map(|flag| flag.int() != Some(0)).collect()))
    }

    /// A location is an attribute.
    fn location(self) -> Location {
        Location(self.0)
    }
}

impl Location {
    fn attr(self) -> Attr {
        Attr(self.0)
    }

    pub(crate) fn file(self) -> Option<(&'static [u8], i64, i64)> {
        let parts = self.attr().take_apart(Composite::FileLocation)?;
        Some((parts[0].string()?, parts[1].int()?, parts[2].int()?))
    }

    pub(crate) fn fused_parts(self) -> Option<Vec<Location>> {
        Some(self.attr().take_apart(Composite::Fused)?.into_iter().map(Attr::location).collect())
    }

    pub(crate) fn callee_and_caller(self) -> Option<(Location, Location)> {
        self.attr().take_apart(Composite::CallSite).map(|parts| (parts[0].location(), parts[1].location()))
    }

    pub(crate) fn called_at(self, caller: Location) -> Location {
        self.context().put_together(Composite::CallSite, [self.attr(), caller.attr()]).map_or(self, Attr::location)
    }
}

impl Context {
    fn put_together(self, kind: Composite, parts: impl IntoIterator<Item = Attr>) -> Option<Attr> {
        // SAFETY: each caller gives the parts of its kind.
        unsafe { meliorate_put_together(kind, self, Vec::from_iter(parts)[..].into()) }
    }

    /// Nothing if a name is empty.
    pub(crate) fn dictionary(self, entries: impl Iterator<Item = (impl AsRef<[u8]>, Attr)>) -> Option<Attr> {
        self.put_together(
            Composite::Dictionary,
            entries.flat_map(|(name, value)| [self.string_attr(name.as_ref()), value]),
        )
    }

    pub(crate) fn symbol_path(self, path: impl Iterator<Item = impl AsRef<[u8]>>) -> Option<Attr> {
        self.put_together(Composite::SymbolPath, path.map(|name| self.string_attr(name.as_ref())))
    }

    pub(crate) fn integer_set(self, map: AffineMap, flags: impl Iterator<Item = bool>) -> Option<Attr> {
        self.put_together(
            Composite::IntegerSet,
            [map.to_attr()].into_iter().chain(flags.map(|flag| self.bool_attr(flag))),
        )
    }

    pub(crate) fn file_location(self, file: &[u8], line: u32, column: u32) -> Location {
        // SAFETY: the context is live.
        Location::from_c(unsafe { c::mlirLocationFileLineColGet(self.to_c(), file.to_c(), line, column) })
    }

    pub(crate) fn fused(self, locations: impl Iterator<Item = Location>) -> Location {
        self.put_together(Composite::Fused, locations.map(Location::attr)).map_or(self.nowhere(), Attr::location)
    }

    pub(crate) fn tuple(self, parts: &[Type]) -> Type {
        // SAFETY: a handle has the layout of its C struct.
        Type::from_c(unsafe { c::mlirTupleTypeGet(self.to_c(), parts.len() as isize, parts.as_ptr().cast()) })
    }
}

impl Type {
    forward! {
        fn is_tuple() -> bool = mlirTypeIsATuple;
        fn is_unranked_tensor() -> bool = mlirTypeIsAUnrankedTensor;
    }

    pub(crate) fn unranked_tensor(element: Type) -> Result<Type, String> {
        let context = element.context();
        // SAFETY: the call checks its argument.
        context.attempt(|| {
            FromC::from_c(unsafe { c::mlirUnrankedTensorTypeGetChecked(context.nowhere().to_c(), element.to_c()) })
        })
    }

    pub(crate) fn inner_types(self) -> Vec<Type> {
        gather(|sink| meliorate_inner_types(self, sink)).0
    }

    /// Nothing if the type cannot hold these.
    pub(crate) fn with_inner_types(self, inner: &[Type]) -> Option<Type> {
        match self.inner_types() {
            own if own == inner => Some(self),
            // SAFETY: the counts are equal.
            own => (own.len() == inner.len()).then(|| unsafe { meliorate_with_inner_types(self, inner.into()) })?,
        }
    }
}
