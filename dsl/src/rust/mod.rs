//! The generator: a typed Rust function for each function of the core form, named as in the source.

mod code;
mod items;
mod names;

use meliorate_tables::Tables;
use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::quote;

use self::items::Generator;
use crate::base::limits;
use crate::core::Program;

/// The Rust source of a program, formatted.
pub fn to_rust(program: &Program) -> String {
    stacker::grow(limits::COMPILER_STACK, || {
        prettyplease::unparse(&syn::parse2(generate(program, false)).expect("generated code is valid Rust"))
    })
}

pub fn generate(program: &Program, is_for_macro: bool) -> TokenStream {
    let mut generator = Generator::new(program);
    let (items, tables) = (generator.items(is_for_macro), program.tables.borrow_dependent());
    let (entries, passes) =
        (&generator.functions[..tables.rules.len()], tables.passes.iter().map(|pass| pass_function(pass.name)));
    let (tables, library) = (statics(tables), Literal::byte_string(&program.library));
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

/// The tables, with a static for each long list. After an edit, rustc checks only those that have changed.
fn statics(tables: &Tables) -> TokenStream {
    let Tables { dialects, own_dialects, forms, ops, traits, builders, enums, rules, passes, options } = tables;
    let [dialects, own_dialects, forms, traits] = [data(dialects), data(own_dialects), data(forms), data(traits)];
    let [ops, builders, enums, rules] = [data(ops), data(builders), data(enums), data(rules)];
    let [passes, options] = [data(passes), data(options)];
    quote! {
        static OPS: &[OpSchema] = #ops;
        static BUILDERS: &[Builder] = #builders;
        static ENUMS: &[Enum] = #enums;
        static RULES: &[Rule] = #rules;
        static PASSES: &[Pass] = #passes;
        Tables {
            dialects: #dialects, own_dialects: #own_dialects, forms: #forms, ops: OPS, traits: #traits,
            builders: BUILDERS, enums: ENUMS, rules: RULES, passes: PASSES, options: #options,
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
