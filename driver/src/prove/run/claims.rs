//! What must never happen, if a rule is right.

use meliorate_dsl::base::Span;
use meliorate_dsl::typed::Ty;
use meliorate_tables::Part;

use super::graph::{Shape, ValueId};
use super::{Done, Run, Scalar, Stop, Val, outside};
use crate::prove::logic::{FALSE, Operator, Term};

#[derive(Clone, Copy)]
pub enum Failure {
    Fault(&'static str),
    Undefined,
    /// Each with a result and its replacement.
    Poison(ValueId, ValueId),
    Differs(ValueId, ValueId),
    Unspecified,
    /// If this can happen, the prover cannot tell.
    Outside(&'static str),
}

pub struct Claim {
    pub breach: Term,
    pub failure: Failure,
    pub span: Option<Span>,
}

impl<'p> Run<'p> {
    /// Runs the rule. It gives the claims, and whether the rule got to its end.
    pub fn claims(&mut self) -> (Vec<Claim>, Done<()>) {
        let mut end = self.rewrite();
        // A fault counts only if the matched ops can be as they were chosen.
        let (reached, mut premise) = (std::mem::replace(&mut self.path, true.into()), FALSE);
        if end.is_ok() || !self.claims.is_empty() && !matches!(end, Err(Stop::Pruned)) {
            match self.run_matched() {
                Ok(()) => premise = self.path,
                Err(stop) => end = Err(stop),
            }
        }
        if self.types.is_repeat() || reached == FALSE && end.is_ok() {
            end = Err(Stop::Pruned);
        }
        let mut claims = std::mem::take(&mut self.claims);
        claims.iter_mut().for_each(|claim| claim.breach = self.terms.and(claim.breach, premise));
        claims.retain(|claim| claim.breach != FALSE && !self.types.is_repeat());
        (claims, end)
    }

    /// The types of the matched values, and the width of `index` if that mattered.
    pub fn matched_types(&self) -> (Vec<Scalar>, Option<u32>) {
        let matched = (0..self.graph.nodes.len()).filter(|&node| !self.graph.nodes[node].is_built);
        let values =
            matched.flat_map(|node| [self.listed(node, Part::Operand), self.listed(node, Part::Result)].concat());
        let mut types = Vec::new();
        for scalar in values.filter_map(|value| self.types.known(self.type_of(value))) {
            if !types.contains(&scalar) {
                types.push(scalar);
            }
        }
        (types, self.types.index_width)
    }

    /// The options that were taken at their defaults.
    pub fn fixed_options(&self) -> impl Iterator<Item = &'p str> {
        let options = self.options.keys().map(|&option| &self.setting.program.options[option]);
        options.filter(|option| matches!(option.ty, Ty::Int | Ty::Str)).map(|option| option.name.text.as_str())
    }

    fn run_matched(&mut self) -> Done<()> {
        (0..self.graph.nodes.len()).try_for_each(|node| self.run_op(node))?;
        while let Some((one, other)) = self.graph.ties.pop() {
            let (one, other) = (self.held(one)?, self.held(other)?);
            let alike = [[one.term, other.term], [one.poison, other.poison]]
                .map(|pair| self.terms.apply(Operator::Equal, &pair));
            self.path = self.terms.all([self.path, alike[0], alike[1]]);
        }
        Ok(())
    }

    fn rewrite(&mut self) -> Done<()> {
        let rule = self.setting.rule;
        let Some(roots) = rule.pattern.roots() else { return outside("it matches any op") };
        let op = self.one_of(&roots, &[], false)?.ok_or(Stop::Pruned)?;
        let root = self.node(op, Vec::new(), false)?;
        if !self.is_well_typed(root) {
            return Err(Stop::Pruned);
        }
        self.head(rule, Val::Op(root))?;
        self.run_matched()?;
        let (results, outcome) = (self.listed(root, Part::Result), self.evaluate(&rule.body)?);
        self.span = rule.body.span;
        let replacements = match self.coerced(outcome, &Ty::Outcome)? {
            Val::Keep => results.iter().copied().map(Val::Value).collect(),
            outcome => outcome.items().to_vec(),
        };
        self.run_matched()?;
        if replacements.len() != results.len() {
            for &result in &results {
                let is_used = if replacements.is_empty() { self.is_used(result, true) } else { true.into() };
                self.fault_if(is_used, "it gives a wrong number of results")?;
            }
        }
        let mut pairs = Vec::new();
        for (result, replacement) in results.into_iter().zip(replacements) {
            let Val::Value(replacement) = self.coerced(replacement, &Ty::Value)? else {
                return outside("it gives no value");
            };
            self.check_types(result, replacement)?;
            self.held(replacement)?;
            pairs.push((result, self.graph.resolved(replacement)));
        }
        self.refine(&pairs)
    }

    /// Unless the rule asks, or `must_ask`, a result is taken as used.
    fn is_used(&mut self, value: ValueId, must_ask: bool) -> Term {
        let count = self.graph.values[value].uses.or_else(|| must_ask.then(|| self.uses(value)));
        let is_unused = count.map_or(FALSE, |count| self.terms.with_number(Operator::Equal, count, 0));
        self.terms.not(is_unused)
    }

    fn check_types(&mut self, result: ValueId, replacement: ValueId) -> Done<()> {
        let (old, new) = (self.type_of(result), self.type_of(replacement));
        if self.scalar(old)? != self.scalar(new)? {
            let converted = self.converted_type(old)?;
            let is_wrong = self.scalar(converted)? != self.scalar(new)?;
            self.fault_if(is_wrong.into(), "it replaces a value by one of another type")?;
            if !self.are_alike(old, new)? {
                return outside("its pass changes what a type holds");
            }
        }
        Ok(())
    }

    /// Wherever the matched ops are defined, the built ones must be, and must give each result that is not poison.
    fn refine(&mut self, pairs: &[(ValueId, ValueId)]) -> Done<()> {
        let [matched, built] = self.sides;
        let defined = self.terms.unless(self.path, matched.undefined);
        let mut claims = vec![(self.terms.and(defined, built.undefined), Failure::Undefined)];
        for &(result, replacement) in pairs {
            let (old, new, is_used) = (self.held(result)?, self.held(replacement)?, self.is_used(result, false));
            let matters = self.terms.and(defined, is_used);
            let matters = self.terms.unless(matters, old.poison);
            let (exact, loose) =
                (self.terms.unless(matters, matched.unspecified), self.terms.and(matters, matched.unspecified));
            let is_wrong = self.terms.differ(old.term, new.term);
            claims.extend([
                (self.terms.and(matters, new.poison), Failure::Poison(result, replacement)),
                (self.terms.and(exact, is_wrong), Failure::Differs(result, replacement)),
                (self.terms.and(exact, built.unspecified), Failure::Unspecified),
                (
                    self.terms.and(loose, is_wrong),
                    Failure::Outside("it relies on a result that a meaning leaves unspecified"),
                ),
            ]);
        }
        self.claims.extend(claims.into_iter().map(|(breach, failure)| Claim { breach, failure, span: None }));
        Ok(())
    }

    pub(super) fn is_input(&self, value: ValueId) -> bool {
        matches!(self.graph.values[value].shape, Shape::Open)
    }
}
