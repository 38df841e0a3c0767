//! Expressions.

use std::rc::Rc;

use meliorate_dsl::resolve::{FunctionId, OptionId};
use meliorate_dsl::syntax::ast::Literal;
use meliorate_dsl::typed::{Arm, Clause, Condition, Expr, ExprKind, FunctionBody, Loop, Rule, Statement, Ty};
use meliorate_tables::Part;

use super::types::{F64, OTHER_TYPE, TypeId};
use super::{Done, Run, Scalar, Stop, Val, outside};
use crate::prove::logic::{FALSE, Operator, Sort, TRUE, Term};

/// How many expressions one run may evaluate.
const STEPS: usize = 200_000;

impl<'p> Val<'p> {
    /// The items of a list. Anything else stands for a list of one, or of none.
    pub(super) fn items(&self) -> &[Val<'p>] {
        match self {
            Val::List(items) => items,
            Val::Unit | Val::None => &[],
            one => std::slice::from_ref(one),
        }
    }

    pub(super) fn as_type(&self) -> Done<TypeId> {
        if let Val::Type(ty) = self { Ok(*ty) } else { outside("it makes a type that is no scalar") }
    }

    pub(super) fn term(&self) -> Done<Term> {
        match self {
            Val::Bool(term) | Val::Int(term) | Val::Float(term) => Ok(*term),
            _ => outside("it computes with more than numbers"),
        }
    }
}

impl<'p> Run<'p> {
    pub(super) fn evaluate(&mut self, expression: &'p Expr) -> Done<Val<'p>> {
        self.steps += 1;
        if self.steps > STEPS {
            return outside("its functions run without a known end");
        }
        let outer = self.span;
        // A fault in the prelude is shown where the user's text calls it.
        if expression.span.file >= meliorate_dsl::resolve::ROOT_FILE {
            self.span = expression.span;
        }
        let value = self.value_of(expression);
        self.span = outer;
        self.steps += match &value {
            Ok(Val::List(items)) => items.len() / 4,
            Ok(Val::Text(text)) => text.len() / 4,
            _ => 0,
        };
        value
    }

    fn each(&mut self, expressions: impl IntoIterator<Item = &'p Expr>) -> Done<Vec<Val<'p>>> {
        expressions.into_iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn value_of(&mut self, Expr { kind, ty, .. }: &'p Expr) -> Done<Val<'p>> {
        Ok(match kind {
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Keep => Val::Keep,
            ExprKind::Local(local) => self.frames[self.frame].get(local).cloned().ok_or(Stop::Dead)?,
            ExprKind::Option(option) => self.option(*option)?,
            ExprKind::Coerce(inner) => {
                let value = self.evaluate(inner)?;
                self.coerced(value, ty)?
            }
            ExprKind::Template(parts) => Val::Text(self.text(parts)?),
            ExprKind::Parse(parts) if *ty == Ty::Type => {
                let text = self.text(parts)?;
                self.type_named(&text)?
            }
            ExprKind::Decline(_) => return self.decline_if(TRUE).and(Err(Stop::Dead)),
            ExprKind::Fault(_) => return self.fault("it faults"),
            ExprKind::Caveat(caveat, condition) => {
                let condition = self.evaluate(condition)?.term()?;
                self.caveat(*caveat, condition);
                Val::Unit
            }
            ExprKind::Tuple(items) => Val::List(self.each(items)?.into()),
            ExprKind::List(items) => {
                let mut all = Vec::new();
                for (is_spread, item) in items {
                    let item = self.evaluate(item)?;
                    if *is_spread { all.extend_from_slice(self.list(&item)?) } else { all.push(item) }
                }
                Val::List(all.into())
            }
            ExprKind::Record(record, original, given) => {
                let mut fields = match original {
                    Some(original) => self.evaluate(original)?.items().to_vec(),
                    None => vec![Val::None; self.setting.program.records[*record].fields.len()],
                };
                for (position, field) in given {
                    fields[*position] = self.evaluate(field)?;
                }
                Val::List(fields.into())
            }
            ExprKind::RecordField(record, position) => self.evaluate(record)?.items()[*position].clone(),
            ExprKind::OpField(op, name) => {
                let Val::Op(node) = self.evaluate(op)? else { return outside("it reads an unknown op") };
                if self.definition(node).operand_position(name).is_some() {
                    self.settle(node);
                }
                self.field(node, name)?
            }
            ExprKind::Call(function, _, given) => {
                let mut arguments = vec![Val::None; self.setting.program.functions[*function].parameters.len()];
                for (position, argument) in given {
                    arguments[*position] = self.evaluate(argument)?;
                }
                self.call(*function, arguments)?
            }
            ExprKind::Body(parameters, code) => Val::Body(parameters, code, self.frame),
            ExprKind::Apply(local, arguments) => {
                let (body, arguments) = (self.frames[self.frame][local].clone(), self.each(arguments)?);
                let Val::Body(parameters, code, frame) = body else { return Err(Stop::Dead) };
                let outer = std::mem::replace(&mut self.frame, frame);
                let fits =
                    self.every(parameters.iter().zip(arguments), |own, (pattern, value)| own.matches(pattern, value));
                let value = fits.and_then(|fits| self.require(fits)).and_then(|()| self.evaluate(code));
                self.frame = outer;
                value?
            }
            ExprKind::Operator(name, operands) => {
                let operands = self.each(operands)?;
                self.operator(name, &operands)?
            }
            ExprKind::Index(pair) => {
                let operands = self.each(&**pair)?;
                self.builtin("item", &operands)?
            }
            ExprKind::Recast(case, pairs) => {
                let case = self.evaluate(case)?;
                self.recast(case, pairs, ty.required())
            }
            ExprKind::Not(operand) => {
                let operand = self.evaluate(operand)?.term()?;
                Val::Bool(self.terms.not(operand))
            }
            ExprKind::Or(pair) => {
                let first = self.evaluate(&pair[0])?.term()?;
                self.branch(first, true, |_| Ok(Val::Bool(TRUE)), |own| own.evaluate(&pair[1]))?
            }
            ExprKind::OrElse(pair) => match self.evaluate(&pair[0])? {
                Val::None => self.evaluate(&pair[1])?,
                present => present,
            },
            ExprKind::Holds(conditions) => Val::Bool(self.conditions(conditions)?),
            ExprKind::Block(statements, last) => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                last.as_ref().map_or(Ok(Val::Unit), |last| self.evaluate(last))?
            }
            ExprKind::If(arms, otherwise) => self.arms(arms, &Val::Unit, otherwise.as_deref(), ty)?,
            ExprKind::Match(subject, arms) => {
                let subject = self.evaluate(subject)?;
                self.arms(arms, &subject, None, ty)?
            }
            ExprKind::For(each) => {
                let (list, mut items) = (self.evaluate(&each.list)?, Vec::new());
                for item in self.list(&list)? {
                    items.extend(self.trip(each, item)?);
                }
                if *ty == Ty::Unit { Val::Unit } else { Val::List(items.into()) }
            }
            ExprKind::Fold(fold) => {
                let (mut state, list) = (self.evaluate(&fold.1)?, self.evaluate(&fold.2.list)?);
                for item in self.list(&list)? {
                    let fits = self.matches(&fold.0, state.clone())?;
                    self.require(fits)?;
                    state = self.trip(&fold.2, item)?.unwrap_or(state);
                }
                state
            }
            ExprKind::At(pair) if pair[0].ty == Ty::Location => self.evaluate(&pair[1])?,
            ExprKind::Build(build) if build.regions.is_empty() => {
                let node = self.build(build)?;
                self.coerced(Val::Op(node), ty)?
            }
            ExprKind::Parse(_) => return outside("it makes an attribute from text"),
            _ => return outside("it builds regions or blocks, or builds elsewhere"),
        })
    }

    pub(super) fn list<'v>(&self, value: &'v Val<'p>) -> Done<&'v [Val<'p>]> {
        if let Val::Users(_) = value { outside("it looks at the users of a value") } else { Ok(value.items()) }
    }

    fn literal(&mut self, literal: &Literal, ty: &Ty) -> Val<'p> {
        match (literal, ty.required()) {
            (Literal::Bool(truth), _) => Val::Bool((*truth).into()),
            (Literal::Int(number), _) => Val::Int(self.terms.number(number.clone())),
            (Literal::Float(number), _) => {
                let bits = self.terms.number(number.to_bits());
                Val::Float(self.terms.apply(Operator::FromBits(F64), &[bits]))
            }
            (Literal::Str(text), _) => Val::Text(text.as_str().into()),
            (Literal::Case(name), ty @ Ty::Enum(id)) => {
                let case = self.setting.program.enums[*id].cases.iter().find(|case| case.name == *name);
                self.stored(case.map_or(0, |case| case.value), ty)
            }
            _ => Val::None,
        }
    }

    /// The bits that the flags of a type can have, if it has flags.
    fn flag_bits(&self, ty: &Ty) -> Option<i64> {
        let Ty::Enum(id) = ty else { return None };
        let own = &self.setting.program.enums[*id];
        own.separator.as_ref().map(|_| own.cases.iter().fold(0, |all, case| all | case.value))
    }

    /// The truth value, integer, case or flags that a number stands for.
    pub(super) fn stored(&mut self, number: i64, ty: &Ty) -> Val<'p> {
        match (ty, self.flag_bits(ty)) {
            (_, Some(all)) => {
                Val::Flags((0..64 - all.leading_zeros()).map(|bit| (number >> bit & 1 == 1).into()).collect())
            }
            (Ty::Enum(_), _) => Val::Case(number),
            (Ty::Bool, _) => Val::Bool((number != 0).into()),
            _ => Val::Int(self.terms.number(number)),
        }
    }

    /// Any truth value, case or flags.
    pub(super) fn any(&mut self, ty: &Ty) -> Option<Val<'p>> {
        Some(match (ty, self.flag_bits(ty)) {
            (_, Some(all)) => {
                let flag = |bit: u32| if all >> bit & 1 == 1 { self.terms.variable(Sort::Bool) } else { FALSE };
                Val::Flags((0..64 - all.leading_zeros()).map(flag).collect())
            }
            (Ty::Enum(id), _) => {
                let cases = &self.setting.program.enums[*id].cases;
                Val::Case(cases.get(self.choices.pick(cases.len().max(1)))?.value)
            }
            (Ty::Bool, _) => Val::Bool(self.terms.variable(Sort::Bool)),
            _ => return None,
        })
    }

    fn option(&mut self, id: OptionId) -> Done<Val<'p>> {
        let option = &self.setting.program.options[id];
        let value = self.options.get(&id).cloned().or_else(|| self.any(&option.ty));
        let value = match (value, &option.ty, option.default.parse::<i64>()) {
            (Some(value), ..) => value,
            (_, Ty::Int, Ok(number)) => self.stored(number, &Ty::Int),
            (_, Ty::Str, _) => Val::Text(option.default.as_str().into()),
            _ => return outside(format!("it reads the option `{}`, which is a list", option.name.text)),
        };
        self.options.insert(id, value.clone());
        Ok(value)
    }

    fn recast(&mut self, case: Val<'p>, pairs: &[(i64, i64)], ty: &Ty) -> Val<'p> {
        match (case, self.stored(0, ty)) {
            (Val::Flags(given), Val::Flags(none)) => {
                let (mut flags, mut lost) = (none.to_vec(), FALSE);
                for (bit, &flag) in given.iter().enumerate() {
                    match pairs.iter().find(|(from, _)| *from == 1 << bit) {
                        Some(&(_, to)) => flags[to.trailing_zeros() as usize] = flag,
                        None => lost = self.terms.or(lost, flag),
                    }
                }
                if self.decide(lost) { Val::None } else { Val::Flags(flags.into()) }
            }
            (Val::Case(own), _) => {
                pairs.iter().find(|pair| pair.0 == own).map_or(Val::None, |pair| self.stored(pair.1, ty))
            }
            _ => Val::None,
        }
    }

    /// An op stands for its results.
    pub(super) fn coerced(&mut self, value: Val<'p>, ty: &Ty) -> Done<Val<'p>> {
        let Val::Op(node) = value else { return Ok(if *ty == Ty::Unit { Val::Unit } else { value }) };
        Ok(match (ty.required(), &self.listed(node, Part::Result)[..]) {
            (Ty::Value, &[only]) => Val::Value(only),
            (Ty::Value, _) => return self.fault("it takes an op for its one result, which it does not have"),
            (Ty::List(_) | Ty::Values | Ty::Outcome, all) => Val::List(all.iter().copied().map(Val::Value).collect()),
            (Ty::Unit, _) => Val::Unit,
            _ => value,
        })
    }

    fn text(&mut self, parts: &'p [Expr]) -> Done<Rc<str>> {
        let part = |part: &'p Expr| match self.evaluate(part)? {
            Val::Text(text) => Ok(text.to_string()),
            Val::Type(ty) => Ok(self.scalar(ty)?.to_string()),
            Val::Int(number) if self.terms.known(number).is_some() => Ok(self.terms.range(number).low.to_string()),
            _ => outside("it makes text of what is not known"),
        };
        Ok(parts.iter().map(part).collect::<Done<String>>()?.into())
    }

    pub(super) fn type_named(&mut self, text: &str) -> Done<Val<'p>> {
        let scalar = Scalar::named(text.trim()).ok_or_else(|| Stop::Outside(format!("{OTHER_TYPE} `{text}`")))?;
        Ok(Val::Type(self.types.of(scalar)))
    }

    fn call(&mut self, function: FunctionId, arguments: Vec<Val<'p>>) -> Done<Val<'p>> {
        let function = &self.setting.program.functions[function];
        match &function.body {
            FunctionBody::Code(parameters, code) => self.framed(|own| {
                own.frames[own.frame].extend(parameters.iter().copied().zip(arguments));
                own.evaluate(code)
            }),
            FunctionBody::Builtin(_, name, _) => self.builtin(name, &arguments),
            _ => outside(format!("it calls `{}`", function.name.text)),
        }
    }

    pub(super) fn conditions(&mut self, conditions: &'p [Condition]) -> Done<Term> {
        self.every(conditions, |own, condition| match condition {
            Condition::Test(test) => own.evaluate(test)?.term(),
            Condition::Is(subject, pattern) => {
                let subject = own.evaluate(subject)?;
                own.matches(pattern, subject)
            }
        })
    }

    pub(super) fn clauses(&mut self, clauses: &'p [Clause]) -> Done<Term> {
        self.every(clauses, |own, clause| own.conditions(&clause.conditions))
    }

    /// Goes on where the pattern and the clauses of a rule or a meaning hold.
    pub(super) fn head(&mut self, rule: &'p Rule, root: Val<'p>) -> Done<()> {
        self.types.is_assuming = true;
        let matches = self.matches(&rule.pattern, root);
        self.types.is_assuming = false;
        let misses = self.terms.not(matches?);
        self.decline_if(misses)?;
        rule.clauses.iter().try_for_each(|clause| self.clause(clause))
    }

    fn clause(&mut self, clause: &'p Clause) -> Done<()> {
        let holds = self.conditions(&clause.conditions)?;
        let fails = self.terms.not(holds);
        self.decline_if(fails)
    }

    fn require(&mut self, holds: Term) -> Done<()> {
        const WHAT: &str = "a pattern that must match does not";
        let fails = self.terms.not(holds);
        if fails == TRUE { self.fault(WHAT) } else { self.fault_if(fails, WHAT) }
    }

    fn statement(&mut self, statement: &'p Statement) -> Done<()> {
        match statement {
            Statement::Expr(expression) => self.evaluate(expression).map(drop),
            Statement::Let(clause) if clause.reason.is_some() => self.clause(clause),
            Statement::Let(clause) => {
                let holds = self.conditions(&clause.conditions)?;
                self.require(holds)
            }
        }
    }

    fn trip(&mut self, each: &'p Loop, item: &Val<'p>) -> Done<Option<Val<'p>>> {
        let matches = self.matches(&each.pattern, item.clone())?;
        let passes = self.within(matches, |own| own.conditions(&each.filter))?.unwrap_or(FALSE);
        let runs = self.terms.and(matches, passes);
        self.decide(runs).then(|| self.evaluate(&each.body)).transpose()
    }

    fn arms(&mut self, arms: &'p [Arm], subject: &Val<'p>, otherwise: Option<&'p Expr>, ty: &Ty) -> Done<Val<'p>> {
        let Some((arm, others)) = arms.split_first() else {
            return otherwise.map_or(Ok(Val::Unit), |otherwise| self.evaluate(otherwise));
        };
        let matches = arm.pattern.as_ref().map_or(Ok(TRUE), |pattern| self.matches(pattern, subject.clone()))?;
        let passes = self.within(matches, |own| own.conditions(&arm.conditions))?.unwrap_or(FALSE);
        let (taken, is_last) = (self.terms.and(matches, passes), others.is_empty() && arm.pattern.is_some());
        let merges = matches!(ty, Ty::Bool | Ty::Int | Ty::Unit);
        let rest = |own: &mut Self| if is_last { Err(Stop::Dead) } else { own.arms(others, subject, otherwise, ty) };
        self.branch(taken, merges, |own| own.evaluate(&arm.body), rest)
    }

    /// If the two values can be merged into one term, both branches are run. Otherwise one is chosen.
    fn branch(
        &mut self,
        condition: Term,
        merges: bool,
        yes: impl FnOnce(&mut Self) -> Done<Val<'p>>,
        no: impl FnOnce(&mut Self) -> Done<Val<'p>>,
    ) -> Done<Val<'p>> {
        if !merges {
            return if self.decide(condition) { yes(self) } else { no(self) };
        }
        let opposite = self.terms.not(condition);
        Ok(match (self.within(condition, yes)?, self.within(opposite, no)?) {
            (Some(Val::Bool(yes)), Some(Val::Bool(no))) => {
                Val::Bool(self.terms.apply(Operator::If, &[condition, yes, no]))
            }
            (Some(Val::Int(yes)), Some(Val::Int(no))) => {
                Val::Int(self.terms.apply(Operator::If, &[condition, yes, no]))
            }
            (yes, no) => yes.or(no).ok_or(Stop::Dead)?,
        })
    }
}
