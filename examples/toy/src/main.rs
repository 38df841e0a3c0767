//! Reads a toy program from standard input, verifies and lowers it, runs its `@main`, and prints the result.

use std::error::Error;
use std::io;

use meliorate::melior::ExecutionEngine;
use meliorate::melior::ir::Module;
use meliorate::melior::pass::{PassManager, conversion};
use meliorate::melior::utility::register_all_llvm_translations;

mod toy {
    include!(concat!(env!("OUT_DIR"), "/toy.rs"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let context = meliorate::context();
    // The rules know the toy ops from Toy.td. MLIR itself takes them as unregistered ops.
    context.set_allow_unregistered_dialects(true);
    register_all_llvm_translations(&context);
    let mut module = Module::parse(&context, &io::read_to_string(io::stdin())?).ok_or("the program does not parse")?;

    let manager = PassManager::new(&context);
    manager.add_pass(toy::verify_toy());
    manager.add_pass(toy::lower_toy());
    manager.add_pass(conversion::create_scf_to_control_flow());
    manager.add_pass(conversion::create_to_llvm());
    manager.run(&mut module)?;

    println!("{}", run(&module)?);
    Ok(())
}

#[allow(unsafe_code)]
fn run(module: &Module) -> Result<i64, Box<dyn Error>> {
    let mut result: i64 = 0;
    let engine = ExecutionEngine::new(module, 2, &[], false, false);
    // SAFETY: the `@main` of a toy program takes nothing and returns an i64.
    unsafe { engine.invoke_packed("main", &mut [(&raw mut result).cast()]) }?;
    Ok(result)
}
