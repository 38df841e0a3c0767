meliorate::rules! {
    use dialect arith;

    rule r: arith.addi(x, y) if arith.subi(x, y) == x => x;

    pass "tidy" = walk(r);
}

fn main() {
    let _ = tidy();
}
