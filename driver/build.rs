//! Lists the prelude's built-ins, so that the interpreter finds them by position. One that the runtime
//! lacks does not compile. It also hashes the prover, so that no proof outlives a change to it.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/prove");
    let files = walkdir::WalkDir::new("src/prove").sort_by_file_name().into_iter().flatten();
    let prover = Vec::from_iter(files.filter_map(|file| fs::read(file.path()).ok()));
    println!("cargo::rustc-env=PROVER_HASH={}", meliorate_dsl::ods::cache::hash(prover));
    let entry = |builtin: meliorate_dsl::prelude::Builtin| {
        let generics = vec!["Val"; builtin.generics].join(", ");
        format!("|arguments| taking_{}(rt::{}::<{generics}>, arguments),\n", builtin.arguments, builtin.name)
    };
    let entries: String = meliorate_dsl::prelude::builtins().into_iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), format!("&[\n{entries}]"))?)
}
