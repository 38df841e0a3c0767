//! Random rule files, on both back ends.

use crate::support::*;

mod compiled {
    include!(concat!(env!("OUT_DIR"), "/generated.rs"));
}

#[test]
fn both_back_ends_agree_on_random_rules() {
    let [compiled, interpreted] = both_back_ends(compiled::rules(), concat!(env!("OUT_DIR"), "/generated.rules"));
    let step = |(n, constant): (usize, i64)| {
        format!(
            "%c{n} = arith.constant {constant} : i32\n%m{n} = arith.muli %v{n}, %c{n} : i32
            %s{n} = arith.addi %m{n}, %v0 : i32\n%v{} = arith.addi %c{n}, %s{n} : i32\n",
            n + 1
        )
    };
    let steps = join([2, 1, -1, 7, 0, 2, i32::MIN.into()].into_iter().enumerate().map(step), "");
    let program = format!("func.func @f(%v0: i32) -> i32 {{\n{steps}return %v7 : i32\n}}");
    let mut rewritten = 0;
    for pass in compiled.passes() {
        let [one, other] = [&compiled, &interpreted]
            .map(|rules| try_apply(std::slice::from_ref(rules), &format!("--{pass}"), &program));
        assert_eq!(one, other, "{pass}");
        rewritten += usize::from(one.is_ok_and(|output| output.contains("arith.ori")));
    }
    assert!(rewritten >= 8, "{rewritten}");
}
