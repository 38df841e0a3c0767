//! Rules as melior rewrite patterns, for MLIR's own drivers.

use std::sync::{Arc, Mutex, PoisonError};

use melior::RewritePatternSet;
use meliorate_dsl::tables::RuleId;

use crate::cx::{Cx, Done};
use crate::findings;
use crate::options::OptionValue;
use crate::raw::{self, Op, Rewriter, Trait};
use crate::rules::{Error, Rules};
use crate::setup::Setup;

self_cell::self_cell!(
    struct Session {
        owner: Setup,
        #[not_covariant]
        dependent: Cx,
    }
);

/// Sessions that no thread is using. Each keeps its prototypes from one op to the next.
type Idle = Mutex<Vec<Session>>;

impl Rules {
    /// Adds the rewrite rules to a set of patterns, for MLIR's greedy and walk drivers.
    ///
    /// Rules that use type rules are left out, since only a pass has those. Options have their
    /// defaults. A fault in a rule is an error diagnostic, and leaves the op as it was. It fails for a
    /// rule that matches any op, because a melior pattern names its root.
    pub fn add_patterns(&self, context: &melior::Context, set: &RewritePatternSet) -> Result<(), Error> {
        let tables = self.tables();
        let rules = || tables.rules.iter().enumerate().filter(|(_, rule)| rule.is_pattern);
        if let Some((_, rule)) = rules().find(|(_, rule)| rule.roots.is_none()) {
            return Err(Error(format!(
                "the rule `{}` ({}) matches any op, which a melior pattern cannot",
                rule.name, rule.place
            )));
        }
        self.load_dialects(context.into());
        let idle = Arc::new(Idle::default());
        for (id, rule) in rules() {
            for &root in rule.roots.iter().flatten() {
                let (rules, idle) = (self.clone(), idle.clone());
                set.add(raw::rewrite_pattern(context, &tables.ops[root].name, rule.benefit, move |op, rewriter| {
                    apply(&rules, &idle, id, op, &rewriter)
                }));
            }
        }
        Ok(())
    }
}

fn apply(rules: &Rules, idle: &Idle, rule: RuleId, op: Op, rewriter: &Rewriter) -> bool {
    let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    // What a session remembers depends on the data layout, which the nearest module gives.
    let anchor = op.ancestors().skip(1).find(|op| op.has(Trait::DataLayout)).unwrap_or(op);
    let identity = (anchor, anchor.discardable_attributes());
    let mut session = idle().pop().filter(|session| session.borrow_owner().identity == identity).unwrap_or_else(|| {
        let options = OptionValue::all(rules.tables(), &[]).unwrap_or_default();
        Session::new(Setup::new(rules.clone(), None, anchor, options, false), |setup| Cx::new(setup))
    });
    let is_changed = session.with_dependent_mut(|_, cx| {
        cx.edit.start(op);
        let is_changed = cx.guarded(|cx| cx.rewrite_through(rule, op, rewriter)).unwrap_or_else(|_| !cx.undo());
        // Other patterns may change the symbols before the next call.
        cx.symbols = Default::default();
        findings::emit(cx.findings.drain(..));
        is_changed
    });
    idle().push(session);
    is_changed
}

impl Cx<'_> {
    fn rewrite_through(&mut self, rule: RuleId, op: Op, rewriter: &Rewriter) -> Done<bool> {
        let Some(outcome) = self.first_match(op, &[rule])? else { return Ok(false) };
        let is_replaced = self.finish_rewrite(outcome)?;
        rewriter.replace(op, &self.edit.created, is_replaced.then_some(&self.edit.values));
        Ok(is_replaced || !self.edit.created.is_empty())
    }
}
