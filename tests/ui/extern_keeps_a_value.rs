use meliorate::view::Value;

meliorate::rules! {
    extern fn remember(value: Value) -> Bool;
    pass "hoard" = walk { rule hoards: op if remember(op) => keep; }
}

fn remember(value: Value<'static>) -> bool {
    Box::leak(Box::new(value)).definition().is_some()
}

fn main() {}
