meliorate::rules! {
    use dialect arith;

    rule r: arith.muli(x, constant(n)) => arith.shli(x, n);

    pass "tidy" = walk(r);
}

fn main() {
    let _ = tidy();
}
