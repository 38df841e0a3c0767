//! Compiles the C++ bridge, and prepares the link to a shared MLIR.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use meliorate_tables::{TRAITS, Trait};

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
    build.cpp(true).opt_level(2).debug(false).warnings(false).flag("-w").include(prefix.join("include"));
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
    let case = |(own, _, test): &(Trait, &str, &str)| format!("case {}: return {test};\n", *own as u32);
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?);
    fs::write(output.join("traits.inc"), String::from_iter(TRAITS.iter().map(case)))?;
    println!("cargo::rerun-if-env-changed=MLIR_SYS_LINK_SHARED");
    if env::var("MLIR_SYS_LINK_SHARED").is_ok_and(|own| own == "1") && prefix.join("lib/libMLIR.so").exists() {
        stand_in_for_libraries(prefix, &output)?;
    }
    // Only the assertions about MLIR's layout may name its private fields.
    build.clone().flag("-fno-access-control").file("bridge/layout.cpp").try_compile("meliorate_layout")?;
    let files = ["composites", "dialects", "moves", "numbers", "ops", "passes", "queries", "text"];
    Ok(build.include(output).files(files.map(|name| format!("bridge/{name}.cpp"))).try_compile("meliorate_bridge")?)
}

/// With `MLIR_SYS_LINK_SHARED=1`, mlir-sys links to `MLIR` and `MLIR-C`. Cargo looks for them in `output` first.
fn stand_in_for_libraries(prefix: &Path, output: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-link-search=native={}", output.display());
    // The loader does not search MLIR's folder, and a library cannot give its users a run path. So they link to a stub
    // whose name is the whole path of the real one.
    let (real, mut stub) =
        (fs::canonicalize(prefix.join("lib/libMLIR.so"))?, Command::new(prefix.join("bin/llvm-ifs")));
    stub.arg("--output-elf").arg(output.join("libMLIR.so")).arg("--soname").arg(&real).arg(&real);
    if !stub.status()?.success() {
        return Err(format!("{stub:?} failed").into());
    }
    // Doc tests search the folders in another order.
    fs::write(output.join("libmeliorate_mlir.so"), format!("INPUT(\"{}\")", output.join("libMLIR.so").display()))?;
    println!("cargo::rustc-link-lib=dylib=meliorate_mlir");
    // Packages have the C API and the test dialect only as archives.
    let mut archives = String::new();
    for entry in fs::read_dir(prefix.join("lib"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.starts_with("libMLIRCAPI") || ["libMLIRExecutionEngine.a", "libMLIRTestDialect.a"].contains(&&*name) {
            archives += &format!("-l:{name} ");
        }
    }
    Ok(fs::write(output.join("libMLIR-C.so"), format!("GROUP({archives}-lMLIR)"))?)
}
