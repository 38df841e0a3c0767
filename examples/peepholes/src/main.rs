//! Inline rules, a Rust function that they call, and a pattern written in Rust, under MLIR's greedy driver.

use std::error::Error;

use meliorate::melior::ir::operation::OperationLike;
use meliorate::melior::ir::{Module, OperationRef};
use meliorate::melior::{
    Context, GreedyRewriteDriverConfig, PatternRewriter, RewritePattern, RewritePatternSet,
    apply_patterns_and_fold_greedily, create_op_rewrite_pattern,
};

meliorate::rules! {
    use dialect arith;

    extern fn exponent_of_two(n: Int) -> Int?;

    /// (x ^ y) + (x & y) = x | y
    rule add_disjoint_bits: arith.addi(arith.xori(x, y), arith.andi(x, y)) => arith.ori(x, y);

    /// x * 2^n = x << n
    rule multiply_by_shifting: arith.muli(x, constant(factor)) let some(n) = exponent_of_two(factor)
        => arith.shli(x, constant(n, x.type));
}

fn exponent_of_two(n: i64) -> Option<i64> {
    (n > 0 && n.count_ones() == 1).then(|| n.ilog2().into())
}

/// Replaces `debug.trace(x)` by `x`.
#[allow(unsafe_code)]
fn drop_traces(context: &Context) -> RewritePattern {
    let rewrite = |_, op, rewriter| {
        // SAFETY: the driver passes a live op and a live rewriter.
        let (op, rewriter) = unsafe { (OperationRef::from_raw(op), PatternRewriter::from_raw(rewriter)) };
        op.operand(0).map(|traced| rewriter.as_rewriter_base().replace_op_with_values(op, &[traced])).is_ok()
    };
    create_op_rewrite_pattern("debug.trace", 1, context, rewrite, &[])
}

const PROGRAM: &str = r#"
func.func @f(%x: i32, %y: i32) -> i32 {
  %either = arith.xori %x, %y : i32
  %traced = "debug.trace"(%either) : (i32) -> i32
  %both = arith.andi %y, %x : i32
  %sum = arith.addi %both, %traced : i32
  %eight = arith.constant 8 : i32
  %product = arith.muli %sum, %eight : i32
  return %product : i32
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let context = meliorate::context();
    context.set_allow_unregistered_dialects(true);
    let module = Module::parse(&context, PROGRAM).ok_or("the program does not parse")?;

    let patterns = RewritePatternSet::new(&context);
    rules().add_patterns(&context, &patterns)?;
    patterns.add(drop_traces(&context));
    apply_patterns_and_fold_greedily(&module, patterns.freeze(), &GreedyRewriteDriverConfig::new())?;

    print!("{}", module.as_operation());
    Ok(())
}
