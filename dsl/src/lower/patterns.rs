//! Patterns, as the steps that match them.

use super::Lowerer;
use super::functions::gives_bare_part;
use super::matching::{Matcher, Step};
use super::reprs::{INT, OP, cast};
use super::tables::op_id;
use crate::base::Span;
use crate::core::{Code, Repr};
use crate::resolve::FunctionId;
use crate::typed::{Label, LocalId, OpPattern, Pattern, PatternKind, Ty};

impl Lowerer<'_, '_> {
    /// Adds the steps that match a pattern against a value, which has the form of the pattern's type.
    pub(super) fn pattern(&mut self, pattern: &Pattern, value: Code, matcher: &mut Matcher) {
        let (Pattern { kind, ty, span }, repr) = (pattern, self.repr(&pattern.ty));
        let knows_root = std::mem::take(&mut matcher.knows_root);
        let subject = match kind {
            PatternKind::Any if matches!(value, Code::Get(_) | Code::Part(..) | Code::Operand(..)) => return,
            PatternKind::Any => return matcher.steps.push(Step::Do(value)),
            PatternKind::Bind(local) => return matcher.steps.push(Code::bind(self.variable(*local), value).into()),
            _ => self.hold(
                if let Code::Operand(..) = value { "operand" } else { "subject" },
                value,
                repr.clone(),
                &mut matcher.steps,
            ),
        };
        match kind {
            PatternKind::Error | PatternKind::Any | PatternKind::Bind(_) => {}
            PatternKind::Same(first, common) => {
                let first =
                    self.convert(Code::Get(self.frame.variables[first]), &self.program.locals[*first].ty, common);
                let (sides, common) = ([first, self.convert(subject.clone(), ty, common)], self.repr(common));
                let same = self.builtin("equal", [common], sides);
                self.test(same, *span, &subject, matcher);
            }
            PatternKind::Equal(other) => {
                let sides = [subject.clone(), self.expression_as(other, &repr)];
                let same = self.builtin("equal", [repr], sides);
                self.test(same, *span, &subject, matcher);
            }
            PatternKind::None => self.test(Code::IsSome(Box::new(subject.clone())).negated(), *span, &subject, matcher),
            PatternKind::Some(inner) => self.present(inner, subject.clone(), *span, &subject, matcher),
            PatternKind::Alias(pair) => {
                matcher.knows_root = knows_root;
                self.pattern(&pair[1], subject.clone(), matcher);
                let known = self.narrowed(subject, ty, &pair[0].ty);
                self.pattern(&pair[0], known, matcher);
            }
            PatternKind::Typed(pair) => {
                self.pattern(&pair[0], subject.clone(), matcher);
                let of_type = self.builtin("value_type", [], [subject]);
                self.pattern(&pair[1], of_type, matcher);
            }
            PatternKind::Parts(parts) => {
                self.parts(parts.iter().map(|(position, part)| (*position, part)), &subject, &repr, matcher)
            }
            PatternKind::List(before, rest, after) => {
                self.list_pattern((before, rest.as_deref(), after), *span, &subject, &repr.children()[0], matcher)
            }
            PatternKind::Or(names, alternatives) => self.alternatives(names, alternatives, *span, &subject, matcher),
            PatternKind::Op(op) => self.op_pattern(op, subject, *ty == Ty::Value, knows_root, matcher),
            PatternKind::View(view, parts) => self.view_pattern(*view, parts, *span, &subject, matcher),
            PatternKind::Template(texts, holes) => {
                let texts = Code::List(Repr::Plain("Str"), texts.iter().cloned().map(Code::Str).collect());
                let kinds = Code::Str(holes.iter().map(|hole| letter(&hole.ty)).collect());
                let found = self.builtin("scan", [Repr::Any], [cast(subject.clone(), &repr, &Repr::Any), texts, kinds]);
                let parts = self.unwrap(("holes", Repr::Any.list()), found, *span, &subject, matcher);
                self.parts(holes.iter().enumerate(), &parts, &Repr::Any.list(), matcher);
            }
        }
    }

    fn test(&mut self, condition: Code, span: Span, found: &Code, matcher: &mut Matcher) {
        let record = self.miss(span, "", found, matcher);
        matcher.steps.push(Step::Test(condition, record));
    }

    fn unwrap(
        &mut self,
        (name, repr): (&str, Repr),
        optional: Code,
        span: Span,
        found: &Code,
        matcher: &mut Matcher,
    ) -> Code {
        let (local, record) = (self.local(name, repr), self.miss(span, "", found, matcher));
        matcher.steps.push(Step::Unwrap(local, optional, record));
        Code::Get(local)
    }

    /// Matches a pattern against what an optional value holds.
    fn present(&mut self, inner: &Pattern, optional: Code, span: Span, found: &Code, matcher: &mut Matcher) {
        if let PatternKind::Bind(name) = inner.kind {
            let (local, record) = (self.variable(name), self.miss(span, "", found, matcher));
            return matcher.steps.push(Step::Unwrap(local, optional, record));
        }
        let repr = self.repr(&inner.ty);
        let value = self.unwrap(("present", repr), optional, span, found, matcher);
        self.pattern(inner, value, matcher);
    }

    /// A value as what a pattern has shown it to be.
    fn narrowed(&mut self, subject: Code, from: &Ty, to: &Ty) -> Code {
        let (own, wanted) = (self.repr(from), self.repr(to));
        if let (Ty::Value, Ty::Op(_)) = (from.required(), to) {
            let definition = self.builtin("value_definition", [], [cast(subject, &own, &super::reprs::VALUE)]);
            return cast(definition, &OP.optional(), &wanted);
        }
        cast(subject, &own, &wanted)
    }

    fn parts<'p>(
        &mut self,
        parts: impl Iterator<Item = (usize, &'p Pattern)>,
        whole: &Code,
        repr: &Repr,
        matcher: &mut Matcher,
    ) {
        for (position, part) in parts.filter(|(_, part)| !matches!(part.kind, PatternKind::Any)) {
            let wanted = self.repr(&part.ty);
            let value = self.part_of(whole.clone(), repr, position, &wanted);
            self.pattern(part, value, matcher);
        }
    }

    fn view_pattern(
        &mut self,
        view: FunctionId,
        parts: &[(usize, Pattern)],
        span: Span,
        subject: &Code,
        matcher: &mut Matcher,
    ) {
        let (function, found) = (&self.program.functions[view], self.invoke(view, Vec::new(), vec![subject.clone()]));
        if let ([(_, only)], true) = (parts, gives_bare_part(&function.parameters)) {
            return self.present(only, found, span, subject, matcher);
        }
        let repr = self.signature(function).1.children()[0].clone();
        let whole = self.unwrap(("parts", repr.clone()), found, span, subject, matcher);
        self.parts(parts.iter().map(|(position, part)| (*position, part)), &whole, &repr, matcher);
    }

    fn list_pattern(
        &mut self,
        (before, rest, after): (&[Pattern], Option<&Pattern>, &[Pattern]),
        span: Span,
        list: &Code,
        item: &Repr,
        matcher: &mut Matcher,
    ) {
        let number = |count: usize| Code::Int(count as i64);
        if rest.is_none() || before.len() + after.len() > 0 {
            let sides = [self.builtin("len", [item.clone()], [list.clone()]), number(before.len() + after.len())];
            let fits = self.builtin(if rest.is_some() { "greater_or_equal" } else { "equal" }, [INT], sides);
            self.test(fits, span, list, matcher);
        }
        let first = before.iter().enumerate().map(|(position, part)| (part, "item", vec![number(position)]));
        let middle = rest.map(|part| (part, "middle", vec![number(before.len()), number(after.len())]));
        let last = after
            .iter()
            .enumerate()
            .map(|(position, part)| (part, "item_from_end", vec![number(after.len() - position)]));
        for (part, read, numbers) in
            first.chain(middle).chain(last).filter(|(part, ..)| !matches!(part.kind, PatternKind::Any))
        {
            let value = self.builtin(read, [item.clone()], [vec![list.clone()], numbers].concat());
            self.pattern(part, value, matcher);
        }
    }

    fn alternatives(
        &mut self,
        names: &[LocalId],
        alternatives: &[(Pattern, Vec<LocalId>)],
        span: Span,
        subject: &Code,
        matcher: &mut Matcher,
    ) {
        if names.is_empty() {
            // Nothing later depends on which one matched, so the first that does is final.
            let arm = |(pattern, _): &(Pattern, _)| {
                let mut own = Matcher::default();
                self.pattern(pattern, subject.clone(), &mut own);
                (own, Code::Bool(true))
            };
            let arms = alternatives.iter().map(arm).collect();
            let any = self.first_match(arms, Code::Bool(false));
            return self.test(any, span, subject, matcher);
        }
        let (locals, mut branches) = (Vec::from_iter(names.iter().map(|&name| self.variable(name))), Vec::new());
        for (pattern, own_names) in alternatives {
            let mut own = Matcher { explains: matcher.explains, reason: matcher.reason.clone(), ..Matcher::default() };
            self.pattern(pattern, subject.clone(), &mut own);
            for (&local, name) in locals.iter().zip(own_names) {
                let (inner, locals) = (self.frame.variables[name], &self.frame.locals);
                own.steps.push(
                    Code::Set(local, Box::new(cast(Code::Get(inner), &locals[inner].1, &locals[local].1))).into(),
                );
            }
            matcher.steps.extend(own.steps.extract_if(.., |step| matches!(step, Step::Choose(..))));
            branches.push(own.steps);
        }
        let way = self.local("way", Repr::Plain("usize"));
        matcher.steps.push(Step::Choose(way, branches.len()));
        matcher.steps.extend(locals.into_iter().map(|local| Code::Let(local, None).into()));
        matcher.steps.push(Step::Branch(way, branches));
    }

    fn op_pattern(&mut self, pattern: &OpPattern, subject: Code, is_value: bool, is_root: bool, matcher: &mut Matcher) {
        let (ops, mut op) = (&pattern.ops, subject.clone());
        if is_value {
            let definition = self.builtin("value_definition", [], [op]);
            op = self.unwrap(("op", OP), definition, pattern.name, &subject, matcher);
        }
        let traits = self.traits_of(ops);
        if !is_root || !traits.is_empty() {
            let members = self.program.members(ops).into_iter().map(op_id).collect();
            self.test(Code::IsOp(Box::new(op.clone()), members, traits), pattern.name, &subject, matcher);
        }
        for name in &pattern.absent {
            let repr = self.repr(&self.program.field_type(ops.ops[0], name).unwrap_or(Ty::Error));
            let found = self.field(op.clone(), ops, name, repr.clone());
            let found = self.hold(name, found, repr.clone(), &mut matcher.steps);
            let nothing = if let Repr::List(item) = &repr {
                Code::List((**item).clone(), Vec::new())
            } else {
                Code::None(super::reprs::VALUE)
            };
            let record = self.miss(pattern.name, &format!(" with no {name}"), &found, matcher);
            matcher.steps.push(Step::Test(self.builtin("equal", [repr], [found, nothing]), record));
        }
        let way = pattern.commutes.then(|| self.local("way", Repr::Plain("usize")));
        matcher.steps.extend(way.map(|way| Step::Choose(way, 2)));
        for (label, part) in &pattern.fields {
            let repr = self.repr(&part.ty);
            let value = match label {
                Label::Field(name) => match (
                    self.field(op.clone(), ops, name, repr),
                    way.and(self.program.ops[ops.ops[0]].operand_position(name)),
                ) {
                    (read, Some(position)) => {
                        // Reading the field checks how many operands a declared op has.
                        matcher.steps.extend(matches!(read, Code::Field(..)).then(|| read.into()));
                        Code::Operand(Box::new(op.clone()), position, way)
                    }
                    (read, None) => read,
                },
                Label::Discardable(name) => self.builtin("attribute", [], [op.clone(), Code::Str(name.clone())]),
                Label::Attributes => continue,
            };
            self.pattern(part, value, matcher);
        }
        let Some(results) = &pattern.results else { return };
        let types = self.builtin("op_types", [], [op.clone()]);
        if results.ty == Ty::Type {
            let only = self.builtin("only_type", [], [op]);
            self.present(results, only, results.span, &types, matcher);
        } else {
            self.pattern(results, types, matcher);
        }
    }
}

/// How the runtime's `scan` is told the type of a hole. A capital letter is a list.
fn letter(ty: &Ty) -> char {
    match ty {
        Ty::List(item) => letter(item).to_ascii_uppercase(),
        Ty::Int => 'i',
        Ty::Type => 't',
        Ty::Attr => 'a',
        _ => 's',
    }
}
