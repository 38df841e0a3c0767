meliorate::rules! {
    use dialect arith;

    rule r: arith.muli(x, constant(2)) => arith.addi(x, x, x);

    pass "tidy" = walk(r);
}

fn main() {
    let _ = tidy();
}
