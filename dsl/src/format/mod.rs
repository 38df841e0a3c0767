//! Lays out a rule file in the one style. Only white space and optional commas change.

mod gaps;
mod layout;

use std::path::Path;

use crate::base::{Diagnostic, Report, Source, Sources, Span, limits};
use crate::syntax::Rule;
use crate::syntax::tokens::{self, Tree};

const WIDTH: usize = 120;

/// The formatted text of a rule file, or its syntax errors.
pub fn format(path: &Path, text: &str) -> Result<String, Report> {
    let mut report = Report::new(Sources::default());
    let file = report.sources.add(Source::new(path, text));
    let text = &report.sources.get(file).text;
    let whole = |message: String| vec![Diagnostic::error(Span { file, start: 0, end: 0 }, message)];
    let formatted = stacker::maybe_grow(limits::COMPILER_STACK / 2, limits::COMPILER_STACK, || {
        match crate::syntax::parse(file, text).1 {
            errors if errors.is_empty() => {
                checked(text).ok_or_else(|| whole("this file cannot be formatted without changing it".into()))
            }
            errors => Err(errors),
        }
    });
    formatted.map_err(|errors| {
        errors.into_iter().for_each(|error| report.add(error));
        report
    })
}

/// The new text, if it has the tree and the comments of the old one.
fn checked(text: &str) -> Option<String> {
    let (mut tree, comments) = tokens::tree(text)?;
    drop_optional_commas(&mut tree, text);
    let formatted = layout::render(&tree, text, &comments);
    let (mut new_tree, new_comments) = tokens::tree(&formatted)?;
    drop_optional_commas(&mut new_tree, &formatted);
    let old_comments = comments.into_iter().map(|own| text[own].trim_end());
    let keeps_comments = old_comments.eq(new_comments.into_iter().map(|own| formatted[own].trim_end()));
    (keeps_comments && are_alike((&tree, text), (&new_tree, &formatted))).then_some(formatted)
}

fn are_alike((one, text): (&Tree, &str), (other, other_text): (&Tree, &str)) -> bool {
    one.rule == other.rule
        && one.parts.len() == other.parts.len()
        && (!one.parts.is_empty() || text[one.range.clone()] == other_text[other.range.clone()])
        && one.parts.iter().zip(&other.parts).all(|(one, other)| are_alike((one, text), (other, other_text)))
}

/// Whether the list in a tree may end in a comma that means nothing.
fn takes_last_comma(tree: &Tree) -> bool {
    use Rule::*;
    match tree.rule {
        Some(tuple | tuple_pattern | tuple_ty) => tree.parts.len() > 4,
        rule => matches!(
            rule,
            Some(
                record
                    | enumeration
                    | op
                    | function
                    | view
                    | table
                    | pass_rules
                    | call_pattern
                    | list_pattern
                    | named_block
                    | arguments
                    | list
            )
        ),
    }
}

fn drop_optional_commas(tree: &mut Tree, text: &str) {
    tree.parts.iter_mut().for_each(|part| drop_optional_commas(part, text));
    let is_last_comma = |position: &usize| {
        let closes = |next: &Tree| matches!(&text[next.range.clone()], ")" | "]" | "}");
        tree.parts[*position].rule == Some(Rule::comma) && tree.parts.get(position + 1).is_none_or(closes)
    };
    if let Some(position) =
        (0..tree.parts.len()).find(is_last_comma).filter(|_| tree.rule == Some(Rule::arm) || takes_last_comma(tree))
    {
        tree.parts.remove(position);
        tree.range.end = tree.parts[tree.parts.len() - 1].range.end;
    }
}
