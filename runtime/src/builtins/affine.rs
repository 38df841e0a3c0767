//! Affine maps and expressions.

use rustc_hash::FxHashSet;

use super::numbers::{add, affine, divide, multiply, remainder, subtract};
use crate::cx::{Cx, Outcome};
use crate::raw::{AffineExpr, AffineMap, Binary, ExprKind};
use crate::val::Val;

fn expressions(list: Val) -> Vec<AffineExpr> {
    list.items().iter().map(|item| item.expr()).collect()
}

pub fn affine_map(dims: Val, symbols: Val, results: Val, cx: &mut Cx) -> Outcome {
    cx.spend(64 * results.items().len())?;
    cx.or_fault(
        "make an affine map",
        AffineMap::new(cx.setup.context, dims.int(), symbols.int(), &mut expressions(results)),
    )
    .map(Val::Map)
}

pub fn map_dims(map: Val, _: &mut Cx) -> Outcome {
    Ok(map.map().dims().into())
}

pub fn map_symbols(map: Val, _: &mut Cx) -> Outcome {
    Ok(map.map().symbols().into())
}

pub fn map_results(map: Val, cx: &mut Cx) -> Outcome {
    cx.list(map.map().results())
}

pub fn affine_constant(number: Val, cx: &mut Cx) -> Outcome {
    cx.spend(16)?;
    Ok(AffineExpr::number(cx.setup.context, number.int()).into())
}

pub fn dim(position: Val, cx: &mut Cx) -> Outcome {
    cx.or_fault("make an affine expression", AffineExpr::variable(cx.setup.context, position.int(), false))
        .map(Val::Expr)
}

pub fn symbol(position: Val, cx: &mut Cx) -> Outcome {
    cx.or_fault("make an affine expression", AffineExpr::variable(cx.setup.context, position.int(), true))
        .map(Val::Expr)
}

pub fn ceildiv(left: Val, right: Val, cx: &mut Cx) -> Outcome {
    affine(left.expr(), Binary::CeilDiv, right.expr(), cx)
}

pub fn substitute(expression: Val, dims: Val, cx: &mut Cx) -> Outcome {
    cx.spend(16 + dims.items().len())?;
    cx.or_fault("substitute", expression.expr().substitute(&expressions(dims))).map(Val::Expr)
}

pub fn value_at(expression: Val, dims: Val, cx: &mut Cx) -> Outcome {
    match expression.expr().kind() {
        ExprKind::Number(number) => Ok(number.into()),
        ExprKind::Dim(position) if position < dims.items().len() => Ok(dims.items()[position]),
        ExprKind::Binary(operator, left, right) => {
            cx.spend(1)?;
            let (left, right) = (value_at(left.into(), dims, cx)?, value_at(right.into(), dims, cx)?);
            match operator {
                Binary::Plus => add(left, right, cx),
                Binary::Times => multiply(left, right, cx),
                Binary::FloorDiv => divide(left, right, cx),
                Binary::CeilDiv => subtract(Val::Int(0), divide(subtract(Val::Int(0), left, cx)?, right, cx)?, cx),
                Binary::Mod => remainder(left, right, cx),
            }
        }
        _ => cx.fault(format_args!("no value is given for `{}`", expression.expr())),
    }
}

/// Elimination takes exponential time, so it is not tried with more dimensions and divisions than this.
const MOST_UNKNOWNS: usize = 24;

pub fn bounds(map: Val, dims: Val, cx: &mut Cx) -> Outcome {
    let (map, dims) = (map.map(), dims.items());
    if dims.len() != map.dims() {
        return cx.fault(format_args!("`bounds` is given {} ranges for {} dimensions", dims.len(), map.dims()));
    }
    cx.spend(4096)?;
    let (mut pending, mut divisions) = (Vec::from_iter(map.results()), FxHashSet::default());
    while let Some(expression) = pending.pop() {
        let ExprKind::Binary(operator, left, right) = expression.kind() else { continue };
        if !matches!(operator, Binary::Plus | Binary::Times) {
            divisions.insert((left, right));
        }
        pending.extend([left, right]);
    }
    let is_sound = map.results().all(|result| magnitude(result).is_some());
    let range = |range: &Val| [0, 1].map(|side| range.items()[side].some().map(Val::int));
    let found = match is_sound && map.dims() + map.symbols() + divisions.len() <= MOST_UNKNOWNS {
        true => map.bounds(&Vec::from_iter(dims.iter().map(range))),
        false => vec![[None; 2]; map.result_count()],
    };
    cx.map(found, |cx, range| cx.list(range))
}

pub fn simplified(expression: Val, cx: &mut Cx) -> Outcome {
    cx.spend(256)?;
    Ok(magnitude(expression.expr()).map_or(expression, |_| expression.expr().simplified().into()))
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

macro_rules! leaves {
    ($($name:ident: $kind:ident),*) => {$(
        pub fn $name(expression: Val, _: &mut Cx) -> Outcome {
            Ok(if let ExprKind::$kind(number) = expression.expr().kind() { number.into() } else { Val::None })
        }
    )*};
}

leaves!(match_dim: Dim, match_symbol: Symbol, match_number: Number);

macro_rules! operators {
    ($($name:ident: $operator:ident),*) => {$(
        pub fn $name(expression: Val, cx: &mut Cx) -> Outcome {
            match expression.expr().kind() {
                ExprKind::Binary(Binary::$operator, left, right) => cx.list([left, right]),
                _ => Ok(Val::None),
            }
        }
    )*};
}

operators!(match_plus: Plus, match_times: Times, match_floordiv: FloorDiv, match_ceildiv: CeilDiv, match_mod: Mod);
