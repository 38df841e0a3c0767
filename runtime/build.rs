//! Compiles the C++ bridge.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=bridge");
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    let prefix = env::var_os("MLIR_SYS_220_PREFIX")
        .ok_or("set MLIR_SYS_220_PREFIX to the folder that MLIR 22 is installed in")?;
    let prefix = Path::new(&prefix);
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
    build
        .cpp(true)
        .opt_level(2)
        .debug(false)
        .warnings(false)
        .flag("-w")
        .flag("-fno-access-control")
        .include(prefix.join("include"));
    build.flags(
        llvm_config("--cxxflags")?
            .split_whitespace()
            .filter(|flag| ["-D", "-f", "-std"].iter().any(|kind| flag.starts_with(kind))),
    );
    if llvm_config("--assertion-mode")?.trim() == "OFF" {
        build.define("NDEBUG", None);
    }
    if prefix.join("lib/libMLIRTestDialect.a").exists() {
        build.define("MLIR_INCLUDE_TESTS", None);
    }
    Ok(build
        .files(["bridge/layout.cpp", "bridge/ops.cpp", "bridge/queries.cpp", "bridge/passes.cpp", "bridge/text.cpp"])
        .try_compile("meliorate_bridge")?)
}
