//! Writes random rule files that are well typed, and compiles them. `MELIORATE_SEED` picks others.

mod generate;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=MELIORATE_SEED");
    let text = generate::rule_file(env::var("MELIORATE_SEED").map_or(Ok(22), |seed| seed.parse())?);
    let path = Path::new(&env::var("OUT_DIR")?).join("generated.rules");
    // The file is an input of this script too, so it is written only when it changes.
    if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
        fs::write(&path, text)?;
    }
    Ok(meliorate_dsl::build::compile(path)?)
}
