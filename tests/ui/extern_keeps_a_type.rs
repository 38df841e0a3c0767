use std::cell::RefCell;

use meliorate::melior::ir::Type;

meliorate::rules! {
    extern fn remember(type: Type) -> Bool;
    pass "hoard" = walk { rule hoards: op if remember(op.type) => keep; }
}

thread_local!(static KEPT: RefCell<Vec<Type<'static>>> = RefCell::default());

fn remember(ty: Type<'static>) -> bool {
    KEPT.with_borrow_mut(|kept| kept.push(ty));
    true
}

fn main() {}
