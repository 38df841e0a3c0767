//! Picks the rules worth trying on an op, and applies the first that matches.

use meliorate_dsl::tables::{Plan, Probe, RuleId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::builtins::constant_int;
use crate::cx::{Cx, Done};
use crate::edit::Reach;
use crate::raw::{Name, Op, Severity, Trait};
use crate::val::Val;

/// What a pass does with the ops of one name.
#[derive(Clone, Copy)]
pub struct Treatment<'a> {
    /// Absent if no rule can match.
    pub plan: Option<&'a Plan>,
    /// Which op of the tables it is, if the rules name it.
    pub id: Option<u32>,
    pub is_illegal: bool,
    /// Whether illegal ops may stay within it.
    pub is_haven: bool,
    /// Whether it may have a data layout of its own.
    holds_layout: bool,
}

impl Treatment<'_> {
    /// Whether the pass has nothing to do with such an op.
    #[inline]
    pub fn is_settled(self) -> bool {
        self.plan.is_none() && !self.is_illegal
    }
}

const RECENT: usize = 128;

pub struct Selector<'a> {
    /// The latest treatments, each in the one slot that its name leads to.
    recent: [Option<(Name, Treatment<'a>)>; RECENT],
    all: FxHashMap<Name, Treatment<'a>>,
}

impl Default for Selector<'_> {
    fn default() -> Self {
        Selector { recent: [None; RECENT], all: FxHashMap::default() }
    }
}

type Candidates = SmallVec<[RuleId; 8]>;

impl<'a> Cx<'a> {
    #[inline(always)]
    pub(crate) fn treatment(&mut self, op: Op) -> Treatment<'a> {
        let name = op.name();
        let slot = (name.identity().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57) as usize % RECENT;
        match self.selector.recent[slot] {
            Some((own, treatment)) if own == name => treatment,
            _ => self.find_treatment(op, slot),
        }
    }

    fn find_treatment(&mut self, op: Op, slot: usize) -> Treatment<'a> {
        let setup = self.setup;
        let treatment = *self.selector.all.entry(op.name()).or_insert_with_key(|name| {
            let id = setup.id(op);
            let plan = setup.pass().map(|pass| {
                pass.plans.iter().find(|(root, _)| Some(*root) == id).map_or(&pass.any_op, |(_, plan)| plan)
            });
            let covers = |illegal: &String| match name.bytes().strip_prefix(illegal.as_bytes()) {
                Some(rest) => rest.is_empty() || rest[0] == b'.' && !illegal.contains('.'),
                None => false,
            };
            Treatment {
                plan: plan.filter(|plan| !plan.rules.is_empty()),
                id: id.map(|id| id as u32),
                is_illegal: setup.pass().is_some_and(|pass| pass.illegal.iter().any(covers)),
                is_haven: setup.pass().is_some_and(|pass| pass.legal_within.iter().any(covers)),
                holds_layout: op.has(Trait::DataLayout),
            }
        });
        self.layouts_vary |= treatment.holds_layout;
        self.selector.recent[slot] = Some((op.name(), treatment));
        treatment
    }

    /// Runs the first rule of a plan that matches, and gives the value of its body.
    #[inline]
    pub(super) fn try_plan(&mut self, op: Op, plan: &Plan) -> Done<Option<Val>> {
        if plan.nodes.is_empty() || self.setup.rules.observer().is_some_and(|observer| observer.explains_any()) {
            return self.first_match(op, &plan.rules);
        }
        let mut candidates = Candidates::new();
        self.accepted(op, plan, 0, &mut candidates);
        if candidates.len() > 1 {
            candidates.sort_unstable();
            candidates.dedup();
        }
        candidates.iter_mut().for_each(|position| *position = plan.rules[*position]);
        self.first_match(op, &candidates)
    }

    fn accepted(&mut self, op: Op, plan: &Plan, node: usize, positions: &mut Candidates) {
        let node = &plan.nodes[node];
        for &position in &node.accepts {
            positions.push(position as usize);
        }
        for (probe, answers) in &node.probes {
            if let Some(answer) = self.ask(op, probe)
                && let Ok(found) = answers.binary_search_by_key(&answer, |(answer, _)| *answer)
            {
                self.accepted(op, plan, answers[found].1, positions);
            }
        }
    }

    #[inline]
    fn ask(&mut self, root: Op, probe: &Probe) -> Option<i64> {
        let op = probe.path.iter().try_fold(root, |op, &position| op.operand(position)?.definition())?;
        if probe.asks_constant { constant_int(op) } else { self.treatment(op).id.map(i64::from) }
    }

    #[inline]
    pub(crate) fn first_match(&mut self, op: Op, rules: &[RuleId]) -> Done<Option<Val>> {
        if self.setup.rules.observer().is_some() {
            return self.observed_matches(op, rules, true);
        }
        for &rule in rules {
            if let Some(outcome) = self.try_rule(rule, op)? {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn try_rule(&mut self, rule: RuleId, op: Op) -> Done<Option<Val>> {
        self.edit.reach = Reach::Operands;
        self.converter.ties.clear();
        let outcome = self.attempt(rule, op)?;
        Ok(outcome
            .filter(|&outcome| !self.setup.repeats_rules() || self.only_matches || !self.undo_repetition(outcome)))
    }

    /// As `first_match`, or else tries every rule, and tells the observer.
    #[cold]
    pub(super) fn observed_matches(&mut self, op: Op, rules: &[RuleId], stops_at_first: bool) -> Done<Option<Val>> {
        let (mut verdicts, mut result) = (Vec::new(), Ok(None));
        for &rule in rules {
            let is_explained =
                self.setup.rules.observer().is_some_and(|observer| observer.explains(&self.tables.rules[rule].name));
            (self.wants_reasons, self.miss) = (is_explained, None);
            let outcome = self.try_rule(rule, op);
            self.wants_reasons = false;
            self.count(rule, matches!(outcome, Ok(Some(_))));
            let verdict = match (&outcome, self.miss.take()) {
                (Ok(Some(_)), _) => "matches".into(),
                (Ok(None), miss) => miss.map_or("declines".into(), |miss| miss.account),
                (Err(_), _) => "fails".into(),
            };
            verdicts.extend(is_explained.then_some((rule, verdict)));
            if stops_at_first && !matches!(outcome, Ok(None)) {
                result = outcome;
                break;
            }
        }
        self.explain(op, &verdicts);
        result
    }

    /// Why no rule applies: the reasons that the rules give, and else what each found.
    #[cold]
    pub(super) fn reasons(&mut self, op: Op, plan: Option<&Plan>) -> Done<(Vec<String>, Vec<String>)> {
        let (mut reasons, mut accounts) = (Vec::new(), Vec::new());
        let only_matched = std::mem::replace(&mut self.only_matches, true);
        for &rule in plan.map_or(&[][..], |plan| &plan.rules) {
            (self.wants_reasons, self.miss) = (true, None);
            self.try_rule(rule, op)?;
            let Some(miss) = self.miss.take() else { continue };
            accounts.push(format!("rule `{}`: {}", self.tables.rules[rule].name, miss.account));
            reasons.extend(miss.reason.filter(|reason| !reasons.contains(reason)));
        }
        (self.only_matches, self.wants_reasons) = (only_matched, false);
        Ok((reasons, accounts))
    }

    /// Says why an op was left alone, if a rule gives a reason.
    pub(super) fn remark_on(&mut self, op: Op, plan: &Plan) -> Done {
        let (reasons, _) = self.reasons(op, Some(plan))?;
        if !reasons.is_empty() {
            self.report(Severity::Remark, op, format!("'{}' is left as it is: {}", op.name(), reasons.join("; ")));
        }
        Ok(())
    }

    /// Checks a rewrite that is built. It is true if the driver is to replace the root by `edit.values`.
    #[inline]
    pub(crate) fn finish_rewrite(&mut self, outcome: Val) -> Done<bool> {
        let is_replaced = self.check_rewrite(outcome).map_err(|_| self.report_fault())?;
        if self.setup.rules.observer().is_some() && (is_replaced || !self.edit.created.is_empty()) {
            self.trace(is_replaced);
        }
        if !self.symbols.declarations.is_empty() {
            self.insert_own_declarations();
        }
        if is_replaced {
            self.sharing.forget(self.root);
        }
        self.symbols.update(is_replaced.then_some(self.root), &self.edit.created);
        Ok(is_replaced)
    }

    #[inline]
    pub(super) fn replace_results(&self, root: Op) {
        for (result, &value) in root.results().zip(&self.edit.values) {
            result.replace_with(value);
        }
    }
}
