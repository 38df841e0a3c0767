//! Lists the prelude's built-ins, so that the interpreter finds them by position. One that the runtime
//! lacks does not compile.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let entry = |builtin: meliorate_dsl::prelude::Builtin| {
        let generics = vec!["Val"; builtin.generics].join(", ");
        format!("|arguments| taking_{}(rt::{}::<{generics}>, arguments),\n", builtin.arguments, builtin.name)
    };
    let entries: String = meliorate_dsl::prelude::builtins().into_iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), format!("&[\n{entries}]"))?)
}
