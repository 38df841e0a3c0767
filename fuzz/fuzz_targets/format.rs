//! Any text without a syntax error is formatted, and then stays as it is.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let format = |text: &str| meliorate_dsl::format(std::path::Path::new("fuzz.rules"), text).map_err(|report| report.to_string());
    match format(text) {
        Ok(once) => assert_eq!(format(&once), Ok(once)),
        Err(report) => assert!(!report.starts_with("error: this file cannot be formatted")),
    }
});
