//! Patterns. Each gives the condition under which it matches.

use meliorate_dsl::resolve::FunctionId;
use meliorate_dsl::syntax::ast::Caveat;
use meliorate_dsl::typed::{FunctionBody, Label, LocalId, OpPattern, Pattern, PatternKind, Ty};
use meliorate_tables::Part;

use super::graph::{NodeId, Order, Shape};
use super::types::{F64, OTHER_TYPE};
use super::{Done, Run, Scalar, Stop, Val, outside};
use crate::prove::logic::{FALSE, Operator, TRUE, Term};

impl<'p> Run<'p> {
    pub(super) fn matches(&mut self, pattern: &'p Pattern, subject: Val<'p>) -> Done<Term> {
        match (&pattern.kind, &subject) {
            (PatternKind::Any | PatternKind::Error, _) => Ok(TRUE),
            (PatternKind::Bind(local), _) => {
                if let (&Val::Value(value), 0) = (&subject, self.frame) {
                    let name = &self.setting.program.locals[*local].name;
                    self.graph.values[value].name.get_or_insert_with(|| name.as_str().into());
                }
                self.frames[self.frame].insert(*local, subject);
                Ok(TRUE)
            }
            (PatternKind::Same(local, ty), _) => {
                let first = self.frames[self.frame].get(local).cloned().ok_or(Stop::Dead)?;
                let (first, second) = (self.coerced(first, ty)?, self.coerced(subject, ty)?);
                self.equal(&first, &second)
            }
            (PatternKind::Equal(other), _) => match self.doubting(|own| own.evaluate(other)) {
                // A type that the prover does not know is none of those that it tries.
                Err(Stop::Outside(reason)) if reason.starts_with(OTHER_TYPE) && matches!(subject, Val::Type(_)) => {
                    Ok(FALSE)
                }
                other => self.equal(&subject, &other?),
            },
            (PatternKind::None, _) => Ok(matches!(subject, Val::None).into()),
            (PatternKind::Some(_), Val::None) => Ok(FALSE),
            (PatternKind::Some(inner), _) => self.matches(inner, subject),
            (PatternKind::Alias(pair), _) => self.every([&pair[1], &pair[0]], |own, part| {
                let named = match (&subject, &part.ty) {
                    (&Val::Value(value), Ty::Op(_)) => match own.graph.values[own.graph.resolved(value)].shape {
                        Shape::Result(node) => Val::Op(node),
                        _ => return Ok(FALSE),
                    },
                    _ => subject.clone(),
                };
                own.matches(part, named)
            }),
            (PatternKind::Typed(pair), &Val::Value(value)) => {
                self.all_match([(&pair[1], Val::Type(self.type_of(value))), (&pair[0], subject)])
            }
            (PatternKind::Parts(parts), _) => self.parts(parts, subject.items()),
            (PatternKind::List(before, rest, after), &Val::Users(count)) => {
                let parts = || before.iter().chain(rest.as_deref()).chain(after);
                if parts().any(|part| !matches!(part.kind, PatternKind::Any)) {
                    return outside("it looks at the users of a value");
                }
                let operator = if rest.is_some() { Operator::Less } else { Operator::Equal };
                let test = self.terms.with_number(operator, count, before.len() + after.len());
                Ok(if rest.is_some() { self.terms.not(test) } else { test })
            }
            (PatternKind::List(before, rest, after), _) => {
                let items = subject.items();
                let spare = items.len().checked_sub(before.len() + after.len());
                let Some(spare) = spare.filter(|&spare| spare == 0 || rest.is_some()) else { return Ok(FALSE) };
                let (middle, last) = items[before.len()..].split_at(spare);
                let ends = before.iter().zip(items).chain(after.iter().zip(last));
                let middle = rest.as_deref().map(|rest| (rest, Val::List(middle.into())));
                self.all_match(ends.map(|(part, item)| (part, item.clone())).chain(middle))
            }
            (PatternKind::Or(names, alternatives), _) => self.doubting(|own| own.any_of(names, alternatives, &subject)),
            (PatternKind::Op(op), &Val::Op(node)) => self.op_matches(op, node),
            (PatternKind::Op(op), &Val::Value(value)) => {
                self.defined_by(value, &op.ops)?.map_or(Ok(FALSE), |node| self.op_matches(op, node))
            }
            (PatternKind::View(view, parts), _) => match self.doubting(|own| own.view(*view, subject))? {
                Some((holds, found)) => {
                    let rest = self.within(holds, |own| own.parts(parts, &found))?.unwrap_or(FALSE);
                    Ok(self.terms.and(holds, rest))
                }
                None => Ok(FALSE),
            },
            (PatternKind::Template(texts, _), &Val::Type(ty))
                if !self.scalar(ty)?.to_string().starts_with(&texts[0]) =>
            {
                Ok(FALSE)
            }
            _ => outside("it matches text"),
        }
    }

    /// Runs something in which a test may fail without ending the run.
    fn doubting<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.types.is_assuming, false);
        let result = run(self);
        self.types.is_assuming = outer;
        result
    }

    fn all_match(&mut self, pairs: impl IntoIterator<Item = (&'p Pattern, Val<'p>)>) -> Done<Term> {
        self.every(pairs, |own, (pattern, subject)| own.matches(pattern, subject))
    }

    fn parts(&mut self, parts: &'p [(usize, Pattern)], found: &[Val<'p>]) -> Done<Term> {
        self.all_match(parts.iter().map(|(position, part)| (part, found[*position].clone())))
    }

    /// If a later guard fails, a rule goes on to the next alternative. So any that matches may give the names.
    fn any_of(
        &mut self,
        names: &[LocalId],
        alternatives: &'p [(Pattern, Vec<LocalId>)],
        subject: &Val<'p>,
    ) -> Done<Term> {
        let (mut any, mut has_skipped) = (FALSE, false);
        for (position, (pattern, own_names)) in alternatives.iter().enumerate() {
            let none_yet = self.terms.not(any);
            let matches = self.within(none_yet, |own| own.matches(pattern, subject.clone()))?.unwrap_or(FALSE);
            if names.is_empty() {
                any = self.terms.or(any, matches);
            } else if self.decide(matches) {
                has_skipped = position + 1 < alternatives.len() && self.choices.pick(2) == 1;
                if !has_skipped {
                    let frame = &mut self.frames[self.frame];
                    let found = Vec::from_iter(own_names.iter().filter_map(|name| frame.get(name).cloned()));
                    frame.extend(names.iter().copied().zip(found));
                    return Ok(TRUE);
                }
            }
        }
        if has_skipped { Err(Stop::Pruned) } else { Ok(any) }
    }

    fn op_matches(&mut self, pattern: &'p OpPattern, node: NodeId) -> Done<Term> {
        if !self.setting.program.members(&pattern.ops).contains(&self.graph.nodes[node].op) {
            return Ok(FALSE);
        }
        let (definition, mut is_swapped) = (self.definition(node), false);
        if self.meaning.is_none() && pattern.commutes && self.graph.nodes[node].order == Order::Unseen {
            self.graph.nodes[node].order = Order::Either;
        } else if self.meaning.is_none() {
            self.settle(node);
            is_swapped = pattern.commutes && self.choices.pick(2) == 1;
        }
        let (operands, results) = (self.listed(node, Part::Operand), self.listed(node, Part::Result));
        let fields = self.every(&pattern.fields, |own, (label, part)| {
            let found = match label {
                _ if matches!(part.kind, PatternKind::Any) => Val::Unit,
                Label::Field(name) => match definition.operand_position(name).filter(|_| is_swapped) {
                    Some(position) => Val::Value(operands[1 - position]),
                    None => own.field(node, name)?,
                },
                _ => return outside("it matches an attribute that the op does not define"),
            };
            own.matches(part, found)
        })?;
        let Some(wanted) = &pattern.results else { return Ok(fields) };
        let types = match (&wanted.ty, &results[..]) {
            (Ty::Type, &[only]) => Val::Type(self.type_of(only)),
            (Ty::Type, _) => return Ok(FALSE),
            _ => Val::List(results.iter().map(|&result| Val::Type(self.type_of(result))).collect()),
        };
        let types = self.within(fields, |own| own.matches(wanted, types))?.unwrap_or(FALSE);
        Ok(self.terms.and(fields, types))
    }

    /// When a named pattern matches, and its parts.
    fn view(&mut self, view: FunctionId, subject: Val<'p>) -> Done<Option<(Term, Vec<Val<'p>>)>> {
        match &self.setting.program.functions[view].body {
            FunctionBody::View(pattern, clauses, parts) => self.framed(|own| {
                let matches = own.matches(pattern, subject)?;
                let passes = own.within(matches, |own| own.clauses(clauses))?.unwrap_or(FALSE);
                let holds = own.terms.and(matches, passes);
                let found = own.within(holds, |own| parts.iter().map(|part| own.evaluate(part)).collect())?;
                Ok(found.map(|found| (holds, found)))
            }),
            FunctionBody::Builtin(_, name, _) => Ok(self.builtin_view(name, subject)?.map(|found| (TRUE, vec![found]))),
            _ => Ok(None),
        }
    }

    /// The one part of a built-in pattern. Those that are not listed match no scalar.
    fn builtin_view(&mut self, name: &str, subject: Val<'p>) -> Done<Option<Val<'p>>> {
        let ty = match subject {
            Val::Value(value) if name == "match_constant_attr" => return self.constant_of(value),
            Val::Value(value) if name == "match_constant" => {
                return self.constant_of(value)?.map_or(Ok(None), |own| self.builtin_view("match_int_attr", own));
            }
            _ if matches!(name, "match_type" | "match_attr") => return outside("it matches text"),
            Val::Value(value) => self.type_of(value),
            Val::Attr(attribute) => self.graph.attributes[attribute].0,
            Val::Type(ty) => ty,
            _ => return Ok(None),
        };
        let is_kind = |scalar: Scalar| match name {
            "match_integer" => matches!(scalar, Scalar::Int(_)),
            "match_int_attr" | "match_signed" | "match_unsigned" => !scalar.is_float(),
            "match_float" | "match_float_attr" | "match_ieee" | "match_real" => scalar.is_float(),
            _ => false,
        };
        if !self.type_is(ty, is_kind)? {
            return Ok(None);
        }
        let scalar = self.scalar(ty)?;
        let term = match subject {
            Val::Value(value) => {
                let held = self.held(value)?;
                self.caveat(Caveat::Poison, held.poison);
                held.term
            }
            Val::Attr(attribute) => self.content(attribute)?,
            _ => {
                let width = self.width(scalar);
                self.terms.number(width)
            }
        };
        Ok(Some(match name {
            "match_unsigned" => {
                let width = self.width(scalar);
                Val::Int(self.terms.apply(Operator::Unsigned(width), &[term]))
            }
            "match_float_attr" => Val::Float(self.terms.apply(Operator::Convert(F64, "RNE"), &[term])),
            "match_ieee" | "match_real" => Val::Float(term),
            _ => Val::Int(term),
        }))
    }
}
