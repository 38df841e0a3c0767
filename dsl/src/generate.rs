//! The Rust generator: one small function for each function of the core form.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use crate::core::{Expr, Extern, Function, Label, Local, Program};
use crate::limits;
use crate::tables::FunctionId;

/// The Rust source of a program, formatted.
pub fn to_rust(program: &Program) -> String {
    stacker::grow(limits::COMPILER_STACK, || {
        prettyplease::unparse(&syn::parse2(generate(program)).expect("generated code is valid Rust"))
    })
}

pub(crate) fn generate(program: &Program) -> TokenStream {
    let functions = program
        .functions
        .iter()
        .enumerate()
        .filter_map(|(id, function)| Some(Writer { program, function: function.as_ref()? }.function(id)));
    let entries = program.tables.rules.iter().map(|rule| function_name(program, rule.function));
    let tables = program.tables.encode();
    let passes = program.tables.passes.iter().map(|pass| pass_function(&pass.name));
    quote! {
        /// The compiled rules, from which their passes and rewrite patterns are made.
        #[allow(unused, unreachable_code, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery)]
        pub fn rules() -> ::meliorate::Rules {
            use ::meliorate::__private::{self as rt, Cx, Outcome, Val};
            #(#functions)*
            static COMPILED: rt::Compiled = rt::Compiled::new(&[#(#entries),*], #tables);
            COMPILED.rules()
        }
        #(#passes)*
    }
}

/// The function that makes a pass. Its doc comment is not copied, since rustdoc would run code in it.
pub(crate) fn pass_function(name: &str) -> TokenStream {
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

fn function_name(program: &Program, id: FunctionId) -> Ident {
    format_ident!("f{id}_{}", program.functions[id].as_ref().map_or("", |function| &function.name))
}

fn label(label: Label) -> syn::Lifetime {
    syn::Lifetime::new(&format!("'b{label}"), Span::call_site())
}

struct Writer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Writer<'_> {
    fn function(&self, id: FunctionId) -> TokenStream {
        let Function { place, parameters, locals, body, .. } = self.function;
        let (name, doc, id) =
            (function_name(self.program, id), format!(" {}", place.escape_default()), Literal::usize_unsuffixed(id));
        let (parameters, others): (Vec<Ident>, _) =
            ((0..*parameters).map(|local| self.local(local)).collect(), *parameters..locals.len());
        let others = others.map(|local| self.local(local));
        let (body, mut makes_calls) = (self.value(body), false);
        self.function.body.walk(&mut |code| makes_calls |= matches!(code, Expr::Call(..)));

        let mut code = quote!(#(let mut #others = Val::None;)* Outcome::Ok(#body));
        if self.function.is_recursive {
            code = quote!(rt::deeper(cx, &mut |cx| { #code }));
        } else if makes_calls {
            code = quote!(cx.spend(1)?; #code);
        }
        if self.function.is_cached {
            code = quote!(rt::cached(#id, &[#(#parameters),*], cx, &mut |cx| { #code }));
        }
        if self.function.is_shared {
            code = quote!(rt::shared(#id, &[#(#parameters),*], cx, &mut |cx| { #code }));
        }
        quote! {
            #[doc = #doc]
            fn #name(#(#parameters: Val,)* cx: &mut Cx) -> Outcome { #code }
        }
    }

    fn local(&self, local: Local) -> Ident {
        match self.function.locals[local].as_str() {
            "" => format_ident!("v{local}"),
            name => format_ident!("v{local}_{name}"),
        }
    }

    fn values(&self, items: &[Expr]) -> Vec<TokenStream> {
        items.iter().map(|item| self.value(item)).collect()
    }

    /// An expression of type `Val`.
    fn value(&self, code: &Expr) -> TokenStream {
        match code {
            Expr::None => quote!(Val::None),
            Expr::Keep => quote!(Val::Keep),
            Expr::Bool(truth) => quote!(Val::truth(#truth)),
            Expr::Int(number) => {
                let number = Literal::i64_unsuffixed(*number);
                quote!(Val::Int(#number))
            }
            Expr::Float(number) => quote!(Val::float(#number)),
            Expr::Str(index) => {
                let index = Literal::usize_unsuffixed(*index);
                quote!(cx.string(#index))
            }
            Expr::Get(local) => {
                let local = self.local(*local);
                quote!(#local)
            }
            Expr::List(items) => {
                let items = self.values(items);
                quote!(rt::list(&[#(#items),*], cx)?)
            }
            Expr::Call(id, arguments) => {
                let (name, arguments) = (function_name(self.program, *id), self.values(arguments));
                quote!(#name(#(#arguments,)* cx)?)
            }
            Expr::Builtin(name, arguments) => {
                let (name, arguments) = (format_ident!("{name}"), self.values(arguments));
                quote!(rt::#name(#(#arguments,)* cx)?)
            }
            Expr::Build(builder, arguments) => {
                let (builder, arguments) = (Literal::usize_unsuffixed(*builder), self.values(arguments));
                quote!(rt::build(#builder, &[#(#arguments),*], cx)?)
            }
            Expr::Extern(signature, arguments) => self.external(signature, arguments),
            Expr::If(parts) => {
                let (condition, then, otherwise) =
                    (self.operand(&parts[0]), self.block(&parts[1]), self.block(&parts[2]));
                quote!(if #condition.is_true() { #then } else { #otherwise })
            }
            Expr::Label(name, body) => {
                let (name, body) = (label(*name), self.block(body));
                quote!(#name: { #body })
            }
            Expr::Exit(name, value) => {
                let (name, value) = (label(*name), self.operand(value));
                quote!(break #name #value)
            }
            Expr::Sequence(_) | Expr::Set(..) | Expr::ForEach(..) | Expr::Choose(..) | Expr::Reached(_) => {
                let block = self.block(code);
                quote!({ #block })
            }
        }
    }

    /// A value that can stand before a `.` or after a label.
    fn operand(&self, code: &Expr) -> TokenStream {
        let value = self.value(code);
        match code {
            Expr::If(_) | Expr::Label(..) | Expr::Sequence(_) | Expr::Exit(..) => quote!((#value)),
            _ => value,
        }
    }

    /// Statements, and then an expression of type `Val`.
    fn block(&self, code: &Expr) -> TokenStream {
        match code {
            Expr::Sequence(items) if !items.is_empty() => {
                let (statements, last) = (
                    items[..items.len() - 1].iter().map(|item| self.statement(item)),
                    self.block(&items[items.len() - 1]),
                );
                quote!(#(#statements)* #last)
            }
            Expr::Sequence(_) | Expr::Set(..) | Expr::ForEach(..) | Expr::Choose(..) | Expr::Reached(_) => {
                let statement = self.statement(code);
                quote!(#statement Val::None)
            }
            _ => self.value(code),
        }
    }

    fn statement(&self, code: &Expr) -> TokenStream {
        match code {
            Expr::None | Expr::Get(_) | Expr::Reached(_) => quote!(),
            Expr::Sequence(items) => items.iter().map(|item| self.statement(item)).collect(),
            Expr::Set(local, value) => {
                let (local, value) = (self.local(*local), self.value(value));
                quote!(#local = #value;)
            }
            Expr::If(parts) => {
                let (condition, then, otherwise) =
                    (self.operand(&parts[0]), self.statement(&parts[1]), self.statement(&parts[2]));
                match (then.is_empty(), otherwise.is_empty()) {
                    (true, _) => quote!(if !#condition.is_true() { #otherwise }),
                    (_, true) => quote!(if #condition.is_true() { #then }),
                    _ => quote!(if #condition.is_true() { #then } else { #otherwise }),
                }
            }
            Expr::ForEach(local, parts) => {
                let (local, list, body) = (self.local(*local), self.value(&parts[0]), self.statement(&parts[1]));
                quote!(for &#local in rt::each(#list, cx)? { #body })
            }
            Expr::Choose(local, count, body) => {
                let (local, count, body) =
                    (self.local(*local), Literal::usize_unsuffixed(*count), self.statement(body));
                quote!(for #local in rt::ways(#count, cx)? { #body })
            }
            _ => {
                let value = self.value(code);
                quote!(#value;)
            }
        }
    }

    fn external(&self, signature: &Extern, arguments: &[Expr]) -> TokenStream {
        let ty = |text: &String| text.parse::<TokenStream>().unwrap_or_default();
        let (name, function) = (&signature.name, Ident::new_raw(&signature.name, Span::call_site()));
        let (parameters, result, arguments) =
            (signature.parameters.iter().map(ty), ty(&signature.result), self.values(arguments));
        let positions = (0..arguments.len()).map(Literal::usize_unsuffixed);
        quote! {
            rt::external(#name, &[#(#arguments),*], cx, |v0, cx| {
                rt::Returned::into_val(
                    ::core::convert::identity::<#result>(#function(#(v0.argument::<#parameters>(#positions)),*)),
                    cx,
                )
            })?
        }
    }
}
