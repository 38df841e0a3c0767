//! Affine maps and expressions.

use rustc_hash::FxHashSet;

use super::*;
use crate::mlir::{Binary, ExprKind};

pub(super) fn affine(left: AffineExpr, operator: Binary, right: AffineExpr, cx: &mut Cx) -> Done<AffineExpr> {
    cx.store.spend(64)?;
    or_fault("make an affine expression", left.binary(operator, right))
}

pub fn affine_map(dims: Int, symbols: Int, results: List<AffineExpr>, cx: &mut Cx) -> Done<AffineMap> {
    cx.store.spend(64 * results.len())?;
    or_fault(
        "make an affine map",
        AffineMap::new(cx.setup.context, dims.small()?, symbols.small()?, &mut results.to_vec()),
    )
}

pub fn map_dims(map: AffineMap, _: &mut Cx) -> Done<Int> {
    Ok(map.dims().into())
}

pub fn map_symbols(map: AffineMap, _: &mut Cx) -> Done<Int> {
    Ok(map.symbols().into())
}

pub fn map_results(map: AffineMap, cx: &mut Cx) -> Done<List<AffineExpr>> {
    cx.store.list(map.results())
}

pub fn integer_set(constraints: AffineMap, is_equality: List<bool>, cx: &mut Cx) -> Done<Attr> {
    let set = cx.setup.context.integer_set(constraints, is_equality.iter());
    or_fault("make an integer set", set.ok_or("it needs constraints, and a flag for each".into()))
}

pub fn match_integer_set(attribute: Attr, cx: &mut Cx) -> Done<Option<(AffineMap, List<bool>)>> {
    attribute.integer_set().map(|(map, flags)| Ok((map, cx.store.list(flags)?))).transpose()
}

pub fn affine_constant(number: Int, cx: &mut Cx) -> Done<AffineExpr> {
    cx.store.spend(16)?;
    Ok(AffineExpr::number(cx.setup.context, number.small()?))
}

pub fn dim(position: Int, cx: &mut Cx) -> Done<AffineExpr> {
    or_fault("make an affine expression", AffineExpr::variable(cx.setup.context, position.small()?, false))
}

pub fn symbol(position: Int, cx: &mut Cx) -> Done<AffineExpr> {
    or_fault("make an affine expression", AffineExpr::variable(cx.setup.context, position.small()?, true))
}

pub fn ceildiv(left: AffineExpr, right: AffineExpr, cx: &mut Cx) -> Done<AffineExpr> {
    affine(left, Binary::CeilDiv, right, cx)
}

pub fn substitute(expression: AffineExpr, dims: List<AffineExpr>, cx: &mut Cx) -> Done<AffineExpr> {
    cx.store.spend(16 + dims.len())?;
    or_fault("substitute", expression.substitute(&dims.to_vec()))
}

pub fn value_at(expression: AffineExpr, dims: List<Int>, cx: &mut Cx) -> Done<Int> {
    match expression.kind() {
        ExprKind::Number(number) => Ok(Int::Small(number)),
        ExprKind::Dim(position) if position < dims.len() => item(dims, position.into(), cx),
        ExprKind::Binary(operator, left, right) => {
            cx.store.spend(1)?;
            let (left, right) = (value_at(left, dims, cx)?, value_at(right, dims, cx)?);
            match operator {
                Binary::Plus => add(left, right, cx),
                Binary::Times => multiply(left, right, cx),
                Binary::FloorDiv => divide(left, right, cx),
                Binary::CeilDiv => negate(divide(negate(left, cx)?, right, cx)?, cx),
                Binary::Mod => remainder(left, right, cx),
            }
        }
        _ => fault(format_args!("no value is given for `{expression}`")),
    }
}

/// Elimination takes exponential time, so it is not tried with more dimensions and divisions than this.
const MOST_UNKNOWNS: usize = 24;

type Ranges = List<(Option<Int>, Option<Int>)>;

pub fn bounds(map: AffineMap, dims: Ranges, cx: &mut Cx) -> Done<Ranges> {
    if dims.len() != map.dims() {
        return fault(format_args!("`bounds` is given {} ranges for {} dimensions", dims.len(), map.dims()));
    }
    cx.store.spend(4096)?;
    let (mut pending, mut divisions) = (Vec::from_iter(map.results()), FxHashSet::default());
    while let Some(expression) = pending.pop() {
        let ExprKind::Binary(operator, left, right) = expression.kind() else { continue };
        if !matches!(operator, Binary::Plus | Binary::Times) {
            divisions.insert((left, right));
        }
        pending.extend([left, right]);
    }
    let is_sound = map.results().all(|result| magnitude(result).is_some());
    let ranges = dims.iter().map(|(low, high)| [low, high].map(|side| side?.small().ok()));
    let found = match is_sound && map.dims() + map.symbols() + divisions.len() <= MOST_UNKNOWNS {
        true => map.bounds(&Vec::from_iter(ranges)),
        false => vec![[None; 2]; map.result_count()],
    };
    cx.store.list(found.into_iter().map(|[low, high]| (low.map(Int::Small), high.map(Int::Small))))
}

pub fn simplified(expression: AffineExpr, cx: &mut Cx) -> Done<AffineExpr> {
    cx.store.spend(256)?;
    Ok(magnitude(expression).map_or(expression, |_| expression.simplified()))
}

/// A bound on the factors of the flattened expression, unless they may overflow or it divides by less than 1.
fn magnitude(expression: AffineExpr) -> Option<i64> {
    match expression.kind() {
        ExprKind::Number(number) => number.checked_abs(),
        ExprKind::Binary(Binary::Times, left, right) => magnitude(left)?.checked_mul(magnitude(right)?),
        ExprKind::Binary(operator, _, right)
            if operator != Binary::Plus && !matches!(right.kind(), ExprKind::Number(1..)) =>
        {
            None
        }
        ExprKind::Binary(_, left, right) => magnitude(left)?.checked_add(magnitude(right)?),
        _ => Some(1),
    }
}

/// A `match` asks about one expression for each of its arms.
#[inline(always)]
fn kind_of(expression: AffineExpr, cx: &mut Cx) -> ExprKind {
    match cx.last_expression {
        Some((own, kind)) if own == expression => kind,
        _ => cx.last_expression.insert((expression, expression.kind())).1,
    }
}

macro_rules! kinds {
    ($($name:ident: $kind:pat => $parts:expr, $ty:ty;)*) => {$(
        #[inline]
        pub fn $name(expression: AffineExpr, cx: &mut Cx) -> Done<Option<$ty>> {
            Ok(if let $kind = kind_of(expression, cx) { Some($parts) } else { None })
        }
    )*};
    ($($name:ident: $operator:ident),*) => {
        kinds!($($name: ExprKind::Binary(Binary::$operator, left, right) => (left, right), (AffineExpr, AffineExpr);)*);
    };
}

kinds! {
    match_dim: ExprKind::Dim(position) => position.into(), Int;
    match_symbol: ExprKind::Symbol(position) => position.into(), Int;
    match_number: ExprKind::Number(number) => Int::Small(number), Int;
}

kinds!(match_plus: Plus, match_times: Times, match_floordiv: FloorDiv, match_ceildiv: CeilDiv, match_mod: Mod);

pub fn map_attr(map: AffineMap, _: &mut Cx) -> Done<Attr> {
    Ok(map.to_attr())
}

pub fn match_map_attr(attribute: Attr, _: &mut Cx) -> Done<Option<AffineMap>> {
    Ok(attribute.map())
}
