//! Rust's names for what a program has. Each is close to the source's, and no two are the same.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

/// What generated code uses itself, and the keywords that `syn` takes for identifiers.
const RESERVED: &str = "cx rt gen rules TABLES Some None Ok Err Option Fn Cx Data Done Stop Val List Map Int Str \
    Ieee Type Attr Location AffineMap AffineExpr Value Block Op OpId OpSet FieldSite bool f64 usize";

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Screaming,
    AsWritten,
}

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// For each name that was asked for, how often.
    counts: HashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// A name that neither these nor the `outer` ones have.
    pub fn fresh(&mut self, wanted: &str, case: Case, outer: &Names) -> Ident {
        let words = Vec::from_iter(
            wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()),
        );
        let stem = Some(words.join("_"))
            .filter(|stem| stem.starts_with(char::is_alphabetic))
            .unwrap_or(format!("n{}", words.join("_")));
        let stem = match case {
            Case::Snake => stem.to_lowercase(),
            Case::Screaming => stem.to_uppercase(),
            Case::AsWritten => stem,
        };
        let count = self.counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            let is_word = *count == 1
                && (RESERVED.split_whitespace().any(|word| word == name) || syn::parse_str::<Ident>(&name).is_err());
            if !is_word && !outer.taken.contains(&name) && self.taken.insert(name.clone()) {
                return Ident::new(&name, Span::call_site());
            }
        }
    }
}
