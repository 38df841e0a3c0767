//! The items of generated code: functions, records, the builders of ops, and named constants.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use meliorate_tables::Protocol;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::code::Writer;
use super::data;
use super::names::{Case, Names};
use crate::core::{BuildSite, Builders, Code, Function, Program, Repr};
use crate::resolve::prelude;

pub struct Generator<'a> {
    pub program: &'a Program,
    pub names: Names,
    pub functions: Vec<Ident>,
    pub sites: Vec<Ident>,
    /// Each with its fields.
    pub records: Vec<(Ident, Vec<Ident>)>,
    pub builtins: Vec<Ident>,
    /// By their names in the source and their values.
    constants: IndexMap<(String, String), (Ident, TokenStream)>,
}

impl<'a> Generator<'a> {
    pub fn new(program: &'a Program) -> Generator<'a> {
        let (mut names, none) = (Names::default(), Names::default());
        for function in &program.functions {
            if let Code::Extern(name, ..) = &function.body {
                names.reserve(name);
            }
        }
        let functions =
            program.functions.iter().map(|function| names.fresh(&function.name, Case::Snake, &none)).collect();
        let sites = program.sites.iter().map(|site| names.fresh(&site.name, Case::Snake, &none)).collect();
        let records = program.records.iter().map(|record| {
            let mut fields = Names::default();
            (
                names.fresh(&record.name, Case::AsWritten, &none),
                record.fields.iter().map(|(name, _)| fields.fresh(name, Case::Snake, &none)).collect(),
            )
        });
        let builtins = prelude::builtins().iter().map(|builtin| Ident::new(&builtin.name, Span::call_site())).collect();
        Generator { records: records.collect(), program, names, functions, sites, builtins, constants: IndexMap::new() }
    }

    pub fn items(&mut self, is_for_macro: bool) -> TokenStream {
        let (program, mut functions, mut groups) = (self.program, TokenStream::new(), BTreeMap::new());
        for (index, function) in program.functions.iter().enumerate() {
            let (code, name) = (self.function(index, function), self.functions[index].to_string());
            // Rust can find fault only with the call of an `extern fn`, and should name no macro of ours then.
            match name.chars().next().filter(|_| is_for_macro && !matches!(function.body, Code::Extern(..))) {
                Some(initial) => groups.entry(initial).or_insert_with(TokenStream::new).extend(code),
                None => functions.extend(code),
            }
        }
        // All tokens of a macro have one span, so rustc tells their `?`s apart by counting, and one more would make it
        // check all later functions again. It counts anew in each macro of another name.
        for (initial, code) in groups {
            let name = format_ident!("__functions_{initial}");
            functions.extend(quote!(macro_rules! #name { () => { #code } } #name!();));
        }
        let sites = program.sites.iter().zip(&self.sites).map(|(site, name)| self.site(name, site));
        let records = program.records.iter().zip(&self.records).map(|(record, (name, fields))| {
            let types = record.fields.iter().map(|(_, repr)| self.ty(repr, &[]));
            quote!(rt::record! { struct #name { #(#fields: #types),* } })
        });
        let constants = self.constants.values().map(|(_, item)| item);
        quote!(#functions #(#sites)* #(#records)* #(#constants)*)
    }

    /// The name of a constant with this type and value.
    pub fn constant(&mut self, wanted: &str, ty: TokenStream, value: TokenStream) -> Ident {
        let define = || {
            let name = self.names.fresh(wanted, Case::Screaming, &Names::default());
            (name.clone(), quote!(const #name: #ty = #value;))
        };
        self.constants.entry((wanted.into(), value.to_string())).or_insert_with(define).0.clone()
    }

    pub fn ty(&self, repr: &Repr, generics: &[Ident]) -> TokenStream {
        let each = |parts: &[Repr]| Vec::from_iter(parts.iter().map(|part| self.ty(part, generics)));
        let named = |name: &str, parts: Vec<TokenStream>| {
            let name = Ident::new(name, Span::call_site());
            if parts.is_empty() { quote!(#name) } else { quote!(#name<#(#parts),*>) }
        };
        match repr {
            Repr::Any => quote!(Val),
            Repr::Unit => quote!(()),
            Repr::Plain(name) => named(name, Vec::new()),
            Repr::List(item) => named("List", vec![self.ty(item, generics)]),
            Repr::Optional(inner) => named("Option", vec![self.ty(inner, generics)]),
            Repr::Map(sides) => named("Map", each(sides)),
            Repr::Tuple(parts) => {
                let parts = each(parts);
                quote!((#(#parts,)*))
            }
            Repr::Body(parts) => {
                let mut parts = each(parts);
                let result = parts.pop();
                quote!(&dyn Fn(#(#parts,)* &mut Cx) -> Done<#result>)
            }
            Repr::Record(record) => named(&self.records[*record].0.to_string(), Vec::new()),
            Repr::Generic(position) => named(&generics[*position].to_string(), Vec::new()),
        }
    }

    fn function(&mut self, index: usize, function: &'a Function) -> TokenStream {
        let (name, doc, mut own) =
            (self.functions[index].clone(), format!(" {}", function.place.escape_default()), Names::default());
        let generics =
            Vec::from_iter(function.generics.iter().map(|name| own.fresh(name, Case::AsWritten, &self.names)));
        let locals = Vec::from_iter(function.locals.iter().map(|(name, _)| own.fresh(name, Case::Snake, &self.names)));
        let (parameters, result) = (&locals[..function.parameters], self.ty(&function.result, &generics));
        let types =
            Vec::from_iter(function.locals[..function.parameters].iter().map(|(_, repr)| self.ty(repr, &generics)));
        let mut code =
            Writer { generator: self, function, generics: &generics, locals: &locals }.result(&function.body);
        for protocol in &function.protocols {
            let (key, rest) = (quote!(&[#(rt::pack(#parameters, cx)),*]), quote!(cx, |cx| { #code }));
            code = match *protocol {
                Protocol::Once(slot) => quote!(rt::once(#slot, #rest)),
                Protocol::Remembered(own) => quote!(rt::remembered(#own, #key, #rest)),
                Protocol::Shared(own) => quote!(rt::shared(#own, #key, #rest)),
                Protocol::Replayed(own, gives_list) => quote!(rt::replayed(#own, #gives_list, #key, #rest)),
                Protocol::Recursive => quote!(rt::deeper(#rest)),
            };
        }
        let generics = (!generics.is_empty()).then(|| quote!(<#(#generics: Data),*>));
        quote! {
            #[doc = #doc]
            fn #name #generics(#(#parameters: #types,)* cx: &mut Cx) -> Done<#result> { #code }
        }
    }

    fn site(&self, name: &Ident, site: &BuildSite) -> TokenStream {
        let mut own = Names::default();
        let parameters =
            Vec::from_iter(site.parameters.iter().map(|(name, _)| own.fresh(name, Case::Snake, &self.names)));
        let (types, result) = (site.parameters.iter().map(|(_, repr)| self.ty(repr, &[])), self.ty(&site.result, &[]));
        let call = match &site.builders {
            Builders::New(builder, order) => {
                let (builder, arguments) =
                    (Literal::usize_unsuffixed(*builder), order.iter().map(|&position| &parameters[position]));
                quote!(rt::build(#builder, &[#(rt::pack(#arguments, cx)),*], cx))
            }
            Builders::Copy(builders) => {
                let builders = data(builders);
                quote!(rt::rebuild(#builders, &[#(rt::pack(#parameters, cx)),*], cx))
            }
        };
        quote!(fn #name(#(#parameters: #types,)* cx: &mut Cx) -> Done<#result> { #call })
    }
}
