//! Checks the text of `type(…)` and `attr(…)`, as far as that can be done without MLIR.

use super::Inferrer;
use crate::base::{Diagnostic, Span};
use crate::ods;
use crate::syntax::ast::{self, ExprKind, Literal};
use crate::typed::Ty;

const BUILTIN_TYPES: [&str; 9] = ["bf16", "complex", "index", "memref", "none", "tensor", "tf32", "tuple", "vector"];

/// Stands for a hole, which may be anything.
const HOLE: char = '\u{0}';

impl Inferrer<'_> {
    pub(super) fn check_text_expression(&mut self, ty: &Ty, text: &ast::Expr) {
        let piece = |part: &ast::Expr| {
            if let ExprKind::Literal(Literal::Str(text)) = &part.kind { text.clone() } else { HOLE.into() }
        };
        let pieces =
            if let ExprKind::Template(parts) = &text.kind { parts.iter().map(piece).collect() } else { piece(text) };
        self.check_text(ty, &[pieces], text.span);
    }

    /// `texts` are around holes. Only a name that a dialect lacks is an error; the other checks are rough.
    pub(super) fn check_text(&mut self, ty: &Ty, texts: &[String], span: Span) {
        if self.in_prelude(span) {
            return;
        }
        let text = texts.join(&HOLE.to_string());
        // What stands in quotes is no syntax.
        let code = Vec::from_iter(text.replace("\\\"", "").split('"').step_by(2).map(String::from)).join(" ");
        if let Some(problem) = self.unknown_kind(&code, span).or_else(|| builtin_problem(ty, &code, span)) {
            self.report.add(problem);
        }
    }

    fn unknown_kind(&self, code: &str, span: Span) -> Option<Diagnostic> {
        code.match_indices(['!', '#']).find_map(|(at, sigil)| {
            let (name, rest) = word(&code[at + 1..]);
            let (dialect, mnemonic) = name.split_once('.').filter(|_| !rest.starts_with(HOLE))?;
            let loaded =
                self.dialects.loaded.get(dialect).cloned().unwrap_or_else(|| ods::installed(dialect).ok()?)?;
            let (known, noun) = if sigil == "!" {
                (loaded.types.as_ref()?, "type")
            } else {
                (loaded.attributes.as_ref()?, "attribute")
            };
            let error = || {
                Diagnostic::error(span, format!("the dialect `{dialect}` has no {noun} `{mnemonic}`"))
                    .suggest(mnemonic, known)
            };
            known.iter().all(|own| own != mnemonic).then(error)
        })
    }
}

fn word(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter)).unwrap_or(text.len()),
    )
}

fn builtin_problem(ty: &Ty, code: &str, span: Span) -> Option<Diagnostic> {
    let (name, rest) = word(code.trim_start());
    let is_sized = ["i", "si", "ui", "f"]
        .iter()
        .any(|prefix| name.strip_prefix(prefix).is_some_and(|width| width.starts_with(char::is_numeric)));
    if *ty == Ty::Type && !name.is_empty() && !rest.starts_with(HOLE) && !is_sized && !BUILTIN_TYPES.contains(&name) {
        let warning = Diagnostic::warning(span, format!("MLIR has no type `{name}`"));
        return Some(warning.help("the type of a dialect starts with `!`").suggest(name, BUILTIN_TYPES));
    }
    let plain = code.replace("->", "").replace(">=", "").replace("<=", "");
    let is_uneven = |(open, close): &(char, char)| plain.matches(*open).count() != plain.matches(*close).count();
    let (open, close) = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')]
        .into_iter()
        .find(is_uneven)
        .filter(|_| !code.contains(HOLE))?;
    Some(Diagnostic::warning(span, format!("the `{open}` and `{close}` in this text do not pair up")))
}
