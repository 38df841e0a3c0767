use meliorate::melior::ir::Type;
use meliorate::view::Value;

meliorate::rules! {
    extern fn widen(value: Value, type: Type) -> Bool;
    pass "meddle" = walk { rule meddles: op if widen(op, i64) => keep; }
}

fn widen(value: Value, ty: Type) -> bool {
    value.set_type(ty);
    true
}

fn main() {}
