//! One way through a rule, run on unknown IR.
//!
//! Numbers stay unknown, as terms. Types, enums and the ops that define values are chosen when the rule first looks at
//! them, and the rule is run again for each sequence of choices.

mod builtins;
mod choices;
mod claims;
mod expressions;
mod graph;
mod meanings;
mod numbers;
mod patterns;
mod types;
mod witness;

use std::rc::Rc;

use meliorate_dsl::base::Span;
use meliorate_dsl::resolve::{OptionId, RuleId};
use meliorate_dsl::typed::{Expr, LocalId, OpId, Pattern, Program, Rule};
use rustc_hash::FxHashMap;

pub use self::choices::Choices;
pub use self::claims::{Claim, Failure};
use self::graph::{AttrId, Graph, NodeId, ValueId};
use self::meanings::Caveats;
pub use self::types::{SCALARS, Scalar};
use self::types::{TypeId, Types};
pub use self::witness::Witness;
use super::logic::{FALSE, TRUE, Term, Terms};

/// What is the same for all runs of a rule.
pub struct Setting<'p> {
    pub program: &'p Program,
    pub rule: &'p Rule,
    pub meanings: &'p FxHashMap<OpId, &'p Rule>,
    /// Those of the rule's pass.
    pub type_rules: &'p [RuleId],
    pub has_wide_indices: bool,
}

/// A value of the language.
#[derive(Clone)]
enum Val<'p> {
    Unit,
    None,
    Keep,
    Bool(Term),
    Int(Term),
    /// An `Ieee`, or a `Float`, which is one of type `f64`.
    Float(Term),
    Text(Rc<str>),
    Case(i64),
    /// Whether each bit is set.
    Flags(Rc<[Term]>),
    Type(TypeId),
    Attr(AttrId),
    /// The attribute of `ub.poison`.
    Poison,
    Value(ValueId),
    Op(NodeId),
    /// Also a tuple or a record.
    List(Rc<[Val<'p>]>),
    /// The users of a value, of which only the number is known.
    Users(Term),
    /// With the frame that it was written in.
    Body(&'p [Pattern], &'p Expr, usize),
}

/// Why an expression has no value.
pub enum Stop {
    /// The rule declines or faults wherever the guard holds.
    Dead,
    /// These choices contradict each other, or are another thread's.
    Pruned,
    /// What the prover cannot follow.
    Outside(String),
}

type Done<T> = Result<T, Stop>;

fn outside<T>(reason: impl Into<String>) -> Done<T> {
    Err(Stop::Outside(reason.into()))
}

pub struct Run<'p> {
    setting: &'p Setting<'p>,
    choices: &'p mut Choices,
    pub terms: Terms,
    /// What holds if the rule gets this far.
    path: Term,
    /// What holds besides in the branch at hand, where both branches are run.
    guard: Term,
    claims: Vec<Claim>,
    types: Types,
    graph: Graph<'p>,
    frames: Vec<FxHashMap<LocalId, Val<'p>>>,
    frame: usize,
    options: FxHashMap<OptionId, Val<'p>>,
    /// Those of the op whose meaning is being run, and whether the rule built it.
    meaning: Option<(Caveats, bool)>,
    /// Those of all matched ops, and of all built ones.
    sides: [Caveats; 2],
    span: Span,
    steps: usize,
}

impl<'p> Run<'p> {
    /// A run in which the first type that is chosen is the one at this position of [`SCALARS`].
    pub fn new(setting: &'p Setting<'p>, choices: &'p mut Choices, first_type: usize) -> Run<'p> {
        Run {
            setting,
            choices,
            terms: Terms::default(),
            path: TRUE,
            guard: TRUE,
            claims: Vec::new(),
            types: Types::starting_with(first_type),
            graph: Graph::default(),
            frames: vec![FxHashMap::default()],
            frame: 0,
            options: FxHashMap::default(),
            meaning: None,
            sides: [Caveats::NONE; 2],
            span: setting.rule.name.span,
            steps: 0,
        }
    }

    /// Goes on only where a condition holds, or only where it does not.
    fn decide(&mut self, condition: Term) -> bool {
        let opposite = self.terms.not(condition);
        let facts = [self.terms.conjuncts(self.path), vec![TRUE]].concat();
        if facts.contains(&condition) || facts.contains(&opposite) {
            return facts.contains(&condition);
        }
        let holds = self.choices.pick(2) == 0;
        self.path = self.terms.and(self.path, if holds { condition } else { opposite });
        holds
    }

    /// Runs what only happens under a condition. It gives nothing if that never ends well.
    fn within<T>(&mut self, condition: Term, run: impl FnOnce(&mut Self) -> Done<T>) -> Done<Option<T>> {
        let outer = self.guard;
        match condition {
            TRUE => return run(self).map(Some),
            FALSE => return Ok(None),
            _ => self.guard = self.terms.and(outer, condition),
        }
        let result = run(self);
        let inner = std::mem::replace(&mut self.guard, outer);
        if let Err(Stop::Dead) = result {
            self.path = self.terms.unless(self.path, inner);
            return Ok(None);
        }
        result.map(Some)
    }

    /// Whether all of some tests hold. Each is run only where those before it held.
    fn every<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut test: impl FnMut(&mut Self, T) -> Done<Term>,
    ) -> Done<Term> {
        let mut all = TRUE;
        for item in items {
            let holds = self.within(all, |own| test(own, item))?.unwrap_or(FALSE);
            all = self.terms.and(all, holds);
        }
        Ok(all)
    }

    fn leave_if(&mut self, condition: Term) -> Done<()> {
        if condition == TRUE {
            return Err(Stop::Dead);
        }
        let here = self.terms.and(self.guard, condition);
        self.path = self.terms.unless(self.path, here);
        Ok(())
    }

    /// Claims that a condition never holds here.
    fn forbid(&mut self, condition: Term, failure: impl FnOnce() -> Failure) -> Done<()> {
        let breach = self.terms.all([self.path, self.guard, condition]);
        if breach != FALSE {
            self.claims.push(Claim { breach, failure: failure(), span: Some(self.span) });
        }
        self.leave_if(condition)
    }

    /// A meaning that declines says that its op is not valid.
    fn decline_if(&mut self, condition: Term) -> Done<()> {
        match self.meaning {
            Some((_, true)) => {
                self.span = self.graph.building;
                self.forbid(condition, || Failure::Fault("it builds an op with types or fields that have no meaning"))
            }
            _ => self.leave_if(condition),
        }
    }

    /// In a meaning, a fault is undefined behaviour, unless the result is poison by then.
    fn fault_if(&mut self, condition: Term, what: &'static str) -> Done<()> {
        let Some((caveats, _)) = &mut self.meaning else { return self.forbid(condition, || Failure::Fault(what)) };
        let here = self.terms.and(self.guard, condition);
        let unseen = self.terms.unless(here, caveats.poison);
        caveats.undefined = self.terms.or(caveats.undefined, unseen);
        Ok(())
    }

    fn fault<T>(&mut self, what: &'static str) -> Done<T> {
        if self.meaning.is_some() { self.decline_if(TRUE) } else { self.fault_if(TRUE, what) }.and(Err(Stop::Dead))
    }

    /// Runs a function's body, with locals of its own.
    fn framed<T>(&mut self, run: impl FnOnce(&mut Self) -> Done<T>) -> Done<T> {
        if self.frames.len() > 200 {
            return outside("its functions recurse without a known end");
        }
        let outer = std::mem::replace(&mut self.frame, self.frames.len());
        self.frames.push(FxHashMap::default());
        let result = stacker::maybe_grow(1 << 20, 8 << 20, || run(self));
        self.frames.pop();
        self.frame = outer;
        result
    }
}
