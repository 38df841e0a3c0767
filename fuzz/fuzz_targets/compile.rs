//! Any text compiles, or gets an error. What compiles, expands to Rust.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // These name files, and the fuzzer is not to wander through the machine's.
    if ["import", "from", "library"].iter().any(|word| text.contains(word)) {
        return;
    }
    let compilation = meliorate_dsl::compile_text(std::path::Path::new("fuzz.rules"), text);
    let report = compilation.report.to_string();
    match compilation.program {
        Some(program) => drop(meliorate_dsl::to_rust(&program)),
        None => assert!(report.contains("error")),
    }
});
