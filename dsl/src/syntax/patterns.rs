//! Reads patterns and literals.

use num_bigint::BigInt;

use super::ast::{Argument, CallPattern, Label, Literal, Pattern, PatternKind};
use super::{Children, Pair, Parsed, Reader, Rule, children, error};
use crate::base::{Span, limits};

impl Reader<'_> {
    pub(super) fn pattern(&self, pair: Pair) -> Parsed<Pattern> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::pattern | Rule::tuple_pattern => {
                let combine = if pair.as_rule() == Rule::pattern { PatternKind::Or } else { PatternKind::Tuple };
                let mut items: Vec<Pattern> = children(pair).map(|item| self.pattern(item)).collect::<Parsed<_>>()?;
                if items.len() == 1 {
                    return Ok(items.remove(0));
                }
                combine(items)
            }
            Rule::alternative | Rule::result_pattern | Rule::type_pattern => {
                return self.alternative(span, children(pair));
            }
            Rule::call_pattern => PatternKind::Call(self.call_pattern(children(pair))?),
            Rule::list_pattern => self.list_pattern(children(pair))?,
            Rule::string => self.string_pattern(pair)?,
            Rule::name | Rule::qualified if pair.as_str().trim_end() == "_" => PatternKind::Wildcard,
            Rule::name | Rule::qualified => PatternKind::Name(self.name(pair).text),
            _ => PatternKind::Literal(self.literal(pair, false)?),
        };
        Ok(Pattern { kind, span })
    }

    /// `name @ pattern -> results : type`, where all but the pattern is optional.
    fn alternative(&self, span: Span, mut parts: Children) -> Parsed<Pattern> {
        let alias = parts.take_if(Rule::alias).map(|alias| self.name(children(alias).take_next()));
        let mut pattern = match parts.take_if(Rule::negative) {
            Some(_) => Pattern { kind: PatternKind::Literal(self.literal(parts.take_next(), true)?), span },
            None => self.pattern(parts.take_next())?,
        };
        if let (Some(results), PatternKind::Call(call)) = (parts.take_if(Rule::result_pattern), &mut pattern.kind) {
            call.results = Some(Box::new(self.pattern(results)?));
        }
        if let Some(name) = alias {
            pattern = Pattern { span: name.span.to(pattern.span), kind: PatternKind::Alias(name, Box::new(pattern)) };
        }
        if let Some(ty) = parts.next() {
            pattern = Pattern { kind: PatternKind::Typed(Box::new(pattern), Box::new(self.pattern(ty)?)), span };
        }
        Ok(pattern)
    }

    fn call_pattern(&self, mut parts: Children) -> Parsed<CallPattern> {
        let (is_ordered, name) = (parts.take_if(Rule::ordered_word).is_some(), self.name(parts.take_next()));
        let mut call = CallPattern { name, arguments: Vec::new(), is_open: false, results: None, is_ordered };
        for argument in parts {
            let span = self.span(&argument);
            let mut parts = children(argument);
            if call.is_open {
                return Err(error(span, "nothing can follow `..` here"));
            }
            if let Some(rest) = parts.take_if(Rule::rest) {
                if children(rest).next().is_some() {
                    return Err(error(span, "`..` takes a name only in a list"));
                }
                call.is_open = true;
                continue;
            }
            call.arguments.push(Argument { label: self.label(&mut parts)?, value: self.pattern(parts.take_next())? });
        }
        Ok(call)
    }

    pub(super) fn label(&self, parts: &mut Children) -> Parsed<Option<Label>> {
        Ok(match parts.take_if(Rule::label).map(|label| children(label).take_next()) {
            Some(name) if name.as_rule() == Rule::word => Some(Label::Field(self.name(name))),
            Some(name) => Some(Label::Discardable(self.plain_string(name)?)),
            None => None,
        })
    }

    fn list_pattern(&self, parts: Children) -> Parsed<PatternKind> {
        let (mut before, mut rest, mut after) = (Vec::new(), None, Vec::new());
        for part in parts {
            let span = self.span(&part);
            match (part.as_rule(), &rest) {
                (Rule::rest, Some(_)) => return Err(error(span, "a list pattern has at most one `..`")),
                (Rule::rest, None) => {
                    let name = children(part).next().map(|name| self.pattern(name)).transpose()?;
                    rest = Some(Box::new(name.unwrap_or(Pattern { kind: PatternKind::Wildcard, span })));
                }
                (_, None) => before.push(self.pattern(part)?),
                (_, Some(_)) => after.push(self.pattern(part)?),
            }
        }
        Ok(PatternKind::List { before, rest, after })
    }

    pub(super) fn literal(&self, pair: Pair, is_negative: bool) -> Parsed<Literal> {
        let (text, span) = (pair.as_str(), self.span(&pair));
        let sign = if is_negative { "-" } else { "" };
        Ok(match (pair.as_rule(), text) {
            (Rule::integer, _) => {
                let digits = text.replace('_', "");
                let (digits, radix) = digits.strip_prefix("0x").map_or((&*digits, 10), |digits| (digits, 16));
                if digits.len() > limits::DIGITS {
                    return Err(error(
                        span,
                        format!("this number is longer than the limit of {} digits", limits::DIGITS),
                    ));
                }
                let number = BigInt::parse_bytes(format!("{sign}{digits}").as_bytes(), radix);
                Literal::Int(number.ok_or_else(|| error(span, "this is not an integer"))?)
            }
            (Rule::float, _) => {
                let number = format!("{sign}{text}").parse().ok().filter(|number: &f64| number.is_finite());
                Literal::Float(number.ok_or_else(|| error(span, "this number is too large"))?)
            }
            (Rule::case, _) => Literal::Case(children(pair).take_next().as_str().into()),
            (_, "true" | "false") => Literal::Bool(text == "true"),
            (_, "none") => Literal::None,
            _ => return Err(error(span, format!("`{text}` is not a pattern"))),
        })
    }
}
