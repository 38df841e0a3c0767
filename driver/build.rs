//! Lists the prelude's built-ins, so that the interpreter finds them by name. One that the runtime
//! lacks does not compile.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let entry = |(name, count): (String, usize)| format!("({name:?}, Builtin::Takes{count}(rt::{name})),\n");
    let entries: String = meliorate_dsl::prelude::builtins().into_iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), format!("&[\n{entries}]"))?)
}
