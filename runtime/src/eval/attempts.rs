//! Trying rules on an op, and telling why none applies.

use meliorate_tables::RuleId;

use super::Cx;
use crate::mlir::{Op, Severity};
use crate::program::{Treatment, WINDOW};
use crate::value::{Done, Val};

impl<'a> Cx<'a> {
    /// Runs a rule on an op. It gives the value of the rule's body, which is `none` under `only_matches`.
    #[inline(always)]
    pub(crate) fn try_rule(&mut self, rule: RuleId, op: Op) -> Done<Option<Val>> {
        self.begin(op);
        self.rule = rule;
        self.converter.ties.clear();
        match self.job.code.run(rule, Val::Op(op), self) {
            Ok(outcome) if self.setup.repeats_rules() => {
                let is_undone = self.rewriter.undo_repetition(outcome, |op| self.converter.forget(op))?;
                Ok((!is_undone).then_some(outcome))
            }
            Ok(outcome) => Ok(Some(outcome)),
            Err(stop) if stop.is_fault() => Err(stop),
            Err(_) => Ok((self.has_matched && self.only_matches).then_some(Val::None)),
        }
    }

    /// Runs the first rule of the stage that matches, and gives the value of its body.
    #[inline]
    pub(crate) fn try_rules(&mut self, op: Op, treatment: Treatment<'a>) -> Done<Option<Val>> {
        let rules = self.setup.rules(treatment);
        if let Some(observer) = self.reporter.observer {
            let mut chosen = Vec::new();
            for (first, window) in (0..).step_by(WINDOW).zip(rules.chunks(WINDOW)) {
                let bits =
                    if observer.explains_any() { u64::MAX } else { self.selector.candidates(op, treatment, first) };
                chosen.extend(window.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, &rule)| rule));
            }
            return self.first_match(op, &chosen);
        }
        let mut first = 0;
        while first < rules.len() {
            let mut bits = self.selector.candidates(op, treatment, first);
            while let Some(&rule) = rules.get(first + bits.trailing_zeros() as usize).filter(|_| bits != 0) {
                if let Some(outcome) = self.try_rule(rule, op)? {
                    return Ok(Some(outcome));
                }
                bits &= bits - 1;
            }
            first += WINDOW;
        }
        Ok(None)
    }

    /// As `try_rules`, for just these.
    pub(crate) fn first_match(&mut self, op: Op, rules: &[RuleId]) -> Done<Option<Val>> {
        self.observed_match(op, rules, |_, outcome| outcome)
    }

    /// Tries rules until `judge` makes something of one's outcome, and tells the observer.
    pub(crate) fn observed_match(
        &mut self,
        op: Op,
        rules: &[RuleId],
        mut judge: impl FnMut(&mut Self, Done<Option<Val>>) -> Done<Option<Val>>,
    ) -> Done<Option<Val>> {
        let (mut verdicts, mut result, observer) = (String::new(), Ok(None), self.reporter.observer);
        for (&id, rule) in rules.iter().map(|id| (id, &self.setup.tables.rules[*id])) {
            let is_explained = observer.is_some_and(|observer| observer.explains(rule.name));
            (self.reporter.wants_reasons, self.reporter.miss) = (is_explained, None);
            let outcome = self.try_rule(id, op);
            self.reporter.wants_reasons = false;
            self.reporter.count(rule, matches!(outcome, Ok(Some(_))));
            if is_explained {
                let verdict = match (&outcome, self.reporter.miss.take()) {
                    (Ok(Some(_)), _) => "matches".into(),
                    (Ok(None), miss) => miss.map_or("declines".into(), |miss| miss.account),
                    (Err(_), _) => "fails".into(),
                };
                verdicts += &format!("  {}: {verdict}\n", rule.name);
            }
            result = judge(self, outcome);
            if !matches!(result, Ok(None)) {
                break;
            }
        }
        observer
            .filter(|_| !verdicts.is_empty())
            .inspect(|observer| observer.write(&format!("{}: {}\n{verdicts}", op.location(), op.name())));
        result
    }

    /// Why no rule applies: the reasons that the rules give, and else what each found.
    #[cold]
    pub(crate) fn reasons(&mut self, op: Op, treatment: Treatment<'a>) -> Done<(Vec<String>, Vec<String>)> {
        let (mut reasons, mut accounts) = (Vec::new(), Vec::new());
        let only_matched = std::mem::replace(&mut self.only_matches, true);
        for &rule in self.setup.rules(treatment) {
            (self.reporter.wants_reasons, self.reporter.miss) = (true, None);
            self.try_rule(rule, op)?;
            let Some(miss) = self.reporter.miss.take() else { continue };
            accounts.push(format!("rule `{}`: {}", self.setup.tables.rules[rule].name, miss.account));
            reasons.extend(miss.reason.filter(|reason| !reasons.contains(reason)));
        }
        (self.only_matches, self.reporter.wants_reasons) = (only_matched, false);
        Ok((reasons, accounts))
    }

    /// Says why an op was left alone, if that is asked for and a rule gives a reason.
    #[inline]
    pub(crate) fn remark_on(&mut self, op: Op, treatment: Treatment<'a>) -> Done {
        if self.setup.settings.remarks
            && let (reasons, _) = self.reasons(op, treatment)?
            && !reasons.is_empty()
        {
            self.reporter.report(
                Severity::Remark,
                op,
                format!("'{}' is left as it is: {}", op.name(), reasons.join("; ")),
            );
        }
        Ok(())
    }
}
