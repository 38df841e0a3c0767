//! Reads expressions.

use super::ast::{Argument, Arm, Call, Caveat, Expr, ExprKind, Loop, Region, Statement};
use super::{Children, Pair, Parsed, Reader, Rule, children, error};

/// How tightly `is` and the comparisons bind.
const COMPARISON: u8 = 3;

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "??" => 4,
        ".." => 5,
        "|" => 6,
        "^" => 7,
        "&" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => COMPARISON,
    }
}

impl Reader<'_> {
    pub(super) fn expression(&self, pair: Pair) -> Parsed<Expr> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let kind = match rule {
            Rule::operators | Rule::simple => {
                let is_operator = |part: &Pair| {
                    matches!(
                        part.as_rule(),
                        Rule::infix | Rule::prefix | Rule::access | Rule::index | Rule::with | Rule::recast | Rule::is
                    )
                };
                let levels = children(pair.clone()).filter(is_operator).count();
                return self.nested(levels, span, || self.operators(&mut children(pair), 0));
            }
            Rule::qualified | Rule::path => ExprKind::Name(self.name(pair).text),
            Rule::string => self.string_expression(pair)?,
            Rule::literal_word if pair.as_str() == "keep" => ExprKind::Keep,
            Rule::literal_word | Rule::integer | Rule::float | Rule::case => {
                ExprKind::Literal(self.literal(pair, false)?)
            }
            _ => self.compound(rule, children(pair))?,
        };
        Ok(Expr { kind, span })
    }

    fn boxed(&self, pair: Pair) -> Parsed<Box<Expr>> {
        self.expression(pair).map(Box::new)
    }

    fn compound(&self, rule: Rule, mut parts: Children) -> Parsed<ExprKind> {
        Ok(match rule {
            Rule::decline => ExprKind::Decline(self.boxed(parts.take_next())?),
            Rule::fault => ExprKind::Fault(self.boxed(parts.take_next())?),
            Rule::caveat => {
                let caveat = match parts.take_next().as_str() {
                    "undefined" => Caveat::Undefined,
                    "poison" => Caveat::Poison,
                    _ => Caveat::Unspecified,
                };
                ExprKind::Caveat(caveat, self.boxed(parts.take_next())?)
            }
            Rule::spread => ExprKind::Spread(self.boxed(parts.take_next())?),
            Rule::list => ExprKind::List(parts.map(|item| self.expression(item)).collect::<Parsed<_>>()?),
            Rule::tuple => {
                let mut items: Vec<Expr> = parts.map(|item| self.expression(item)).collect::<Parsed<_>>()?;
                if items.len() == 1 { items.remove(0).kind } else { ExprKind::Tuple(items) }
            }
            Rule::build | Rule::call => ExprKind::Call(self.name(parts.take_next()), self.call(parts)?),
            Rule::block => {
                let (statements, last) = self.statements(&mut parts)?;
                ExprKind::Block(statements, last)
            }
            Rule::branches => {
                let head = self.statements(&mut parts)?.0;
                let block = |mut own: Children| Ok((self.name(own.take_next()), self.region(own)?));
                ExprKind::Branches(head, parts.map(children).map(block).collect::<Parsed<_>>()?)
            }
            Rule::if_chain => {
                let mut branches = Vec::new();
                while let Some(condition) = parts.take_if(Rule::operators) {
                    branches.push((self.expression(condition)?, self.expression(parts.take_next())?));
                }
                ExprKind::If(branches, parts.next().map(|block| self.boxed(block)).transpose()?)
            }
            Rule::match_on => {
                let subject = self.boxed(parts.take_next())?;
                ExprKind::Match(subject, parts.map(|arm| self.arm(children(arm))).collect::<Parsed<_>>()?)
            }
            Rule::for_each => ExprKind::For(self.for_each(parts)?),
            Rule::fold => {
                let state = Box::new(self.binding(&mut parts)?);
                ExprKind::Fold(state, self.for_each(children(parts.take_next()))?)
            }
            Rule::at => ExprKind::At(self.boxed(parts.take_next())?, self.boxed(parts.take_next())?),
            _ => ExprKind::Declare(self.boxed(parts.take_next())?, self.boxed(parts.take_next())?),
        })
    }

    /// Precedence climbing, over the operators that bind tighter than `floor`.
    fn operators(&self, parts: &mut Children, floor: u8) -> Parsed<Expr> {
        let mut left = self.term(parts)?;
        let binds =
            |part: &Pair| floor < if part.as_rule() == Rule::is { COMPARISON } else { precedence(part.as_str()) };
        while let Some(operator) = parts.0.next_if(binds) {
            left = if operator.as_rule() == Rule::is {
                let pattern = self.pattern(children(operator).take_next())?;
                Expr { span: left.span.to(pattern.span), kind: ExprKind::Is(Box::new(left), Box::new(pattern)) }
            } else {
                let right = self.operators(parts, precedence(operator.as_str()))?;
                let span = left.span.to(right.span);
                Expr { kind: ExprKind::Infix(self.name(operator), Box::new(left), Box::new(right)), span }
            };
        }
        Ok(left)
    }

    fn term(&self, parts: &mut Children) -> Parsed<Expr> {
        let mut term = match parts.take_if(Rule::prefix) {
            None => self.expression(parts.take_next())?,
            Some(prefix) => {
                let (start, is_minus) = (self.span(&prefix), prefix.as_str() == "-");
                let Some(number) =
                    parts.0.next_if(|part| is_minus && matches!(part.as_rule(), Rule::integer | Rule::float))
                else {
                    let operand = self.term(parts)?;
                    let span = start.to(operand.span);
                    return Ok(Expr {
                        kind: ExprKind::Prefix(if is_minus { '-' } else { '!' }, Box::new(operand)),
                        span,
                    });
                };
                Expr { span: start.to(self.span(&number)), kind: ExprKind::Literal(self.literal(number, true)?) }
            }
        };
        while let Some(suffix) =
            parts.0.next_if(|part| matches!(part.as_rule(), Rule::access | Rule::index | Rule::with | Rule::recast))
        {
            let (rule, span) = (suffix.as_rule(), term.span.to(self.span(&suffix)));
            let (base, mut parts) = (Box::new(term), children(suffix));
            let kind = match rule {
                Rule::access => ExprKind::Field(base, self.name(parts.take_next())),
                Rule::recast => ExprKind::Recast(base, self.name(parts.take_next())),
                Rule::index => ExprKind::Index(base, self.boxed(parts.take_next())?),
                _ => ExprKind::With(base, self.call(parts)?),
            };
            term = Expr { kind, span };
        }
        Ok(term)
    }

    fn call(&self, mut parts: Children) -> Parsed<Box<Call>> {
        let mut call = Call::default();
        for mut argument in children(parts.take_next()).map(children) {
            let label = self.label(&mut argument)?;
            call.arguments.push(Argument { label, value: self.expression(argument.take_next())? });
        }
        if let Some(results) = parts.take_if(Rule::results) {
            call.results = Some(self.expression(children(results).take_next())?);
        }
        call.regions = parts.map(|region| self.region(children(region))).collect::<Parsed<_>>()?;
        Ok(Box::new(call))
    }

    fn region(&self, mut parts: Children) -> Parsed<Region> {
        let (mut each, mut parameters) = (None, Vec::new());
        if let Some(mut list) = parts.take_if(Rule::region_list).map(children) {
            each = Some((self.pattern(list.take_next())?, self.expression(list.take_next())?));
        }
        while let Some(mut parameter) = parts.take_if(Rule::region_parameter).map(children) {
            let pattern = self.pattern(parameter.take_next())?;
            parameters.push((pattern, parameter.next().map(|ty| self.expression(ty)).transpose()?));
        }
        Ok(Region { each, parameters, body: self.expression(parts.take_next())? })
    }

    /// Statements up to the end or to a named block, and the last expression if no `;` follows it.
    fn statements(&self, parts: &mut Children) -> Parsed<(Vec<Statement>, Option<Box<Expr>>)> {
        let mut statements = Vec::new();
        while let Some(part) = parts.0.next_if(|part| part.as_rule() != Rule::named_block) {
            if part.as_rule() == Rule::binding {
                statements.push(Statement::Let(Box::new(self.clause(part)?)));
                continue;
            }
            let expression = self.expression(part)?;
            if !matches!(expression.kind, ExprKind::Caveat(..))
                && parts.take_if(Rule::end_of_statement).is_none()
                && parts.0.peek().is_none()
            {
                return Ok((statements, Some(Box::new(expression))));
            }
            if matches!(expression.kind, ExprKind::Keep) {
                return Err(error(expression.span, "`keep` is a rule's result, so it comes last, with no `;`"));
            }
            statements.push(Statement::Expr(expression));
        }
        Ok((statements, None))
    }

    fn filter(&self, parts: &mut Children) -> Parsed<Option<Expr>> {
        parts.take_if(Rule::filter).map(|filter| self.expression(children(filter).take_next())).transpose()
    }

    fn arm(&self, mut parts: Children) -> Parsed<Arm> {
        let pattern = self.pattern(parts.take_next())?;
        Ok(Arm { pattern, filter: self.filter(&mut parts)?, body: self.expression(parts.take_next())? })
    }

    fn for_each(&self, mut parts: Children) -> Parsed<Box<Loop>> {
        let (pattern, list) = (self.pattern(parts.take_next())?, self.expression(parts.take_next())?);
        Ok(Box::new(Loop {
            pattern,
            list,
            filter: self.filter(&mut parts)?,
            body: self.expression(parts.take_next())?,
        }))
    }
}
