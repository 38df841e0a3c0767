meliorate::rules! {
    use dialect arith;

    rule r: arith.addi(value, constant(0)) => valeu;

    pass "tidy" = walk(r);
}

fn main() {
    let _ = tidy();
}
