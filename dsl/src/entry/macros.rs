//! What the `rules!` and `include_rules!` macros expand to.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{Compilation, compile};
use crate::base::{Diagnostic, Source, limits};
use crate::resolve::{Files, ROOT_FILE, Root};
use crate::rust::{generate, pass_function};

/// Expands `rules! { … }`, which stands in the Rust file `caller`.
pub fn rules(input: TokenStream, caller: Option<&Path>) -> TokenStream {
    let mut inline = Inline::default();
    stacker::grow(limits::COMPILER_STACK, || inline.write(input));
    let mut source = Source::new(&caller_or_manifest(caller), &inline.text);
    source.token_places =
        inline.tokens.iter().map(|&(offset, span)| (offset, span.start().line, span.start().column + 1)).collect();
    expand(&compile(Root::Text(source), &Files::default()), Some(&inline), Span::call_site())
}

/// Expands `include_rules!("path")`, which stands in the Rust file `caller`.
pub fn include_rules(input: TokenStream, caller: Option<&Path>) -> TokenStream {
    match syn::parse2::<syn::LitStr>(input) {
        Ok(path) => expand(
            &super::compile_file(&caller_or_manifest(caller).with_file_name("").join(path.value())),
            None,
            path.span(),
        ),
        Err(error) => error.into_compile_error(),
    }
}

/// An editor may not know the calling file.
fn caller_or_manifest(caller: Option<&Path>) -> PathBuf {
    caller.map_or_else(
        || Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("src/lib.rs"),
        Path::to_owned,
    )
}

fn expand(compilation: &Compilation, inline: Option<&Inline>, fallback: Span) -> TokenStream {
    let report = &compilation.report;
    let mut output = TokenStream::new();
    for diagnostic in report.shown() {
        let (message, first, last) = match (inline, diagnostic.span) {
            (Some(inline), Some(span)) if span.file == ROOT_FILE => (
                inline_message(compilation, diagnostic),
                inline.span_at(span.start),
                inline.span_at(span.end.saturating_sub(1)),
            ),
            _ => (report.render(diagnostic).split_once(": ").unwrap_or_default().1.to_owned(), fallback, fallback),
        };
        output.extend(if diagnostic.is_error {
            let ends = [Ident::new("first", first), Ident::new("last", last)];
            syn::Error::new_spanned(quote!(#(#ends)*), message).into_compile_error()
        } else {
            // A macro has no other way to warn.
            quote_spanned!(first=> const _: () = { #[deprecated = #message] struct Rule; let _ = Rule; };)
        });
    }
    let inputs = compilation.inputs.iter().map(|path| path.to_string_lossy());
    output.extend(quote!(#(const _: &[u8] = ::core::include_bytes!(#inputs);)*));
    output.extend(match &compilation.program {
        Some(program) => stacker::grow(limits::COMPILER_STACK, || generate(program, true)),
        None => stubs(compilation),
    });
    output
}

fn inline_message(compilation: &Compilation, diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.message.clone();
    if let Some((span, label)) = &diagnostic.related {
        message += &format!("\nnote: {}: {label}", compilation.report.sources.place(*span));
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
    message
}

/// The functions that the rules would have defined, so that their callers are no further errors.
/// The text may not have parsed, so the passes are found by their look.
fn stubs(compilation: &Compilation) -> TokenStream {
    let texts = compilation.report.sources.all().iter().map(|source| &source.text);
    let names = texts.flat_map(|text| text.split("pass \"").skip(1)).filter_map(|rest| rest.split('"').next());
    let is_function = |name: &&str| {
        *name != "rules"
            && syn::parse_str::<Ident>(&format!("r#{}", name.replace('-', "_"))).is_ok()
            && name.trim() == *name
    };
    let names: std::collections::BTreeSet<String> =
        names.filter(is_function).map(|name| name.replace('_', "-")).collect();
    let passes = names.iter().map(|name| pass_function(name));
    quote! {
        #[allow(dead_code)]
        pub fn rules() -> ::meliorate::Rules {
            ::core::unreachable!()
        }
        #(#passes)*
    }
}

/// Rust tokens written back as text, with the offset at which each starts.
#[derive(Default)]
struct Inline {
    text: String,
    tokens: Vec<(usize, Span)>,
}

impl Inline {
    fn span_at(&self, offset: usize) -> Span {
        let count = self.tokens.partition_point(|&(start, _)| start <= offset);
        self.tokens[..count].last().map_or(Span::call_site(), |&(_, span)| span)
    }

    fn token(&mut self, text: &str, span: Span, is_joint: bool) {
        self.tokens.push((self.text.len(), span));
        self.text += text;
        if !is_joint {
            self.text.push(' ');
        }
    }

    fn write(&mut self, stream: TokenStream) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut rest = &tokens[..];
        while let Some((token, others)) = rest.split_first() {
            if let Some((doc, others)) = doc_comment(rest) {
                self.text.extend(doc.lines().map(|line| format!("\n///{line}\n")));
                rest = others;
                continue;
            }
            rest = others;
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None => ("", ""),
                    };
                    self.token(open, group.span_open(), false);
                    self.write(group.stream());
                    self.token(close, group.span_close(), false);
                }
                TokenTree::Punct(mark) => self.token(&mark.to_string(), mark.span(), mark.spacing() == Spacing::Joint),
                _ => self.token(&token.to_string(), token.span(), false),
            }
        }
    }
}

/// Rust hands a macro a doc comment as `#[doc = "text"]`. This gives its text and the tokens after it.
fn doc_comment(tokens: &[TokenTree]) -> Option<(String, &[TokenTree])> {
    let is_mark = |token: &TokenTree, wanted: char| matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted);
    let (group, rest) = match tokens {
        [hash, TokenTree::Group(group), rest @ ..] if is_mark(hash, '#') => (group, rest),
        [hash, bang, TokenTree::Group(group), rest @ ..] if is_mark(hash, '#') && is_mark(bang, '!') => (group, rest),
        _ => return None,
    };
    match syn::parse2::<syn::MetaNameValue>(group.stream()).ok().filter(|meta| meta.path.is_ident("doc"))?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some((text.value(), rest)),
        _ => None,
    }
}
