//! The body of a generated function.

use meliorate_tables::{OpId, OpSet};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::data;
use super::items::Generator;
use crate::core::{Code, Function, Label, Local, Miss, Repr};

pub struct Writer<'a, 'g> {
    pub generator: &'g mut Generator<'a>,
    pub function: &'a Function,
    pub generics: &'g [Ident],
    pub locals: &'g [Ident],
}

fn label(label: Label) -> syn::Lifetime {
    syn::Lifetime::new(&format!("'block_{label}"), Span::call_site())
}

fn number(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

fn is_statement(code: &Code) -> bool {
    matches!(
        code,
        Code::Let(..)
            | Code::Set(..)
            | Code::Unwrap(..)
            | Code::ForEach(..)
            | Code::Choose(..)
            | Code::Reached(_)
            | Code::Unit
    )
}

fn jumps(code: &Code) -> bool {
    matches!(code, Code::Exit(..) | Code::Return(_) | Code::Next | Code::Decline)
}

impl Writer<'_, '_> {
    /// Statements, and then the function's `Done`.
    pub fn result(&mut self, code: &Code) -> TokenStream {
        match code {
            Code::Sequence(items) => self.sequence(items, Self::result),
            Code::Decline => quote!(Err(Stop::DECLINE)),
            Code::Return(value) => self.result(value),
            _ => {
                let value = self.value(code);
                quote!(Ok(#value))
            }
        }
    }

    fn sequence(&mut self, items: &[Code], end: fn(&mut Self, &Code) -> TokenStream) -> TokenStream {
        let Some((last, others)) = items.split_last() else { return end(self, &Code::Unit) };
        let mut tokens: TokenStream = others.iter().map(|item| self.statement(item)).collect();
        tokens.extend(end(self, last));
        tokens
    }

    /// What stands in braces.
    fn block(&mut self, code: &Code) -> TokenStream {
        match code {
            Code::Sequence(items) => self.sequence(items, Self::block),
            _ if is_statement(code) || jumps(code) => self.statement(code),
            _ => self.value(code),
        }
    }

    fn statement(&mut self, code: &Code) -> TokenStream {
        match code {
            Code::Unit | Code::Get(_) | Code::Reached(_) => quote!(),
            Code::Let(local, value) => {
                let (name, ty) = (&self.locals[*local], self.local_type(*local));
                let Some(value) = value.as_ref().map(|value| self.value(value)) else {
                    return quote!(let mut #name: #ty;);
                };
                quote!(let #name: #ty = #value;)
            }
            Code::Set(local, value) => {
                let (name, value) = (&self.locals[*local], self.value(value));
                quote!(#name = #value;)
            }
            Code::Unwrap(local, parts) => {
                let (name, ty, value, otherwise) =
                    (&self.locals[*local], self.local_type(*local), self.operand(&parts[0]), self.block(&parts[1]));
                quote!(let Some(#name): Option<#ty> = #value else { #otherwise };)
            }
            Code::ForEach(local, parts) => {
                let (name, ty, list, body) =
                    (&self.locals[*local], self.local_type(*local), self.value(&parts[0]), self.block(&parts[1]));
                quote!(for #name in rt::each::<#ty>(#list, cx)? { #body })
            }
            Code::Choose(local, count, body) => {
                let (name, count, body) = (&self.locals[*local], number(*count), self.block(body));
                quote!(for #name in rt::ways(#count, cx)? { #body })
            }
            _ => {
                let value = self.value(code);
                let is_unit = matches!(code, Code::If(parts) if matches!(parts[2], Code::Unit));
                if is_unit { value } else { quote!(#value;) }
            }
        }
    }

    fn ty(&self, repr: &Repr) -> TokenStream {
        self.generator.ty(repr, self.generics)
    }

    fn local_type(&self, local: Local) -> TokenStream {
        self.ty(&self.function.locals[local].1)
    }

    fn values(&mut self, items: &[Code]) -> Vec<TokenStream> {
        items.iter().map(|item| self.value(item)).collect()
    }

    /// A value that can stand beside an operator.
    fn operand(&mut self, code: &Code) -> TokenStream {
        let value = self.value(code);
        let is_open = matches!(code, Code::If(_) | Code::Label(..) | Code::Sequence(_) | Code::Tuple(Some(_), _));
        if is_open || jumps(code) { quote!((#value)) } else { value }
    }

    fn call(&mut self, callee: TokenStream, generics: &[Repr], arguments: &[Code]) -> TokenStream {
        let (types, arguments) = (Vec::from_iter(generics.iter().map(|repr| self.ty(repr))), self.values(arguments));
        let types = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
        quote!(#callee #types(#(#arguments,)* cx)?)
    }

    fn value(&mut self, code: &Code) -> TokenStream {
        macro_rules! with {
            ($($name:ident = $value:expr),* => $($tokens:tt)*) => {{ $(let $name = $value;)* quote!($($tokens)*) }};
        }
        match code {
            Code::Unit => quote!(()),
            Code::Keep => quote!(Val::Keep),
            Code::None(repr) => with!(ty = self.ty(repr) => None::<#ty>),
            Code::Bool(truth) => quote!(#truth),
            Code::Int(value) => with!(value = Literal::i64_unsuffixed(*value) => Int::Small(#value)),
            Code::Case(value, name) => {
                with!(value = self.value(&Code::Int(*value)), name = self.generator.constant(name, quote!(Int), value) => #name)
            }
            Code::Float(value) => quote!(#value),
            Code::Str(text) => quote!(rt::text(#text, cx)?),
            Code::Option(index, repr) => {
                let (name, index) =
                    (self.generator.program.tables.borrow_dependent().options[*index].name, number(*index));
                with!(name = self.generator.constant(name, quote!(usize), quote!(#index)), ty = self.ty(repr) => rt::option::<#ty>(#name, cx))
            }
            Code::List(item, items) => {
                with!(ty = self.ty(item), items = self.values(items) => rt::list::<#ty>(&[#(#items),*], cx)?)
            }
            Code::Tuple(None, items) => with!(items = self.values(items) => (#(#items,)*)),
            Code::Tuple(Some(record), items) => {
                let (items, (name, fields)) = (self.values(items), &self.generator.records[*record]);
                quote!(#name { #(#fields: #items),* })
            }
            Code::Part(whole, None, position) => {
                with!(whole = self.operand(whole), position = number(*position) => #whole.#position)
            }
            Code::Part(whole, Some(record), position) => {
                with!(whole = self.operand(whole), field = &self.generator.records[*record].1[*position] => #whole.#field)
            }
            Code::Some(inner) => with!(inner = self.value(inner) => Some(#inner)),
            Code::IsSome(inner) => with!(inner = self.operand(inner) => #inner.is_some()),
            Code::Cast(inner, Repr::Any, to) => {
                with!(to = self.ty(to), inner = self.value(inner) => rt::unpack::<#to>(#inner))
            }
            Code::Cast(inner, from, Repr::Any) => {
                with!(from = self.ty(from), inner = self.value(inner) => rt::pack::<#from>(#inner, cx))
            }
            Code::Cast(inner, from, to) => {
                with!(from = self.ty(from), to = self.ty(to), inner = self.value(inner) => rt::cast::<#from, #to>(#inner, cx))
            }
            Code::Not(inner) => with!(inner = self.operand(inner) => !#inner),
            Code::Get(local) => with!(name = &self.locals[*local] => #name),
            Code::If(parts) => self.choice(parts),
            Code::Label(name, body) => with!(name = label(*name), body = self.block(body) => #name: { #body }),
            Code::Exit(name, value) if matches!(**value, Code::Unit) => with!(name = label(*name) => break #name),
            Code::Exit(name, value) => with!(name = label(*name), value = self.operand(value) => break #name #value),
            Code::Return(value) if matches!(**value, Code::Sequence(_)) => {
                with!(result = self.result(value) => return { #result })
            }
            Code::Return(value) => with!(result = self.result(value) => return #result),
            Code::Next => quote!(continue),
            Code::Decline => quote!(return Err(Stop::DECLINE)),
            Code::IsBelow(way, bound) => with!(way = &self.locals[*way], bound = number(*bound) => #way < #bound),
            Code::Call(function, generics, arguments) => {
                self.call(with!(name = &self.generator.functions[*function] => #name), generics, arguments)
            }
            Code::Builtin(builtin, generics, arguments) => {
                self.call(with!(name = &self.generator.builtins[*builtin] => rt::#name), generics, arguments)
            }
            Code::Build(site, arguments) => {
                self.call(with!(name = &self.generator.sites[*site] => #name), &[], arguments)
            }
            Code::Apply(body, arguments) => self.call(with!(name = &self.locals[*body] => #name), &[], arguments),
            Code::Lambda(parameters, body) => {
                let names = Vec::from_iter(parameters.iter().map(|&local| &self.locals[local]));
                with!(body = self.result(body) => &|#(#names,)* cx| { #body })
            }
            Code::IsOp(op, ops, traits) => self.is_op(op, OpSet { ops, traits }),
            Code::Operand(op, position, None) => {
                with!(op = self.value(op), position = number(*position) => rt::operand(#op, #position, cx)?)
            }
            Code::Operand(op, position, Some(way)) => {
                with!(op = self.value(op), position = number(*position), way = &self.locals[*way] => rt::operand(#op, #position ^ #way, cx)?)
            }
            Code::Field(op, site, repr) => self.field(op, site, repr),
            Code::Miss(miss) => self.miss(miss),
            Code::Extern(name, parameters, result) => self.external(name, parameters, result),
            Code::Sequence(_)
            | Code::Let(..)
            | Code::Set(..)
            | Code::Unwrap(..)
            | Code::ForEach(..)
            | Code::Choose(..)
            | Code::Reached(_) => {
                with!(block = self.block(code) => { #block })
            }
        }
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Code; 3]) -> TokenStream {
        let is_logic = |code: &Code| matches!(code, Code::If(parts) if matches!(**parts, [_, Code::Bool(true), _] | [_, _, Code::Bool(false)]));
        let test =
            if is_logic(condition) && !matches!((then, otherwise), (Code::Bool(true), _) | (_, Code::Bool(false))) {
                self.value(condition)
            } else {
                self.operand(condition)
            };
        match (then, otherwise) {
            (Code::Bool(true), Code::Bool(false)) => test,
            (Code::Bool(true), other) | (other, Code::Bool(false)) => {
                let (operator, other) =
                    (if let Code::Bool(true) = then { quote!(||) } else { quote!(&&) }, self.operand(other));
                quote!(#test #operator #other)
            }
            _ => {
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                if otherwise.is_empty() {
                    quote!(if #test { #then })
                } else {
                    quote!(if #test { #then } else { #otherwise })
                }
            }
        }
    }

    fn is_op(&mut self, op: &Code, set: OpSet) -> TokenStream {
        let (op, tables) = (self.value(op), self.generator.program.tables.borrow_dependent());
        let first = set.ops.first().map_or("", |op| tables.ops[op.0].name);
        let (test, name) = match (set.ops, set.traits) {
            ([only], []) => (quote!(is_op), self.generator.constant(first, quote!(OpId), data(only))),
            _ => (quote!(is_among), self.generator.constant(&format!("{first} and others"), quote!(OpSet), data(&set))),
        };
        quote!(rt::#test(#op, #name, cx))
    }

    fn field(&mut self, op: &Code, site: &[(OpId, usize)], repr: &Repr) -> TokenStream {
        let schema = &self.generator.program.tables.borrow_dependent().ops[site[0].0.0];
        let name = self.generator.constant(
            &format!("{} {}", schema.name, schema.fields[site[0].1].0),
            quote!(FieldSite),
            data(&site),
        );
        let (op, ty) = (self.value(op), self.ty(repr));
        quote!(rt::field::<#ty>(#op, #name, cx)?)
    }

    fn miss(&mut self, Miss { order, check, names, found }: &Miss) -> TokenStream {
        let (order, value) = (number(*order), self.value(found));
        match names {
            Some(names) => quote!(rt::false_guard(#order, #check, &[#(#names),*], #value, cx)),
            None if matches!(found, Code::Get(_)) => quote!(rt::miss(#order, #check, #value, cx)),
            None => quote!(if rt::wants_reasons(cx)? { rt::miss(#order, #check, #value, cx) }),
        }
    }

    fn external(&self, name: &str, parameters: &[String], result: &str) -> TokenStream {
        let ty = |text: &str| text.parse::<TokenStream>().unwrap_or_default();
        let (function, arguments, positions) = (
            Ident::new_raw(name, Span::call_site()),
            &self.locals[..parameters.len()],
            (0..parameters.len()).map(number),
        );
        let (parameters, result) = (parameters.iter().map(|text| ty(text)), ty(result));
        quote! {
            rt::external(#name, &[#(rt::pack(#arguments, cx)),*], cx, |__call, cx| {
                rt::Returned::into_val(::core::convert::identity::<#result>(#function(#(__call.argument::<#parameters>(#positions)),*)), cx)
            })?
        }
    }
}
