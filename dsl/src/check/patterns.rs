//! Patterns over the language's own data: names, literals, lists, tuples and alternatives.

use super::Checker;
use super::matcher::{Matcher, Rebinding, Step};
use super::names::{Entity, Space, Variable};
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::shape::{Head, Key, Shape};
use crate::source::Span;
use crate::syntax::ast::{ExprKind, Literal, Pattern, PatternKind, Text};

/// What checking a pattern tells: what it accepts, and what the subject is known to be if it matches.
pub struct Matched(pub Shape, pub Ty);

impl Matched {
    pub const ERROR: Matched = Matched(Shape::Opaque, Ty::Error);
}

impl Checker<'_> {
    /// Adds a whole pattern to the matcher, and its names to the scope.
    pub fn pattern(&mut self, pattern: &Pattern, subject: Typed, rebinding: Rebinding, matcher: &mut Matcher) -> Shape {
        matcher.start = self.frame.depth();
        matcher.may_hide = match rebinding {
            Rebinding::Hides => None,
            Rebinding::Refused(subject) => {
                Some(if let ExprKind::Name(name) = &subject.kind { name.clone() } else { String::new() })
            }
        };
        // The subject may emit ops, so it is evaluated even if the pattern ignores it.
        let Typed(code, ty) = subject;
        let code = if let PatternKind::Name(_) = pattern.kind { code } else { self.hold(code, matcher) };
        self.part(pattern, Typed(code, ty), matcher).0
    }

    /// Adds a part of a pattern. `subject` is evaluated at most once.
    pub fn part(&mut self, pattern: &Pattern, Typed(code, ty): Typed, matcher: &mut Matcher) -> Matched {
        let span = pattern.span;
        match &pattern.kind {
            PatternKind::Wildcard => return Matched(Shape::Any, ty),
            PatternKind::Name(name) => return self.name_pattern(name, span, Typed(code, ty), matcher),
            _ => {}
        }
        let subject = self.hold(code, matcher);
        match &pattern.kind {
            PatternKind::Alias(name, inner) => return self.alias(name, inner, Typed(subject, ty), matcher),
            PatternKind::Or(alternatives) => return self.alternatives(alternatives, span, Typed(subject, ty), matcher),
            PatternKind::Literal(Literal::None) => {
                self.require_optional(&ty, span);
                self.test(Expr::builtin("equal", [subject.clone(), Expr::None]), span, &subject, matcher);
                return Matched(Shape::node(Head::None, []), ty);
            }
            _ => {}
        }
        // Every other pattern looks into a value, so on an optional one it first needs `some`.
        let explicit = match &pattern.kind {
            PatternKind::Call(call) if call.name.text == "some" && call.arguments.len() == 1 => {
                self.require_optional(&ty, span);
                Some(&call.arguments[0].value)
            }
            _ => None,
        };
        if explicit.is_some() || matches!(ty, Ty::Optional(_)) {
            self.test(Expr::builtin("is_some", [subject.clone()]), span, &subject, matcher);
            let Matched(shape, ty) =
                self.part(explicit.unwrap_or(pattern), Typed(subject, ty.required().clone()), matcher);
            return Matched(Shape::node(Head::Some, [shape]), ty);
        }
        let subject = Typed(subject, ty);
        match &pattern.kind {
            PatternKind::Literal(literal) => self.literal_pattern(literal, span, subject, matcher),
            PatternKind::Typed(inner, ty) => self.typed_pattern(inner, ty, subject, matcher),
            PatternKind::Tuple(items) => self.tuple_pattern(items, span, subject, matcher),
            PatternKind::List { before, rest, after } => {
                self.list_pattern((before, rest.as_deref(), after), span, subject, matcher)
            }
            PatternKind::Template(..) => self.template_pattern(pattern, None, subject, matcher),
            PatternKind::Call(call) => self.call_pattern(call, span, subject, matcher),
            _ => Matched::ERROR,
        }
    }

    fn require_optional(&mut self, ty: &Ty, span: Span) {
        if !matches!(ty, Ty::Optional(_) | Ty::Error) {
            self.error(span, format!("this matches an optional value, but is given {}", self.show(ty)));
        }
    }

    /// Reports that a pattern for `expected` stands where a value of another type is.
    pub fn mismatch(&mut self, span: Span, expected: &str, found: &Ty) {
        if !matches!(found, Ty::Error | Ty::Never) {
            self.error(span, format!("this matches {expected}, but is given {}", self.show(found)));
        }
    }

    /// Binds the names of patterns that could not be checked, so that their uses are no further errors.
    pub fn skip<'a>(&mut self, patterns: impl IntoIterator<Item = &'a Pattern>, matcher: &mut Matcher) -> Matched {
        for pattern in patterns {
            self.part(pattern, Typed::ERROR, matcher);
        }
        Matched::ERROR
    }

    pub fn name_pattern(&mut self, name: &str, span: Span, Typed(code, ty): Typed, matcher: &mut Matcher) -> Matched {
        if name == "_" {
            return Matched(Shape::Any, ty);
        }
        match self.frame.find(name) {
            Some((depth, first)) if depth >= matcher.start => {
                first.is_used = true;
                let (local, first_ty) = (first.local, first.ty.clone());
                let subject = self.hold(code, matcher);
                let same = self.equality(Typed(Expr::Get(local), first_ty), Typed(subject.clone(), ty.clone()), span);
                self.test(same, span, &subject, matcher);
                return Matched(Shape::Name(local), ty);
            }
            Some((_, outer)) if matcher.may_hide.as_ref().is_some_and(|own| own != name) && ty != Ty::Error => {
                let error =
                    Diagnostic::error(span, format!("`{name}` is bound already")).related(outer.span, "bound here");
                self.report.add(error.help("give this another name, and compare the two with `==` if that is meant"));
            }
            Some(_) => {}
            None => {
                if let Some(Entity::Constant(function, own)) = self.lookup(Space::Value, name, span)
                    && own == *ty.required()
                {
                    let (subject, constant) =
                        (self.hold(code, matcher), self.call_function(span, function, Vec::new()));
                    self.test(Expr::builtin("equal", [subject.clone(), constant]), span, &subject, matcher);
                    let shape = Shape::node(Head::Constant(name.into()), []);
                    return Matched(if own == ty { shape } else { Shape::node(Head::Some, [shape]) }, own);
                }
            }
        }
        let local = self.frame.local(name);
        matcher.steps.push(Step::Do(Expr::set(local, code)));
        self.frame.bind(Variable { name: name.into(), local, ty: ty.clone(), span, is_used: false });
        Matched(Shape::Name(local), ty)
    }

    fn alias(&mut self, name: &Text, inner: &Pattern, Typed(subject, ty): Typed, matcher: &mut Matcher) -> Matched {
        let Matched(shape, known) = self.part(inner, Typed(subject.clone(), ty.clone()), matcher);
        let is_op_for_value = matches!(known, Ty::Op(_)) && *ty.required() == Ty::Value;
        let code = if is_op_for_value { Expr::builtin("value_definition", [subject]) } else { subject };
        let Matched(own, _) = self.name_pattern(&name.text, name.span, Typed(code, known.clone()), matcher);
        Matched(own.and(shape), known)
    }

    fn literal_pattern(
        &mut self,
        literal: &Literal,
        span: Span,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let Typed(value, own) = self.literal(literal, span, Some(&ty));
        if !own.fits(&ty) {
            self.mismatch(span, &self.show(&own), &ty);
            return Matched::ERROR;
        }
        let head = match value {
            Expr::Int(number) => Head::Int(number),
            Expr::Bool(truth) => Head::Int(truth.into()),
            _ => Head::Constant(format!("{literal:?}")),
        };
        self.test(Expr::builtin("equal", [subject.clone(), value]), span, &subject, matcher);
        Matched(Shape::node(head, []), ty)
    }

    fn typed_pattern(
        &mut self,
        inner: &Pattern,
        of_type: &Pattern,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let Matched(shape, known) = self.part(inner, Typed(subject.clone(), ty.clone()), matcher);
        if ty != Ty::Value {
            self.mismatch(of_type.span, "the type of a `Value`", &ty);
            return self.skip([of_type], matcher);
        }
        let Matched(own, _) = self.part(of_type, Typed(Expr::builtin("value_type", [subject]), Ty::Type), matcher);
        Matched(shape.and(Shape::node(Head::Typed, [own])), known)
    }

    fn tuple_pattern(
        &mut self,
        items: &[Pattern],
        span: Span,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        if !matches!(&ty, Ty::Tuple(types) if types.len() == items.len()) {
            self.mismatch(span, &format!("a tuple of {}", items.len()), &ty);
            return self.skip(items, matcher);
        }
        let parts = items.iter().zip(ty.children()).enumerate();
        let shapes = parts.map(|(position, (item, ty))| {
            self.part(item, Typed(subject.clone().part(position), ty.clone()), matcher).0
        });
        Matched(Shape::node(Head::Tuple, shapes), ty)
    }

    fn list_pattern(
        &mut self,
        (before, rest, after): (&[Pattern], Option<&Pattern>, &[Pattern]),
        span: Span,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let Ty::List(item) = &ty else {
            self.mismatch(span, "a list", &ty);
            return self.skip(before.iter().chain(rest).chain(after), matcher);
        };
        let (length, actual) = (before.len() + after.len(), Expr::builtin("len", [subject.clone()]));
        let comparison = if rest.is_some() { "greater_or_equal" } else { "equal" };
        self.test(Expr::builtin(comparison, [actual.clone(), Expr::index(length)]), span, &subject, matcher);
        let from_end = |count: usize| Expr::builtin("subtract", [actual.clone(), Expr::index(count)]);
        let mut shapes = Vec::new();
        for (position, pattern) in before.iter().enumerate() {
            let part = Typed(subject.clone().part(position), (**item).clone());
            shapes.push((Key::Position(position), self.part(pattern, part, matcher).0));
        }
        if let Some(rest) = rest {
            let middle = Expr::builtin("slice", [subject.clone(), Expr::index(before.len()), from_end(after.len())]);
            shapes.push((Key::Named("rest".into()), self.part(rest, Typed(middle, ty.clone()), matcher).0));
        }
        for (position, pattern) in after.iter().enumerate() {
            let back = after.len() - position;
            let part = Typed(Expr::builtin("item", [subject.clone(), from_end(back)]), (**item).clone());
            shapes.push((Key::Named(format!("-{back}")), self.part(pattern, part, matcher).0));
        }
        Matched(Shape::Node(Head::List { length, is_open: rest.is_some() }, shapes.into()), ty)
    }

    fn alternatives(
        &mut self,
        patterns: &[Pattern],
        span: Span,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let (depth, outer) = (self.frame.depth(), std::mem::take(&mut matcher.steps));
        let (mut branches, mut shapes, mut known) = (Vec::new(), Vec::new(), Some(Ty::Never));
        let mut shared: Option<Vec<Variable>> = None;
        for pattern in patterns {
            let Matched(shape, own) = self.part(pattern, Typed(subject.clone(), ty.clone()), matcher);
            known = known.and_then(|known| known.join(&own));
            shapes.push(shape);
            let variables = self.frame.unbind(depth);
            match &mut shared {
                Some(shared) => self.merge_names(shared, variables, pattern.span, matcher),
                None => shared = Some(variables),
            }
            branches.push(std::mem::take(&mut matcher.steps));
        }
        matcher.steps = outer;
        let shared = shared.unwrap_or_default();
        if shared.is_empty() {
            // Nothing later depends on which one matched, so the first that does is final.
            let arms = branches
                .into_iter()
                .map(|steps| (Matcher { steps: unrecorded(steps), ..Matcher::default() }, Expr::Bool(true)));
            let any = self.first_match(arms.collect(), Expr::Bool(false));
            self.test(any, span, &subject, matcher);
        } else {
            for steps in &mut branches {
                matcher.steps.extend(steps.extract_if(.., |step| matches!(step, Step::Choose(..))));
            }
            let way = self.choose(branches.len(), span, matcher);
            matcher.steps.push(Step::Branch(way, branches));
        }
        for variable in shared {
            self.frame.bind(variable);
        }
        Matched(Shape::Or(shapes.into()), known.unwrap_or(ty))
    }

    /// Makes a later alternative bind the variables of the first.
    fn merge_names(&mut self, shared: &mut Vec<Variable>, own: Vec<Variable>, span: Span, matcher: &mut Matcher) {
        let lacks = |names: &[Variable], variable: &Variable| names.iter().all(|other| other.name != variable.name);
        let odd = shared.iter().find(|first| lacks(&own, first)).or(own.iter().find(|later| lacks(shared, later)));
        if let Some(odd) = odd {
            self.error(span, format!("`{}` is not bound by every alternative", odd.name));
        }
        for variable in own {
            let Some(first) = shared.iter_mut().find(|first| first.name == variable.name) else {
                shared.push(variable);
                continue;
            };
            first.is_used |= variable.is_used;
            first.ty = first.ty.join(&variable.ty).unwrap_or_else(|| {
                let (here, there) = (self.show(&variable.ty), self.show(&first.ty));
                self.error(
                    variable.span,
                    format!("`{}` is {here} here, but {there} in another alternative", variable.name),
                );
                Ty::Error
            });
            matcher.steps.push(Step::Do(Expr::set(first.local, Expr::Get(variable.local))));
        }
    }
}

fn unrecorded(steps: Vec<Step>) -> Vec<Step> {
    steps
        .into_iter()
        .map(|step| if let Step::Test(condition, _) = step { Step::Test(condition, None) } else { step })
        .collect()
}
