//! Compiles the C++ bridge, and lists the built-ins for back ends that find them by name.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=bridge");
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    compile_bridge(&meliorate_dsl::mlir_prefix()?)?;

    let entry = |(name, count): (String, usize)| format!("({name:?}, Builtin::Takes{count}({name})),\n");
    let entries: String = meliorate_dsl::prelude::builtins().into_iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), format!("&[\n{entries}]"))?)
}

fn compile_bridge(prefix: &Path) -> Result<(), Box<dyn Error>> {
    let llvm_config = |question: &str| -> Result<String, Box<dyn Error>> {
        Ok(String::from_utf8(Command::new(prefix.join("bin/llvm-config")).arg(question).output()?.stdout)?)
    };
    let mut build = cc::Build::new();
    // MLIR tells traits apart by their C++ type names, which compilers spell differently. Its
    // packages are built with Clang, so the bridge must be too.
    let clang = prefix.join("bin/clang++");
    if clang.exists() {
        build.compiler(clang);
    }
    build.cpp(true).opt_level(2).debug(false).warnings(false).flag("-w").include(prefix.join("include"));
    build.flags(llvm_config("--cxxflags")?.split_whitespace().filter(|flag| ["-D", "-f", "-std"].iter().any(|kind| flag.starts_with(kind))));
    if llvm_config("--assertion-mode")?.trim() == "OFF" {
        build.define("NDEBUG", None);
    }
    Ok(build.files(["bridge/ops.cpp", "bridge/queries.cpp", "bridge/passes.cpp"]).try_compile("meliorate_bridge")?)
}
