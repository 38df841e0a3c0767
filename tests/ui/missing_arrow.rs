meliorate::rules! {
    use dialect arith;

    rule r: arith.addi(x, constant(0)) x;

    pass "tidy" = walk(r);
}

fn main() {
    let _ = tidy();
}
