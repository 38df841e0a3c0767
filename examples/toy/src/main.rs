//! Reads a toy program from standard input, lowers it, runs its `@main`, and prints the result.

use std::error::Error;
use std::io;

use meliorate::melior::ExecutionEngine;
use meliorate::melior::ir::Module;
use meliorate::melior::pass::{PassManager, transform};
use meliorate::melior::utility::register_all_llvm_translations;

mod toy {
    include!(concat!(env!("OUT_DIR"), "/toy.rs"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let context = toy::rules().context()?;
    register_all_llvm_translations(&context);
    let mut module = Module::parse(&context, &io::read_to_string(io::stdin())?).ok_or("the program is not valid")?;

    let manager = PassManager::new(&context);
    manager.add_pass(transform::create_canonicalizer());
    manager.add_pass(toy::lower_toy());
    manager.add_pass(meliorate_patterns::lower_to_llvm());
    manager.run(&mut module)?;

    let (engine, mut result) = (ExecutionEngine::new(&module, 2, &[], false, false), 0_i64);
    // SAFETY: the `@main` of a toy program takes nothing and returns an integer of at most 64 bits.
    #[allow(unsafe_code)]
    unsafe {
        engine.invoke_packed("main", &mut [(&raw mut result).cast()])?;
    }
    println!("{result}");
    Ok(())
}
