//! The generator: a typed Rust function for each function of the core form, named as in the source.

mod code;
mod items;
mod names;

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::quote;

use self::items::Generator;
use crate::base::limits;
use crate::core::Program;

/// The Rust source of a program, formatted.
pub fn to_rust(program: &Program) -> String {
    stacker::grow(limits::COMPILER_STACK, || {
        prettyplease::unparse(&syn::parse2(generate(program)).expect("generated code is valid Rust"))
    })
}

pub fn generate(program: &Program) -> TokenStream {
    let mut generator = Generator::new(program);
    let (items, tables) = (generator.items(), program.tables.borrow_dependent());
    let (entries, passes) =
        (&generator.functions[..tables.rules.len()], tables.passes.iter().map(|pass| pass_function(pass.name)));
    let (tables, library) = (data(tables), Literal::byte_string(&program.library));
    quote! {
        /// The compiled rules, from which their passes and rewrite patterns are made.
        #[allow(unused, unreachable_code, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery)]
        pub fn rules() -> ::meliorate::Rules {
            use ::meliorate::__private::{self as rt, types::*};
            #items
            static TABLES: rt::tables::Tables = {
                use rt::tables::*;
                #tables
            };
            rt::compiled(&TABLES, &[#(|__root, cx| #entries(rt::unpack(__root), cx)),*], #library)
        }
        #(#passes)*
    }
}

/// The function that makes a pass. Its doc comment is not copied, since rustdoc would run code in it.
pub fn pass_function(name: &str) -> TokenStream {
    let function = Ident::new_raw(&name.replace('-', "_"), Span::call_site());
    let function = syn::parse_str(&name.replace('-', "_")).ok().filter(|_| name != "gen").unwrap_or(function);
    let doc = format!(" The pass `{name}`, with its default options.");
    quote! {
        #[doc = #doc]
        #[allow(dead_code, non_snake_case)]
        pub fn #function() -> ::meliorate::melior::pass::Pass {
            ::meliorate::__private::default_pass(&rules(), #name)
        }
    }
}

/// Data of the tables as a constant. That is its `Debug` form, with a `&` before each list.
fn data(value: &impl std::fmt::Debug) -> TokenStream {
    fn borrow_lists(tokens: TokenStream) -> TokenStream {
        let token = |token: TokenTree| match token {
            TokenTree::Group(group) => {
                let inner = Group::new(group.delimiter(), borrow_lists(group.stream()));
                if group.delimiter() == Delimiter::Bracket { quote!(&#inner) } else { quote!(#inner) }
            }
            _ => token.into(),
        };
        tokens.into_iter().map(token).collect()
    }
    borrow_lists(format!("{value:?}").parse().expect("the tables are plain data"))
}
