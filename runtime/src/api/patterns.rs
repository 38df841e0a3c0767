//! Rules as melior rewrite patterns, for MLIR's own drivers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use melior::{RewritePattern, RewritePatternSet};
use meliorate_tables::{Driver, RuleId};
use self_cell::self_cell;

use super::{Error, Rules};
use crate::convert::flow::CARRIERS;
use crate::eval::{Cx, Job};
use crate::mlir::{self, Attr, Context, Op, PatternRewriter, Trait, TraitId};
use crate::program::options::OptionValue;
use crate::program::{Settings, Setup};
use crate::report;
use crate::value::Done;

impl Rules {
    /// Adds the rewrite rules to a set of patterns, for MLIR's greedy and walk drivers.
    ///
    /// Rules that use type rules are left out, and options have their defaults; [`Rules::add_pass_patterns`] has
    /// both. A fault in a rule is an error diagnostic, and leaves the op as it was. It fails for a rule that matches
    /// any op, because a melior pattern names its root.
    pub fn add_patterns(&self, context: &melior::Context, set: &RewritePatternSet) -> Result<(), Error> {
        let rules =
            Vec::from_iter((0..self.tables().rules.len()).filter(|&rule| self.tables().rules[rule].stands_alone));
        Patterns::standing_alone(self).of(&rules, context).map(|all| all.into_iter().for_each(|own| set.add(own)))
    }

    /// Adds the rules of a pass, with options as for [`Rules::pass`], to a set of patterns.
    ///
    /// A conversion brings its type rules and `signatures`, and leaves a cast at each border; the greedy driver
    /// folds those between converted ops. Nothing checks `illegal`. It fails for what cannot be a pattern: a
    /// sequence, a pass of the `retype` or the `verify` driver, and a rule that matches any op.
    pub fn add_pass_patterns(
        &self,
        pass: &str,
        options: &str,
        context: &melior::Context,
        set: &RewritePatternSet,
    ) -> Result<(), Error> {
        let (index, settings) = self.read_options(pass, options)?;
        let refuse = |reason: &str| Err(Error(format!("the pass `{pass}` cannot be a set of patterns: {reason}")));
        let [stage] = self.tables().passes[index].stages else {
            return refuse("it is a sequence; take its passes one by one");
        };
        match stage.driver {
            Driver::Retype => refuse("`retype` changes whole groups of values at once"),
            Driver::Verify => refuse("`verify` rewrites nothing"),
            _ => Patterns::new(self, Some(index), settings)
                .of(stage.rules, context)
                .map(|all| all.into_iter().for_each(|own| set.add(own))),
        }
    }
}

self_cell!(
    struct Prepared {
        owner: Rules,
        #[covariant]
        dependent: Setup,
    }
);

self_cell!(
    struct Session {
        owner: Prepared,
        #[not_covariant]
        dependent: Cx,
    }
);

/// What the patterns of one set share.
pub(super) struct Patterns {
    rules: Rules,
    pass: Option<usize>,
    settings: Settings,
    /// Sessions that no thread is using, each with its module and that one's attributes. They keep their prototypes.
    idle: Mutex<Vec<((Op, Attr), Session)>>,
}

impl Patterns {
    fn new(rules: &Rules, pass: Option<usize>, settings: Settings) -> Arc<Patterns> {
        let settings = Settings { is_pattern: true, verifies_all: rules.verifies_all, ..settings };
        Arc::new(Patterns { rules: rules.clone(), pass, settings, idle: Mutex::default() })
    }

    /// For rules without a pass, whose options have their defaults.
    pub fn standing_alone(rules: &Rules) -> Arc<Patterns> {
        let options = OptionValue::all(rules.tables(), &[]).expect("the defaults are checked");
        Patterns::new(rules, None, Settings { options, ..Settings::default() })
    }

    /// The patterns of some rules.
    pub fn of(self: Arc<Self>, rules: &[RuleId], context: &melior::Context) -> Result<Vec<RewritePattern>, Error> {
        let (tables, raw) = (self.rules.tables(), Context::from(context));
        if let Some(rule) = rules.iter().map(|&rule| &tables.rules[rule]).find(|rule| rule.roots.is_none()) {
            return Err(Error(format!(
                "the rule `{}` ({}) matches any op, which a melior pattern cannot",
                rule.name, rule.place
            )));
        }
        tables.dialects.iter().for_each(|dialect| raw.load_dialect(dialect));
        let having = |name: &str| raw.registered_ops(Some(TraitId::named(name)));
        let mut all = Vec::new();
        let mut add = |root: &str, benefit: u16, rule: Option<RuleId>| {
            let patterns = self.clone();
            all.push(mlir::rewrite_pattern(context, root, benefit, move |op, driver| patterns.apply(rule, op, driver)));
        };
        for (id, rule) in rules.iter().map(|&id| (id, &tables.rules[id])) {
            let named = rule.roots.iter().flat_map(|roots| roots.ops).map(|op| tables.ops[op.0].name.to_owned());
            let open = rule.roots.iter().flat_map(|roots| roots.traits).flat_map(|&own| having(tables.traits[own]));
            IndexSet::<String>::from_iter(named.chain(open)).iter().for_each(|root| add(root, rule.benefit, Some(id)));
        }
        if self.pass.is_some_and(|pass| tables.passes[pass].stages[0].signatures) {
            BTreeSet::from_iter(CARRIERS.into_iter().flat_map(having)).iter().for_each(|root| add(root, 0, None));
        }
        Ok(all)
    }

    fn session(&self, anchor: Op) -> Session {
        let prepared = Prepared::new(self.rules.clone(), |rules| {
            Setup::new(
                rules.tables(),
                self.pass.map(|pass| &rules.tables().passes[pass].stages[0]),
                anchor,
                self.settings.clone(),
            )
        });
        Session::new(prepared, |prepared| {
            let Rules { code, observer, .. } = prepared.borrow_owner();
            Cx::new(Job {
                setup: prepared.borrow_dependent(),
                code: &**code,
                observer: observer.as_ref(),
                outer_table: None,
            })
        })
    }

    /// Does some work on an op.
    pub fn with_session(&self, op: Op, work: impl FnOnce(&mut Cx) -> bool) -> bool {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        // What a session remembers depends on the data layout, which the nearest module gives.
        let anchor = op.ancestors().skip(1).find(|op| op.has(Trait::DataLayout)).unwrap_or(op);
        let identity = (anchor, anchor.discardable_attributes());
        let kept = idle().pop().filter(|(own, _)| *own == identity);
        let mut session = kept.map_or_else(|| self.session(anchor), |(_, session)| session);
        let result = session.with_dependent_mut(|_, cx| {
            cx.begin(op);
            let result = work(cx);
            // Others may change the symbols.
            cx.rewriter.symbols.forget_tables();
            result
        });
        idle().push((identity, session));
        result
    }

    /// Applies a rule, or else `signatures`.
    fn apply(&self, rule: Option<RuleId>, op: Op, driver: PatternRewriter) -> bool {
        self.with_session(op, |cx| {
            cx.rewriter.start();
            cx.rewriter.driver = Some(driver);
            let is_changed = cx
                .guarded(|cx| rewrite(cx, rule, op))
                .unwrap_or_else(|| !cx.rewriter.undo(|op| cx.converter.forget(op)));
            // The driver owns the casts that it was told of.
            if is_changed {
                cx.converter.casts.clear();
            }
            cx.converter.reconcile(&mut cx.rewriter);
            cx.rewriter.free_erased();
            report::emit(cx.reporter.findings.drain(..));
            is_changed
        })
    }
}

fn rewrite(cx: &mut Cx, rule: Option<RuleId>, op: Op) -> Done<bool> {
    let Some(rule) = rule else {
        return Ok(matches!(cx.outdated_type(op)?, Some((_, None)))
            && cx.passes_outdated_values(op)?
            && cx.pass_new_types(op)?);
    };
    if cx.setup.is(Driver::Conversion) && cx.obstacle_of(op)?.is_some() {
        return Ok(false);
    }
    let Some(outcome) = cx.first_match(op, &[rule])? else { return Ok(false) };
    let is_replaced = cx.finish(outcome)?;
    let is_changed = is_replaced || cx.rewriter.edit.is_change();
    if is_changed {
        cx.conclude(is_replaced, drop);
    }
    Ok(is_changed)
}
