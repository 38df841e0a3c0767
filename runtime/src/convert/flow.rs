//! Which values an op passes on, through calls, branches and regions.

use rustc_hash::FxHashSet;

use crate::mlir::{Block, Op, Trait, Value};

/// The C++ names of the traits of the ops that may pass values on.
pub const CARRIERS: [&str; 8] = [
    "mlir::FunctionOpInterface",
    "mlir::CallOpInterface",
    "mlir::BranchOpInterface",
    "mlir::RegionBranchOpInterface",
    "mlir::RegionBranchTerminatorOpInterface",
    "mlir::SelectLikeOpInterface",
    "mlir::OpTrait::ReturnLike<Empty>",
    "mlir::OpTrait::ConstantLike<Empty>",
];

pub fn passes_values_on(op: Op) -> bool {
    let is_function_pointer = op.has(Trait::Constant) && op.results().all(|result| result.ty().is_function());
    let flows = [Trait::Function, Trait::Call, Trait::ReturnLike, Trait::Branch, Trait::RegionBranch, Trait::Select];
    is_function_pointer || flows.into_iter().any(|flow| op.has(flow))
}

/// The positions of the operands that an op does not pass on, and the block arguments that it makes itself.
pub fn controls_of(op: Op) -> (Vec<usize>, Vec<Value>) {
    let others =
        |passed: FxHashSet<usize>| (0..op.operand_count()).filter(|position| !passed.contains(position)).collect();
    if op.has(Trait::Select) {
        (vec![0], Vec::new())
    } else if op.has(Trait::Branch) {
        (others(op.passed_operands(None).into_iter().collect()), Vec::new())
    } else if op.has(Trait::RegionBranch) {
        let flows = op.flows();
        let reached: FxHashSet<Value> = flows.iter().map(|flow| flow.target).collect();
        let arguments = op.regions().filter_map(|region| region.first()).flat_map(Block::arguments);
        let passed = flows.iter().filter(|flow| flow.user == op).map(|flow| flow.operand);
        (others(passed.collect()), arguments.filter(|argument| !reached.contains(argument)).collect())
    } else {
        ((0..op.leading_operands()).collect(), Vec::new())
    }
}
