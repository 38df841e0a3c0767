//! The procedural macros of Meliorate. Use them through the `meliorate` crate.

use proc_macro::TokenStream;

/// Compiles the rules between the braces.
///
/// It defines `rules()`, and a function for each pass that makes it with its default options.
/// Imports are relative to the Rust file.
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    let file = proc_macro::Span::call_site().local_file();
    meliorate_dsl::macros::rules(input.into(), file.as_deref()).into()
}

/// Compiles a rule file, as `rules!` does for its text. The path is relative to the Rust file.
#[proc_macro]
pub fn include_rules(input: TokenStream) -> TokenStream {
    let file = proc_macro::Span::call_site().local_file();
    meliorate_dsl::macros::include_rules(input.into(), file.as_deref()).into()
}
