//! Affine expressions and maps.

use mlir_sys as c;

use super::bridge::{gather, meliorate_affine_parts, meliorate_bounds};
use super::{AffineExpr, AffineMap, Context, FromC, ToC};

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Plus,
    Times,
    FloorDiv,
    CeilDiv,
    Mod,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Dim(usize),
    Symbol(usize),
    Number(i64),
    Binary(Binary, AffineExpr, AffineExpr),
}

/// MLIR walks expressions by recursion, and without noticing shared parts.
const MOST_PARTS: usize = 2048;

/// Far more than any op has, and few enough for MLIR's lists of them.
const MOST_VARIABLES: usize = 1 << 16;

impl AffineExpr {
    forward! {
        fn context() -> Context = mlirAffineExprGetContext;
        fn is_free_of_dims() -> bool = mlirAffineExprIsSymbolicOrConstant;
    }

    #[inline(never)]
    pub(crate) fn kind(self) -> ExprKind {
        let (mut number, mut sides) = (0, [self; 2]);
        // In the order of `AffineExprKind`.
        let operator = match meliorate_affine_parts(self, &mut number, &mut sides) {
            0 => Binary::Plus,
            1 => Binary::Times,
            2 => Binary::Mod,
            3 => Binary::FloorDiv,
            4 => Binary::CeilDiv,
            5 => return ExprKind::Number(number),
            6 => return ExprKind::Dim(number as usize),
            _ => return ExprKind::Symbol(number as usize),
        };
        ExprKind::Binary(operator, sides[0], sides[1])
    }

    /// How many dimensions and symbols a map needs to hold this. It refuses a huge expression.
    fn needs(self) -> Result<(usize, usize), String> {
        let (mut dims, mut symbols, mut pending) = (0, 0, vec![self]);
        for _ in 0..=MOST_PARTS {
            match pending.pop().map(AffineExpr::kind) {
                None => return Ok((dims, symbols)),
                Some(ExprKind::Dim(position)) => dims = dims.max(position + 1),
                Some(ExprKind::Symbol(position)) => symbols = symbols.max(position + 1),
                Some(ExprKind::Number(_)) => {}
                Some(ExprKind::Binary(_, left, right)) => pending.extend([left, right]),
            }
        }
        Err(format!("an affine expression has more than the limit of {MOST_PARTS} parts"))
    }

    pub(crate) fn number(context: Context, number: i64) -> AffineExpr {
        // SAFETY: the context is live.
        FromC::from_c(unsafe { c::mlirAffineConstantExprGet(context.to_c(), number) })
    }

    pub(crate) fn variable(context: Context, position: i64, is_symbol: bool) -> Result<AffineExpr, String> {
        let make = if is_symbol { c::mlirAffineSymbolExprGet } else { c::mlirAffineDimExprGet };
        // SAFETY: the position fits MLIR's `unsigned`.
        let made = (0..MOST_VARIABLES as i64)
            .contains(&position)
            .then(|| FromC::from_c(unsafe { make(context.to_c(), position as isize) }));
        made.ok_or_else(|| format!("a dimension or a symbol cannot have the position {position}"))
    }

    pub(crate) fn binary(self, operator: Binary, right: AffineExpr) -> Result<AffineExpr, String> {
        let is_division = !matches!(operator, Binary::Plus | Binary::Times);
        if is_division && matches!(right.kind(), ExprKind::Number(..=0)) {
            return Err(format!("an affine expression cannot be divided by {right}"));
        }
        if operator != Binary::Plus && !right.is_free_of_dims() && (is_division || !self.is_free_of_dims()) {
            return Err(format!("multiplying or dividing `{self}` by `{right}` is not affine"));
        }
        let make = match operator {
            Binary::Plus => c::mlirAffineAddExprGet,
            Binary::Times => c::mlirAffineMulExprGet,
            Binary::FloorDiv => c::mlirAffineFloorDivExprGet,
            Binary::CeilDiv => c::mlirAffineCeilDivExprGet,
            Binary::Mod => c::mlirAffineModExprGet,
        };
        // SAFETY: the result is affine, and no divisor is zero.
        let made = AffineExpr::from_c(unsafe { make(self.to_c(), right.to_c()) });
        made.needs().map(|_| made)
    }

    pub(crate) fn simplified(self) -> AffineExpr {
        // SAFETY: the counts cover the expression's variables.
        let simplify = |(dims, symbols)| unsafe { c::mlirSimplifyAffineExpr(self.to_c(), dims as u32, symbols as u32) };
        self.needs().map_or(self, |counts| AffineExpr::from_c(simplify(counts)))
    }

    pub(crate) fn substitute(self, dims: &[AffineExpr]) -> Result<AffineExpr, String> {
        match self.kind() {
            ExprKind::Dim(position) => {
                dims.get(position).copied().ok_or_else(|| format!("nothing is given for `{self}`"))
            }
            ExprKind::Binary(operator, left, right) => left.substitute(dims)?.binary(operator, right.substitute(dims)?),
            _ => Ok(self),
        }
    }
}

impl AffineMap {
    forward! {
        fn dims() -> usize = mlirAffineMapGetNumDims;
        fn symbols() -> usize = mlirAffineMapGetNumSymbols;
        fn is_identity() -> bool = mlirAffineMapIsIdentity;
        fn result_count() -> usize = mlirAffineMapGetNumResults;
    }

    pub(crate) fn results(self) -> impl ExactSizeIterator<Item = AffineExpr> {
        // SAFETY: the positions are in range.
        (0..self.result_count())
            .map(move |position| FromC::from_c(unsafe { c::mlirAffineMapGetResult(self.to_c(), position as isize) }))
    }

    /// The lowest and the highest value of each result, for those of each dimension, by linear relaxation.
    pub(crate) fn bounds(self, dims: &[[Option<i64>; 2]]) -> Vec<[Option<i64>; 2]> {
        assert!(dims.len() == self.dims());
        let limits = Vec::from_iter(dims.as_flattened().iter().map(|limit| limit.unwrap_or(i64::MIN)));
        // SAFETY: there are two limits for each dimension.
        let (bounds, ()) = gather(|sink| unsafe { meliorate_bounds(self, limits[..].into(), sink) });
        bounds.as_chunks::<2>().0.iter().map(|pair| pair.map(|bound| (bound != i64::MIN).then_some(bound))).collect()
    }

    pub(crate) fn new(
        context: Context,
        dims: i64,
        symbols: i64,
        results: &mut [AffineExpr],
    ) -> Result<AffineMap, String> {
        if let Some(count) = [dims, symbols].into_iter().find(|count| !(0..=MOST_VARIABLES as i64).contains(count)) {
            return Err(format!("a map cannot have {count} dimensions or symbols"));
        }
        for result in results.iter() {
            let (needed_dims, needed_symbols) = result.needs()?;
            if needed_dims as i64 > dims || needed_symbols as i64 > symbols {
                return Err(format!("`{result}` needs more than {dims} dimensions and {symbols} symbols"));
            }
        }
        // SAFETY: the results use only the map's dimensions and symbols.
        Ok(FromC::from_c(unsafe {
            c::mlirAffineMapGet(
                context.to_c(),
                dims as isize,
                symbols as isize,
                results.len() as isize,
                results.as_mut_ptr().cast(),
            )
        }))
    }
}
